"""Looks harder for a motion, for the few parts that plain straight moves cannot separate."""

import math

from zap.bitsets import members
from zap.geometry.unlock import METHODS, Lock
from zap.twin.blocking import Blocking
from zap.twin.peel import smallest_knot

_MOVERS = 3  # the smallest parts of a knot, which are tried as the one that moves


def untie(blocking: Blocking) -> int:
    """Add motions until everything comes apart. Returns a knot that remains, or nothing."""
    while knot := smallest_knot(blocking, blocking.fit.everything):
        if not _loosen(blocking, knot):
            return knot
    return 0


def _loosen(blocking: Blocking, knot: int) -> bool:
    fit = blocking.fit
    # Of two parts it does not matter which one moves.
    movers = fit.largest(knot)[::-1][: _MOVERS if knot.bit_count() > 2 else 1]
    others = {part: list(members(knot & ~(1 << part))) for part in movers}
    locks = {part: Lock([fit.pair(part, j) for j in others[part]], fit.gap) for part in movers}
    for method in METHODS:
        for part, lock in locks.items():
            if motion := method(lock):
                blocking.learn(1 << part, knot & ~(1 << part), motion)
                if lock.thread is not None and motion.angle >= math.pi:
                    fit.fasten(part, others[part][lock.thread])
                return True
    return False
