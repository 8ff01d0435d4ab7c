# One candidate that the search tried: a node of the explored tree.
uint32[<=1] parent  # index of the attempt that it builds on
string part
Stance stance
Rejection[<=1] rejection
uint32[<=1] step    # index in Plan.steps, if the plan uses it
