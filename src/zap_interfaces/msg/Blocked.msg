# The smallest group found that cannot be put together, and what stops each member.
string kind  # path, connection, robot or pose
string[] parts
string reason
Rejection[] rejections
