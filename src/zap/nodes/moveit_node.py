"""moveit_py in its own process: it checks each motion, and runs it while the executor permits."""

import os
import signal
import tempfile
import threading
import time
from pathlib import Path
from typing import Any

import numpy as np
from builtin_interfaces.msg import Duration
from moveit.planning import MoveItPy
from moveit_msgs.msg import RobotTrajectory
from rclpy.logging import LoggingSeverity, set_logger_level
from trajectory_msgs.msg import JointTrajectoryPoint

from zap.cell.load import load_cell
from zap.errors import ZapError
from zap.nodes import drivers
from zap.nodes.bringup.graph import STOP_SIGNALS
from zap.nodes.common.base import ZapNode, eventually
from zap.nodes.common.faults import in_words
from zap.nodes.common.inbox import Inbox, now
from zap.nodes.convert import scene_from_msg, trajectory_from_msg
from zap.nodes.drivers.ur import Brake
from zap.nodes.moveit.description import write_description
from zap.nodes.moveit.planning_scene import PlanningScene
from zap.robot.devices import Trajectory
from zap.robot.kinematics import JOINTS
from zap_interfaces.msg import MotionState, Permit
from zap_interfaces.srv import CheckMotion

_PERIOD = 0.02  # seconds between looks at the permits
_LEAD_IN = 0.05  # seconds for the controller to reach the first point, which is very near
_STUCK = 2.0  # seconds of braking, after which the controller must have gone


class MoveitNode(ZapNode):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        cell = load_cell(self.parameter("cell"))
        self._patience = drivers.PATIENCE.get(self.parameter("hardware"), 1.0)
        self._folder = tempfile.TemporaryDirectory(prefix="zap-moveit-")
        parameters = write_description(cell, Path(self._folder.name))
        self.get_logger().set_level(self.get_logger().get_effective_level())
        set_logger_level("", LoggingSeverity.WARN)  # MoveIt would tell ten lines about each motion
        self._moveit = MoveItPy("zap_moveit_py", launch_params_filepaths=[str(parameters)])
        for number in STOP_SIGNALS:  # back from rclcpp, which would end MoveIt before the motion
            signal.signal(number, signal.getsignal(number))
        self._scene = PlanningScene(self._moveit.get_planning_scene_monitor(), cell)
        self._manager = self._moveit.get_trajectory_execution_manager()
        self._brake, self._closing = Brake(self), False
        self._permits = Inbox(self, Permit, "~/permit", 10, lossy=False)
        self._states = self.create_publisher(MotionState, "~/motion", 10)
        self._supervisor = threading.Thread()
        self._supervisor.start()
        self.create_service(CheckMotion, "~/check", self._check)
        self.get_logger().info("MoveIt is ready")

    def close(self) -> None:
        self._closing = True
        self._supervisor.join(_STUCK)
        self._folder.cleanup()

    def _check(self, request: CheckMotion.Request, _: Any) -> CheckMotion.Response:
        try:
            self._supervisor.join(_STUCK * self._patience)
            if self._supervisor.is_alive():
                raise ZapError("another motion is running")
            for scene in request.scene:
                self._scene.replace(scene_from_msg(scene))
            trajectory = trajectory_from_msg(request)
            self._scene.require_free(trajectory.joints)
            arguments = request.motion, _message(trajectory)
        except Exception as error:
            return CheckMotion.Response(error_msg=in_words(error, self))
        self._supervisor = threading.Thread(target=self._supervise, args=arguments, daemon=True)
        self._supervisor.start()
        return CheckMotion.Response()

    def _supervise(self, motion: str, trajectory: RobotTrajectory) -> None:
        permits = _Permits(self, self._permits, motion, drivers.SILENCE * self._patience)
        if eventually(permits.have_come, permits.life, 0.002) and permits.hold():
            failure = self._run(motion, trajectory, permits)
        else:
            failure = "the executor did not permit the motion in time"
        self._states.publish(MotionState(motion=motion, ended=True, error_msg=failure))

    def _run(self, motion: str, trajectory: RobotTrajectory, permits: "_Permits") -> str:
        if not self._manager.push(trajectory, drivers.CONTROLLER):
            return f"MoveIt cannot use {drivers.CONTROLLER}"
        outcomes: list[Any] = []
        runner = threading.Thread(target=lambda: outcomes.append(self._manager.execute_and_wait()))
        runner.start()
        while runner.is_alive() and permits.hold() and not self._closing:
            self._states.publish(MotionState(motion=motion))
            runner.join(_PERIOD)
        if runner.is_alive():
            self._halt(motion, runner)
            return "MoveIt has stopped the arm, for want of the executor's permit"
        return "" if outcomes[0] else f"the controller ended the motion as {outcomes[0].status}"

    def _halt(self, motion: str, runner: threading.Thread) -> None:
        end = time.monotonic() + _STUCK * self._patience
        while runner.is_alive():  # again and again, since the trajectory may still be on its way
            self._brake.apply()
            self._states.publish(MotionState(motion=motion))
            runner.join(_PERIOD)
            if time.monotonic() > end:  # MoveIt would wait for ever, and only a restart frees it
                self.get_logger().fatal(f"{drivers.CONTROLLER} does not answer")
                self._folder.cleanup()
                os._exit(1)


class _Permits:
    """The executor's permits for one motion. Each lasts `life` seconds from when it was sent."""

    def __init__(self, node: ZapNode, inbox: Inbox, motion: str, life: float) -> None:
        self._node, self._inbox, self._motion, self.life = node, inbox, motion, life
        self._last: Permit | None = None

    def have_come(self) -> bool:
        for permit in self._inbox.take():
            if permit.motion == self._motion:
                self._last = permit
        return self._last is not None

    def hold(self) -> bool:
        last = self._last if self.have_come() else None
        return last is not None and last.go and abs(now(self._node) - last.time) < self.life


def _message(trajectory: Trajectory) -> RobotTrajectory:
    message = RobotTrajectory()
    message.joint_trajectory.joint_names = list(JOINTS)
    times = np.round((trajectory.times + _LEAD_IN) * 1e9).astype(np.int64)
    for time_ns, angles, speeds in zip(times.tolist(), *trajectory[1:], strict=True):
        due = Duration(sec=time_ns // 10**9, nanosec=time_ns % 10**9)
        message.joint_trajectory.points.append(
            JointTrajectoryPoint(
                positions=angles.tolist(), velocities=speeds.tolist(), time_from_start=due
            )
        )
    return message
