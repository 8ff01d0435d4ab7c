"""Rigid poses, and the screw motion between two of them."""

import math
from typing import NamedTuple

import numpy as np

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
        from scipy.spatial.transform import Rotation  # slow to import

        quaternion = Rotation.from_matrix(matrix[:3, :3]).as_quat(canonical=True)
        return cls(*(matrix[:3, 3] + 0.0).tolist(), *(quaternion + 0.0).tolist())

    @classmethod
    def exp(cls, twist: Floats) -> "Pose":
        """Where the constant screw `twist` (linear part, then angular) leads in unit time."""
        angle = math.hypot(*twist[3:])
        vector = twist[3:] * (math.sin(angle / 2) / angle if angle else 0.0)
        x, y, z = (_screw_jacobian(twist[3:]) @ twist[:3]).tolist()
        qx, qy, qz = vector.tolist()
        return cls(x, y, z, qx, qy, qz, math.cos(angle / 2))

    def log(self) -> Floats:
        """The twist of at most half a turn whose `exp` is this pose."""
        from scipy.spatial.transform import Rotation

        angular = Rotation.from_quat(self[3:]).as_rotvec()
        return np.concatenate([np.linalg.solve(_screw_jacobian(angular), self.position), angular])

    @property
    def position(self) -> Floats:
        return np.array(self[:3])

    @property
    def rotation(self) -> Floats:
        x, y, z, w = self[3:]  # written out, because this is in every inner loop
        s = 2 / (x * x + y * y + z * z + w * w)
        return np.array(
            [
                [1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w)],
                [s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w)],
                [s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y)],
            ]
        )

    @property
    def matrix(self) -> Floats:
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = self.rotation, self.position
        return matrix

    def apply(self, points: Floats) -> Floats:
        moved: Floats = points @ self.rotation.T + self.position
        return moved

    def shifted(self, offset: Floats) -> "Pose":
        x, y, z = (self.position + offset + 0.0).tolist()
        return self._replace(x=x, y=y, z=z)

    def inverse(self) -> "Pose":
        x, y, z = (-self.rotation.T @ self.position).tolist()
        return Pose(x, y, z, -self.qx, -self.qy, -self.qz, self.qw)

    def __matmul__(self, other: "Pose") -> "Pose":
        (a, b, c, d), (x, y, z, w) = self[3:], other[3:]
        turned = (
            d * x + a * w + b * z - c * y,
            d * y + b * w + c * x - a * z,
            d * z + c * w + a * y - b * x,
            d * w - a * x - b * y - c * z,
        )
        length = math.copysign(math.hypot(*turned), turned[3])
        return Pose(*self.apply(other.position).tolist(), *(value / length for value in turned))

    def towards(self, end: "Pose", fraction: float) -> "Pose":
        """The pose at `fraction` of the constant screw from here to `end`."""
        return Pose.exp(fraction * (end @ self.inverse()).log()) @ self


IDENTITY = Pose()


def _screw_jacobian(angular: Floats) -> Floats:
    angle = float(np.linalg.norm(angular))
    if angle < 1e-7:
        return np.eye(3)
    x, y, z = (angular / angle).tolist()
    skew = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    jacobian: Floats = (
        np.eye(3)
        + (1 - math.cos(angle)) / angle * skew
        + (1 - math.sin(angle) / angle) * skew @ skew
    )
    return jacobian
