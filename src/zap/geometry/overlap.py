"""Parts that overlap when assembled: how deeply, and one of them with the other cut out of it."""

from dataclasses import dataclass

import numpy as np

from zap.arrays import Bools, Floats, Ints, dot, thinned
from zap.deadline import Deadline
from zap.geometry.boxes import spatial_order
from zap.geometry.solid import Solid
from zap.geometry.surface import Surface
from zap.geometry.sweep import meetings

_MOST_PROBES = 3000


@dataclass(frozen=True, eq=False)
class Overlap:
    """The greatest depth of one part's surface inside the other, and where that is."""

    depth: float
    point: Floats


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
        return Overlap(0.0, own.surface.vertices[0])
    depths = other.surface.nearest(probes).distance * other.surface.contains(probes)
    return Overlap(float(depths.max()), probes[depths.argmax()])


def carve(host: Surface, guest: Surface, deadline: Deadline) -> tuple[Surface, Floats]:
    """`host` without the space that `guest` takes, and the triangles of `guest` inside `host`.

    Unlike a mesh Boolean, this asks nothing of the meshes, which real CAD often leaves open.
    """
    found = list(meetings(host.triangles, guest.triangles, 0.0, deadline))
    i, j = (np.concatenate([np.zeros(0, np.int64), *(m[k] for m in found)]) for k in (0, 1))
    outer, inner = _split(host, guest, i, j, deadline), _split(guest, host, j, i, deadline)
    outer = outer[~_within(outer, guest)]
    inner = inner[_within(inner, host)]
    triangles = np.concatenate([outer, inner[:, ::-1]])
    triangles = triangles[spatial_order(triangles.sum(axis=1))]
    return Surface.of_triangles(triangles, host.closed and guest.closed), inner


def _within(triangles: Floats, surface: Surface) -> Bools:
    centres = triangles.mean(axis=1)
    low, high = surface.vertices.min(axis=0), surface.vertices.max(axis=0)
    inside = ((centres > low) & (centres < high)).all(axis=1)
    inside[inside] = surface.contains(centres[inside])
    return inside


def _split(own: Surface, other: Surface, piece: Ints, knife: Ints, deadline: Deadline) -> Floats:
    """Cut `own`'s triangles until none crosses `other`, given the pairs that cross."""
    pieces, done = own.triangles, []
    flush = 1e-9 * np.ptp(own.vertices, axis=0).max()
    order = np.random.default_rng(0).permutation(len(piece))  # cuts in random order stay balanced
    piece, knife = piece[order], knife[order]
    while True:
        deadline.check()
        crossing = _straddles(pieces[piece], other.triangles[knife], other.normals[knife], flush)
        piece, knife = piece[crossing], knife[crossing]
        cut, first, slot = np.unique(piece, return_index=True, return_inverse=True)
        done.append(np.delete(pieces, cut, axis=0))
        if not len(cut):
            return np.concatenate(done)
        pieces = _cut(pieces[cut], other.centres[knife[first]], other.normals[knife[first]])
        rest = np.delete(np.arange(len(piece)), first)
        piece = (3 * slot[rest, None] + np.arange(3)).ravel()
        knife = np.repeat(knife[rest], 3)


def _straddles(pieces: Floats, knives: Floats, normals: Floats, flush: float) -> Bools:
    """Whether each piece has corners on both sides of its knife, and the knife reaches it."""
    heights = dot(pieces - knives[:, :1], normals[:, None])
    crossing = (heights.min(axis=1) < -flush) & (heights.max(axis=1) > flush)
    chosen = np.flatnonzero(crossing)
    a, b = pieces[chosen], knives[chosen]
    own_normals = np.cross(a[:, 1] - a[:, 0], a[:, 2] - a[:, 0])
    line = np.cross(own_normals, normals[chosen])
    # Both meet the line where their planes do. They cross if those two stretches overlap.
    ends_a = _stretch(a, heights[chosen], line)
    ends_b = _stretch(b, dot(b - a[:, :1], own_normals[:, None]), line)
    crossing[chosen] = (ends_a.min(axis=1) < ends_b.max(axis=1)) & (
        ends_b.min(axis=1) < ends_a.max(axis=1)
    )
    return crossing


def _stretch(triangles: Floats, heights: Floats, line: Floats) -> Floats:
    _, crossings = _crossings(triangles, heights)
    return dot(crossings, line[:, None])


def _crossings(triangles: Floats, heights: Floats) -> tuple[Floats, Floats]:
    """The corners, from the one alone on its side of height zero, and where its edges cross."""
    above = heights > 0
    alone = np.where(above.sum(axis=1) == 1, above.argmax(axis=1), above.argmin(axis=1))
    rows, order = np.arange(len(heights))[:, None], (alone[:, None] + np.arange(3)) % 3
    corners, heights = triangles[rows, order], heights[rows, order]
    drop = heights[:, :1] - heights[:, 1:]
    share = np.clip(heights[:, :1] / np.where(drop == 0, 1.0, drop), 0, 1)
    return corners, corners[:, :1] + share[..., None] * (corners[:, 1:] - corners[:, :1])


def _cut(triangles: Floats, origins: Floats, normals: Floats) -> Floats:
    """Three triangles for each, none of which crosses its plane."""
    corners, crossings = _crossings(triangles, dot(triangles - origins[:, None], normals[:, None]))
    points = np.concatenate([corners, crossings], axis=1)
    return points[:, [[0, 3, 4], [3, 1, 2], [3, 2, 4]]].reshape(-1, 3, 3)
