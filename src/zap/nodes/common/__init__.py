"""What the nodes share, and the parts of their actions."""
