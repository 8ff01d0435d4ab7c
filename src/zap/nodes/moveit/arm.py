"""The executor's arm: MoveIt checks and runs each motion, and the UR driver is watched directly.

A stop goes straight to the controller, so it works when MoveIt is busy or dead.
"""

import time
import uuid
from collections.abc import Callable
from typing import Any

import numpy as np
from geometry_msgs.msg import Vector3
from std_srvs.srv import Trigger
from ur_msgs.srv import SetPayload

from zap.cell.model import Cell
from zap.nodes import drivers
from zap.nodes.common.base import Peer, ZapNode, eventually
from zap.nodes.common.inbox import Inbox, now
from zap.nodes.convert import scene_to_msg, trajectory_fields, xyz
from zap.nodes.drivers.ur import CONTROLLER_BASE, Brake, Readings
from zap.nodes.drivers.ur_status import RobotStatus
from zap.robot.devices import ArmState, Scene, Trajectory
from zap.robot.execution.drive import MAX_AGE
from zap.robot.kinematics import Kinematics
from zap.robot.stops import Stopped
from zap_interfaces.msg import MotionState, Permit
from zap_interfaces.srv import CheckMotion

_POLL = 0.01  # seconds
_ANSWER = 60.0  # seconds for a service, while the arm stands still


class MoveItArm:
    """Implements `Arm`, for one goal after another. Each begins with `connect`."""

    def __init__(self, node: ZapNode, cell: Cell, readings: Readings, patience: float) -> None:
        self._node, self._cell, self._readings, self._patience = node, cell, readings, patience
        self._status, self._brake = RobotStatus(node), Brake(node)
        self._moveit, self._instance = Peer(node, "moveit"), ""
        self._check = node.create_client(CheckMotion, "moveit/check")
        self._payload = node.create_client(SetPayload, drivers.SET_PAYLOAD)
        self._zero = node.create_client(Trigger, drivers.ZERO_FORCE)
        self._permits = node.create_publisher(Permit, "moveit/permit", 10)
        self._states = Inbox(node, MotionState, "moveit/motion", 10, lossy=False)
        self._check_cancel: Callable[[], None] = lambda: None
        self._scene: Scene | None = None  # until MoveIt has it
        self._motion, self._heard, self._turn = "", 0.0, np.eye(3)

    def connect(self, check_cancel: Callable[[], None]) -> None:
        """Raises `Stopped` unless the robot is ready. Nothing moves."""
        self._check_cancel, self._scene = check_cancel, None
        self._status.forget()
        end = time.monotonic() + self._node.parameter("startup_timeout")
        while lack := self._lack():
            check_cancel()
            if time.monotonic() > end:
                raise Stopped("not_ready", lack)
            time.sleep(0.05)
        if self._node.count_publishers(drivers.WRENCH) > 1:
            raise Stopped("not_ready", "two robots answer; give each its own ROS_DOMAIN_ID")
        self._instance = self._moveit.instance
        self.guard()
        self._prepare_sensor()

    def guard(self) -> None:
        """Raises `Stopped` if anything since `connect` forbids a motion, even if it is over."""
        self._check_cancel()
        if self._status.tripped():
            self.stop()
        if cause := self._status.tripped():  # again, since the cause may be heard after its effect
            raise cause
        if self._moveit.instance != self._instance:
            raise Stopped("moveit_failed", "the node moveit has stopped")

    def expect(self, scene: Scene) -> None:
        self._scene = scene

    def start(self, trajectory: Trajectory) -> None:
        request = CheckMotion.Request(motion=uuid.uuid4().hex, **trajectory_fields(trajectory))
        request.scene = [scene_to_msg(self._scene)] if self._scene else []
        if refusal := self._call(self._check, request).error_msg:
            raise Stopped("no_motion", f"MoveIt refuses the next motion: {refusal}")
        self._scene, self._motion, self._heard = None, request.motion, time.monotonic()

    def poll(self) -> ArmState:
        self.guard()
        if self._motion:
            self._permit(True)
        time.sleep(_POLL)
        if self._motion and (failure := self._listen()):
            self._brake.apply()
            time.sleep(10 * _POLL)  # for the driver to say why
            self.guard()
            raise failure
        (joints, age), (force, force_age) = self._readings.joints(), self._readings.force()
        age = max(age, force_age) / self._patience
        return ArmState(joints, self._turn @ force, age, bool(self._motion), self._status.speed)

    def stop(self) -> None:
        while self._motion:  # again and again, since the trajectory may still be on its way
            self._permit(False)
            self._brake.apply()
            if self._listen():
                self._motion = ""

    def _permit(self, go: bool) -> None:
        self._permits.publish(Permit(motion=self._motion, time=now(self._node), go=go))

    def _listen(self) -> Stopped | None:
        """Notes the end of the motion, and returns why if it has failed."""
        for state in self._states.take():
            if state.motion == self._motion:
                self._heard = time.monotonic()
                if state.ended:
                    self._motion = ""
                    return Stopped("arm_fault", state.error_msg) if state.error_msg else None
        if time.monotonic() - self._heard > drivers.SILENCE * self._patience:
            return Stopped("moveit_failed", "the node moveit has stopped answering")
        return None

    def _lack(self) -> str:
        ages = {
            drivers.JOINT_STATES: self._readings.joints()[1],
            drivers.WRENCH: self._readings.force()[1],
            drivers.TCP_POSE: self._readings.tcp()[1],
        }
        silent = [topic for topic, age in ages.items() if age > MAX_AGE * self._patience]
        for topic in (*silent, *self._status.unheard()):
            return f"ur_robot_driver sends nothing on {topic}"
        if not (self._brake.is_ready() and self._payload.service_is_ready()):
            return "ur_robot_driver's controllers are not loaded"
        unserved = (
            "" if self._check.service_is_ready() else f"nothing serves {self._check.srv_name}"
        )
        return self._moveit.fault or unserved

    def _prepare_sensor(self) -> None:
        """Tell the robot its tool's weight, and learn which way its force readings point."""
        cell, payload = self._cell, self._cell.robot.payload
        weight = SetPayload.Request(
            mass=float(payload.mass), center_of_gravity=xyz(Vector3, payload.center)
        )
        for client, request in (self._payload, weight), (self._zero, Trigger.Request()):
            if not self._call(client, request).success:
                raise Stopped("not_ready", f"{client.srv_name} has failed")
        pendant = cell.robot.base @ CONTROLLER_BASE @ self._readings.tcp()[0]
        self._turn = Kinematics(cell).tool(self._readings.joints()[0])[:3, :3].T @ pendant.rotation

    def _call(self, client: Any, request: Any) -> Any:
        future = client.call_async(request)

        def answered() -> bool:
            self.guard()
            return bool(future.done())

        try:
            if not eventually(answered, _ANSWER, 0.005):
                raise Stopped("not_ready", f"{client.srv_name} does not answer")
        finally:
            client.remove_pending_request(future)
        return future.result()
