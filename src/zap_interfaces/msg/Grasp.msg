# How the gripper holds a part that is in its assembled place.
geometry_msgs/Pose pose  # of tool0, in the assembly frame
float64 width            # between the fingers
