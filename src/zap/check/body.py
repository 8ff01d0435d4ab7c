"""A placed part, and the questions that libigl, Embree and FCL answer about it."""

from functools import cached_property
from typing import Any, NamedTuple

import fcl
import igl
import numpy as np
from embreex import mesh_construction, rtcore_scene
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import ConvexHull
from trimesh import Trimesh

from zap.arrays import Bools, Floats, Ints, dot, unit
from zap.assembly.model import Mesh
from zap.assembly.pose import IDENTITY, Pose

CREASE = np.radians(40)  # triangles that meet at less than this belong to one face

_INSIDE = 0.55  # a winding number; beside an open sheet it is just under a half
_SPOKES = unit(np.array([[1.0, 0.9, 1.2], [1.1, -1.0, -0.8], [-0.9, 1.2, -1.0], [-1.2, -0.8, 1.1]]))


class Nearest(NamedTuple):
    """For each of some points, the closest place on a surface."""

    distance: Floats
    triangle: Ints
    point: Floats


class Body:
    """Works on raw meshes: open ones, and several shells that overlap."""

    def __init__(self, name: str, mesh: Mesh) -> None:
        self.name = name
        self.vertices = np.ascontiguousarray(mesh.vertices, np.float64)
        self.low, self.high = self.vertices.min(axis=0), self.vertices.max(axis=0)
        self.centre = (self.low + self.high) / 2  # float32 libraries work relative to it
        corners = self.vertices[mesh.faces] - self.centre
        inside_out = np.linalg.det(corners).sum() < 0
        self.faces = np.ascontiguousarray(mesh.faces[:, :: -1 if inside_out else 1], np.int64)
        self.mesh = Trimesh(self.vertices, self.faces, process=False)

    @cached_property
    def normals(self) -> Floats:
        a, b, c = self.vertices[self.faces.T]
        return unit(np.cross(b - a, c - a))

    @cached_property
    def bends(self) -> tuple[Ints, Floats]:
        """Pairs of neighbouring triangles, and the angle between their normals."""
        pairs = np.array(self.mesh.face_adjacency)
        return pairs, np.arccos(dot(*self.normals[pairs.T]).clip(-1, 1))

    def regions(self, joined: Bools) -> Ints:
        """A label for each triangle, shared across those of `bends` that are `joined`."""
        first, second = self.bends[0][joined].T
        graph = coo_array((np.ones(len(first)), (first, second)), shape=(len(self.faces),) * 2)
        labels: Ints = connected_components(graph, directed=False)[1]
        return labels

    @cached_property
    def patches(self) -> Ints:
        """For each triangle, the smooth face that it is part of."""
        return self.regions(self.bends[1] < CREASE)

    @cached_property
    def hull(self) -> Floats:
        """The corners of the convex hull."""
        return self.vertices[convex_hull(self.vertices).vertices if len(self.vertices) > 8 else ...]

    def within(self, points: Floats, margin: Floats | float) -> Bools:
        """Which points are in the body's box, grown by `margin`."""
        inside: Bools = (np.abs(points - self.centre) <= self.high - self.centre + margin).all(1)
        return inside

    def contains(self, points: Floats) -> Bools:
        """By the winding number, which also suits open meshes and shells that overlap."""
        inside = self.within(points, 0.0)
        inside[inside] = self._may_contain(points[inside])
        if inside.any():
            winding = self._winding.winding_number(points[inside] - self.centre)
            inside[inside] = np.abs(winding) > _INSIDE
        return inside

    def surely_contains(self, point: Floats) -> bool:
        """Slow, but right even a hair's breadth from the surface, where `contains` can err."""
        return bool(abs(igl.winding_number(self.vertices, self.faces, point[None])[0]) > _INSIDE)

    def nearest(self, points: Floats) -> Nearest:
        squared, triangle, point = self._tree.squared_distance(self.vertices, self.faces, points)
        return Nearest(np.sqrt(squared), triangle, point)

    def depth(self, points: Floats) -> Floats:
        """How far inside each point is: zero outside."""
        depth, inside = np.zeros(len(points)), self.contains(points)
        depth[inside] = self.nearest(points[inside]).distance
        return depth

    def cast(self, starts: Floats, ends: Floats) -> tuple[Floats, Ints]:
        """The fraction of each segment before it meets the surface, and the triangle or -1."""
        hits = self._rays.run(
            (starts - self.centre).astype(np.float32),
            (ends - starts).astype(np.float32),
            dists=np.ones(len(starts), np.float32),
            output=True,
        )
        return hits["tfar"].astype(float), hits["primID"].astype(np.int64)

    def distance(self, other: "Body", pose: Pose = IDENTITY) -> tuple[float, Floats]:
        """FCL's gap between the surfaces with this body moved by `pose`, and where it is."""
        moved = fcl.Transform(pose.rotation, pose.apply(self.centre) - other.centre)
        first, second = fcl.CollisionObject(self._fcl, moved), fcl.CollisionObject(other._fcl)
        result = fcl.DistanceResult()
        gap = fcl.distance(first, second, fcl.DistanceRequest(enable_nearest_points=True), result)
        return max(float(gap), 0.0), np.mean(result.nearest_points, axis=0) + other.centre

    def _may_contain(self, points: Floats) -> Bools:
        """Rays are far cheaper: from inside, all of them hit, or one hits a triangle's back."""
        ends = points[:, None] + _SPOKES * (self.high - self.low).sum()
        _, met = self.cast(np.repeat(points, len(_SPOKES), axis=0), ends.reshape(-1, 3))
        met = met.reshape(-1, len(_SPOKES))
        backs = (met >= 0) & (dot(self.normals[met], _SPOKES) > 0)
        possible: Bools = backs.any(axis=1) | (met >= 0).all(axis=1)
        return possible

    @cached_property
    def _tree(self) -> Any:
        tree = igl.AABB()
        tree.init(self.vertices, self.faces)
        return tree

    @cached_property
    def _winding(self) -> Any:
        tree = igl.FastWindingNumberBVH()
        tree.init(self.vertices - self.centre, self.faces)
        return tree

    @cached_property
    def _rays(self) -> Any:
        scene = rtcore_scene.EmbreeScene(robust=True)
        vertices = (self.vertices - self.centre).astype(np.float32)
        mesh_construction.TriangleMesh(scene, vertices, self.faces.astype(np.int32))
        return scene

    @cached_property
    def _fcl(self) -> Any:
        model = fcl.BVHModel()
        model.beginModel(len(self.vertices), len(self.faces))
        model.addSubModel(self.vertices - self.centre, self.faces)
        model.endModel()
        return model


def convex_hull(points: Floats) -> Any:
    """Qhull's answer, also for points in a plane."""
    return ConvexHull(points - points.mean(axis=0), qhull_options="QJ")


def box_gap(first: Body, second: Body) -> float:
    """A lower bound on the distance between two bodies. Negative if their boxes overlap."""
    return float(np.maximum(first.low - second.high, second.low - first.high).max())
