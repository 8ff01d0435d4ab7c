"""Stands in for the hardware: the launched kit on the table, on the camera drivers' topics."""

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
from zap.nodes import realsense
from zap.nodes.base import ZapNode
from zap.nodes.faults import in_words
from zap.nodes.frames import StaticFrames
from zap.nodes.realsense import STREAMS
from zap.sim.cameras import photograph
from zap.sim.scatter import scatter
from zap_interfaces.srv import Operate

if TYPE_CHECKING:
    from zap.nodes.sim_robot import SimRobot

_LEAVES = {"image_raw": Image, "camera_info": CameraInfo}


class SimCell(ZapNode):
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
        self.add_on_set_parameters_callback(self._validate)
        for listing in self._known:
            self.parameter(listing)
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
        self._joints = self.create_publisher(JointState, "/joint_states", 10)
        self.create_service(Operate, "~/operate", self._operate)
        self.create_service(Trigger, "~/judge", self._judge)
        self.create_service(Trigger, "~/reset", self._reset)
        turns, period = cycle(cameras), 1 / (self.parameter("frame_rate") * len(cameras))
        self.create_timer(period, lambda: self._publish(next(turns)))

    def _validate(self, parameters: list[Any]) -> SetParametersResult:
        for parameter in (each for each in parameters if each.name in self._known):
            known = self._known[parameter.name]
            for name in filter(None, parameter.value):
                if name not in known:
                    return SetParametersResult(reason=f"unknown {name!r}. {suggest(name, known)}")
        return SetParametersResult(successful=True)

    def _operate(self, request: Operate.Request, _: Any) -> Operate.Response:
        try:
            if request.command == request.PREPARE:
                from zap.nodes.sim_robot import SimRobot  # slow to import

                self._clear()
                self._robot = SimRobot(request, self._cell, self._seed)
            if not self._robot:
                raise InputError("the simulated cell has been reset")
            if request.command == request.LOOK:
                self._photograph()
            return self._robot.operate(request)
        except Exception as error:
            return Operate.Response(error_msg=in_words(error, self))

    def _judge(self, *_: Any) -> Trigger.Response:
        """From the simulator's own state, which the executor never sees."""
        if not self._robot:
            return Trigger.Response(message="Nothing has been built.")
        outcome = self._robot.outcome()
        return Trigger.Response(success=outcome.assembled, message=outcome.summary)

    def _reset(self, *_: Any) -> Trigger.Response:
        self._clear()
        self._photograph()
        return Trigger.Response(success=True, message="The launched kit lies on the table.")

    def _clear(self) -> None:
        if self._robot:
            self._robot.cell.close()
        self._robot = None

    def _photograph(self) -> None:
        """Drawing is slow, so pictures are taken only when the table changes or a build looks."""
        self._missing = self.parameter("missing_parts")
        parts = [p for p in self._parts if p.name in self._poses and p.name not in self._missing]
        error = self.parameter("calibration_error")
        if self._robot:
            frames = self._robot.cell.capture()
        else:
            frames = photograph(self._cell, parts, self._poses, (), self._seed, error)
        self._messages = {}
        for frame in frames:
            name, lens = frame.camera.name, frame.camera.intrinsics
            for stream, pixels in zip(STREAMS, (frame.color, frame.depth), strict=True):
                self._messages[name, stream, "image_raw"] = realsense.image_to_msg(pixels, stream)
                self._messages[name, stream, "camera_info"] = realsense.info_to_msg(lens)

    def _publish(self, camera: str) -> None:
        if self._missing != self.parameter("missing_parts"):
            self._photograph()
        stamp = self.get_clock().now().to_msg()
        if self._robot:
            state = self._robot.joint_state()
            state.header.stamp = stamp
            self._joints.publish(state)
        if camera in self.parameter("stopped_cameras"):
            return
        for key, message in self._messages.items():
            if key[0] == camera:
                message.header.stamp = stamp
                message.header.frame_id = realsense.optical_frame(camera)
                self._outlets[key].publish(message)
