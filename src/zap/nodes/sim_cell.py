"""Stands in for the hardware: the cameras on their drivers' topics, and the robot."""

import threading
import time
from functools import partial
from itertools import cycle
from typing import TYPE_CHECKING, Any

from rcl_interfaces.msg import SetParametersResult
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_srvs.srv import Trigger

from zap.assembly.read import read_kit
from zap.assembly.userfile import suggest
from zap.cell.load import load_cell
from zap.errors import InputError
from zap.nodes import drivers
from zap.nodes.common.base import ZapNode
from zap.nodes.common.faults import in_words
from zap.nodes.common.frames import StaticFrames
from zap.nodes.drivers import realsense
from zap.nodes.drivers.realsense import STREAMS
from zap.sim.cameras import photograph
from zap.sim.scatter import scatter
from zap_interfaces.srv import Operate

if TYPE_CHECKING:
    from zap.nodes.mock.hardware import MockDrivers
    from zap.nodes.mock.sim_robot import SimRobot

_LEAVES = {"image_raw": Image, "camera_info": CameraInfo}
_ROBOT_STATES = [
    "running",
    "paused",
    "program_stopped",
    "protective_stop",
    "emergency_stop",
    "silent",
]


class SimCellNode(ZapNode):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._cell, self._seed = load_cell(self.parameter("cell")), self.parameter("layout_seed")
        self._parts = read_kit(
            self.parameter("source"), self.parameter("units") or None
        ).assembly.parts
        try:
            self._poses = scatter(self._parts, self._cell.parts_area, self._seed)
        except InputError as error:
            self.get_logger().warning(f"The table stays empty, so plan with cameras OFF: {error}")
            self._poses = {}
        cameras = [camera.name for camera in self._cell.cameras]
        self._known = {"missing_parts": [p.name for p in self._parts], "stopped_cameras": cameras}
        self._known["robot_state"] = _ROBOT_STATES
        self.add_on_set_parameters_callback(self._validate)
        for setting in (*self._known, "speed_slider"):  # declared, so that they can be set
            self.parameter(setting)
        topic = partial(realsense.topic, self.parameter("camera_namespace"))
        self._outlets = {
            (camera, stream, leaf): self.create_publisher(kind, topic(camera, stream, leaf), 1)
            for camera in cameras
            for stream in STREAMS
            for leaf, kind in _LEAVES.items()
        }
        StaticFrames(self).publish(
            (f"{camera}_link", realsense.optical_frame(camera), realsense.OPTICAL)
            for camera in cameras
        )
        self._robot: SimRobot | None = None  # from the first build on
        self._photograph()
        self._mock: MockDrivers | None = None
        if self.parameter("hardware") == "mock":
            from zap.nodes.mock import hardware  # it needs the drivers' messages

            self._mock = hardware.MockDrivers(self, self._cell)
        else:
            self._joints = self.create_publisher(JointState, drivers.JOINT_STATES, 10)
        self.create_service(Operate, "~/operate", self._operate)
        self.create_service(Trigger, "~/judge", self._judge)
        self.create_service(Trigger, "~/reset", self._reset)
        self.add_post_set_parameters_callback(self._on_parameters)
        period = 1 / (self.parameter("frame_rate") * len(cameras))
        self.create_timer(period, self._publish_joints)
        # In a thread of their own, so that the cameras do not fall silent during slow drawing.
        self._closing = threading.Event()
        self._streams = threading.Thread(target=self._stream, args=(cameras, period), daemon=True)
        self._streams.start()

    def close(self) -> None:
        self._closing.set()
        self._streams.join()

    def _on_parameters(self, parameters: list[Any]) -> None:
        if any(parameter.name == "missing_parts" for parameter in parameters):
            self._photograph()

    def _validate(self, parameters: list[Any]) -> SetParametersResult:
        for parameter in (each for each in parameters if each.name in self._known):
            known = self._known[parameter.name]
            one = isinstance(parameter.value, str)
            for name in [parameter.value] if one else filter(None, parameter.value):
                if name not in known:
                    return SetParametersResult(reason=f"unknown {name!r}. {suggest(name, known)}")
        return SetParametersResult(successful=True)

    def _operate(self, request: Operate.Request, _: Any) -> Operate.Response:
        try:
            if request.command == request.PREPARE:
                self._prepare(request)
            elif request.command == request.LOOK:
                self._photograph()
            if self._mock:
                return Operate.Response()
            if not self._robot:
                raise InputError("the simulated cell has a robot only during a build")
            return self._robot.operate(request)
        except Exception as error:
            return Operate.Response(error_msg=in_words(error, self))

    def _prepare(self, request: Operate.Request) -> None:
        from zap.nodes.mock.sim_robot import SimRobot  # slow to import

        if not (request.keep and self._robot and self._robot.folder == request.folder):
            self._use(SimRobot(request, self._cell, self._seed))

    def _judge(self, *_: Any) -> Trigger.Response:
        """From the simulator's own state, which the executor never sees."""
        if not self._robot:
            return Trigger.Response(message="Nothing has been built.")
        outcome = self._robot.outcome()
        return Trigger.Response(success=outcome.assembled, message=outcome.summary)

    def _reset(self, *_: Any) -> Trigger.Response:
        self._use(None)
        self._photograph()
        return Trigger.Response(success=True, message="The launched kit lies on the table.")

    def _use(self, robot: "SimRobot | None") -> None:
        if self._robot:
            self._robot.cell.close()
        self._robot = robot
        if self._mock:
            self._mock.use(robot.cell if robot else None)

    def _photograph(self) -> None:
        """Drawing is slow, so pictures are taken only when the table changes or a build looks."""
        missing = self.parameter("missing_parts")
        parts = [p for p in self._parts if p.name in self._poses and p.name not in missing]
        error = self.parameter("calibration_error")
        if self._robot:
            frames = self._robot.cell.capture()
        else:
            frames = photograph(self._cell, parts, self._poses, (), self._seed, error)
        messages = {}
        for frame in frames:
            name, lens = frame.camera.name, frame.camera.intrinsics
            for stream, pixels in zip(STREAMS, (frame.color, frame.depth), strict=True):
                messages[name, stream, "image_raw"] = realsense.image_to_msg(pixels, stream)
                messages[name, stream, "camera_info"] = realsense.info_to_msg(lens)
        self._messages = messages

    def _publish_joints(self) -> None:
        if self._robot and not self._mock:
            state = self._robot.joint_state()
            state.header.stamp = self.get_clock().now().to_msg()
            self._joints.publish(state)

    def _stream(self, cameras: list[str], period: float) -> None:
        due = time.monotonic()
        for camera in cycle(cameras):
            due = max(due + period, time.monotonic())
            if self._closing.wait(due - time.monotonic()):
                return
            if camera not in self.parameter("stopped_cameras"):
                self._publish_images(camera)

    def _publish_images(self, camera: str) -> None:
        stamp = self.get_clock().now().to_msg()  # first, so that no old picture gets a new time
        for key, message in self._messages.items():
            if key[0] == camera:
                message.header.stamp = stamp
                message.header.frame_id = realsense.optical_frame(camera)
                self._outlets[key].publish(message)
