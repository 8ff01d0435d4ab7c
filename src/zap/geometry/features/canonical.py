"""A frame that belongs to a part's shape, and says nothing of where the source put the part.

x is the longest side of the box and z the shortest; the heavier end of an axis is its negative one.
Where symmetry leaves a choice, the order of the triangles makes it, so noise cannot.
"""

import numpy as np

from zap.arrays import Floats, cross, frame, unit
from zap.geometry.features.facets import Facets
from zap.geometry.features.feature import first_best, steps

_ALIGNED = 0.0137  # radians


def canonical_frame(facets: Facets) -> tuple[Floats, Floats]:
    """The origin, which is the middle of the box, and the axes as rows."""
    area = facets.area * (facets.area > 1e-9 * facets.area.max())
    first = _best_aligned(facets, _candidates(facets, area))
    others = _candidates(facets, area * (np.abs(facets.normal @ first) < 0.937))
    others = others[np.abs(others @ first) < 0.937]
    if not len(others):  # a disc with no thickness
        others = frame(first)[:1]
    second = _best_aligned(facets, unit(others - np.outer(others @ first, first)))
    axes = np.array([first, second, cross(first, second)])

    heights = axes @ facets.vertices.T
    low, high = heights.min(axis=1), heights.max(axis=1)
    origin, step = (low + high) / 2 @ axes, 1e-4 * (high - low).max()
    axes = axes[np.argsort(-steps(high - low, step), kind="stable")]

    offset = axes @ (facets.centroid - origin)
    lopsided = steps(np.abs(offset), step)
    axes[(lopsided > 0) & (offset > 0)] *= -1
    axes[np.argmin(lopsided)] *= np.sign(np.linalg.det(axes))
    return origin, axes


def _candidates(facets: Facets, weight: Floats) -> Floats:
    """The normals of the weightiest facets, then the principal axes that are well defined."""
    found: list[Floats] = []
    while len(found) < 4 and weight.any():
        best = first_best(weight)
        found.append(facets.normal[best])
        weight = weight * (np.abs(facets.normal @ found[-1]) < np.cos(_ALIGNED))
        weight[best] = 0
    arms = facets.centre - facets.area @ facets.centre / facets.area.sum()
    moments, principal = np.linalg.eigh((arms.T * facets.area) @ arms)
    gaps = np.diff(moments) > 0.0137 * moments[2]
    for axis in principal.T[[gaps[0], gaps.all(), gaps[1]]]:
        reach = arms @ axis
        found.append(axis * np.copysign(1, reach[first_best(np.abs(reach))]))
    return np.array(found).reshape(-1, 3)


def _best_aligned(facets: Facets, directions: Floats) -> Floats:
    """The direction to which the most surface is square or parallel."""
    cosine = np.abs(directions @ facets.normal.T)
    aligned = (cosine < _ALIGNED) | (cosine > np.cos(_ALIGNED))
    best: Floats = directions[first_best(aligned @ facets.area)]
    return best
