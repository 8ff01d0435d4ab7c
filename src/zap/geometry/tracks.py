"""Follows points along a motion with rays, and finds where they meet a surface."""

import math
from collections.abc import Iterator

import numpy as np

from zap.arrays import Floats, Ints, cross, norm, unit
from zap.deadline import Deadline
from zap.geometry.ball import Ball
from zap.geometry.motion import Motion, screwed
from zap.geometry.surface import Surface


def first_hits(
    points: Floats,
    motion: Motion,
    target: Surface,
    error: float,
    deadline: Deadline,
    ignored: Ball | None = None,
) -> Floats:
    """Where each point first meets `target`, outside `ignored`. NaN for those that never do."""
    hits, free = np.full(points.shape, np.nan), np.arange(len(points))
    for start, leg in zip(motion.stops, map(np.array, motion.legs), strict=False):
        placed = start.apply(points[free])
        bend = float(norm(cross(leg[3:], leg[:3] + cross(leg[3:], placed))).max(initial=0.0))
        chords = max(1, math.ceil(math.sqrt(bend / (8 * error))))
        for met, _, places in along_leg(placed, leg, chords, target, ignored):
            deadline.check()
            hits[free[met]] = places
        free = np.flatnonzero(np.isnan(hits[:, 0]))
    placed = motion.stops[-1].apply(points[free])
    ways = np.broadcast_to(motion.direction, placed.shape)
    reach = _cast(target, placed, ways, ignored)
    met = np.isfinite(reach)
    hits[free[met]] = placed[met] + reach[met, None] * ways[met]
    return hits


def along_leg(
    points: Floats, twist: Floats, chords: int, target: Surface, ignored: Ball | None = None
) -> Iterator[tuple[Ints, Floats, Floats]]:
    """Stretch by stretch: the points that meet `target`, after what share of the leg, and where."""
    stops, free = np.linspace(0, 1, chords + 1), np.arange(len(points))
    first, batch = 0, 1
    while first < chords and len(free):  # most moves are blocked at once, so look a short way first
        trace = screwed(points[free], twist, stops[first : first + batch + 1])
        segments = np.diff(trace, axis=0)
        found = _cast(target, trace[:-1].reshape(-1, 3), unit(segments).reshape(-1, 3), ignored)
        shares = found.reshape(segments.shape[:2]) / np.maximum(norm(segments), 1e-300)
        met = np.flatnonzero((shares <= 1).any(axis=0))
        chord = (shares[:, met] <= 1).argmax(axis=0)
        share = shares[chord, met]
        places = trace[chord, met] + share[:, None] * segments[chord, met]
        yield free[met], (first + chord + share) / chords, places
        free, first, batch = np.delete(free, met), first + batch, min(4 * batch, 32)


def _cast(target: Surface, origins: Floats, ways: Floats, ignored: Ball | None) -> Floats:
    reach = target.cast(origins, ways)
    if ignored:
        again = np.flatnonzero(np.isfinite(reach))
        again = again[ignored.holds(origins[again] + reach[again, None] * ways[again])]
        beyond = ignored.exits(origins[again], ways[again])
        reach[again] = beyond + target.cast(
            origins[again] + beyond[:, None] * ways[again], ways[again]
        )
    return reach
