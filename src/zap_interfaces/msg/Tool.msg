# What tightens or presses a part, where that part is when assembled.
string kind
float64 size                # across the flats, or else the tip's diameter
geometry_msgs/Point point   # at which it works
geometry_msgs/Vector3 axis  # from there towards the handle
string part                 # on which it works
geometry_msgs/Vector3[<=1] handle  # of a tool that swings: where it points, half way through
