"""Moves the arm under guard, and feels a part into its place."""

import math
import threading
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from zap.arrays import Floats, norm, unit
from zap.cell.arm import FINGERTIPS
from zap.robot.devices import Arm, ArmState
from zap.robot.execution.hole import HoleSearch
from zap.robot.execution.timing import timed
from zap.robot.kinematics import Kinematics
from zap.robot.planning.grasps import INSERTION_FORCE
from zap.robot.stops import Stopped

FORCE_LIMIT = 80.0  # N: any more ends the build
MAX_AGE = 0.2  # seconds
FREE_SPEED, CONTACT_SPEED = 0.1, 0.005  # m/s on straight moves

_OFF_COURSE = 0.02  # radians between where the arm is and where a motion starts or ends
_OVERDUE = 300  # polls at full speed
_PRESS = 0.001  # beyond the end of the path, so that the part is felt to arrive
_SEATED = 0.0012  # short of the end of the path, at most
_NEARLY = 0.003  # the same, for a part that is in its hole and goes no deeper
_EASE = 0.0006


class Drive:
    """Cancelling, stale readings and the force limit stop the arm and raise `Stopped`.

    `ask` hears of each motion in words, and the motion waits until it returns.
    """

    def __init__(
        self,
        arm: Arm,
        kinematics: Kinematics,
        cancel: threading.Event,
        ask: Callable[[str], None] = lambda motion: None,
    ) -> None:
        self._arm, self._kinematics, self._cancel, self._ask = arm, kinematics, cancel, ask

    def state(self) -> ArmState:
        state = self._arm.poll()
        if self._cancel.is_set():
            raise Stopped("cancelled", "the build was cancelled")
        if not state.age <= MAX_AGE:
            raise Stopped("stale_state", f"the arm's last reading is {state.age:.1f} s old")
        return state

    def transit(self, corners: Floats) -> None:
        self._announce("move the gripper", corners[-1])
        for start, end in pairwise(corners):
            self._run(np.array([start, end]), math.inf, self._force(self.state()))

    def straight(self, joints: Floats, touch: float = math.inf) -> None:
        """Ends early, and without an error, on meeting the force `touch`."""
        self._announce("move the gripper straight", joints[-1])
        self._run(joints, FREE_SPEED, self._force(self.state()), touch)

    def lower(self, joints: Floats) -> None:
        """Lower the tool straight down, to just below where `joints` put it or until it touches."""
        self._announce("lower the gripper until it touches, or", joints)
        below = self._kinematics.tool(joints[None])
        self._shifted(
            below, np.array([0, 0, -_PRESS]), self._force(self.state()), INSERTION_FORCE / 2
        )

    def insert(self, joints: Floats) -> bool:
        """Follow `joints` to their end, giving way sideways. If that fails, back out again."""
        self._announce("insert the part, with the gripper going", joints[-1])
        poses = self._kinematics.tool(joints)
        beyond = poses[-1].copy()
        beyond[:3, 3] += _PRESS * unit(poses[-1, :3, 3] - poses[-2, :3, 3])
        poses = np.r_[poses, beyond[None]]
        tare, search, index = self._force(self.state()), HoleSearch(), 0
        while True:
            force = self._shifted(poses[index:], search.offset, tare, search.push)
            if force is None:
                return True
            tool = self._kinematics.tool(self.state().joints)
            tool[:3, 3] -= search.offset
            index, ahead, left = _whereabouts(poses, tool)
            if left < _PRESS + _SEATED and -force @ ahead > 0.75 * norm(force):
                return True
            # Ease off before moving sideways, so that friction does not drag the part.
            tool[:3, 3] -= _EASE * ahead
            before = search.offset
            if not search.correct(force, ahead, left):
                break
            self._shifted(tool[None], before, tare)
            wall = norm(self._force(self.state()) - tare) + INSERTION_FORCE
            if self._shifted(tool[None], search.offset, tare, float(wall)) is not None:
                search.met_wall()
                self._shifted(tool[None], search.offset, tare)
        if search.inside and left < _PRESS + _NEARLY:
            return True  # the cameras will judge it
        self._shifted(np.r_[tool[None], poses[: max(index - 1, 1)][::-1]], before, tare)
        self._shifted(poses[:1], np.zeros(3), tare)
        return False

    def _announce(self, motion: str, end: Floats) -> None:
        x, y, z = 1000 * (self._kinematics.tool(end) @ (0, 0, FINGERTIPS, 1))[:3]
        self._ask(f"{motion} to x {x:.0f}, y {y:.0f}, z {z:.0f} mm")

    def _shifted(
        self, poses: Floats, offset: Floats, tare: Floats, touch: float = math.inf
    ) -> Floats | None:
        now, poses = self.state().joints, poses.copy()
        poses[:, :3, 3] += offset
        joints = self._kinematics.follow(poses, now)
        if joints is None:
            raise Stopped("no_motion", "the search for the hole left the arm's reach")
        return self._run(np.r_[now[None], joints], CONTACT_SPEED, tare, touch)

    def _run(
        self, joints: Floats, speed: float, tare: Floats, touch: float = math.inf
    ) -> Floats | None:
        """The force that ended the motion early, if one did."""
        if np.abs(self.state().joints - joints[0]).max() > _OFF_COURSE:
            raise Stopped("arm_fault", "the arm is not where its next motion starts")
        length = norm(np.diff(self._kinematics.tool(joints)[:, :3, 3], axis=0)).sum()
        trajectory = timed(joints, length / speed)
        polls = 10.0 * len(trajectory.times) + _OVERDUE
        try:
            self._arm.start(trajectory)
            while polls > 0:
                state = self.state()
                polls -= state.speed
                force = self._force(state) - tare
                if not norm(force) <= FORCE_LIMIT:
                    raise Stopped("force_limit", f"the wrist felt {norm(force):.0f} N")
                if norm(force) > touch:
                    return force
                if not state.moving:
                    break
        finally:
            self._arm.stop()
        if np.abs(state.joints - joints[-1]).max() > _OFF_COURSE:
            raise Stopped("arm_fault", "the arm did not finish its motion")
        return None

    def _force(self, state: ArmState) -> Floats:
        """In the cell's frame, where the weight of the tool stays the same."""
        return np.asarray(self._kinematics.tool(state.joints)[:3, :3] @ state.force)


def _whereabouts(poses: Floats, tool: Floats) -> tuple[int, Floats, float]:
    """The next pose of the path, the direction to it, and the length that is left."""
    points, here = poses[:, :3, 3], tool[:3, 3]
    turned = np.abs(poses[:, :3, :3] - tool[:3, :3]).max(axis=(1, 2))  # a screw hardly advances
    nearest = int((norm(points - here) + 0.05 * turned)[:-1].argmin())
    steps = np.diff(points, axis=0)
    ahead = unit(steps[nearest])
    past = float((here - points[nearest]) @ ahead)
    return nearest + (past > 0), ahead, float(norm(steps[nearest:]).sum()) - past
