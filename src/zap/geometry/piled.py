"""Tell a heap of parts, each in its own frame, from an assembly."""

from collections.abc import Sequence

import numpy as np

from zap.arrays import Floats
from zap.assembly.model import Part
from zap.geometry.samples import on_faces
from zap.geometry.surface import Surface

_POINTS = 60
_MOST_PARTS = 12  # that get a closer look


def is_piled(parts: Sequence[Part]) -> bool:
    """Whether all the parts' boxes share a point, and most parts run deep into another.

    Nested parts share a point too, and drawn screws overlap their holes, but only skin deep.
    """
    points = [part.placed.vertices for part in parts]
    low, high = points[0].min(axis=0), points[0].max(axis=0)
    margin = 0.01 * (high - low).max()
    for vertices in points[1:]:
        low, high = np.maximum(low, vertices.min(axis=0)), np.minimum(high, vertices.max(axis=0))
        if (low > high + margin).any():
            return False
    if len(parts) == 2 and ((low > margin) | (high < -margin)).any():
        return False  # it may be a nail in a board
    surfaces = [Surface(p.placed.vertices, p.mesh.faces, False) for p in parts[:_MOST_PARTS]]
    clashing: set[int] = set()
    guests: set[int] = set()
    for index, middles in enumerate(map(_middles, surfaces)):
        for other, surface in enumerate(surfaces):
            if other != index and len(middles) and surface.contains(middles).sum() > 1:
                clashing |= {index, other}
                guests.add(index)
    # One part that runs through all the others is a nail.
    return len(clashing) > 0.7 * len(surfaces) and (len(guests) > 1 or len(parts) == 2)


def _middles(surface: Surface) -> Floats:
    """Points half way through the part."""
    points, faces = on_faces(surface, np.sqrt(surface.areas.sum() / _POINTS))
    inward = -surface.normals[faces]
    points = points + 1e-4 * np.ptp(points, axis=0).max() * inward
    thickness = surface.cast(points, inward)
    solid = np.isfinite(thickness)
    middles: Floats = points[solid] + thickness[solid, None] / 2 * inward[solid]
    return middles
