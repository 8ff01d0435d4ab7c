"""Keeps MoveIt's planning scene as the executor knows the cell, and tests motions in it."""

from copy import copy, deepcopy
from functools import lru_cache
from typing import Any

import numpy as np
from geometry_msgs.msg import Point
from moveit_msgs.msg import AttachedCollisionObject, CollisionObject
from shape_msgs import msg as shapes

from zap.arrays import Floats
from zap.assembly.model import Mesh
from zap.assembly.pose import IDENTITY, Pose
from zap.cell.model import Cell, Solid, block
from zap.errors import ZapError
from zap.nodes import drivers
from zap.nodes.common.frames import WORLD
from zap.nodes.convert import pose_to_msg
from zap.nodes.moveit.description import GRIPPER, GROUP, gripper_links
from zap.robot.collision import TABLE
from zap.robot.devices import Held, Scene
from zap.robot.kinematics import JOINTS, LIMITS
from zap.robot.model import finger_angle

_TABLE_THICKNESS = 0.04
_STEP = 0.001  # radians: points of a trajectory that are closer together share a test


class PlanningScene:
    def __init__(self, monitor: Any, cell: Cell) -> None:
        self._monitor, self._touch_links = monitor, gripper_links(cell)
        x, y, _ = cell.table.corners.mean(axis=0)
        width, length = np.subtract(cell.table.high, cell.table.low)
        self._table = block(Pose(x, y), (width, length, _TABLE_THICKNESS))
        self._solids: dict[str, Solid | None] = {}  # None for one that has been let go of
        self._held: Held | None = None
        self._allowed: list[tuple[str, str]] = []
        self._gap: float | None = None  # None while the scene is not whole

    def replace(self, scene: Scene) -> None:
        self._gap = None
        self._hold(None)
        solids = {**scene.solids, TABLE: self._table}
        for name in self._solids.keys() - solids.keys():
            _require(self._monitor.process_collision_object(_removal(name)), name)
            del self._solids[name]
        for name, solid in solids.items():
            if self._solids.get(name) != solid:
                _require(self._monitor.process_collision_object(_object(name, solid, WORLD)), name)
                self._solids[name] = solid
        self._hold(scene.held)
        self._allow([(scene.held.name, name) for name in scene.touching] if scene.held else [])
        self._gap = scene.gap

    def require_free(self, joints: Floats) -> None:
        """Raises `ZapError` with what the robot would hit."""
        if self._gap is None:
            raise ZapError("it has been given no scene")
        if not (np.abs(joints) <= LIMITS).all():
            raise ZapError("a joint would leave its range")
        along = np.r_[0, np.cumsum(np.abs(np.diff(joints, axis=0)).max(axis=1))]
        tested = np.r_[np.unique(along // _STEP, return_index=True)[1], -1]
        with self._monitor.read_only() as scene:
            state = copy(scene.current_state)  # a new one would lack the held part
            state.joint_positions = {drivers.KNUCKLE: finger_angle(self._gap)}
            for angles in joints[tested].tolist():
                state.joint_positions = dict(zip(JOINTS, angles, strict=True))
                state.update()
                if scene.is_state_colliding(state, GROUP):
                    mover = f"the robot or {self._held.name}" if self._held else "the robot"
                    raise ZapError(f"{mover} would hit {self._culprit(scene, state)}")

    def _culprit(self, scene: Any, state: Any) -> str:
        """moveit_py does not pass contacts on, so take things away until there is none."""
        scene = deepcopy(scene)
        for name in self._solids:
            scene.apply_collision_object(_removal(name))
            if not scene.is_state_colliding(state, GROUP):
                return name
        return "the robot itself, or an object that another program has added"

    def _hold(self, held: Held | None) -> None:
        if self._held:
            self._attach(_removal(self._held.name))
            self._solids[self._held.name], self._held = None, None
        if held:
            self._attach(_object(held.name, Solid(held.mesh, held.pose), GRIPPER))
            self._held = held

    def _attach(self, body: CollisionObject) -> None:
        message = AttachedCollisionObject(
            link_name=GRIPPER, object=body, touch_links=self._touch_links
        )
        _require(self._monitor.process_attached_collision_object(message), body.id)

    def _allow(self, pairs: list[tuple[str, str]]) -> None:
        with self._monitor.read_write() as scene:
            matrix = scene.allowed_collision_matrix
            for pair in self._allowed:
                matrix.remove_entry(*map(_id, pair))
            for pair in pairs:
                matrix.set_entry(*map(_id, pair), True)
        self._allowed = pairs


def _id(name: str) -> str:
    """A part may have the name of a link, as `base` has."""
    return f"zap/{name}"


def _removal(name: str) -> CollisionObject:
    return CollisionObject(id=_id(name), operation=CollisionObject.REMOVE)


def _object(name: str, solid: Solid, frame: str) -> CollisionObject:
    body = CollisionObject(id=_id(name), operation=CollisionObject.ADD)
    body.header.frame_id, body.pose = frame, pose_to_msg(solid.pose)
    body.meshes, body.mesh_poses = [_mesh(solid.mesh)], [pose_to_msg(IDENTITY)]
    return body


@lru_cache(maxsize=64)
def _mesh(mesh: Mesh) -> shapes.Mesh:
    return shapes.Mesh(
        vertices=[Point(x=x, y=y, z=z) for x, y, z in mesh.vertices.tolist()],
        triangles=[shapes.MeshTriangle(vertex_indices=face) for face in mesh.faces.tolist()],
    )


def _require(done: bool, name: str) -> None:
    if not done:
        raise ZapError(f"its planning scene does not take {name}")
