"""The latest images of the cell's cameras."""

import struct
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CameraInfo, Image

from zap.cell.camera import Camera, Frame
from zap.cell.model import Cell
from zap.deadline import Deadline
from zap.errors import InputError
from zap.nodes.common.base import ZapNode
from zap.nodes.common.faults import Code, GoalError
from zap.nodes.common.inbox import now
from zap.nodes.drivers import realsense
from zap.nodes.drivers.realsense import COLOR, STREAMS, Stream

_BEST_EFFORT = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


class _Received(NamedTuple):
    data: bytes  # it stays serialised until it is needed
    time: float


class Feed:
    def __init__(self, node: ZapNode, cell: Cell) -> None:
        self._node, self._max_age = node, node.parameter("max_frame_age")
        self._cameras = [camera.name for camera in cell.cameras]
        self._images: dict[tuple[str, Stream], _Received] = {}
        self._infos: dict[str, CameraInfo] = {}
        for camera in self._cameras:
            topic = partial(realsense.topic, node.parameter("camera_namespace"), camera)
            keep = partial(self._infos.__setitem__, camera)
            node.create_subscription(CameraInfo, topic(COLOR, "camera_info"), keep, _BEST_EFFORT)
            for stream in STREAMS:
                self._subscribe(topic(stream, "image_raw"), partial(self._keep, (camera, stream)))

    def fault(self) -> str:
        return "; ".join(filter(None, map(self._camera_fault, self._cameras)))

    def frames(self, cell: Cell, deadline: Deadline) -> tuple[Frame, ...]:
        """Taken after this call began, and with the drivers' own intrinsics."""
        since = now(self._node)
        return tuple(self._frame(camera, since, deadline) for camera in cell.cameras)

    def _subscribe(self, topic: str, keep: Callable[[bytes], None]) -> None:
        """Reliably, like the driver, since one lost fragment loses an image; or as it is set."""
        subscribe = partial(self._node.create_subscription, Image, topic, keep, raw=True)
        relax = cache(lambda: subscribe(_BEST_EFFORT))
        subscribe(1, event_callbacks=SubscriptionEventCallbacks(incompatible_qos=lambda _: relax()))

    def _keep(self, key: tuple[str, Stream], data: bytes) -> None:
        seconds, nanoseconds = struct.unpack_from("<iI", data, 4)  # header.stamp comes first
        self._images[key] = _Received(data, min(seconds + nanoseconds / 1e9, now(self._node)))

    def _camera_fault(self, camera: str) -> str:
        for stream in STREAMS:
            if not (image := self._images.get((camera, stream))):
                return f"camera '{camera}' has sent no {stream.name} image"
            if (age := now(self._node) - image.time) > self._max_age:
                return f"the last {stream.name} image of camera '{camera}' is {age:.1f} s old"
        return "" if camera in self._infos else f"camera '{camera}' has sent no camera_info"

    def _frame(self, camera: Camera, since: float, deadline: Deadline) -> Frame:
        name = camera.name
        if name not in self._cameras:
            raise InputError(f"camera '{name}' is not in the cell that was launched")
        while (fault := self._camera_fault(name)) or self._oldest(name) < since:
            if fault and now(self._node) > since + self._max_age:
                raise GoalError(Code.CAMERA_FAILED, fault)
            deadline.cancel.wait(0.02)
            deadline.check()
        lens = realsense.info_from_msg(self._infos[name])
        images = (deserialize_message(self._images[name, each].data, Image) for each in STREAMS)
        color, depth = (
            realsense.image_from_msg(image, stream, lens, name)
            for image, stream in zip(images, STREAMS, strict=True)
        )
        return Frame(replace(camera, intrinsics=lens), color, depth)

    def _oldest(self, camera: str) -> float:
        return min(self._images[camera, stream].time for stream in STREAMS)
