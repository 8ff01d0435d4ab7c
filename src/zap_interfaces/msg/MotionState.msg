# MoveIt's answer to the permits, which also shows that it still runs.
string motion
bool ended
string error_msg  # why it ended early
