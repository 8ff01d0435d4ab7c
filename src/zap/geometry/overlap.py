"""Parts that overlap when assembled, and how deeply."""

from dataclasses import dataclass

import numpy as np

from zap.arrays import Floats, frame, thinned
from zap.deadline import Deadline
from zap.geometry.collide import probe_points
from zap.geometry.solid import Solid
from zap.geometry.surface import Surface
from zap.geometry.sweep import meetings

_MOST_PROBES, _SPREAD = 3000, 600
_DEEPEST, _FOLLOWED = 20, 120
_TURNS = np.arange(12) * np.pi / 6
_ROUND = np.c_[np.cos(_TURNS), np.sin(_TURNS), np.full(12, -0.5)]  # a ring, a little way back


@dataclass(frozen=True, eq=False)
class Overlap:
    """The greatest depth of one part's surface inside the other, and where that is."""

    depth: float
    point: Floats
    buried: Floats  # points of that surface in there: the deepest ones, and some from all over


def cores_meet(first: Solid, second: Solid, deadline: Deadline) -> bool:
    axes = first.box.axes
    a, b = (solid.core.seen_along(axes) for solid in (first, second))
    if next(meetings(a, b, 0.0, deadline), None):
        return True
    return _swallowed(first, second) or _swallowed(second, first)


def _swallowed(inner: Solid, outer: Solid) -> bool:
    """For cores whose surfaces do not cross, whether one lies within the other."""
    if outer.box.distance(inner.core.vertices[:3]).max() > 0:
        return False
    return bool(outer.core.contains(inner.core.vertices[:3]).all())


def deepest(own: Solid, other: Solid, inside: Floats) -> Overlap:
    """The deepest point of `own`'s surface in `other`, given its triangles that lie in there."""
    probes = np.concatenate([inside.mean(axis=1), inside.reshape(-1, 3), own.samples.points])
    probes = probes[thinned(np.flatnonzero(other.box.distance(probes) < 0), _MOST_PROBES)]
    probes = np.concatenate([probes, probe_points(Surface.of_triangles(inside, False), _SPREAD)])
    if not len(probes):
        return Overlap(0.0, own.surface.vertices[0], probes)
    depths = other.surface.nearest(probes).distance * other.surface.contains(probes)
    order = np.argsort(-depths, kind="stable")[: np.count_nonzero(depths > own.tolerance / 10)]
    buried = probes[np.concatenate([order[:_DEEPEST], thinned(order, _FOLLOWED)])]
    return Overlap(float(depths.max()), probes[depths.argmax()], buried)


def just_inside(triangles: Floats, other: Solid) -> Floats:
    """Points of a core whose face is flush with `other`'s. A move can bury them for good."""
    points = probe_points(Surface.of_triangles(triangles, False), _SPREAD)
    if not len(points):
        return points
    shallow = np.flatnonzero(other.surface.nearest(points).distance < other.tolerance)
    return points[thinned(shallow, _FOLLOWED)]


def deeper(points: Floats, other: Solid, depth: float) -> bool:
    """Whether any of the points is more than `depth` inside `other`."""
    points = points[other.box.distance(points) < -depth]
    if not len(points):
        return False
    far = points[other.surface.nearest(points).distance > depth]
    return bool(len(far) and other.surface.contains(far).any())


def ploughed(
    points: Floats, other: Surface, direction: Floats, travel: float, depth: float
) -> Floats | None:
    """Where one of `points`, which start in `other`, gets deeper than `depth` on its way out."""
    if not len(points):
        return None
    exits = other.cast(points, np.tile(direction, (len(points), 1)))
    lengths = np.minimum(np.where(np.isfinite(exits), exits, 0.0), travel)
    along, step = lengths / 2, lengths / 10
    for _ in range(2):  # then ten times as finely, round the deepest places
        tried = np.clip(along + np.outer(np.arange(-5, 6), step), 0, lengths)
        passed = points + tried[..., None] * direction
        depths = other.nearest(passed.reshape(-1, 3)).distance.reshape(tried.shape)
        if depths.max() > depth:
            return np.asarray(passed.reshape(-1, 3)[depths.argmax()])
        close = np.argsort(-depths.max(axis=0), kind="stable")[:_DEEPEST]
        along = tried[depths.argmax(axis=0)[close], close]
        points, lengths, step = points[close], lengths[close], step[close] / 10
    return None


def pierced(
    points: Floats, own: Surface, other: Surface, direction: Floats, reach: float
) -> Floats | None:
    """One of `points` on the back of a buried wall of `own`, over `reach` from any edge of it.

    If that wall leaves `other` face first, the surface of `other` has gone right through it.
    """
    points = points[own.normals[own.nearest(points).face] @ direction < -0.5]
    starts = points + 1e-3 * reach * direction
    ways = np.tile(direction, (len(starts), 1))
    thin = own.cast(starts, ways) < np.minimum(1.5 * reach, other.cast(starts, ways) - 0.01 * reach)
    beside = (points[thin, None] + reach * (_ROUND @ frame(direction))).reshape(-1, 3)
    blocked = own.cast(beside, np.tile(direction, (len(beside), 1))) < 2.5 * reach
    within = blocked.reshape(-1, len(_ROUND)).all(axis=1)
    return points[thin][within.argmax()] if within.any() else None
