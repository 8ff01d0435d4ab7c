"""The ROS 2 nodes: thin wrappers on the library, and the only code that imports ROS."""
