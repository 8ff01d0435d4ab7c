"""ZAP, a zero-shot robotic assembly planner."""
