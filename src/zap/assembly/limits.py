"""The lengths and ratios of the plan format. None of them grows with the assembly."""

from zap.assembly.model import Part

MAX_OVERLAP = 0.001  # metres: a deeper overlap that is no fit needs an assumption
START_CLEARANCE = 0.02  # of size, between the convex hulls where a path starts
DIRECTION_ERROR = 0.0873  # radians (5°): how far a path may be from a wanted direction
MAX_HELD = 2  # in a stable plan
THREAD_HOLE, SHAFT_HOLE = 0.7, 0.9  # the least share of its diameter that a fit's hole has
THREADED_KINDS = ("screw", "insert")
SMALL_KINDS = ("screw", "nut", "washer", "insert")  # not for a fixture to clamp


def default_tolerance(size: float) -> float:
    """The overlap that a path may cause."""
    return min(1e-4, 0.001 * size)


def contact_gap(side: float, size: float) -> float:
    """How close a pair must be to touch. `side` is the longest one of the smaller part."""
    return min(max(5e-4, 0.002 * side), 0.01 * size)


def least_hole(shaft: Part) -> float:
    """The share of a shaft's diameter that a hole must have for the two to be a fit."""
    return THREAD_HOLE if shaft.kind in THREADED_KINDS else SHAFT_HOLE
