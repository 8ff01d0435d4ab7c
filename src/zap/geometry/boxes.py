"""Finds the overlapping pairs among two long lists of boxes."""

from collections.abc import Iterator

import numpy as np

from zap.arrays import Bools, Floats, Ints

_FAN = 8
_BATCH = 4096  # pairs at a time: bounds memory, and lets a caller stop at the first hit


def boxes_of(triangles: Floats) -> Floats:
    """One column per triangle: its lowest x, y, z, then its highest."""
    a, b, c = triangles.transpose(1, 2, 0)
    return np.concatenate([np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)])


def overlap(a: Floats, b: Floats) -> Bools:
    """Whether boxes meet, broadcast over all but the first axis."""
    meet: Bools = ((a[:3] <= b[3:]) & (b[:3] <= a[3:])).all(axis=0)
    return meet


def union(boxes: Floats) -> Floats:
    """The box round all the boxes, as one column. It meets nothing if there are none."""
    low, high = boxes[:3].min(axis=1, initial=np.inf), boxes[3:].max(axis=1, initial=-np.inf)
    return np.asarray(np.concatenate([low, high]).reshape(6, 1))


def spatial_order(points: Floats) -> Ints:
    """The Morton order, in which neighbours in the list tend to be neighbours in space."""
    if not len(points):
        return np.zeros(0, np.int64)
    cells = points - points.min(axis=0)
    bits = (cells * (1023 / max(cells.max(), 1e-300))).astype(np.int64)
    for shift, mask in ((16, 0x030000FF), (8, 0x0300F00F), (4, 0x030C30C3), (2, 0x09249249)):
        bits = (bits | bits << shift) & mask
    return np.argsort(bits @ np.array([4, 2, 1]), kind="stable")


def overlapping_pairs(a: Floats, b: Floats) -> Iterator[tuple[Ints, Ints]]:
    """Batches of indices (i, j) of all boxes that meet. Fast when both are in spatial order."""
    keep_a = np.flatnonzero(overlap(a, union(b)))
    keep_b = np.flatnonzero(overlap(b, union(a[:, keep_a])))
    if not len(keep_b):
        return
    tree_a, tree_b = _levels(a[:, keep_a]), _levels(b[:, keep_b])
    i, j = np.nonzero(overlap(tree_a[-1][:, :, None], tree_b[-1][:, None]))
    stack = [(len(tree_a) - 1, len(tree_b) - 1, i, j)]
    while stack:
        depth_a, depth_b, i, j = stack.pop()
        if len(i) > _BATCH:
            stack.append((depth_a, depth_b, i[_BATCH:], j[_BATCH:]))
            i, j = i[:_BATCH], j[:_BATCH]
        if not len(i):
            continue
        if depth_a == depth_b == 0:
            yield keep_a[i], keep_b[j]
        elif depth_a >= depth_b:
            i, j = _children(tree_a[depth_a - 1], i, tree_b[depth_b], j)
            stack.append((depth_a - 1, depth_b, i, j))
        else:
            j, i = _children(tree_b[depth_b - 1], j, tree_a[depth_a], i)
            stack.append((depth_a, depth_b - 1, i, j))


def _levels(boxes: Floats) -> list[Floats]:
    """The boxes, then boxes round each `_FAN` of them, and so on."""
    levels = []
    while boxes.shape[1] > _FAN**2:
        # NaN fills the last group: it meets nothing, and `fmin` passes over it.
        filler = np.full((6, -boxes.shape[1] % _FAN), np.nan)
        levels.append(np.concatenate([boxes, filler], axis=1))
        starts = np.arange(0, boxes.shape[1], _FAN)
        low, high = np.fmin.reduceat(boxes[:3], starts, 1), np.fmax.reduceat(boxes[3:], starts, 1)
        boxes = np.concatenate([low, high])
    return [*levels, boxes]


def _children(lower: Floats, parents: Ints, other: Floats, partners: Ints) -> tuple[Ints, Ints]:
    groups = lower.reshape(6, -1, _FAN).take(parents, axis=1)
    pair, child = np.nonzero(overlap(groups, other.take(partners, axis=1)[:, :, None]))
    return parents[pair] * _FAN + child, partners[pair]
