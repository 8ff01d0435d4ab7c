"""The verdict on one step: path, connection and stability."""
