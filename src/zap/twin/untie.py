"""Looks harder for a motion, for the few parts that plain straight moves cannot separate."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from zap.arrays import Floats
from zap.geometry.directions import both_ways, contact_axes
from zap.geometry.escape import by_legs, by_screw, by_slant
from zap.geometry.feeler import Feeler
from zap.geometry.motion import Motion
from zap.geometry.threads import find_threads
from zap.twin.blocking import Blocking
from zap.twin.fit import Fit
from zap.twin.peel import smallest_knot
from zap.twin.sets import members

Method = Callable[[Fit, int, int, Feeler], Motion | None]  # for a part among obstacles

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
    feeler = cache(lambda i: Feeler([fit.pair(i, j) for j in members(knot & ~(1 << i))]))
    for method in (_screw, _slant, _legs):
        for part in movers:
            rest = knot & ~(1 << part)
            if motion := method(fit, part, rest, feeler(part)):
                blocking.learn(1 << part, rest, motion)
                return True
    return False


def _screw(fit: Fit, part: int, rest: int, feeler: Feeler) -> Motion | None:
    for partner in members(rest & fit.neighbours[part]):
        twists = _threads(fit, part, partner)
        others = [fit.pair(part, other) for other in members(rest & ~(1 << partner))]
        for pair in fit.pair(part, partner).alternatives() if twists else ():
            feeler = Feeler([pair, *others])
            if motion := next(filter(None, (by_screw(feeler, twist) for twist in twists)), None):
                if np.linalg.norm(motion.legs[0][3:]) >= math.pi:
                    fit.fastened.add((min(part, partner), max(part, partner)))
                return motion
    return None


def _threads(fit: Fit, a: int, b: int) -> list[Floats]:
    """Either part's own thread may be the one to follow, if the two are drawn askew."""
    first, second = fit.solids[a], fit.solids[b]
    axes = _axes(fit, [a, b], contact_axes(fit.points(1 << a, 1 << b).normals, 1))[::2]
    return [*find_threads(first, second, axes), *find_threads(second, first, axes)]


def _slant(fit: Fit, part: int, rest: int, feeler: Feeler) -> Motion | None:
    return by_slant(feeler, fit.points(1 << part, rest))


def _legs(fit: Fit, part: int, rest: int, feeler: Feeler) -> Motion | None:
    contacts = fit.points(1 << part, rest)
    directions = _axes(fit, [part, fit.largest(rest)[0]], contact_axes(contacts.normals, 2))
    return by_legs(feeler, directions, contacts)


def _axes(fit: Fit, parts: list[int], more: Floats) -> Floats:
    return both_ways(np.concatenate([*(fit.solids[part].box.axes for part in parts), more]))
