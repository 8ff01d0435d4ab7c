"""A calibrated pinhole camera, and the RGB-D frame that it takes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from zap.arrays import Floats
from zap.assembly.pose import Pose

Image = NDArray[np.uint8]  # (height, width, 3): red, green, blue
Depth = NDArray[np.uint16]  # (height, width): millimetres along the optical axis, 0 for no reading


@dataclass(frozen=True)
class Intrinsics:
    """In pixels, as in ROS and OpenCV: the centre of the top left pixel is (0, 0)."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float


@dataclass(frozen=True)
class Camera:
    """`pose` is that of the optical frame (z forward, x right, y down) in the cell."""

    name: str
    intrinsics: Intrinsics
    pose: Pose
    serial: str = ""

    def __post_init__(self) -> None:
        # The driver's launch files want an underscore before the digits, so people write one.
        object.__setattr__(self, "serial", self.serial.strip().removeprefix("_"))

    def project(self, points: Floats) -> Floats:
        """The column, row and depth of points in the cell."""
        lens = self.intrinsics
        local = (points - self.pose.position) @ self.pose.rotation
        local[..., :2] *= (lens.fx, lens.fy) / np.maximum(local[..., 2:], 1e-6)
        local[..., :2] += (lens.cx, lens.cy)
        return local

    def rays(self, columns: Floats, rows: Floats) -> Floats:
        """The directions of pixels in the cell: a pixel shows `position + depth * ray`."""
        lens = self.intrinsics
        x, y = np.broadcast_arrays((columns - lens.cx) / lens.fx, (rows - lens.cy) / lens.fy)
        rays: Floats = np.stack([x, y, np.ones_like(x)], axis=-1) @ self.pose.rotation.T
        return rays


@dataclass(frozen=True, eq=False)
class Frame:
    """A colour image, the depth image aligned to it, and their calibration."""

    camera: Camera
    color: Image
    depth: Depth
