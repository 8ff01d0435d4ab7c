string name
Mesh mesh
geometry_msgs/Pose pose
