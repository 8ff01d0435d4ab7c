# Latched by each node. The publisher's DDS liveliness shows that its process still runs.
string instance  # new at each start
string fault     # why the node cannot work now; empty if it can
