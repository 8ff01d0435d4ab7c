"""The doctor's checks of the arm's and the gripper's drivers."""

from collections.abc import Collection, Iterator

from zap.cell.model import Cell
from zap.commission.health import Finding, arm_findings
from zap.nodes import drivers
from zap.nodes.common.base import ZapNode
from zap.nodes.drivers.robotiq import ActionGripper, Robotiq, TopicGripper
from zap.nodes.drivers.ur import CONTROLLER_BASE, Readings
from zap.robot.execution.drive import MAX_AGE
from zap.robot.stops import Stopped

_CONNECT = "check robot_ip and the cable, and that ports 50001 to 50004 of this computer are open"
_CONTROLLERS = "`ros2 control list_controllers` must show {} as active; start the launch again"
_START_GRIPPER = (
    "check its 24 V and gripper.port; then, with the fingers clear, launch with start_gripper:=true"
)


class RobotWatch:
    """What needs one of the `absent` packages is left out, as their absence is a fault already."""

    def __init__(self, node: ZapNode, cell: Cell, hardware: str, absent: Collection[str]) -> None:
        self._node, self._cell, self._readings = node, cell, Readings(node)
        self._patience = drivers.PATIENCE.get(hardware, 0.0)
        self._status = None
        self._gripper: Robotiq | None = None
        if self._patience and "ur_dashboard_msgs" not in absent:
            from zap.nodes.drivers.ur_status import RobotStatus

            self._status = RobotStatus(node)
        self._by_topic = cell.gripper.driver == "robotiq_85_driver"
        if self._patience and self._by_topic and "robotiq_85_msgs" not in absent:
            self._gripper = TopicGripper(node, self._patience)
        elif self._patience and not self._by_topic and "control_msgs" not in absent:
            self._gripper = ActionGripper(node, self._readings, self._patience)

    def hears_gripper(self) -> bool:
        if self._by_topic:
            return bool(self._node.count_publishers(drivers.GRIPPER_STATE))
        return self._serves(drivers.GRIPPER_ACTION)

    def findings(self) -> Iterator[Finding]:
        if self._patience:
            yield from self._arm()
            yield from self._fingers()

    def _arm(self) -> Iterator[Finding]:
        (joints, age), (tcp, tcp_age) = self._readings.joints(), self._readings.tcp()
        ages = {drivers.WRENCH: self._readings.force()[1], drivers.TCP_POSE: tcp_age}
        silent = [topic for topic, each in ages.items() if each > MAX_AGE * self._patience]
        if age > MAX_AGE * self._patience:
            text = f"ur_robot_driver sends no fresh joints on {drivers.JOINT_STATES}"
            yield Finding("drivers", text, _CONNECT)
            return
        yield Finding("drivers", f"the arm's joints are {age * 1000:.0f} ms old")
        for name in (*silent, *([] if self._serves(drivers.TRAJECTORY) else [drivers.TRAJECTORY])):
            yield Finding("drivers", f"{name} is silent", _CONTROLLERS.format(name.split("/")[1]))
        if self._node.count_publishers(drivers.WRENCH) > 1:
            yield Finding("drivers", "two robots answer", "give each its own ROS_DOMAIN_ID")
        if drivers.TCP_POSE not in silent:
            pendant = self._cell.robot.base @ CONTROLLER_BASE @ tcp
            yield from arm_findings(self._cell, joints, pendant)
        if self._status and (fault := self._status.fault()):
            text, _, fix = str(fault).partition("; ")
            yield Finding("robot", text, fix or _CONTROLLERS.format("its broadcaster"))
        elif self._status:
            yield Finding("robot", f"its program runs, at {self._status.speed:.0%} speed")

    def _fingers(self) -> Iterator[Finding]:
        if not self.hears_gripper():
            yield Finding("gripper", f"{self._cell.gripper.driver} is not running", _START_GRIPPER)
        elif self._gripper:
            try:
                gap, holding = self._gripper.state()
            except Stopped as stop:
                yield Finding("gripper", str(stop), _START_GRIPPER)
            else:
                fix = "it may hold something: take that out, and open it" if holding else ""
                yield Finding("gripper", f"the fingers are {gap * 1000:.0f} mm apart", fix)

    def _serves(self, action: str) -> bool:
        return bool(self._node.count_publishers(f"{action}/_action/status"))
