# Verified steps, or the reason that there are none. The fields are those of plan.json.
uint8 version        # of the plan format
string status        # planned, conditional, no_plan or out_of_budget
string level         # with a plan: sequenced, stable or robot-ready
Step[] steps         # one fewer than there are parts
float64 tolerance    # the overlap that a path may cause
float64 contact_gap  # parts this close touch
Interference[] interferences
Connection[] connections
Assumption[] assumptions
Operation[] operations
float64[<=1] estimate  # seconds of work by hand
string[] removal       # in a service plan: the parts to take off, in order
Blocked[<=1] blocked
Attempt[] attempts
string[] notes       # sentences that the user should read
Effort effort

# In a robot-ready plan.
string cell                        # JSON, with the keys of a cell file
geometry_msgs/Pose[<=1] placement  # of the assembly frame in the cell

string inference  # JSON, for loose parts: the ways to put them together, and which was planned
