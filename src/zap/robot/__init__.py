"""The UR5e and its 2F-85: their shapes, kinematics and devices, for planning and execution."""
