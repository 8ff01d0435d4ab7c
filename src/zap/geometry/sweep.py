"""The exact test of whether triangles that move along +z meet others. It cannot miss a wall."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from zap.arrays import Bools, Floats, Ints, cross
from zap.deadline import Deadline
from zap.geometry.boxes import boxes_of, overlapping_pairs

_SLACK = 1e-13  # metres; rounding must never separate triangles that touch


class Meetings(NamedTuple):
    """Pairs of triangles by index, and how far the moving one travels before they meet."""

    moving: Ints
    still: Ints
    travel: Floats


def meetings(
    moving: Floats, still: Floats, travel: float, deadline: Deadline
) -> Iterator[Meetings]:
    """Batches of all pairs that meet as `moving` rises by `travel`, which may be 0 or inf."""
    swept = boxes_of(moving)
    swept[5] += travel
    for i, j in overlapping_pairs(swept, boxes_of(still)):
        deadline.check()
        a, b = moving[i], still[j]
        seen = np.flatnonzero(~(_edge_separates(a, b) | _edge_separates(b, a)))
        if not len(seen):
            continue
        enter, leave = _meeting_times(a[seen], b[seen])
        enter = np.maximum(enter, 0.0)
        met = enter <= np.minimum(leave, travel)
        if met.any():
            yield Meetings(i[seen][met], j[seen][met], enter[met])


def rising_area(triangles: Floats) -> Floats:
    """Twice each triangle's area as seen from above: negative if it faces down."""
    u, v = triangles[:, 1, :2] - triangles[:, 0, :2], triangles[:, 2, :2] - triangles[:, 0, :2]
    area: Floats = u[:, 0] * v[:, 1] - u[:, 1] * v[:, 0]
    return area


def _edge_separates(a: Floats, b: Floats) -> Bools:
    """Whether, seen from above, an edge of `a` has all of `b` on its outer side."""
    (ax, ay), (bx, by) = a[:, :, :2].T, b[:, :, :2].T
    ex, ey = ax[[1, 2, 0]] - ax, ay[[1, 2, 0]] - ay
    own = ex * (ay[[2, 0, 1]] - ay) - ey * (ax[[2, 0, 1]] - ax)
    other = ex * (by[:, None] - ay) - ey * (bx[:, None] - ax)
    slack = _SLACK * (np.abs(ex) + np.abs(ey))
    below = other.max(axis=0) < np.minimum(own, 0) - slack
    above = other.min(axis=0) > np.maximum(own, 0) + slack
    separated: Bools = (below | above).any(axis=0)
    return separated


def _meeting_times(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """The stretch of travel in which no axis separates each pair of triangles."""
    a, b = a - a[:, :1], b - a[:, :1]
    edges_a, edges_b = a[:, [1, 2, 0]] - a, b[:, [1, 2, 0]] - b
    normal_a, normal_b = (cross(e[:, :1], e[:, 1:2]) for e in (edges_a, edges_b))
    between = cross(edges_a[:, :, None], edges_b[:, None]).reshape(-1, 9, 3)
    # The last six matter only for triangles in one plane.
    in_plane = [cross(normal_a, edges_a), cross(normal_b, edges_b)]
    axes = np.concatenate([normal_a, normal_b, between, *in_plane], axis=1)
    axes *= np.where(axes[..., 2:] < 0, -1.0, 1.0)
    along_a, along_b = (np.einsum("nvk,nak->vna", t, axes) for t in (a, b))
    slack = _SLACK * np.abs(axes).sum(axis=2) + 1e-150
    speed = np.maximum(axes[..., 2], 1e-200)
    enter = (along_b.min(axis=0) - along_a.max(axis=0) - slack) / speed
    leave = (along_b.max(axis=0) - along_a.min(axis=0) + slack) / speed
    return enter.max(axis=1), leave.min(axis=1)
