"""Cuts one part's shape out of another's. Unlike a mesh Boolean, it accepts open meshes."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from zap.arrays import Bools, Floats, Ints, dot
from zap.deadline import Deadline
from zap.geometry.boxes import boxes_of, overlapping_pairs, spatial_order
from zap.geometry.surface import Surface
from zap.geometry.sweep import meetings


class Carving(NamedTuple):
    """A host's and a guest's triangles, split where the two cross."""

    kept: Floats  # the host's, outside the guest
    lost: Floats  # the host's, inside the guest
    lining: Floats  # the guest's, inside the host: the walls of the hollow
    closed: bool

    def hollowed(self, lost: Bools | None = None, lining: Bools | None = None) -> Surface:
        """The host with the hollow cut: everywhere, or only at the chosen triangles."""
        spared = self.lost[:0] if lost is None else self.lost[~lost]
        walls = self.lining if lining is None else self.lining[lining]
        triangles = np.concatenate([self.kept, spared, walls[:, ::-1]])
        return Surface.of_triangles(triangles[spatial_order(triangles.sum(axis=1))], self.closed)


def carve(host: Surface, guest: Surface, deadline: Deadline) -> Carving:
    found = list(meetings(host.triangles, guest.triangles, 0.0, deadline))
    none = np.zeros(0, np.int64)
    i = np.concatenate([none, *(met.moving for met in found)])
    j = np.concatenate([none, *(met.still for met in found)])
    own, lost = _classified(host, guest, i, j, deadline)
    other, lining = _classified(guest, host, j, i, deadline)
    return Carving(own[~lost], own[lost], other[lining], host.closed and guest.closed)


def regions(sets: list[Floats], reach: float) -> list[Ints]:
    """Numbers the separate clusters of triangles, the one with the most triangles first."""
    triangles = np.concatenate(sets)
    order = spatial_order(triangles.sum(axis=1))
    boxes = boxes_of(triangles[order]) + np.repeat([-reach, reach], 3)[:, None] / 2
    i, j = (
        order[np.concatenate(side)] for side in zip(*overlapping_pairs(boxes, boxes), strict=True)
    )
    _, labels = connected_components(coo_array((np.ones(len(i), bool), (i, j))), directed=False)
    ranks = np.argsort(np.argsort(-np.bincount(labels), kind="stable"))
    return np.split(ranks[labels], np.cumsum([len(part) for part in sets])[:-1])


def _classified(
    own: Surface, other: Surface, piece: Ints, knife: Ints, deadline: Deadline
) -> tuple[Floats, Bools]:
    """`own`'s triangles, split along `other`, and which of them are inside it."""
    touched, piece = np.unique(piece, return_inverse=True)
    pieces = _split(own.triangles[touched], other, piece, knife, deadline)
    whole = np.delete(np.arange(len(own.faces)), touched)
    witnesses = sheet = np.arange(len(whole))
    if other.closed and len(whole):
        # Linked triangles that never meet a closed surface are all on one side of it.
        a, b, c = own.faces[whole].T
        links = coo_array(
            (np.ones(2 * len(a), bool), (np.tile(a, 2), np.append(b, c))), (len(own.vertices),) * 2
        )
        labels = connected_components(links, directed=False)[1][a]
        _, witnesses, sheet = np.unique(labels, return_index=True, return_inverse=True)
    inside = _within(own.triangles[whole[witnesses]], other)[sheet]
    return np.concatenate([own.triangles[whole], pieces]), np.append(inside, _within(pieces, other))


def _within(triangles: Floats, surface: Surface) -> Bools:
    centres = triangles.mean(axis=1)
    low, high = surface.vertices.min(axis=0), surface.vertices.max(axis=0)
    inside: Bools = ((centres > low) & (centres < high)).all(axis=1)
    inside[inside] = surface.contains(centres[inside])
    return inside


def _split(pieces: Floats, other: Surface, piece: Ints, knife: Ints, deadline: Deadline) -> Floats:
    """Cut the triangles until none crosses `other`, given the pairs that meet."""
    done, flush = [], 1e-9 * np.ptp(other.vertices, axis=0).max()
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
    crossing: Bools = (heights.min(axis=1) < -flush) & (heights.max(axis=1) > flush)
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
