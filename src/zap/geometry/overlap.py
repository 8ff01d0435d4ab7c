"""Parts that overlap when assembled: how deeply, where, and between which faces."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from zap.arrays import Bools, Floats, Ints, norm, thinned, unit
from zap.deadline import Deadline
from zap.geometry.solid import Solid
from zap.geometry.sweep import meetings

_MOST_POINTS, _MOST_EDGES = 1200, 300
_CLIMBERS, _STEPS = 8, 10
_ALIKE = np.cos(np.radians(15))
_ASKEW = unit(np.array([0.5377, 0.6241, 0.5669]))


class Buried(NamedTuple):
    """Points of one part's surface that lie inside the other."""

    points: Floats
    faces: Ints
    depths: Floats


@dataclass(frozen=True, eq=False)
class Overlap:
    """The greatest depth of one part's surface inside the other, and where that is."""

    depth: float
    point: Floats
    buried: tuple[Buried, Buried]  # of the first part, and of the second
    faces: tuple[Bools, Bools]  # each part's triangles on the faces that overlap
    rim: Floats  # points at which the two surfaces cross

    def flipped(self) -> "Overlap":
        return Overlap(self.depth, self.point, self.buried[::-1], self.faces[::-1], self.rim)


def find_overlap(first: Solid, second: Solid, deadline: Deadline) -> Overlap | None:
    """None if the eroded meshes are apart, and so the parts overlap by less than the tolerance."""
    a, b = (solid.eroded.seen_along(first.box.axes) for solid in (first, second))
    found = list(meetings(a, b, 0.0, deadline))
    if not (found or _swallowed(first, second) or _swallowed(second, first)):
        return None
    none = np.zeros(0, np.int64)
    crossing = [np.unique(np.concatenate([none, *(met[k] for met in found)])) for k in (0, 1)]
    (on_a, rim_a), (on_b, rim_b) = (
        _along_edges(first, crossing[0], second),
        _along_edges(second, crossing[1], first),
    )
    rough = _buried(first, second, on_a), _buried(second, first, on_b)
    # A small part finds the place where a large one, with few points there, is inside it.
    one = _climbed(first, second, rough[0], np.concatenate([rough[1].points, rim_b]))
    two = _climbed(second, first, rough[1], np.concatenate([rough[0].points, rim_a]))
    rim = np.concatenate([rim_a, rim_b])
    points = np.concatenate([one.points, two.points, rim, first.box.corners.mean(axis=0)[None]])
    depths = np.concatenate([one.depths, two.depths, np.zeros(len(rim) + 1)])
    faces = _whole_faces(first, crossing[0], one), _whole_faces(second, crossing[1], two)
    return Overlap(float(depths.max()), points[depths.argmax()], (one, two), faces, rim)


def _swallowed(inner: Solid, outer: Solid) -> bool:
    """For eroded meshes that do not cross, whether a shell of one lies within the other."""
    points = inner.eroded.vertices[thinned(np.arange(len(inner.eroded.vertices)), 64)]
    points = points[outer.box.distance(points) < 0]
    points = points[outer.eroded.leaves(points, np.tile(_ASKEW, (len(points), 1)))]
    return bool(outer.eroded.contains(points).any())


def _along_edges(own: Solid, crossing: Ints, other: Solid) -> tuple[Floats, Floats]:
    """Points on the edges of crossing triangles that may be inside, and where those edges enter."""
    corners = own.surface.triangles[thinned(crossing, _MOST_EDGES // 3)]
    starts = corners.reshape(-1, 3)
    edges = corners[:, [1, 2, 0]].reshape(-1, 3) - starts
    ways, lengths = unit(edges), norm(edges)
    enter = np.minimum(other.surface.cast(starts, ways), lengths)
    past = enter + 0.1 * own.tolerance
    leave = np.minimum(past + other.surface.cast(starts + past[:, None] * ways, ways), lengths)
    middles = [starts + (along / 2)[:, None] * ways for along in (enter, enter + leave)]
    rim = [(starts + along[:, None] * ways)[along < lengths] for along in (enter, leave)]
    return np.concatenate([starts, *middles, corners.mean(axis=1)]), np.concatenate(rim)


def _buried(own: Solid, other: Solid, likely: Floats) -> Buried:
    points = np.concatenate([own.surface.vertices, own.samples.points])
    points = points[thinned(np.flatnonzero(other.box.distance(points) < 0), _MOST_POINTS)]
    return _inside(own, other, np.concatenate([points, likely]))


def _inside(own: Solid, other: Solid, points: Floats) -> Buried:
    depths = other.surface.depths(points)
    kept = depths > 0.05 * own.tolerance
    return Buried(points[kept], own.surface.nearest(points[kept]).face, depths[kept])


def _climbed(own: Solid, other: Solid, buried: Buried, hints: Floats) -> Buried:
    """With more points: those nearest to `hints`, and ever deeper ones round the deepest."""
    random, places = np.random.default_rng(0), hints[thinned(np.arange(len(hints)), 200)]
    for share in (2.0, 1.0, 0.5, 0.25, 0.1, 0.0):
        more = _inside(own, other, own.surface.nearest(places).point)
        buried = Buried._make(np.concatenate(both) for both in zip(buried, more, strict=True))
        best = np.argsort(-buried.depths, kind="stable")[:_CLIMBERS]
        spread = share * max(buried.depths.max(initial=0.0), own.tolerance)
        places = buried.points[best, None] + random.normal(0, spread, (len(best), _STEPS, 3))
        places = places.reshape(-1, 3)
    return buried


def _whole_faces(own: Solid, crossing: Ints, buried: Buried) -> Bools:
    """The triangles that overlap, and those of their smooth faces that look the same way."""
    normals = own.surface.normals
    seeds = np.union1d(crossing, buried.faces[buried.depths > own.tolerance / 2])
    faces = np.isin(own.patches, own.patches[seeds])
    distinct = unit(np.unique(np.round(8 * normals[seeds]), axis=0))
    faces[faces] = (normals[faces] @ distinct.T > _ALIKE).any(axis=1)
    faces[seeds] = True
    return faces
