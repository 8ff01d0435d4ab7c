"""The directions that dominate a set of normals."""

import numpy as np

from zap.arrays import Floats, dot, frame, unit

_CELLS = 2000  # per unit: directions within about 0.03° count as one
_SKEW = np.array([0.5377, 0.6241, 0.5669])  # no real face is perpendicular to this


def dominant(directions: Floats, weights: Floats, most: int) -> tuple[Floats, Floats]:
    """The distinct unit directions with the greatest summed weight, and those sums."""
    cells = np.round(directions * _CELLS).astype(np.int64)
    keys = cells @ np.array([1, 4 * _CELLS, 16 * _CELLS**2])
    _, group = np.unique(keys, return_inverse=True)
    totals = np.bincount(group, weights)
    best = np.argsort(-totals, kind="stable")[:most]
    sums = np.stack([np.bincount(group, weights * column)[best] for column in directions.T], axis=1)
    return unit(sums), totals[best]


def dominant_axes(directions: Floats, weights: Floats, most: int) -> tuple[Floats, Floats]:
    """As `dominant`, with opposite directions counted as one."""
    return dominant(directions * np.where(directions @ _SKEW < 0, -1, 1)[:, None], weights, most)


def natural_frame(axes: Floats) -> Floats:
    """A basis, as rows, along the first axis and the next that is about square to it."""
    square = axes[np.abs(axes @ axes[0]) < 0.3]
    return frame_towards(axes[0], square[0] if len(square) else frame(axes[0])[0])


def frame_towards(z: Floats, x: Floats) -> Floats:
    """The basis, as rows, whose last row is `z` and whose first is as near to `x` as can be."""
    x = unit(x - dot(x, z) * z)
    (a, b, c), (d, e, f) = z.tolist(), x.tolist()
    return np.array([x, [b * f - c * e, c * d - a * f, a * e - b * d], z])


def principal_axes(vectors: Floats, weights: Floats) -> Floats:
    """Rows, from the direction that the vectors have least of to the one that they have most of."""
    axes: Floats = np.linalg.eigh((vectors * weights[:, None]).T @ vectors)[1].T
    return axes


def sphere(count: int) -> Floats:
    """Unit directions spread evenly."""
    index = np.arange(count) + 0.5
    z, angle = 1 - 2 * index / count, np.pi * (1 + 5**0.5) * index
    ring = np.sqrt(1 - z * z)
    return np.stack([ring * np.cos(angle), ring * np.sin(angle), z], axis=1)
