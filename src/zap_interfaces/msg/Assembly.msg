# The product. Here and in every other message, an array of at most one is an optional value.
string name
Part[] parts
Mesh[] meshes                  # instances of one part share a mesh
string goal
geometry_msgs/Vector3[<=1] up  # if the user fixed it
string base                    # if the user fixed it
float64 friction
string joints                  # JSON: pairs that hold once they are joined
string flex                    # JSON: pairs, and the overlap allowed on their path
string[] done                  # parts that are already assembled, as one group
string source                  # the file or folder on ida's host, or example:NAME
string settings                # the settings file there, if one was read
string rules                   # JSON: what the user asks of the order
string hints                   # JSON: assumptions that a model believes
