# Why a part cannot go in.
string check                    # path, table, connection, look-ahead, stability, gravity, grasp or reach
string part
string[] others                 # the parts that block it, or that it would shut out
string reason                   # a sentence
geometry_msgs/Point[<=1] point  # of the contact
geometry_msgs/Pose[] path       # the path that was tried, in the form of a step's
Grasp[<=1] grasp                # the grasp that failed
float64[] joints                # the arm's six angles where it failed
Tool[<=1] tool  # one that has no room
