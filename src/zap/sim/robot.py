"""The simulated arm, gripper and cameras. Time passes only while one of them is waited for."""

from collections.abc import Callable, Iterator
from functools import cached_property

import mujoco
import numpy as np

from zap.cell.camera import Frame
from zap.cell.model import Cell
from zap.robot.devices import ArmState, Devices, GripperState, Scene, Trajectory
from zap.robot.kinematics import JOINTS
from zap.robot.model import HAND, STROKE, finger_angle, finger_gap, follower_sign
from zap.sim.cameras import SimulatedCameras
from zap.sim.physics import KNUCKLES, ROBOT, SERVO_LAG, TIMESTEP

CALIBRATION_ERROR = 0.0005
POLL = 0.01  # seconds

_TICK = round(POLL / TIMESTEP)
_FORCE_NOISE = 0.3  # N
_FINGER_SPEED = 0.5  # rad/s: about 50 mm/s


class SimulatedRobot:
    """Implements `Arm`, `Gripper` and `Cameras`, from the park. Use and close it in one thread."""

    def __init__(self, model: mujoco.MjModel, cell: Cell, seed: int = 0) -> None:
        self.model, self.data, self.cell, self._seed = model, mujoco.MjData(model), cell, seed
        self.on_tick: Callable[[], None] = lambda: None
        self.speed = 1.0  # as the UR's speed scaling: at 0 a trajectory waits, and can go on
        self._joints = [model.joint(ROBOT + name).qposadr[0] for name in JOINTS]
        self._random = np.random.default_rng(seed)
        self._course = np.empty((0, 12))  # angles and velocities, a step of physics apart
        self._along = 0.0  # steps
        self._target = np.array(cell.robot.park)
        self._gap = STROKE
        self.data.qpos[self._joints] = self._target
        for joint in map(model.joint, range(model.njnt)):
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
        return SimulatedCameras(self.model, self.cell, self._seed, CALIBRATION_ERROR)

    def expect(self, scene: Scene) -> None:
        """The simulation has real contact instead."""

    def start(self, trajectory: Trajectory) -> None:
        times = np.arange(0, trajectory.times[-1] + 2 * TIMESTEP, TIMESTEP)
        columns = np.c_[trajectory.joints, trajectory.velocities].T
        self._course = np.transpose([np.interp(times, trajectory.times, c) for c in columns])
        self._along = 0.0

    def poll(self) -> ArmState:
        steps = (self._along + self.speed * np.arange(_TICK)).astype(int)
        now = self._course[steps[steps < len(self._course)]]
        self._along += self.speed * _TICK
        for command in now[:, :6] + SERVO_LAG * self.speed * now[:, 6:]:
            self.data.ctrl[:6] = command
            mujoco.mj_step(self.model, self.data)
        if len(now):
            self._target = now[-1, :6]
        if len(now) < _TICK:
            self.data.ctrl[:6] = self._target
            mujoco.mj_step(self.model, self.data, _TICK - len(now))
        self.on_tick()
        force = self._random.normal(-self.data.sensordata, _FORCE_NOISE)
        return ArmState(self.data.qpos[self._joints], force, 0.0, len(now) > 0, self.speed)

    def stop(self) -> None:
        self._course = self._course[:0]

    def move(self, gap: float, force: float) -> None:
        for _ in self.finger_motion(gap, force):
            self.poll()

    def finger_motion(self, gap: float, force: float) -> Iterator[bool]:
        """Poll once for each item. It ends when the fingers have settled."""
        self._gap, goal = gap, finger_angle(gap)
        angle, stride = self._angle(), _FINGER_SPEED * POLL
        while abs(goal - angle) > stride and abs(angle - self._angle()) < 0.05:
            angle += np.sign(goal - angle) * stride
            self.data.ctrl[6] = angle
            lever = finger_gap(self._angle() - 0.0005) - finger_gap(self._angle() + 0.0005)
            self.model.actuator_forcerange[6] = np.array([-1000, 1000]) * lever * force
            yield True
        self.data.ctrl[6] = goal
        yield from [True] * 15

    def state(self) -> GripperState:
        gap = finger_gap(self._angle())
        return GripperState(gap, gap > self._gap + 0.001)

    def capture(self) -> tuple[Frame, ...]:
        return self.cameras.capture(self.data)

    def close(self) -> None:
        if "cameras" in self.__dict__:
            self.cameras.close()

    def _angle(self) -> float:
        return float(self.data.joint(ROBOT + KNUCKLES[0]).qpos[0])
