"""Rigid poses, and the screw motion between two of them."""

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from zap.arrays import Floats


class Pose(NamedTuple):
    """A translation in metres and a unit quaternion. The default is the identity."""

    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    qx: float = 0.0
    qy: float = 0.0
    qz: float = 0.0
    qw: float = 1.0

    @classmethod
    def from_matrix(cls, matrix: Floats) -> "Pose":
        quaternion = Rotation.from_matrix(matrix[:3, :3]).as_quat(canonical=True)
        return cls(*(matrix[:3, 3] + 0.0).tolist(), *(quaternion + 0.0).tolist())

    @classmethod
    def exp(cls, twist: Floats) -> "Pose":
        """Where the constant screw `twist` (linear part, then angular) leads in unit time."""
        position = _screw_jacobian(twist[3:]) @ twist[:3]
        return cls(*position.tolist(), *Rotation.from_rotvec(twist[3:]).as_quat().tolist())

    def log(self) -> Floats:
        """The twist of at most half a turn whose `exp` is this pose."""
        angular = Rotation.from_quat(self[3:]).as_rotvec()
        return np.concatenate([np.linalg.solve(_screw_jacobian(angular), self.position), angular])

    @property
    def position(self) -> Floats:
        return np.array(self[:3])

    @property
    def rotation(self) -> Floats:
        matrix: Floats = Rotation.from_quat(self[3:]).as_matrix()
        return matrix

    @property
    def matrix(self) -> Floats:
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = self.rotation, self.position
        return matrix

    def apply(self, points: Floats) -> Floats:
        moved: Floats = points @ self.rotation.T + self.position
        return moved

    def inverse(self) -> "Pose":
        x, y, z = (-self.rotation.T @ self.position).tolist()
        return Pose(x, y, z, -self.qx, -self.qy, -self.qz, self.qw)

    def __matmul__(self, other: "Pose") -> "Pose":
        return Pose.from_matrix(self.matrix @ other.matrix)

    def towards(self, end: "Pose", fraction: float) -> "Pose":
        """The pose at `fraction` of the constant screw from here to `end`."""
        return Pose.exp(fraction * (end @ self.inverse()).log()) @ self


IDENTITY = Pose()


def _screw_jacobian(angular: Floats) -> Floats:
    angle = float(np.linalg.norm(angular))
    if angle < 1e-7:
        return np.eye(3)
    skew = np.cross(np.eye(3), angular / angle)
    jacobian: Floats = (
        np.eye(3)
        + (1 - math.cos(angle)) / angle * skew
        + (1 - math.sin(angle) / angle) * skew @ skew
    )
    return jacobian
