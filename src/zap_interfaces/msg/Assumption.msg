# What a plan takes for granted where the CAD cannot be put together exactly as drawn.
string kind    # bought, flex, clash, gap, joint, tool, omit or separate
string[] parts
string reason  # a sentence with the evidence
bool accepted
string by      # geometry, name, model or user

# If it has a place.
geometry_msgs/Point[<=1] point
float64[<=1] radius
float64[<=1] depth
