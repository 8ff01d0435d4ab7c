# Two parts that touch when assembled.
string[] parts
string kind  # contact, sliding, press, thread or declared
bool holds   # they stay together whichever way is up
