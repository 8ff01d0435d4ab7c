"""A set of triangles that answers ray and nearest-point queries."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import igl
import numpy as np
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene

from zap.arrays import Bools, Floats, Ints, cross, dot, frame, norm, unit
from zap.geometry.axes import sphere

# Along no likely face. The first three settle most points.
_SPOKES = unit(np.array([[0.54, 0.62, 0.57], [-0.81, 0.13, -0.47], [0.23, -0.87, -0.11]]))
_SPOKES = np.concatenate([_SPOKES, sphere(13) @ frame(_SPOKES[0])])


class Nearest(NamedTuple):
    distance: Floats
    face: Ints
    point: Floats


@dataclass(frozen=True, eq=False)
class Surface:
    """`closed` promises that the triangles enclose a volume, with their normals outward."""

    vertices: Floats
    faces: Ints
    closed: bool

    @classmethod
    def of_triangles(cls, triangles: Floats, closed: bool) -> "Surface":
        return cls(triangles.reshape(-1, 3), np.arange(triangles.size // 3).reshape(-1, 3), closed)

    @cached_property
    def triangles(self) -> Floats:
        return self.vertices.take(self.faces, axis=0)

    @cached_property
    def centres(self) -> Floats:
        corners = self.triangles
        centres: Floats = (corners[:, 0] + corners[:, 1] + corners[:, 2]) / 3
        return centres

    @cached_property
    def normals(self) -> Floats:
        return unit(self._area_vectors)

    @cached_property
    def smooth_normals(self) -> Floats:
        """Face normals averaged by area with those round them, which evens out skewed facets."""
        corners, vectors = self.faces.ravel(), np.repeat(self._area_vectors, 3, axis=0)
        at_vertices = np.stack([np.bincount(corners, column) for column in vectors.T], axis=1)
        return unit(at_vertices[self.faces].sum(axis=1))

    @cached_property
    def areas(self) -> Floats:
        return norm(self._area_vectors)

    def seen_along(self, axes: Floats) -> Floats:
        """The triangles in the frame whose axes are the rows of `axes`."""
        triangles: Floats = (self.vertices @ axes.T).take(self.faces, axis=0)
        return triangles

    def cast(self, origins: Floats, directions: Floats) -> Floats:
        """The distance along each unit direction to the first triangle, or inf."""
        if not len(self.faces) or not len(origins):
            return np.full(len(origins), np.inf)
        found = self._run(origins, directions, "DISTANCE")
        return np.where(found < 1e30, found.astype(np.float64) * self._unit, np.inf)

    def leaves(self, origins: Floats, directions: Floats) -> Bools:
        """Whether the first triangle along each direction is met from behind."""
        if not len(self.faces) or not len(origins):
            return np.zeros(len(origins), bool)
        face = self._run(origins, directions, "INTERSECT")
        behind: Bools = (face >= 0) & (dot(self.normals[face], directions) > 0)
        return behind

    def depths(self, points: Floats) -> Floats:
        """How far inside each point is: zero outside."""
        depths, inside = np.zeros(len(points)), self.contains(points)
        depths[inside] = self.nearest(points[inside]).distance
        return depths

    def nearest(self, points: Floats) -> Nearest:
        if not len(points):
            return Nearest(np.zeros(0), np.zeros(0, np.int64), points)
        squared, face, point = self._tree.squared_distance(self.vertices, self.faces, points)
        return Nearest(np.sqrt(squared), face, point)

    def contains(self, points: Floats) -> Bools:
        """By the faces that rays meet first, which also suits open meshes and shells that overlap.

        From outside a solid no ray meets a face from behind, and from inside few get away.
        """
        if not len(points) or not len(self.faces):
            return np.zeros(len(points), bool)
        backs, escapes = self._look_round(points, _SPOKES[:3])
        inside: Bools = backs == 3
        doubtful = np.flatnonzero(~inside & ((backs > 0) | (escapes == 0)))
        if len(doubtful):
            backs, escapes = self._look_round(points[doubtful], _SPOKES)
            inside[doubtful] = (backs >= 2) & (escapes <= (1 if self.closed else len(_SPOKES) // 4))
        return inside

    def _look_round(self, points: Floats, spokes: Floats) -> tuple[Ints, Ints]:
        """For each point, how many rays meet a face from behind, and how many meet none."""
        ways = np.tile(spokes, (len(points), 1))
        met = self._run(np.repeat(points, len(spokes), axis=0), ways, "INTERSECT")
        backs = (met >= 0) & (dot(self.normals[met], ways) > 0)
        return backs.reshape(-1, len(spokes)).sum(1), (met < 0).reshape(-1, len(spokes)).sum(1)

    def _run(self, origins: Floats, directions: Floats, query: str) -> Any:
        rays = (v.astype(np.float32, order="C") for v in (self._local(origins), directions))
        return self._scene.run(*rays, query=query)

    @cached_property
    def _area_vectors(self) -> Floats:
        corners = self.triangles
        return cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2

    @cached_property
    def _unit(self) -> float:
        return max(float(np.abs(self.vertices - self.vertices[0]).max()), 1e-12)

    def _local(self, points: Floats) -> Floats:
        """Rays are in single precision, so they need a frame nearby."""
        local: Floats = (points - self.vertices[0]) / self._unit
        return local

    @cached_property
    def _scene(self) -> Any:
        scene = EmbreeScene(robust=True)
        vertices = self._local(self.vertices).astype(np.float32)
        TriangleMesh(scene, vertices, self.faces.astype(np.int32))
        return scene

    @cached_property
    def _tree(self) -> Any:
        tree = igl.AABB()
        tree.init(self.vertices, self.faces)
        return tree
