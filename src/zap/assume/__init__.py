"""Finds what must be taken for granted where the CAD cannot be put together as drawn."""
