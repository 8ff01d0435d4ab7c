"""Starts the graph and the drivers, and keeps them running."""
