"""Moves a surface inward, so that an exact test allows for the tolerance.

No point of the surface moves by more than the margin. So while two eroded meshes stay apart,
neither part's surface is deeper in the other than the two margins together.
"""

import numpy as np
from scipy.sparse import csr_array

from zap.arrays import Floats, dot, norm, unit
from zap.geometry.surface import Surface

_WALL_SHARE = 0.45  # each side of a wall gives up less than half, so the wall remains


def erode(surface: Surface, margin: float) -> Surface:
    inward = -_mitres(surface, margin)
    directions = unit(inward)
    start = 0.02 * margin  # clear of the vertex's own triangles
    wall = start + surface.cast(surface.vertices + start * directions, directions)
    reach = np.minimum(margin * np.minimum(norm(inward), 1.0), _WALL_SHARE * wall)
    return Surface(surface.vertices + directions * reach[:, None], surface.faces, surface.closed)


def _mitres(surface: Surface, margin: float) -> Floats:
    """Per vertex, the move that best lifts each of its faces by one, by least squares."""
    edges = surface.triangles[:, [1, 2, 0]] - surface.triangles
    lengths = norm(edges)
    double_area = 2 * surface.areas[:, None]
    angles = np.arctan2(double_area, -dot(edges, edges[:, [2, 0, 1]]))
    # A sliver's normal is mostly rounding error.
    trust = np.minimum(1.0, double_area / (0.01 * margin * lengths.max(axis=1, keepdims=True)))
    count = len(surface.faces)
    weights = csr_array(
        ((angles * trust).ravel(), surface.faces.ravel(), np.arange(0, 3 * count + 1, 3)),
        shape=(count, len(surface.vertices)),
    ).T
    normals = surface.normals
    spread = (weights @ np.einsum("ni,nj->nij", normals, normals).reshape(-1, 9)).reshape(-1, 3, 3)
    damping = 0.003 * np.einsum("nii->n", spread) + 1e-30
    spread += damping[:, None, None] * np.eye(3)
    mitres: Floats = np.linalg.solve(spread, (weights @ normals)[..., None])[..., 0]
    return mitres
