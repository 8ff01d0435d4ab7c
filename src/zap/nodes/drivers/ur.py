"""The UR driver's readings, and the brake on its trajectory controller."""

import math

import numpy as np
from action_msgs.srv import CancelGoal
from geometry_msgs.msg import PoseStamped, WrenchStamped
from rclpy.node import Node
from sensor_msgs.msg import JointState

from zap.arrays import Floats
from zap.assembly.pose import Pose
from zap.nodes import drivers
from zap.nodes.common.base import eventually
from zap.nodes.common.inbox import Inbox, measured, now
from zap.nodes.convert import pose_from_msg
from zap.robot.kinematics import JOINTS

CONTROLLER_BASE = Pose(qz=1.0, qw=0.0)  # the frame `base`, in `base_link`


class Readings:
    """Each comes with its age in seconds, which is infinite until there is one."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._states = Inbox(node, JointState, drivers.JOINT_STATES, 20)
        self._wrenches = Inbox(node, WrenchStamped, drivers.WRENCH)
        self._poses = Inbox(node, PoseStamped, drivers.TCP_POSE)
        self._angles: dict[str, tuple[float, float]] = {}
        self._wrench, self._pose = WrenchStamped(), PoseStamped()
        self._wrench_time = self._pose_time = -math.inf

    def joints(self, names: tuple[str, ...] = JOINTS) -> tuple[Floats, float]:
        """The arm and the gripper send their own joints, in any order."""
        for state in self._states.take():
            time = measured(self._node, state)
            for name, angle in zip(state.name, state.position, strict=False):
                if math.isfinite(angle):
                    self._angles[name] = angle, time
        angles, times = np.transpose([self._angles.get(name, (0.0, -math.inf)) for name in names])
        return angles, now(self._node) - times.min()

    def force(self) -> tuple[Floats, float]:
        """Along the axes of the tool centre point that is set on the pendant."""
        for wrench in self._wrenches.take():
            self._wrench, self._wrench_time = wrench, measured(self._node, wrench)
        force = self._wrench.wrench.force
        return np.array([force.x, force.y, force.z]), now(self._node) - self._wrench_time

    def tcp(self) -> tuple[Pose, float]:
        """That point, in the controller's frame `base`."""
        for pose in self._poses.take():
            self._pose, self._pose_time = pose, measured(self._node, pose)
        return pose_from_msg(self._pose.pose), now(self._node) - self._pose_time


class Brake:
    """Cancels whatever the controller is running, whoever sent it. The arm then holds still."""

    def __init__(self, node: Node) -> None:
        self._client = node.create_client(CancelGoal, f"{drivers.TRAJECTORY}/_action/cancel_goal")

    def is_ready(self) -> bool:
        return bool(self._client.service_is_ready())

    def apply(self) -> None:
        future = self._client.call_async(CancelGoal.Request())  # no id means every goal
        if not eventually(future.done, 0.1, 0.002):
            self._client.remove_pending_request(future)
