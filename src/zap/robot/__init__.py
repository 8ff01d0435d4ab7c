"""The UR5e and its 2F-85: kinematics, grasps, motions, the fixture, and the executor."""
