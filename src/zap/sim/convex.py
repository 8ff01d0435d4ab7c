"""Cuts a solid into convex pieces, since MuJoCo collides a mesh as its convex hull.

Cuts follow the solid's own faces, so flat-sided holes come out exactly.
"""

import heapq
from functools import lru_cache
from itertools import count

import numpy as np
from manifold3d import Manifold
from scipy.spatial import ConvexHull

from zap.arrays import Floats, dot, thinned
from zap.assembly.model import Mesh
from zap.geometry.surface import Surface
from zap.robot.planning.fixture import manifold_of, mesh_of

_EXACT = 0.00005  # how far a piece's hull may stand proud of it
_MOST = 300  # pieces; the deepest hollows are cut first
_FILM = 2e-6
_PROBES, _PLANES = 600, 5


@lru_cache(maxsize=128)
def convex_pieces(mesh: Mesh) -> list[Floats]:
    """The corners of each piece. There are none if the mesh is not closed."""
    heap: list[tuple[float, int, Manifold, Floats]] = []
    order = count()

    def add(solid: Manifold) -> None:
        for piece in solid.decompose():
            if piece.volume() > 2 * _FILM * piece.surface_area():
                depth, planes = _hollows(piece)
                heapq.heappush(heap, (-depth, next(order), piece, planes))

    add(manifold_of(mesh).as_original().simplify(_EXACT / 5))
    for _ in range(2 * _MOST):
        if not heap or -heap[0][0] < _EXACT or len(heap) >= _MOST:
            break
        _, _, piece, planes = heapq.heappop(heap)
        cuts = [piece.split_by_plane(tuple(plane[:3]), plane[3] + _FILM) for plane in planes]
        for half in min(cuts, key=lambda halves: sum(half.hull().volume() for half in halves)):
            add(half)
    return [mesh_of(piece.hull()).vertices for _, _, piece, _ in heap]


def _hollows(piece: Manifold) -> tuple[float, Floats]:
    """How deep the surface lies inside its hull, and the planes of some large, deep faces."""
    mesh = mesh_of(piece)
    surface = Surface(mesh.vertices, mesh.faces, closed=True)
    faces = np.argsort(-surface.areas)
    faces = thinned(faces[surface.areas[faces] > 1e-9], _PROBES)
    if not len(faces):
        return 0.0, np.empty((0, 4))
    hull = ConvexHull(mesh.vertices, qhull_options="QJ").equations
    centres, normals = surface.centres[faces], surface.normals[faces]
    depths = -(centres @ hull[:, :3].T + hull[:, 3]).max(axis=1)
    planes = np.c_[normals, dot(normals, centres)]
    scores = depths * np.sqrt(surface.areas[faces]) * (depths > depths.max() / 4)
    chosen: list[Floats] = []
    while len(chosen) < _PLANES and scores.max() > 0:
        chosen.append(planes[scores.argmax()])
        scores[(normals @ chosen[-1][:3] > 0.9) & (np.abs(planes[:, 3] - chosen[-1][3]) < 0.01)] = 0
    return float(depths.max()), np.array(chosen)
