"""Whether the UR is fit to move."""

from collections.abc import Iterator
from functools import partial
from typing import Any, get_args

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from std_msgs.msg import Bool, Float64
from ur_dashboard_msgs.msg import RobotMode, SafetyMode

from zap.nodes import drivers
from zap.robot.stops import Code, Stopped

_ON_CHANGE = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_STREAM = QoSProfile(depth=200, reliability=ReliabilityPolicy.BEST_EFFORT)
_TOPICS = {
    drivers.SAFETY_MODE: (SafetyMode, "mode", _ON_CHANGE),
    drivers.ROBOT_MODE: (RobotMode, "mode", _ON_CHANGE),
    drivers.PROGRAM_RUNNING: (Bool, "data", _ON_CHANGE),
    drivers.SPEED_SCALING: (Float64, "data", _STREAM),
}
_EMERGENCIES = SafetyMode.SYSTEM_EMERGENCY_STOP, SafetyMode.ROBOT_EMERGENCY_STOP


class RobotStatus:
    def __init__(self, node: Node) -> None:
        self._values: dict[str, Any] = {}
        self._seen: dict[Code, str] = {}
        for topic, (kind, field, quality) in _TOPICS.items():
            node.create_subscription(kind, topic, partial(self._keep, topic, field), quality)

    @property
    def speed(self) -> float:
        """The speed scaling, from 0 to 1."""
        return float(self._values.get(drivers.SPEED_SCALING, 0.0)) / 100

    def unheard(self) -> list[str]:
        return [topic for topic in _TOPICS if topic not in self._values]

    def fault(self) -> Stopped | None:
        """What keeps the robot from moving now."""
        for topic in self.unheard():
            return Stopped("not_ready", f"ur_robot_driver has sent nothing on {topic}")
        return _cause(dict(self._faults()))

    def forget(self) -> None:
        self._seen = {}

    def tripped(self) -> Stopped | None:
        """What has stopped the robot since `forget`, even if it is over."""
        return _cause(dict(self._faults()) | self._seen)

    def _keep(self, topic: str, field: str, message: Any) -> None:
        self._values[topic] = getattr(message, field)
        self._seen.update(dict(self._faults()))

    def _faults(self) -> Iterator[tuple[Code, str]]:
        if self.unheard():
            return
        safety = self._values[drivers.SAFETY_MODE]
        if safety in _EMERGENCIES:
            yield "emergency_stop", "an emergency stop is pressed; release it and start the robot"
        elif safety not in (SafetyMode.NORMAL, SafetyMode.REDUCED):
            mode = _name(SafetyMode, safety)
            yield "protective_stop", f"the robot's safety mode is {mode}; clear it on the pendant"
        if (mode := self._values[drivers.ROBOT_MODE]) != RobotMode.RUNNING:
            yield "program_stopped", f"the robot is in {_name(RobotMode, mode)}; start it"
        elif not self._values[drivers.PROGRAM_RUNNING]:
            yield "program_stopped", "the robot's program is not running; play External Control"
        if not self.speed > 0:
            yield (
                "paused",
                "the robot's speed scaling is zero; play its program, or raise the slider",
            )


def _cause(faults: dict[Code, str]) -> Stopped | None:
    """One stop brings others with it, and `Code` has them in the order of cause and effect."""
    return next((Stopped(code, faults[code]) for code in get_args(Code) if code in faults), None)


def _name(kind: Any, value: int) -> str:
    names = (name for name in dir(kind) if name.isupper() and getattr(kind, name) == value)
    return next(names, str(value))
