"""The executor's gripper, through either of the 2F-85's drivers."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from rclpy.action import ActionClient
from rclpy.node import Node

from zap.nodes import drivers
from zap.nodes.common.inbox import Inbox, measured, now
from zap.nodes.drivers.ur import Readings
from zap.robot.devices import GripperState
from zap.robot.model import STROKE, finger_angle, finger_gap
from zap.robot.stops import Stopped

CLOSED = 0.7929  # radians: the knuckle of a closed gripper, for ros2_control

_OPEN, _SHUT = finger_angle(STROKE), finger_angle(0.0)
_SPEED = 0.05  # m/s
_MAX_AGE, _SETTLING, _TIMEOUT = 0.5, 0.3, 6.0  # seconds
_JITTER, _ARRIVED = 0.0006, 0.0012  # the gripper counts in steps of 0.4 mm


def closure_of(gap: float) -> float:
    """From 0 to 1. Both drivers are linear in the knuckles' angle, which the gap is not."""
    return min(max((finger_angle(gap) - _OPEN) / (_SHUT - _OPEN), 0.0), 1.0)


def gap_at(closure: float) -> float:
    return min(max(finger_gap(_OPEN + closure * (_SHUT - _OPEN)), 0.0), STROKE)


class Robotiq(ABC):
    """Implements `Gripper`. `guard` raises `Stopped` when the fingers must not move."""

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self.guard: Callable[[], None] = lambda: None

    def move(self, gap: float, force: float) -> None:
        self.guard()
        before = self.state().gap
        self._send(gap, force)
        try:
            after = self._settle(gap)
        except Stopped:
            self._halt()
            raise
        if gap - after > _ARRIVED and after - before < _JITTER:
            raise Stopped("gripper_fault", "the fingers do not open")

    def state(self) -> GripperState:
        state, age = self._read()
        if not age <= _MAX_AGE * self._patience:
            raise Stopped("gripper_fault", "the gripper's driver sends nothing; is it started?")
        return state

    def _settle(self, goal: float) -> float:
        """Either driver may report success while the fingers still move, so watch them."""
        rest = math.inf
        start = since = time.monotonic()
        while time.monotonic() - start < _TIMEOUT * self._patience:
            time.sleep(0.02)
            self.guard()
            gap = self.state().gap
            if not self._finished() or abs(gap - rest) > _JITTER:
                rest, since = gap, time.monotonic()
            patience = 1.0 if abs(gap - goal) < _ARRIVED else self._patience
            if time.monotonic() - since > _SETTLING * patience:
                return gap
        raise Stopped("gripper_fault", "the gripper has not finished its motion")

    @abstractmethod
    def _read(self) -> tuple[GripperState, float]:
        """With its age."""

    @abstractmethod
    def _send(self, gap: float, force: float) -> None: ...

    @abstractmethod
    def _finished(self) -> bool:
        """Whether the driver says that it has carried out the last command."""

    @abstractmethod
    def _halt(self) -> None: ...


class TopicGripper(Robotiq):
    """Through robotiq_85_driver."""

    def __init__(self, node: Node, patience: float) -> None:
        from robotiq_85_msgs.msg import GripperCmd, GripperStat  # only its users have these

        super().__init__(patience)
        self._node, self._inbox = node, Inbox(node, GripperStat, drivers.GRIPPER_STATE)
        self._commands = node.create_publisher(GripperCmd, drivers.GRIPPER_COMMAND, 10)
        self._stat, self._time, self._position = GripperStat(), -math.inf, STROKE

    def _read(self) -> tuple[GripperState, float]:
        for stat in self._inbox.take():
            self._stat, self._time = stat, measured(self._node, stat)
        stat = self._stat
        if math.isfinite(self._time) and (stat.fault_status or not stat.is_ready):
            raise Stopped("gripper_fault", f"the gripper is not ready (fault {stat.fault_status})")
        state = GripperState(gap_at(1 - stat.position / STROKE), stat.obj_detected)
        return state, now(self._node) - self._time

    def _send(self, gap: float, force: float) -> None:
        self._position = STROKE * (1 - closure_of(gap))
        command = self._commands.msg_type(position=self._position, speed=_SPEED, force=float(force))
        self._commands.publish(command)

    def _finished(self) -> bool:
        echoed = abs(self._stat.requested_position - self._position) < _JITTER
        return echoed and not self._stat.is_moving

    def _halt(self) -> None:
        if not self._finished():  # a grip that has been made stays
            self._commands.publish(self._commands.msg_type(stop=True))


class ActionGripper(Robotiq):
    """Through ros2_control, which tells only where the fingers are."""

    def __init__(self, node: Node, readings: Readings, patience: float) -> None:
        from control_msgs.action import ParallelGripperCommand

        super().__init__(patience)
        self._node, self._readings, self._kind = node, readings, ParallelGripperCommand
        self._client = ActionClient(node, ParallelGripperCommand, drivers.GRIPPER_ACTION)
        self._wanted = self._force = 0.0
        self._sending: Any = None

    def _read(self) -> tuple[GripperState, float]:
        (angle,), age = self._readings.joints((drivers.KNUCKLE,))
        gap = gap_at(angle / CLOSED)
        # Unless they are open, shut or where they were sent, the fingers may hold something.
        empty = any(abs(gap - place) < _ARRIVED for place in (STROKE, 0.0, self._wanted))
        return GripperState(gap, not empty), age

    def _send(self, gap: float, force: float) -> None:
        if not self._client.server_is_ready():
            raise Stopped("gripper_fault", f"nothing serves {drivers.GRIPPER_ACTION}")
        self._wanted, self._force = gap, float(force)
        self._aim(gap)

    def _finished(self) -> bool:
        answer = self._sending.result()
        return bool(answer and answer.done() and answer.result().accepted)

    def _halt(self) -> None:
        self._aim(self._read()[0].gap)  # the goal has usually ended, so there is none to cancel

    def _aim(self, gap: float) -> None:
        goal = self._kind.Goal()
        goal.command.name, goal.command.position = [drivers.KNUCKLE], [CLOSED * closure_of(gap)]
        goal.command.velocity, goal.command.effort = [_SPEED], [self._force]
        # In the spinning thread, or rclpy may drop a response that comes too quickly.
        self._sending = self._node.executor.create_task(self._client.send_goal_async, goal)
