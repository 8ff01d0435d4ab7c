"""The robot and its operator, as a calibration uses them. Nothing moves unless they agree."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

import numpy as np

from zap.arrays import Floats
from zap.commission.tools import HANDLE
from zap.commission.touches import Spot
from zap.robot.devices import Devices, Gripper
from zap.robot.execution.drive import MAX_AGE
from zap.robot.model import STROKE
from zap.robot.stops import Stopped

Action = Literal["give", "take", "touch", "jog", "move"]

TRIES = 3  # of one request

_FORCE, _OPEN = 60.0, 0.03  # N, and the gap that takes a handle
_SETTLE, _STILL = 30, 5e-4  # readings, and radians


class Instruction(NamedTuple):
    action: Action
    text: str
    spot: Spot | None = None

    @property
    def moves(self) -> bool:
        """Whether the arm or the fingers move by themselves once it is granted."""
        return self.action not in ("touch", "jog")


class Operator(Protocol):
    def ask(self, request: Instruction) -> bool:
        """True once it is done and agreed to. False ends the calibration."""
        ...

    def tell(self, news: str) -> None: ...


@dataclass(frozen=True)
class Station:
    """A real arm is led by hand with its program stopped, so `connect` comes only before a tour."""

    operator: Operator
    gripper: Callable[[], Gripper]
    joints: Callable[[], Floats]  # waits for about 10 ms, and gives a fresh reading
    connect: Callable[[], Devices]
    cancel: threading.Event = field(default_factory=threading.Event)

    @classmethod
    def of(cls, devices: Devices, operator: Operator) -> "Station":
        def joints() -> Floats:
            state = devices.arm.poll()
            if not state.age <= MAX_AGE:
                raise Stopped("stale_state", "the arm has stopped reporting")
            return state.joints

        return cls(operator, lambda: devices.gripper, joints, lambda: devices)

    def ask(self, action: Action, text: str, spot: Spot | None = None) -> None:
        if not self.operator.ask(Instruction(action, text, spot)) or self.cancel.is_set():
            raise Stopped("cancelled", "the calibration was cancelled")

    def steady(self) -> Floats | None:
        """The joint angles, if they stay the same for a while."""
        readings = np.array([self.joints() for _ in range(_SETTLE)])
        return readings.mean(axis=0) if np.ptp(readings, axis=0).max() <= _STILL else None

    def holds_tool(self) -> bool:
        gap, holding = self.gripper().state()
        return holding and abs(gap - HANDLE) < HANDLE / 2

    def take(self, tool: str) -> None:
        for _ in range(TRIES):
            self.release()
            self.ask(
                "give",
                f"Hold the {tool} by its far end, with a pad in the groove of its handle. "
                "Keep your hand clear: the fingers will close.",
            )
            self.gripper().move(0.0, _FORCE)
            if self.holds_tool():
                return
            self.operator.tell(f"The fingers did not close on the {tool}'s handle.")
        raise Stopped("grasp_failed", f"the gripper does not hold the {tool}")

    def release(self) -> None:
        gap, holding = self.gripper().state()
        if holding or gap < 2 * HANDLE:
            self.ask("take", "Hold whatever is in the gripper: the fingers will open.")
            self.gripper().move(_OPEN if gap < _OPEN else STROKE, _FORCE)
