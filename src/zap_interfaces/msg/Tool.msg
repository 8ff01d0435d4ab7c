# What tightens or presses a part, where that part is when assembled.
string kind
float64 size                # across the flats, or else the tip's diameter
geometry_msgs/Point point   # at which it works
geometry_msgs/Vector3 axis  # from there towards the handle
