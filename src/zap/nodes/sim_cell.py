"""Stands in for the hardware: the launched kit on the table, on the camera drivers' topics."""

from functools import partial
from itertools import cycle
from typing import Any

from rcl_interfaces.msg import SetParametersResult
from sensor_msgs.msg import CameraInfo, Image

from zap.assembly.read import read_assembly
from zap.assembly.userfile import suggest
from zap.cell.load import load_cell
from zap.errors import InputError
from zap.nodes import realsense
from zap.nodes.base import ZapNode
from zap.nodes.frames import StaticFrames
from zap.nodes.realsense import STREAMS
from zap.sim.cameras import photograph
from zap.sim.scatter import scatter

_LEAVES = {"image_raw": Image, "camera_info": CameraInfo}


class SimCell(ZapNode):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._cell, self._seed = load_cell(self.parameter("cell")), self.parameter("layout_seed")
        self._parts = read_assembly(self.parameter("source"), self.parameter("units") or None).parts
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
        self._photograph()
        turns, period = cycle(cameras), 1 / (self.parameter("frame_rate") * len(cameras))
        self.create_timer(period, lambda: self._publish(next(turns)))

    def _validate(self, parameters: list[Any]) -> SetParametersResult:
        for parameter in (each for each in parameters if each.name in self._known):
            known = self._known[parameter.name]
            for name in filter(None, parameter.value):
                if name not in known:
                    return SetParametersResult(reason=f"unknown {name!r}. {suggest(name, known)}")
        return SetParametersResult(successful=True)

    def _photograph(self) -> None:
        """Nothing moves, so the pictures are taken only when the table changes."""
        self._missing = self.parameter("missing_parts")
        parts = [p for p in self._parts if p.name in self._poses and p.name not in self._missing]
        error = self.parameter("calibration_error")
        self._messages = {}
        for frame in photograph(self._cell, parts, self._poses, (), self._seed, error):
            name, lens = frame.camera.name, frame.camera.intrinsics
            for stream, pixels in zip(STREAMS, (frame.color, frame.depth), strict=True):
                self._messages[name, stream, "image_raw"] = realsense.image_to_msg(pixels, stream)
                self._messages[name, stream, "camera_info"] = realsense.info_to_msg(lens)

    def _publish(self, camera: str) -> None:
        if self._missing != self.parameter("missing_parts"):
            self._photograph()
        if camera in self.parameter("stopped_cameras"):
            return
        stamp = self.get_clock().now().to_msg()
        for key, message in self._messages.items():
            if key[0] == camera:
                message.header.stamp = stamp
                message.header.frame_id = realsense.optical_frame(camera)
                self._outlets[key].publish(message)
