"""Points on a surface, dense where it bends: the outline of any contact lies on such edges."""

from typing import NamedTuple

import numpy as np

from zap.arrays import Floats, Ints, cross, dot, norm, unit
from zap.geometry.surface import Surface

_SHARP = np.radians(40)
_MOST = 12_000
_AREA_SPACING = 3.0  # times the spacing on edges
_IRRATIONAL = np.array([0.7548776662, 0.5698402910])  # steps that fill a square evenly


class Samples(NamedTuple):
    points: Floats
    faces: Ints


def opposite_faces(faces: Ints) -> Ints:
    """For the edge from each corner to the next, the face that runs it backwards, or -1."""
    start, end = faces.ravel(), faces[:, [1, 2, 0]].ravel()
    stride = int(faces.max()) + 1
    keys, wanted = start * stride + end, end * stride + start
    order = np.argsort(keys)
    found = order[np.minimum(np.searchsorted(keys[order], wanted), len(keys) - 1)]
    return np.where(keys[found] == wanted, found // 3, -1).reshape(-1, 3)


def sample(surface: Surface, opposite: Ints, spacing: float, inset: float) -> Samples:
    """Each point lies within one face, up to `inset` from its edges, so its normal is plain."""
    parts = [
        _on_edges(surface, opposite, spacing, inset),
        on_faces(surface, spacing * _AREA_SPACING),
    ]
    return Samples(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def on_faces(surface: Surface, spacing: float) -> Samples:
    """Points spread evenly by area."""
    faces, _ = _share(surface.areas / spacing**2)
    uv = (0.5 + np.arange(len(faces))[:, None] * _IRRATIONAL) % 1
    uv = np.where(uv.sum(axis=1, keepdims=True) > 1, 1 - uv, uv)
    a, b, c = surface.triangles[faces].transpose(1, 0, 2)
    return Samples(a + uv[:, :1] * (b - a) + uv[:, 1:] * (c - a), faces)


def _on_edges(surface: Surface, opposite: Ints, spacing: float, inset: float) -> Samples:
    normals, corners = surface.normals, surface.triangles
    bend = np.arccos(np.clip(dot(normals[:, None], normals[opposite]), -1, 1))
    density = np.where(opposite < 0, 1.0, np.minimum(bend / _SHARP, 1.0)).ravel()
    edges = (corners[:, [1, 2, 0]] - corners).reshape(-1, 3)
    lengths = norm(edges)
    edge, rank = _share(density * lengths / spacing)
    count = np.bincount(edge)[edge]
    # A sharp edge gets its two ends; the others are staggered.
    ends = (density[edge] == 1) & (count > 1)
    stagger = (edge * _IRRATIONAL[0]) % 1
    along = np.where(ends, rank / np.maximum(count - 1, 1), (rank + stagger) / count)
    faces = edge // 3
    rim = np.minimum(inset / lengths[edge], 0.25)
    points = corners.reshape(-1, 3)[edge] + edges[edge] * np.clip(along, rim, 1 - rim)[:, None]
    height = 2 * surface.areas[faces] / lengths[edge]
    inward = unit(cross(normals[faces], edges[edge]))
    return Samples(points + inward * np.minimum(inset, height / 4)[:, None], faces)


def _share(wanted: Floats) -> tuple[Ints, Ints]:
    """Round fractional counts without bias. Gives each sample's owner, and its rank there."""
    running = np.cumsum(wanted)
    totals = np.floor(running * min(1.0, _MOST / max(running[-1], 1.0)) + 0.5).astype(np.int64)
    counts = np.diff(totals, prepend=0)
    owner = np.repeat(np.arange(len(wanted)), counts)
    return owner, np.arange(len(owner)) - (totals - counts)[owner]
