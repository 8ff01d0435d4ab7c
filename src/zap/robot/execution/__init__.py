"""Moves the robot through a plan. `zap.robot.executor` checks the plan first."""
