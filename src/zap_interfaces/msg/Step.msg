# Joins the group of `part` to the group of `onto`. Geometry is in the assembly frame, in metres.
string part                # the moving part; whatever is already joined to it moves too
string onto                # the part that the fixture clamps
geometry_msgs/Pose[] path  # offsets from the assembled place, joined by screws; the last is zero
geometry_msgs/Vector3 up
float64 table              # the table top's height along up
string[] hold              # parts that would fall after this step unless held
string rationale
string[] carry             # members of a moving subassembly that must be held with part
Grasp[] grasps             # in a robot-ready plan; they suit different ways of lying
Tool[<=1] tool
