# The executor's enabling switch. A checked motion starts on its first permit, runs only while
# fresh ones keep coming, and never starts again.
string motion
float64 time  # when it was sent: seconds on the ROS clock
bool go       # false ends the motion
