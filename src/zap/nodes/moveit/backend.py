"""The back end for the drivers and MoveIt, which is the same for real hardware and for the mock."""

import threading
from functools import partial

from zap.arrays import Floats
from zap.cell.model import Cell
from zap.nodes import drivers
from zap.nodes.common.base import ZapNode
from zap.nodes.common.robot_access import check_cancel
from zap.nodes.drivers.robotiq import ActionGripper, Robotiq, TopicGripper
from zap.nodes.drivers.ur import Readings
from zap.nodes.moveit.arm import MoveItArm
from zap.robot.devices import Cameras, Devices, Gripper
from zap.robot.execution.drive import MAX_AGE
from zap.robot.stops import Stopped


class DriverBackend:
    """Implements `Backend`."""

    def __init__(self, node: ZapNode, cell: Cell, cameras: Cameras, patience: float) -> None:
        self._readings, self._cameras, self._patience = Readings(node), cameras, patience
        self._arm = MoveItArm(node, cell, self._readings, patience)
        self._gripper: Robotiq = (
            TopicGripper(node, patience)
            if cell.gripper.driver == "robotiq_85_driver"
            else ActionGripper(node, self._readings, patience)
        )

    def connect(self, cancel: threading.Event) -> Devices:
        self._arm.connect(partial(check_cancel, cancel))
        self._gripper.guard = self._arm.guard
        self._gripper.state()
        return Devices(self._arm, self._gripper, self._cameras)

    def gripper(self, cancel: threading.Event) -> Gripper:
        self._gripper.guard = partial(check_cancel, cancel)
        return self._gripper

    def joints(self) -> Floats:
        joints, age = self._readings.joints()
        if not age <= MAX_AGE * self._patience:
            raise Stopped("stale_state", f"ur_robot_driver sends nothing on {drivers.JOINT_STATES}")
        return joints
