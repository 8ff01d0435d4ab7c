"""One goal's access to the robot. Only the executor makes these, and one at a time."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from zap.arrays import Floats
from zap.cell.model import Cell
from zap.nodes.common.base import ZapNode
from zap.nodes.common.devices import Backend
from zap.nodes.common.questions import Questions
from zap.robot.devices import Devices, Gripper
from zap.robot.stops import Stopped


@dataclass(frozen=True)
class RobotAccess:
    node: ZapNode
    goal: Any  # its handle
    cell: Cell
    hardware: str
    backend: Backend
    questions: Questions
    action: str  # its full name
    cancel: threading.Event = field(default_factory=threading.Event)

    def connect(self) -> Devices:
        """Raises `Stopped` unless all is ready. Nothing moves."""
        return self.backend.connect(self.cancel)

    def gripper(self) -> Gripper:
        """The gripper alone, whatever state the arm is in."""
        return self.backend.gripper(self.cancel)

    def joints(self) -> Floats:
        """The arm's angles now, even if its program is stopped."""
        return self.backend.joints()

    def ask(
        self, feedback: Callable[[str], Any], watch: Callable[[], object] = lambda: None
    ) -> None:
        """Feed back `feedback(question)`, and wait until that is answered or `watch` raises."""

        def still_wanted() -> None:
            check_cancel(self.cancel)
            if not self.node.count_subscribers(f"{self.action}/_action/feedback"):
                raise Stopped("cancelled", "nobody is left to answer")
            watch()

        self.questions.ask(lambda text: self.goal.publish_feedback(feedback(text)), still_wanted)


def check_cancel(cancel: threading.Event) -> None:
    if cancel.is_set():
        raise Stopped("cancelled", "the goal was cancelled")
