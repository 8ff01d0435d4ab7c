"""The simulated arm, gripper and cameras. Time passes only while one of them is waited for."""

from collections.abc import Callable
from functools import cached_property

import mujoco
import numpy as np
from scipy.optimize import linear_sum_assignment

from zap.arrays import Floats
from zap.assembly.plan import Plan
from zap.cell.camera import Frame
from zap.cell.model import Cell
from zap.deadline import Deadline
from zap.geometry.symmetry import identical_parts, symmetry_of
from zap.robot.devices import ArmState, Devices, GripperState, Trajectory
from zap.robot.kinematics import JOINTS
from zap.robot.model import HAND, STROKE, finger_angle, finger_gap, follower_sign
from zap.robot.verify import site_of
from zap.sim.cameras import SimulatedCameras
from zap.sim.physics import KNUCKLES, ROBOT, SERVO_LAG, TIMESTEP, cell_model
from zap.sim.scatter import scatter
from zap.sim.scene import part_pose

CALIBRATION_ERROR = 0.0005

_TICK = 5  # steps of physics in one poll
_FORCE_NOISE = 0.3  # N
_FINGER_SPEED = 0.5  # rad/s: about 50 mm/s


class SimulatedCell:
    """The base and the first `done` steps' parts start in place, and the rest scattered.

    It implements `Arm`, `Gripper` and `Cameras`. Use and close it in one thread.
    """

    def __init__(self, plan: Plan, cell: Cell, seed: int = 0, done: int = 0) -> None:
        self.site, self._seed = site_of(plan, cell, Deadline()), seed
        work = [plan.steps[0].onto, *(step.part for step in plan.steps[:done])]
        loose = [part for part in plan.assembly.parts if part.name not in work]
        poses = scatter(loose, cell.parts_area, seed)
        poses |= {name: self.site.home(name).pose for name in work}
        self.model = cell_model(self.site, work[0], poses)
        self.data = mujoco.MjData(self.model)
        self.on_tick: Callable[[], None] = lambda: None
        self._joints = [self.model.joint(ROBOT + name).qposadr[0] for name in JOINTS]
        self._random = np.random.default_rng(seed)
        self._course = np.empty((0, 12))  # angles and velocities for each step to come
        self._target = np.array(cell.robot.park)
        self._gap = STROKE
        self.data.qpos[self._joints] = self._target
        for joint in map(self.model.joint, range(self.model.njnt)):
            if joint.name.startswith(ROBOT + HAND):
                self.data.qpos[joint.qposadr] = follower_sign(joint.name) * finger_angle(STROKE)
        self.data.ctrl[:] = *self._target, finger_angle(STROKE)
        for _ in range(30):
            self.poll()

    @property
    def devices(self) -> Devices:
        return Devices(self, self, self)

    @cached_property
    def cameras(self) -> SimulatedCameras:
        return SimulatedCameras(self.model, self.site.cell, self._seed, CALIBRATION_ERROR)

    def start(self, trajectory: Trajectory) -> None:
        times = np.arange(0, trajectory.times[-1] + 2 * TIMESTEP, TIMESTEP)
        columns = np.c_[trajectory.joints, trajectory.velocities].T
        self._course = np.transpose([np.interp(times, trajectory.times, c) for c in columns])

    def poll(self) -> ArmState:
        now, self._course = self._course[:_TICK], self._course[_TICK:]
        for command in now[:, :6] + SERVO_LAG * now[:, 6:]:
            self.data.ctrl[:6] = command
            mujoco.mj_step(self.model, self.data)
        if len(now):
            self._target = now[-1, :6]
        if len(now) < _TICK:
            self.data.ctrl[:6] = self._target
            mujoco.mj_step(self.model, self.data, _TICK - len(now))
        self.on_tick()
        force = self._random.normal(-self.data.sensordata, _FORCE_NOISE)
        return ArmState(self.data.qpos[self._joints], force, 0.0, len(now) > 0)

    def stop(self) -> None:
        self._course = self._course[:0]

    def move(self, gap: float, force: float) -> None:
        self._gap, goal = gap, finger_angle(gap)
        angle, stride = self._angle(), _FINGER_SPEED * _TICK * TIMESTEP
        while abs(goal - angle) > stride and abs(angle - self._angle()) < 0.05:
            angle += np.sign(goal - angle) * stride
            self.data.ctrl[6] = angle
            lever = finger_gap(self._angle() - 0.0005) - finger_gap(self._angle() + 0.0005)
            self.model.actuator_forcerange[6] = np.array([-1000, 1000]) * lever * force
            self.poll()
        self.data.ctrl[6] = goal
        for _ in range(15):
            self.poll()

    def state(self) -> GripperState:
        gap = finger_gap(self._angle())
        return GripperState(gap, gap > self._gap + 0.001)

    def capture(self) -> tuple[Frame, ...]:
        return self.cameras.capture(self.data)

    def errors(self) -> dict[str, tuple[float, float]]:
        """How far each place's part truly is from it, in metres and radians, up to symmetry.

        This is for judging a trial. The executor never asks.
        """
        errors = {}
        for kind in identical_parts(self.site.assembly.parts):
            error, names = symmetry_of(kind.mesh).error, list(kind.members)
            poses = [part_pose(self.data, name) @ kind.members[name] for name in names]
            homes = [self.site.home(name).pose @ kind.members[name] for name in names]
            table: Floats = np.array([[error(pose, home) for pose in poses] for home in homes])
            for home, pose in zip(*linear_sum_assignment(table[..., 0]), strict=True):
                errors[names[home]] = (float(table[home, pose, 0]), float(table[home, pose, 1]))
        return errors

    def close(self) -> None:
        if "cameras" in self.__dict__:
            self.cameras.close()

    def _angle(self) -> float:
        return float(self.data.joint(ROBOT + KNUCKLES[0]).qpos[0])
