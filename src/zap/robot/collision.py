"""Collision tests for the arm, the gripper and what it carries.

Moving shapes are grown by a margin and tested at poses at most twice that far apart, so nothing
can slip between two tests.
"""

from collections.abc import Mapping
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

import fcl
import numpy as np
from scipy.spatial import ConvexHull, HalfspaceIntersection

from zap.arrays import Floats, Vector, as_vector, unit
from zap.assembly.model import Mesh
from zap.assembly.pose import Pose
from zap.assembly.repair import concatenate
from zap.cell.model import Cell, Solid, block
from zap.robot.model import hand_meshes, link_meshes

NEAR = 0.0015  # the gripper's margin on straight moves at the parts
FAR = 0.01  # the arm's margin, and that of everything in transit
TABLE = "the table"

_CAMERA = (0.1, 0.04, 0.04)  # a D435 with its bracket
_DIRECTIONS = np.unique(
    unit(np.array([d for d in product(range(-2, 3), repeat=3) if any(d)], float)).round(12), axis=0
)


class WorldHit(NamedTuple):
    index: int  # type: ignore[assignment]  # of the pose
    other: str
    point: Vector


class Collider:
    """A mesh that is ready for collision tests."""

    def __init__(self, mesh: Mesh) -> None:
        model = fcl.BVHModel()
        model.beginModel(len(mesh.vertices), len(mesh.faces))
        model.addSubModel(mesh.vertices, mesh.faces)
        model.endModel()
        self._objects = fcl.CollisionObject(model), fcl.CollisionObject(model)
        self.corners = mesh.vertices[ConvexHull(mesh.vertices, qhull_options="QJ").vertices]
        low, high = self.corners.min(axis=0), self.corners.max(axis=0)
        self._middle, self._half = (low + high) / 2, (high - low) / 2

    def boxes(self, poses: Floats) -> tuple[Floats, Floats]:
        """The middle and half sides of an upright box round the shape at each pose."""
        turns = poses[..., :3, :3]
        return turns @ self._middle + poses[..., :3, 3], np.abs(turns) @ self._half

    def meets(self, poses: Floats, other: "Collider", others: Floats) -> tuple[int, Vector] | None:
        """The first of `poses` at which it touches `other`, which has one pose or as many."""
        (a, half_a), (b, half_b) = self.boxes(poses), other.boxes(others)
        for index in np.flatnonzero((np.abs(a - b) <= half_a + half_b).all(axis=-1)):
            pair = self._objects[0], other._objects[1]
            for body, pose in zip(pair, (poses[index], others[index % len(others)]), strict=True):
                body.setTransform(fcl.Transform(pose[:3, :3], pose[:3, 3]))
            result = fcl.CollisionResult()
            if fcl.collide(*pair, fcl.CollisionRequest(enable_contact=True), result):
                return int(index), as_vector(result.contacts[0].pos)
        return None


class World:
    """The table, and named solids that stand still."""

    def __init__(self, solids: Mapping[str, Solid]) -> None:
        self.solids = dict(solids)
        self._shapes = [collider_of(solid.mesh) for solid in solids.values()]
        self._poses = [solid.pose.matrix[None] for solid in solids.values()]
        boxes = [shape.boxes(p[0]) for shape, p in zip(self._shapes, self._poses, strict=True)]
        self._middles, self._halves = np.reshape(boxes, (-1, 2, 3)).transpose(1, 0, 2)

    def plus(self, solids: Mapping[str, Solid]) -> "World":
        return World({**self.solids, **solids})

    def hit(self, shape: Collider, poses: Floats, table: bool = True) -> WorldHit | None:
        middles, halves = shape.boxes(poses)
        for index in np.flatnonzero(middles[:, 2] < halves[:, 2]) if table else ():
            corners = shape.corners @ poses[index, :3, :3].T + poses[index, :3, 3]
            if corners[:, 2].min() < 0:
                return WorldHit(int(index), TABLE, as_vector(corners[corners[:, 2].argmin()]))
        near = np.abs(middles[:, None] - self._middles) <= halves[:, None] + self._halves
        names = list(self.solids)
        for other in np.flatnonzero(near.all(axis=2).any(axis=0)):
            if found := shape.meets(poses, self._shapes[other], self._poses[other]):
                return WorldHit(found[0], names[other], found[1])
        return None


def furniture(cell: Cell) -> dict[str, Solid]:
    """What always stands in the cell."""
    solids = {"the fixture's plate": cell.fixture.plate}
    for camera in cell.cameras:
        solids[f"the {camera.name} camera"] = Solid(_camera_box(), camera.pose)
    for box in cell.obstacles:
        solids[f"the obstacle '{box.name}'"] = block(box.pose, box.size)
    return solids


@lru_cache(maxsize=256)
def collider_of(mesh: Mesh) -> Collider:
    return Collider(mesh)


@lru_cache(maxsize=256)
def grown_collider(mesh: Mesh, margin: float) -> Collider:
    return Collider(_grown(mesh, margin))


def hand_collider(gap: float, margin: float) -> Collider:
    """The gripper in its frame, with its gap rounded to a millimetre."""
    return _hand_shape(round(gap, 3), margin)


def arm_colliders(mount: Pose) -> list[Collider]:
    return [grown_collider(mesh, FAR) for mesh in link_meshes(mount)]


@cache
def _hand_shape(gap: float, margin: float) -> Collider:
    return Collider(concatenate([_grown(mesh, margin) for mesh in hand_meshes(gap)]))


@cache
def _camera_box() -> Mesh:
    return block(Pose(), _CAMERA).mesh


def _grown(mesh: Mesh, margin: float) -> Mesh:
    """A convex solid of few faces that holds the mesh and the margin round it."""
    reach = (mesh.vertices @ _DIRECTIONS.T).max(axis=0) + margin
    planes = np.c_[_DIRECTIONS, -reach]
    corners = HalfspaceIntersection(planes, mesh.vertices.mean(axis=0), qhull_options="QJ")
    points = np.unique(corners.intersections.round(6), axis=0)
    return Mesh(points, ConvexHull(points, qhull_options="QJ").simplices.astype(np.int64))
