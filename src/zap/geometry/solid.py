"""A part in its assembled place, with everything that is computed once about its shape."""

from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from zap.arrays import Floats, Ints, cross, dot
from zap.assembly.model import Mesh
from zap.geometry.axes import dominant_axes, natural_frame, principal_axes
from zap.geometry.boxes import spatial_order
from zap.geometry.collide import probe_points
from zap.geometry.erosion import erode
from zap.geometry.samples import Samples, on_faces, opposite_faces, sample
from zap.geometry.surface import Surface

MARGIN_SHARE = 0.45  # of the tolerance, for each part; the rest is for curved paths' rounding

_INTERIOR = 300
_CREASE = np.cos(np.radians(30))


class Box(NamedTuple):
    """A box along the rows of `axes`."""

    axes: Floats
    low: Floats
    high: Floats

    @classmethod
    def around(cls, points: Floats, axes: Floats) -> "Box":
        local = axes @ points.T
        return cls(axes, local.min(axis=1), local.max(axis=1))

    @property
    def sides(self) -> Floats:
        return self.high - self.low

    @property
    def corners(self) -> Floats:
        corners: Floats = (
            np.array(list(product(*zip(self.low, self.high, strict=True)))) @ self.axes
        )
        return corners

    def distance(self, points: Floats) -> Floats:
        """How far each point is beyond the box's furthest side: negative within."""
        local = self.axes @ points.T
        beyond: Floats = np.maximum(self.low[:, None] - local, local - self.high[:, None]).max(0)
        return beyond


class Bulk(NamedTuple):
    """Mass properties at unit density."""

    volume: float
    centre: Floats
    spread: Floats  # the mean of r rᵀ about the centre


class Solid:
    def __init__(self, mesh: Mesh, tolerance: float) -> None:
        faces = mesh.faces[spatial_order(mesh.vertices[mesh.faces].sum(axis=1))]
        self._opposite = opposite_faces(faces)
        self.surface = Surface(mesh.vertices, faces, closed=bool((self._opposite >= 0).all()))
        self.tolerance = tolerance
        self.axes, self.axis_areas = dominant_axes(self.surface.normals, self.surface.areas, 8)
        self.box = self._tight_box()
        self.diagonal = float(np.linalg.norm(self.box.sides))
        self.spacing = self.diagonal / 60

    @cached_property
    def eroded(self) -> Surface:
        return erode(self.surface, MARGIN_SHARE * self.tolerance)

    @cached_property
    def probes(self) -> Floats:
        """Points on the eroded mesh to cast rays from."""
        return probe_points(self.eroded, 400)

    @cached_property
    def interior(self) -> tuple[Floats, Floats]:
        """Points half way through the part's walls, and how deep inside each is."""
        points, faces = on_faces(self.surface, float(np.sqrt(self.surface.areas.sum() / _INTERIOR)))
        inward = -self.surface.normals[faces]
        walls = self.surface.cast(points + 0.1 * self.tolerance * inward, inward)
        middles = points + np.where(np.isfinite(walls), walls / 2, 0.0)[:, None] * inward
        return middles, np.where(np.isfinite(walls), self.surface.nearest(middles).distance, 0.0)

    @cached_property
    def patches(self) -> Ints:
        """For each triangle, the smooth face that it is part of."""
        normals, beside = self.surface.normals, self._opposite
        own, edge = np.nonzero((beside >= 0) & (dot(normals[:, None], normals[beside]) > _CREASE))
        links = coo_array((np.ones(len(own), bool), (own, beside[own, edge])), (len(normals),) * 2)
        patches: Ints = connected_components(links, directed=False)[1]
        return patches

    @cached_property
    def samples(self) -> Samples:
        return sample(self.surface, self._opposite, self.spacing, inset=self.spacing / 10)

    @cached_property
    def bulk(self) -> Bulk:
        origin = self.box.corners.mean(axis=0)
        corners = self.surface.triangles - origin
        volumes = dot(corners[:, 0], cross(corners[:, 1], corners[:, 2])) / 6
        volume, sums = float(volumes.sum()), corners.sum(axis=1)
        if volume > 1e-9 * self.diagonal**3:
            centre = volumes @ sums / (4 * volume)
            points = np.concatenate([corners, sums[:, None]], axis=1).reshape(-1, 3)
            second = (points * np.repeat(volumes, 4)[:, None]).T @ points / (20 * volume)
            spread = second - np.outer(centre, centre)
            if np.linalg.eigvalsh(spread)[0] > 0:
                return Bulk(volume, origin + centre, spread)
        return self._bulk_of_sheet()

    def _bulk_of_sheet(self) -> Bulk:
        """For a mesh that encloses nothing: a skin as thick as the tolerance."""
        areas, axes = self.surface.areas, self.box.axes
        spread = axes.T @ np.diag((self.box.sides + self.tolerance) ** 2 / 12) @ axes
        return Bulk(
            areas.sum() * self.tolerance, areas @ self.surface.centres / areas.sum(), spread
        )

    def _tight_box(self) -> Box:
        """Along the flat faces, unless the shape's principal axes fit clearly better."""
        surface = self.surface
        middle = surface.areas @ surface.centres / surface.areas.sum()
        flat = Box.around(surface.vertices, natural_frame(self.axes))
        free = Box.around(surface.vertices, principal_axes(surface.centres - middle, surface.areas))
        return free if np.prod(free.sides) < 0.8 * np.prod(flat.sides) else flat
