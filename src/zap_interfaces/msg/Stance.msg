# How the work is clamped.
string onto               # the part in the fixture
geometry_msgs/Vector3 up  # a unit vector in the assembly frame
float64 table             # the table top's height along up
