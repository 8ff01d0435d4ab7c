"""Listens to the cameras, and finds a job's parts in their frames."""

import io
import struct
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

from geometry_msgs.msg import PoseArray
from PIL import Image as Picture
from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from zap.cell.camera import Camera, Frame
from zap.cell.load import load_cell
from zap.errors import InputError
from zap.nodes import realsense
from zap.nodes.base import LATCHED
from zap.nodes.convert import to_msg
from zap.nodes.faults import Code, Fault
from zap.nodes.frames import WORLD, StaticFrames
from zap.nodes.realsense import COLOR, STREAMS, Stream
from zap.nodes.worker import Job, Worker
from zap.perception.locate import locate_parts
from zap.perception.results import PerceptionError
from zap_interfaces import msg
from zap_interfaces.srv import LocateParts

_BEST_EFFORT = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


class _Received(NamedTuple):
    """An image stays serialised until it is needed."""

    data: bytes
    stamp: float
    arrival: float


class Capture(Worker):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        cell, namespace = load_cell(self.parameter("cell")), self.parameter("camera_namespace")
        self._max_age = self.parameter("max_frame_age")
        self._cameras = [camera.name for camera in cell.cameras]
        self._images: dict[tuple[str, Stream], _Received] = {}
        self._infos: dict[str, CameraInfo] = {}
        for camera in self._cameras:
            topic = partial(realsense.topic, namespace, camera)
            keep = partial(self._infos.__setitem__, camera)
            self.create_subscription(CameraInfo, topic(COLOR, "camera_info"), keep, _BEST_EFFORT)
            for stream in STREAMS:
                self._subscribe(
                    topic(stream, "image_raw"), partial(self._on_image, (camera, stream))
                )
        # The driver owns the frames below NAME_link.
        StaticFrames(self).publish(
            (WORLD, f"{camera.name}_link", camera.pose @ realsense.OPTICAL.inverse())
            for camera in cell.cameras
        )
        self._poses = self.create_publisher(PoseArray, "~/poses", LATCHED)
        self._problems = self.create_publisher(CompressedImage, "~/problems/compressed", LATCHED)
        self.serve(LocateParts, "locate_parts", self._locate)

    def fault(self) -> str:
        return "; ".join(filter(None, map(self._camera_fault, self._cameras)))

    def _subscribe(self, topic: str, keep: Callable[[bytes], None]) -> None:
        """Reliably, like the driver, since one lost fragment loses an image; or as it is set."""
        subscribe = partial(self.create_subscription, Image, topic, keep, raw=True)
        relax = cache(lambda: subscribe(_BEST_EFFORT))
        subscribe(1, event_callbacks=SubscriptionEventCallbacks(incompatible_qos=lambda _: relax()))

    def _camera_fault(self, camera: str) -> str:
        for stream in STREAMS:
            if not (image := self._images.get((camera, stream))):
                return f"camera '{camera}' has sent no {stream.name} image"
            if (age := self._now() - min(image.stamp, image.arrival)) > self._max_age:
                return f"the last {stream.name} image of camera '{camera}' is {age:.1f} s old"
        return "" if camera in self._infos else f"camera '{camera}' has sent no camera_info"

    def _now(self) -> float:
        return float(self.get_clock().now().nanoseconds / 1e9)

    def _on_image(self, key: tuple[str, Stream], data: bytes) -> None:
        seconds, nanoseconds = struct.unpack_from("<iI", data, 4)  # header.stamp comes first
        self._images[key] = _Received(data, seconds + nanoseconds / 1e9, self._now())

    def _locate(self, job: Job, _: LocateParts.Request) -> LocateParts.Response:
        asked = self._now()
        frames = [self._frame(camera, asked, job) for camera in job.cell.cameras]
        try:
            found = locate_parts(frames, job.cell, job.assembly.parts, deadline=job.deadline)
        except PerceptionError as error:
            self._show([to_msg(sighting, msg.Sighting, crops=[]) for sighting in error.found])
            self._problems.publish(_compressed(error.picture))
            blind = any(problem.kind == "camera" for problem in error.problems)
            raise Fault(Code.CAMERA_FAILED if blind else Code.KIT_MISMATCH, str(error)) from None
        sightings = [
            to_msg(sighting, msg.Sighting, crops=list(map(_png, sighting.crops.values())))
            for sighting in found
        ]
        self._show(sightings)
        return LocateParts.Response(sightings=sightings)

    def _frame(self, camera: Camera, since: float, job: Job) -> Frame:
        """The first images to arrive after `since`, with the driver's own intrinsics."""
        if camera.name not in self._cameras:
            raise InputError(f"camera '{camera.name}' is not in the cell that was launched")
        while True:
            if fault := self._camera_fault(camera.name):
                raise Fault(Code.CAMERA_FAILED, fault)
            images = [self._images[camera.name, stream] for stream in STREAMS]
            if all(image.arrival > since for image in images):
                break
            job.deadline.cancel.wait(0.02)
            job.deadline.check()
        lens = realsense.info_from_msg(self._infos[camera.name])
        color, depth = (
            realsense.image_from_msg(deserialize_message(i.data, Image), stream, lens, camera.name)
            for i, stream in zip(images, STREAMS, strict=True)
        )
        return Frame(replace(camera, intrinsics=lens), color, depth)

    def _show(self, sightings: list[msg.Sighting]) -> None:
        poses = PoseArray(poses=[sighting.pose for sighting in sightings])
        poses.header.frame_id = WORLD
        self._poses.publish(poses)


def _png(pixels: Any) -> CompressedImage:
    file = io.BytesIO()
    Picture.fromarray(pixels).save(file, "PNG", compress_level=1)
    return _compressed(file.getvalue())


def _compressed(png: bytes) -> CompressedImage:
    image = CompressedImage(format="png")
    image.data.frombytes(png)
    return image
