"""The cell's description. All poses are in the cell frame, whose plane z = 0 is the table top."""

from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

import numpy as np

from zap.arrays import Bools, Floats, Vector
from zap.assembly.model import Mesh
from zap.assembly.pose import Pose
from zap.cell.arm import NOMINAL, Dimensions, GripperLink, Robot
from zap.cell.camera import Camera

_BOX_SIDES = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]


class Solid(NamedTuple):
    """A mesh at a known pose in the cell."""

    mesh: Mesh
    pose: Pose


@dataclass(frozen=True)
class Area:
    """A rectangle on the table, from its lowest x and y to its highest."""

    low: tuple[float, float]
    high: tuple[float, float]

    @property
    def corners(self) -> Floats:
        (x0, y0), (x1, y1) = self.low, self.high
        return np.array([[x0, y0, 0.0], [x1, y0, 0.0], [x1, y1, 0.0], [x0, y1, 0.0]])

    def contains(self, points: Floats, margin: float = 0.0) -> Bools:
        """Which points lie over the rectangle, grown by `margin`."""
        (x0, y0), (x1, y1) = self.low, self.high
        x, y = points[..., 0], points[..., 1]
        return (x >= x0 - margin) & (x <= x1 + margin) & (y >= y0 - margin) & (y <= y1 + margin)


@dataclass(frozen=True)
class Fixture:
    """The plate that a printed fixture is bolted to. `pose` is the middle of its top face."""

    pose: Pose
    size: Vector

    @property
    def plate(self) -> Solid:
        return block(self.pose, self.size)


@dataclass(frozen=True)
class Obstacle:
    """A box that the robot keeps clear of. `pose` is the middle of its top face."""

    name: str
    pose: Pose
    size: Vector


@dataclass(frozen=True)
class Measured:
    """The record of one stage of `zap calibrate`."""

    date: str
    residual: float
    kinematics: str  # the hash of the dimensions that the arm measured with
    simulated: bool = False


@dataclass(frozen=True)
class Calibration:
    fixture: Measured | None = None
    cameras: Measured | None = None


@dataclass(frozen=True)
class Cell:
    table: Area
    robot: Robot
    fixture: Fixture
    parts_area: Area
    cameras: tuple[Camera, ...]
    obstacles: tuple[Obstacle, ...] = ()
    gripper: GripperLink = field(default_factory=GripperLink)
    kinematics: Dimensions = NOMINAL
    calibration: Calibration = field(default_factory=Calibration)

    def camera(self, name: str) -> Camera:
        return {camera.name: camera for camera in self.cameras}[name]


def block(top: Pose, size: Vector) -> Solid:
    """A box, given the middle of its top face."""
    corners = np.array(list(product((-0.5, 0.5), (-0.5, 0.5), (-1.0, 0.0)))) * size
    faces = np.array(_BOX_SIDES)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    return Solid(Mesh(corners, faces), top)
