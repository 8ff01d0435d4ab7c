# One rigid piece.
string name
uint32 mesh                       # index in Assembly.meshes
geometry_msgs/Pose pose           # puts the mesh in its assembled place
geometry_msgs/Vector3[<=1] color  # red, green and blue from 0 to 1, if the source gives one
float64 density                   # kg/m^3
string[] parents                  # the source's subassemblies round it, outermost first
string kind                       # screw, nut, washer, insert, pin, ring, bearing, spring or other
string label                      # what a person calls it
string number                     # the user's part number
string note                       # the user's words for the assembler
float64[<=1] torque               # N m
