"""Looks harder for a motion, for the few parts that plain straight moves cannot separate."""

from zap.twin.blocking import Blocking
from zap.twin.peel import smallest_knot


def untie(blocking: Blocking) -> int:
    """Add motions until everything comes apart. Returns a knot that remains, or nothing."""
    return smallest_knot(blocking, blocking.fit.everything)
