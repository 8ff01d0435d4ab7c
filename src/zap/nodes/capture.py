"""Listens to the cameras, and finds a job's parts in their frames."""

import io
from typing import Any

from geometry_msgs.msg import PoseArray
from PIL import Image as Picture
from sensor_msgs.msg import CompressedImage

from zap.cell.load import load_cell
from zap.nodes.common.base import LATCHED
from zap.nodes.common.faults import Code, GoalError
from zap.nodes.common.frames import WORLD, StaticFrames
from zap.nodes.common.worker import Job, Worker
from zap.nodes.convert import to_msg
from zap.nodes.drivers import realsense
from zap.nodes.drivers.feed import Feed
from zap.perception.locate import locate_parts
from zap.perception.results import PerceptionError
from zap_interfaces import msg
from zap_interfaces.srv import LocateParts


class CaptureNode(Worker):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        cell = load_cell(self.parameter("cell"))
        self._feed = Feed(self, cell)
        # The driver owns the frames below NAME_link.
        StaticFrames(self).publish(
            (WORLD, f"{camera.name}_link", camera.pose @ realsense.OPTICAL.inverse())
            for camera in cell.cameras
        )
        self._poses = self.create_publisher(PoseArray, "~/poses", LATCHED)
        self._problems = self.create_publisher(CompressedImage, "~/problems/compressed", LATCHED)
        self.serve(LocateParts, "locate_parts", self._locate)

    def fault(self) -> str:
        return self._feed.fault()

    def _locate(self, job: Job, _: LocateParts.Request) -> LocateParts.Response:
        frames = self._feed.frames(job.cell, job.deadline)
        try:
            found = locate_parts(frames, job.cell, job.assembly.parts, deadline=job.deadline)
        except PerceptionError as error:
            self._show([to_msg(sighting, msg.Sighting, crops=[]) for sighting in error.found])
            self._problems.publish(_compressed(error.picture))
            blind = any(problem.kind == "camera" for problem in error.problems)
            raise GoalError(
                Code.CAMERA_FAILED if blind else Code.KIT_MISMATCH, str(error)
            ) from None
        sightings = [
            to_msg(sighting, msg.Sighting, crops=list(map(_png, sighting.crops.values())))
            for sighting in found
        ]
        self._show(sightings)
        return LocateParts.Response(sightings=sightings)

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
