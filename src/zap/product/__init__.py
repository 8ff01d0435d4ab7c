"""What the parts are, and how they join."""
