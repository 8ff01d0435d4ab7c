"""A mesh in its own frame, with all that the instances of a part share."""

from functools import cache, cached_property
from typing import Any

import fcl
import igl
import numpy as np
from embreex import mesh_construction, rtcore, rtcore_scene
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import ConvexHull

from zap.arrays import Bools, Floats, Ints, cross, dot, norm, unit
from zap.assembly.model import Mesh

CREASE = np.radians(40)  # triangles that meet at less than this belong to one face


class Surface:
    """Works on raw meshes: open ones, and several shells that overlap.

    Its origin is the centre of the mesh's box, since some of the libraries work in float32.
    """

    def __init__(self, mesh: Mesh) -> None:
        low, high = mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)
        self.origin: Floats = (low + high) / 2
        self.half: Floats = (high - low) / 2
        self.vertices = np.ascontiguousarray(mesh.vertices - self.origin, np.float64)
        a, b, c = self.vertices[mesh.faces.T]
        doubled = cross(b - a, c - a)
        sign = -1 if dot(a, doubled).sum() < 0 else 1  # it may be inside out
        self.faces = np.ascontiguousarray(mesh.faces[:, ::sign], np.int64)
        self.normals, self.areas = sign * unit(doubled), norm(doubled) / 2

    @cached_property
    def hinges(self) -> tuple[Ints, Ints]:
        """Pairs of neighbouring triangles, and the two ends of the edge between each."""
        starts, ends = self.faces.ravel(), self.faces[:, [1, 2, 0]].ravel()
        keys = np.minimum(starts, ends) * len(self.vertices) + np.maximum(starts, ends)
        order = np.argsort(keys)
        shared = np.flatnonzero(np.diff(keys[order]) == 0)
        one, two = order[shared], order[shared + 1]
        return np.column_stack([one, two]) // 3, np.column_stack([starts[one], ends[one]])

    @cached_property
    def is_simple(self) -> bool:
        """Whether it is one closed shell."""
        sides = np.bincount(self.hinges[0].ravel(), minlength=len(self.faces))
        return bool((sides >= 3).all() and not self.shells.any())

    @cached_property
    def shells(self) -> Ints:
        """For each triangle, the connected shell that it is part of."""
        return self.regions(np.ones(len(self.bends), bool))

    @cached_property
    def shell_boxes(self) -> tuple[Floats, Floats]:
        """The lowest and the highest corner of each shell."""
        order = np.argsort(self.shells, kind="stable")
        corners = self.vertices[self.faces[order]]
        starts = np.flatnonzero(np.diff(self.shells[order], prepend=-1))
        low = np.minimum.reduceat(corners.min(axis=1), starts)
        return low, np.maximum.reduceat(corners.max(axis=1), starts)

    @cached_property
    def bends(self) -> Floats:
        """The angle between the normals at each hinge."""
        angles: Floats = np.arccos(dot(*self.normals[self.hinges[0].T]).clip(-1, 1))
        return angles

    def regions(self, joined: Bools) -> Ints:
        """A label for each triangle, shared across the hinges that are `joined`."""
        first, second = self.hinges[0][joined].T
        graph = coo_array((np.ones(len(first)), (first, second)), shape=(len(self.faces),) * 2)
        labels: Ints = connected_components(graph, directed=False)[1]
        return labels

    @cached_property
    def patches(self) -> Ints:
        """For each triangle, the smooth face that it is part of."""
        return self.regions(self.bends < CREASE)

    @cached_property
    def hull(self) -> Floats:
        """The corners of the convex hull."""
        return self.vertices[convex_hull(self.vertices).vertices if len(self.vertices) > 8 else ...]

    @cached_property
    def principal(self) -> tuple[Floats, Floats]:
        """The centroid of the area, and its principal axes as rows, the longest last."""
        corners = self.vertices[self.faces]
        weights = self.areas / max(self.areas.sum(), 1e-300)
        centroid = weights @ corners.mean(axis=1)
        middles = (corners + corners[:, [1, 2, 0]]).reshape(-1, 3) / 2 - centroid  # exact for this
        return centroid, np.linalg.eigh(middles.T * np.repeat(weights, 3) @ middles)[1].T

    @cached_property
    def flattest(self) -> Floats:
        """The normal of the planes that have the most area between them."""
        normals = self.normals * np.sign(self.normals @ [0.53, 0.59, 0.61])[:, None]
        _, bins = np.unique(np.rint(normals * 200) @ [1, 1e3, 1e6], return_inverse=True)
        most = bins == np.bincount(bins, self.areas).argmax()
        return unit(self.areas[most] @ normals[most])

    @cached_property
    def distances(self) -> Any:
        tree = igl.AABB()
        tree.init(self.vertices, self.faces)
        return tree

    @cached_property
    def windings(self) -> Any:
        tree = igl.FastWindingNumberBVH()
        tree.init(self.vertices, self.faces)
        return tree

    @cached_property
    def rays(self) -> Any:
        scene = rtcore_scene.EmbreeScene(_device(), robust=True)
        vertices, faces = self.vertices.astype(np.float32), self.faces.astype(np.int32)
        mesh_construction.TriangleMesh(scene, vertices, faces)
        return scene

    @cached_property
    def collider(self) -> Any:
        model = fcl.BVHModel()
        model.beginModel(len(self.vertices), len(self.faces))
        model.addSubModel(self.vertices, self.faces)
        model.endModel()
        return model


def convex_hull(points: Floats) -> Any:
    """Qhull's answer, also for points in a plane."""
    return ConvexHull(points - points.mean(axis=0), qhull_options="QJ")


@cache
def _device() -> Any:
    return rtcore.EmbreeDevice()
