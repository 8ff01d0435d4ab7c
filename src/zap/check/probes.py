"""Points on a part's surface, whose motion stands for that of the whole surface."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from zap.arrays import Bools, Floats, Ints, dot, norm, unit
from zap.check.body import Body
from zap.check.surface import CREASE, Surface

_SPACING = 0.003  # of the part's own size, along edges
_ON_EDGES = 6000  # at most
_ON_FACES = 2000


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

    def on(self, body: Body) -> "Probes":
        """Those of a surface's own frame, on one of its instances."""
        return Probes(body.placed(self.points), self.normals @ body.rotation.T, self.triangles)

    def room(self, body: Body, depth: float) -> Floats:
        """How far each can sink into its own part: by `depth`, or half its thickness there."""
        first = self.points - body.noise / 2 * self.normals
        return depth * body.cast(first, first - 2 * depth * self.normals)[0]

    def lowered(self, body: Body, depths: Floats) -> Floats:
        return self.points - (body.noise / 2 + depths)[:, None] * self.normals

    def sunk(self, body: Body, depth: float) -> Floats:
        """The points moved into their own part, by as much of `depth` as there is room for.

        That takes them off a partner's coincident face, where inside and outside are a toss-up.
        """
        return self.lowered(body, self.room(body, depth))


def cover(surface: Surface) -> Probes:
    """Every vertex, and points along sharp edges and over faces, in the surface's own frame."""
    return _on_vertices(surface) + _on_edges(surface) + on_faces(surface, _ON_FACES)


def on_faces(surface: Surface, count: int) -> Probes:
    """Spread evenly by area."""
    total = surface.areas.cumsum()
    triangles = np.searchsorted(total, (np.arange(count) + 0.5) / count * total[-1])
    weights = np.random.default_rng(0).dirichlet(np.ones(3), count)
    points = np.einsum("nk,nkj->nj", weights, surface.vertices[surface.faces[triangles]])
    return Probes(points, surface.normals[triangles], triangles)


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
    indices = np.flatnonzero(which)
    return (
        indices if len(indices) <= limit else np.random.default_rng(0).permutation(indices)[:limit]
    )


def _on_vertices(surface: Surface) -> Probes:
    corners = surface.vertices[surface.faces]
    sides = unit(corners[:, [1, 2, 0]] - corners)
    angles = np.arccos(-dot(sides, sides[:, [2, 0, 1]]).clip(-1, 1))
    sums: list[Any] = [
        np.bincount(surface.faces.ravel(), (angles * n[:, None]).ravel()) for n in surface.normals.T
    ]
    used, first = np.unique(surface.faces, return_index=True)
    return Probes(surface.vertices[used], unit(np.column_stack(sums)[used]), first // 3)


def _on_edges(surface: Surface) -> Probes:
    pairs, edges = (each[surface.bends >= CREASE] for each in surface.hinges)
    starts, ends = surface.vertices[edges.T]
    lengths = norm(ends - starts)
    spacing = max(_SPACING * 2 * surface.half.max(), lengths.sum() / _ON_EDGES)
    counts = (lengths / spacing).astype(int)
    edge = np.repeat(np.arange(len(counts)), counts)
    along = (np.arange(len(edge)) - (counts.cumsum() - counts)[edge] + 0.5) / counts[edge]
    points = starts[edge] + along[:, None] * (ends - starts)[edge]
    return Probes(points, unit(surface.normals[pairs].sum(axis=1))[edge], pairs[edge, 0])
