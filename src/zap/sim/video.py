"""Films the simulated cell."""

from pathlib import Path

import cv2
import numpy as np

from zap.arrays import cross, unit
from zap.assembly.pose import Pose
from zap.cell.camera import Camera, Intrinsics
from zap.errors import InputError
from zap.sim.workcell import SimulatedCell

_LENS = Intrinsics(960, 540, 820, 820, 479.5, 269.5)
_RATE, _SPEED_UP = 20, 5


class Video:
    """An MP4 file, at five times the real speed."""

    def __init__(self, sim: SimulatedCell, file: Path) -> None:
        if file.suffix.lower() != ".mp4" or file.exists() or not file.parent.is_dir():
            raise InputError(f"{file}: the video must be a new .mp4 file in an existing folder")
        codec = cv2.VideoWriter.fourcc(*"mp4v")
        self._writer = cv2.VideoWriter(
            str(file.resolve()), codec, _RATE, (_LENS.width, _LENS.height)
        )
        if not self._writer.isOpened():
            raise InputError(f"{file}: cannot write the video")
        self._sim, self._camera, self._due = sim, _onlooker(sim), 0.0
        sim.on_tick = self._tick

    def close(self) -> None:
        self._writer.release()

    def _tick(self) -> None:
        if self._sim.data.time >= self._due:
            self._due = self._sim.data.time + _SPEED_UP / _RATE - 1e-6
            color, _ = self._sim.cameras.renderer.render(self._sim.data, self._camera)
            self._writer.write(cv2.cvtColor(color, cv2.COLOR_RGB2BGR))


def _onlooker(sim: SimulatedCell) -> Camera:
    """Faces the robot across the fixture and the parts area."""
    cell, up = sim.site.cell, np.array([0.0, 0.0, 1.0])
    middle = (cell.fixture.pose.position + 2 * cell.parts_area.corners.mean(axis=0)) / 3
    forward = unit(unit(cell.robot.base.position - middle) - 0.5 * up)
    right = unit(cross(forward, up))
    matrix = np.eye(4)
    matrix[:3] = np.c_[right, cross(forward, right), forward, middle + 0.13 * up - 0.95 * forward]
    return Camera("video", _LENS, Pose.from_matrix(matrix))
