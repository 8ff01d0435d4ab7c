"""Parts that overlap when assembled, and how deeply."""

from dataclasses import dataclass

import numpy as np

from zap.arrays import Floats, thinned
from zap.deadline import Deadline
from zap.geometry.solid import Solid
from zap.geometry.surface import Surface
from zap.geometry.sweep import meetings

_MOST_PROBES, _RIVALS = 3000, 30


@dataclass(frozen=True, eq=False)
class Overlap:
    """The greatest depth of one part's surface inside the other, and where that is."""

    depth: float
    point: Floats
    rivals: Floats  # points that are nearly as deep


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
    if not len(probes):
        return Overlap(0.0, own.surface.vertices[0], probes)
    depths = other.surface.nearest(probes).distance * other.surface.contains(probes)
    order = np.argsort(-depths, kind="stable")[: np.count_nonzero(depths > depths.max() / 2)]
    rivals = probes[np.concatenate([order[:_RIVALS], thinned(order, _RIVALS)])]
    return Overlap(float(depths.max()), probes[depths.argmax()], rivals)


def ploughed(
    points: Floats, other: Surface, direction: Floats, travel: float, depth: float
) -> Floats | None:
    """Where one of `points`, which start in `other`, gets deeper than `depth` on its way out."""
    exits = other.cast(points, np.tile(direction, (len(points), 1)))
    lengths = np.minimum(np.where(np.isfinite(exits), exits, 0.0), travel)
    along = np.outer(np.linspace(0.1, 0.9, 9), lengths)
    passed = (points + along[..., None] * direction).reshape(-1, 3)
    depths = other.nearest(passed).distance if len(points) else np.zeros(1)
    return passed[depths.argmax()] if depths.max() > depth else None
