"""What the viewer draws."""
