"""What the robot will do: grasps, motions and the fixture. Nothing here moves it."""
