# Two parts that overlap by more than the tolerance when assembled.
string[] parts
float64 depth
geometry_msgs/Point[<=1] point
