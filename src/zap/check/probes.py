"""Points on a part's surface, whose motion stands for that of the whole surface."""

from dataclasses import dataclass

import numpy as np
from trimesh.sample import sample_surface

from zap.arrays import Bools, Floats, Ints, norm, unit
from zap.check.body import CREASE, Body

_ON_EDGES = 12_000  # at most, and as many on faces
_ON_FACES = (1_500, 12_000)


@dataclass(frozen=True)
class Probes:
    points: Floats
    normals: Floats  # outward; between those of the faces at an edge or a corner
    triangles: Ints

    def __getitem__(self, which: Bools | Ints) -> "Probes":
        return Probes(self.points[which], self.normals[which], self.triangles[which])

    def __add__(self, other: "Probes") -> "Probes":
        return Probes(
            np.concatenate([self.points, other.points]),
            np.concatenate([self.normals, other.normals]),
            np.concatenate([self.triangles, other.triangles]),
        )

    def sunk(self, body: Body, depth: float) -> Floats:
        """The points moved into their own part, by `depth` or half its thickness there.

        That takes them off a partner's coincident face, where inside and outside are a toss-up.
        """
        first = self.points - 1e-6 * (body.high - body.low).max() * self.normals
        fraction, _ = body.cast(first, first - 2 * depth * self.normals)
        sunk: Floats = first - depth * fraction[:, None] * self.normals
        return sunk


def cover(body: Body, spacing: float) -> Probes:
    """Every vertex, and points about `spacing` apart along sharp edges and over faces."""
    count = int(np.clip(body.mesh.area / (2 * spacing) ** 2, *_ON_FACES))
    points, triangles = sample_surface(body.mesh, count, seed=0)
    on_faces = Probes(points, body.normals[triangles], triangles)
    return _on_vertices(body) + _on_edges(body, spacing) + on_faces


def around(body: Body, places: Floats, radius: float, count: int) -> Probes:
    """`count` points of the surface near each of `places`."""
    scatter = np.random.default_rng(0).normal(size=(len(places), count, 3)) * radius
    nearest = body.nearest((places[:, None] + scatter).reshape(-1, 3))
    # Many land on an edge, where one face's normal would not lead into the part.
    inward = body.vertices[body.faces[nearest.triangle]].mean(axis=1) - nearest.point
    points = nearest.point + np.minimum(0.05 * radius / (norm(inward) + 1e-30), 1)[:, None] * inward
    return Probes(points, body.normals[nearest.triangle], nearest.triangle)


def some(which: Bools, limit: int) -> Ints:
    """The indices where `which` is true: a random choice of them, if there are too many."""
    return np.random.default_rng(0).permutation(np.flatnonzero(which))[:limit]


def _on_vertices(body: Body) -> Probes:
    normals = np.zeros_like(body.vertices)
    np.add.at(normals, body.faces, body.mesh.face_angles[..., None] * body.normals[:, None])
    used, first = np.unique(body.faces, return_index=True)
    return Probes(body.vertices[used], unit(normals[used]), first // 3)


def _on_edges(body: Body, spacing: float) -> Probes:
    pairs, angles = body.bends
    sharp = angles >= CREASE
    starts, ends = body.vertices[body.mesh.face_adjacency_edges[sharp].T]
    lengths = np.linalg.norm(ends - starts, axis=1)
    counts = (lengths / max(spacing, lengths.sum() / _ON_EDGES)).astype(int)
    edge = np.repeat(np.arange(len(counts)), counts)
    along = (np.arange(len(edge)) - (counts.cumsum() - counts)[edge] + 0.5) / counts[edge]
    points = starts[edge] + along[:, None] * (ends - starts)[edge]
    sides = pairs[sharp][edge]
    return Probes(points, unit(body.normals[sides].sum(axis=1)), sides[:, 0])
