# A part on the table.
string name
geometry_msgs/Pose pose              # of its mesh, in the cell
float64 confidence                   # from 0 to 1, that no clearly different pose is the true one
geometry_msgs/Pose[] alternatives    # other poses that the images do not rule out
sensor_msgs/CompressedImage[] crops  # a PNG from each camera, in the cell's order
