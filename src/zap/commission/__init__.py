"""Bringing a real cell into service: its calibration, and the check of its health."""
