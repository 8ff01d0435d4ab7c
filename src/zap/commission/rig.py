"""A simulated cell to calibrate, with the person who works at it.

The arm follows its motions exactly, but meets what is in its way. The cameras render the board.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import mujoco
import numpy as np

from zap.arrays import Floats, unit
from zap.assembly.pose import Pose
from zap.cell.camera import Frame
from zap.cell.model import Cell
from zap.commission import board, tools
from zap.commission.fits import apart
from zap.commission.station import Instruction
from zap.commission.touches import Spot, spots
from zap.errors import InputError
from zap.robot.collision import furniture
from zap.robot.devices import ArmState, Devices, GripperState, Scene, Trajectory
from zap.robot.kinematics import JOINTS, Kinematics
from zap.robot.model import HAND, STROKE, finger_angle, follower_sign, placement
from zap.sim.cameras import SimulatedCameras
from zap.sim.physics import ROBOT, driven_robot, with_robot
from zap.sim.scene import cell_spec

_TOUCH_NOISE = 0.0001  # metres, along each axis
_SUNK = 0.0009  # the ball in a hole
_CRASH = 500.0  # N, for any contact
_STRIDE = 2  # points of a trajectory in one poll
_TEXELS = 4000  # per metre


def disturbed(
    cell: Cell, seed: int, distance: float = 0.02, angle: float = math.radians(3)
) -> Cell:
    """Each camera and the fixture that far off, and the robot's base a quarter as far up."""
    random = np.random.default_rng(seed)

    def moved(pose: Pose, along: tuple[int, int, int], about: tuple[int, int, int]) -> Pose:
        shift, axis = unit(random.normal(size=(2, 3)) * (along, about))
        return (pose @ Pose.exp(np.r_[0, 0, 0, angle * axis])).shifted(distance * shift)

    base = cell.robot.base.shifted(np.array([0, 0, distance / 4]))
    return replace(
        cell,
        robot=replace(cell.robot, base=base),
        fixture=replace(cell.fixture, pose=moved(cell.fixture.pose, (1, 1, 0), (0, 0, 1))),
        cameras=tuple(replace(c, pose=moved(c.pose, (1, 1, 1), (1, 1, 1))) for c in cell.cameras),
    )


class Rig:
    """Implements `Arm`, `Gripper`, `Cameras` and `Operator`. Use and close it in one thread."""

    def __init__(self, truth: Cell, seed: int = 0, tell: Callable[[str], None] = print) -> None:
        self.truth, self.tell, self._seed = truth, tell, seed
        self._kinematics, self._random = Kinematics(truth), np.random.default_rng(seed)
        self.joints, self._course = self._kinematics.park, np.empty((0, 6))
        self._gap, self._offered, self._holding = STROKE, False, False
        # No tool sits in the fingers as drawn, and no printer keeps its scale.
        self._seat = tools.HELD @ Pose.exp(self._random.normal(0, [0.001] * 3 + [0.02] * 3))
        self._seat @= tools.TURNED if seed % 2 else Pose()
        self.model = self._compiled(self._random.uniform(0.98, 1.0, 2))
        self._data = mujoco.MjData(self.model)
        for joint in map(self.model.joint, range(self.model.njnt)):
            self._data.qpos[joint.qposadr] = follower_sign(joint.name) * finger_angle(tools.HANDLE)

    @property
    def devices(self) -> Devices:
        return Devices(self, self, self)

    def expect(self, scene: Scene) -> None:
        """It meets the true cell, whatever is expected."""

    def start(self, trajectory: Trajectory) -> None:
        self._course = trajectory.joints[::-_STRIDE][::-1]

    def poll(self) -> ArmState:
        force = np.zeros(3)
        if len(self._course):
            self.joints, self._course = self._course[0], self._course[1:]
            force[2] = _CRASH * bool(self._posed().ncon)
        return ArmState(self.joints, force, 0.0, len(self._course) > 0)

    def stop(self) -> None:
        self._course = self._course[:0]

    def move(self, gap: float, force: float) -> None:
        self._holding = self._offered and gap < tools.HANDLE
        self._gap, self._offered = tools.HANDLE if self._holding else gap, self._holding

    def state(self) -> GripperState:
        return GripperState(self._gap, self._holding)

    def capture(self) -> tuple[Frame, ...]:
        """The frames do not tell where their cameras truly are."""
        frames = self._cameras.capture(self._posed())
        return tuple(replace(f, camera=replace(f.camera, pose=Pose())) for f in frames)

    def ask(self, request: Instruction) -> bool:
        self._offered |= request.action == "give"
        if request.spot:
            self.joints = self._touching(request.spot)
        elif request.action == "jog":
            self.joints = self._kinematics.park
        return True

    def errors(self, cell: Cell) -> dict[str, tuple[float, float]]:
        """How far `cell` is from the truth in the robot's frame, in metres and radians."""
        to_truth = self.truth.robot.base @ cell.robot.base.inverse()
        table = np.abs(to_truth.apply(cell.parts_area.corners)[:, 2]).max()
        return {
            "table": (float(table), math.acos(min(to_truth.rotation[2, 2], 1))),
            "fixture": apart(to_truth @ cell.fixture.pose, self.truth.fixture.pose),
        } | {
            f"camera '{c.name}'": apart(to_truth @ c.pose, self.truth.camera(c.name).pose)
            for c in cell.cameras
        }

    def close(self) -> None:
        if "_cameras" in self.__dict__:
            self._cameras.close()

    @cached_property
    def _cameras(self) -> SimulatedCameras:
        return SimulatedCameras(self.model, self.truth, self._seed)

    def _posed(self) -> mujoco.MjData:
        for name, angle in zip(JOINTS, self.joints, strict=True):
            self._data.joint(ROBOT + name).qpos = angle
        mujoco.mj_fwdPosition(self.model, self._data)
        return self._data

    def _touching(self, asked: Spot) -> Floats:
        alike = (spot for spot in spots(self.truth) if spot.kind == asked.kind)
        place = min((spot.place for spot in alike), key=lambda p: math.dist(p, asked.place))
        place = self._random.normal(place - (0, 0, _SUNK * bool(asked.lean)), _TOUCH_NOISE)
        axes = {"+x": (0, 1, 0), "-x": (0, -1, 0), "+y": (-1, 0, 0), "-y": (1, 0, 0), "": (0, 0, 0)}
        lean = self._random.normal(np.radians(30) * np.array(axes[asked.lean]), 0.05)
        ball = Pose(*place) @ Pose.exp(np.r_[0, 0, 0, lean]) @ Pose(qx=1, qw=0)
        gripper = ball @ (self._seat @ tools.POINTER).inverse()
        joints = self._kinematics.follow(gripper.matrix[None], self._kinematics.park)
        if joints is None:
            raise InputError(f"the arm does not reach the {asked.kind} at {place[:2].round(3)}")
        return np.asarray(joints[0])

    def _compiled(self, scale: Floats) -> mujoco.MjModel:
        spec, robot = cell_spec(self.truth), driven_robot(self.truth)
        for name, (mesh, pose) in furniture(self.truth).items():
            spec.add_mesh(name=name, uservert=mesh.vertices.ravel())
            spec.worldbody.add_geom(**_mesh(name), group=3, **placement(pose))
        robot.add_mesh(
            name="paddle",
            uservert=tools.paddle().vertices.ravel(),
            userface=tools.paddle().faces.ravel(),
        )
        held = robot.body(f"{HAND}coupling").add_body(**placement(self._seat))
        held.add_geom(**_mesh("paddle"), contype=2, conaffinity=1, rgba=(0.8, 0.5, 0.2, 1))
        _add_sheet(robot, held, np.array(board.SHEET) * scale)
        return with_robot(spec, self.truth, robot)


def _mesh(name: str) -> dict[str, object]:
    return {"type": mujoco.mjtGeom.mjGEOM_MESH, "meshname": name}


def _add_sheet(spec: mujoco.MjSpec, paddle: mujoco.MjsBody, size: Floats) -> None:
    grey = board.picture(_TEXELS) // 255 * 210 + 25
    kind, (height, width) = mujoco.mjtTexture.mjTEXTURE_2D, grey.shape
    texture = spec.add_texture(name="board", type=kind, width=width, height=height, nchannel=3)
    texture.data = np.repeat(grey, 3).tobytes()
    spec.add_material(name="board", specular=0).textures[1] = texture.name
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0.5, 0.5)])  # the last gives it a volume
    faces = [0, 2, 1, 0, 3, 2, 0, 1, 4, 1, 2, 4, 2, 3, 4, 3, 0, 4]
    spec.add_mesh(
        name="sheet",
        uservert=np.c_[(corners - 0.5) * size, [-0.0002] * 4 + [0.002]].ravel(),
        userface=faces,
        usertexcoord=corners.ravel(),
        userfacetexcoord=faces,
    )
    paddle.add_geom(
        **_mesh("sheet"), material="board", contype=0, conaffinity=0, **placement(tools.FACE)
    )
