"""A mesh as planar facets and the creases between them, whatever its triangulation."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from zap.arrays import Bools, Floats, Ints, cross, dot, unit
from zap.assembly.model import Mesh

COPLANAR = np.radians(0.21)
SMOOTH = np.radians(40.7)  # a gentler crease may be part of a curved surface


@dataclass(frozen=True)
class Creases:
    """The facets' borders, anticlockwise from outside. Each appears once for each of its sides."""

    owner: Ints
    other: Ints
    start: Ints  # vertex
    end: Ints
    angle: Floats  # negative where concave

    def __getitem__(self, rows: Bools | Ints) -> "Creases":
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        return Creases(*(column[rows] for column in vars(self).values()))


@dataclass(frozen=True)
class Facets:
    """Facets are numbered in the order of the mesh's triangles, which no motion changes."""

    vertices: Floats
    normal: Floats
    centre: Floats
    area: Floats
    flat: Bools  # a face in its own right, and no strip of a curved surface
    creases: Creases
    centroid: Floats
    volume: float | None  # None if the mesh is open

    def seen_from(self, origin: Floats, axes: Floats) -> "Facets":
        """The same facets in the frame whose axes are the rows of `axes`."""
        return replace(
            self,
            vertices=(self.vertices - origin) @ axes.T,
            normal=self.normal @ axes.T,
            centre=(self.centre - origin) @ axes.T,
            centroid=axes @ (self.centroid - origin),
        )

    def mask(self, members: Ints) -> Bools:
        chosen = np.zeros(len(self.area), dtype=bool)
        chosen[members] = True
        return chosen

    def span(self, owner: Ints, values: Floats) -> tuple[Floats, Floats]:
        """The least and greatest of the values that each facet owns."""
        low, high = np.full(len(self.area), np.inf), np.full(len(self.area), -np.inf)
        np.minimum.at(low, owner, values)
        np.maximum.at(high, owner, values)
        return low, high


def find_facets(mesh: Mesh) -> Facets:
    a, b, c = (mesh.vertices.take(corner, axis=0) for corner in mesh.faces.T)
    vector_area = cross(b - a, c - a) / 2
    area = np.sqrt(dot(vector_area, vector_area))
    normal = vector_area / np.maximum(area, 1e-300)[:, None]
    middle = (a + b + c) / 3

    start, end = mesh.faces.ravel(), mesh.faces[:, [1, 2, 0]].ravel()
    edge, twin = _twins(start, end)
    left, right = edge // 3, twin // 3
    cosine = dot(normal.take(left, axis=0), normal.take(right, axis=0))
    level = cosine > np.cos(COPLANAR)
    label = components(len(area), left[level], right[level])

    bent = np.flatnonzero(label[left] != label[right])
    edge, left, right = edge[bent], left[bent], right[bent]
    rise = dot(normal.take(left, axis=0), middle.take(right, axis=0) - middle.take(left, axis=0))
    angle = np.copysign(np.arccos(cosine[bent].clip(-1, 1)), -rise)
    sides, tips = (label[left], label[right]), (start[edge], end[edge])
    owner, other, start, end = map(np.concatenate, (sides, sides[::-1], tips, tips[::-1]))
    creases = Creases(owner, other, start, end, np.concatenate([angle, angle]))

    facet_area = np.maximum(np.bincount(label, area), 1e-300)
    centroid, volume = area @ middle / facet_area.sum(), None
    if 2 * len(twin) >= mesh.faces.size:
        cones = dot(middle - centroid, vector_area) / 3
        if (total := float(cones.sum())) > 1e-9 * facet_area.sum() ** 1.5:
            centroid, volume = centroid + 0.75 * cones @ (middle - centroid) / total, total
    return Facets(
        mesh.vertices,
        unit(sums(label, vector_area)),
        sums(label, middle * area[:, None]) / facet_area[:, None],
        facet_area,
        _flat(facet_area, creases),
        creases,
        centroid,
        volume,
    )


def components(count: int, first: Ints, second: Ints) -> Ints:
    """A label for each node of the graph with these edges."""
    graph = coo_array((np.ones(len(first)), (first, second)), shape=(count, count))
    labels: Ints = connected_components(graph, directed=False)[1].astype(np.int64)
    return labels


def sums(label: Ints, vectors: Floats) -> Floats:
    """The sum of the vectors that carry each label."""
    return np.stack([np.bincount(label, column) for column in vectors.T], axis=1)


def _twins(start: Ints, end: Ints) -> tuple[Ints, Ints]:
    """The pairs of triangle sides that share an edge."""
    key = np.minimum(start, end).astype(np.int64) << 32 | np.maximum(start, end)
    order = np.argsort(key, kind="stable")
    key = key[order]
    shared = np.flatnonzero(key[1:] == key[:-1])
    return order[shared], order[shared + 1]


def _flat(area: Floats, creases: Creases) -> Bools:
    """A strip of a curved surface has two like-sized, gently turned neighbours, or follows one."""
    like = (np.abs(creases.angle) < SMOOTH) & (area[creases.other] > 0.317 * area[creases.owner])
    owner, other = creases.owner[like], creases.other[like]
    one = np.zeros(len(area), dtype=np.int64)
    one[owner] = other
    curved = np.zeros(len(area), dtype=bool)
    curved[owner[other != one[owner]]] = True
    curved[owner[curved[other]]] = True
    flat: Bools = ~curved & (area > 1.37e-5 * area.sum())
    return flat
