"""An axis, and where points lie about it."""

from typing import NamedTuple

import numpy as np

from zap.arrays import Floats, cross, frame, norm
from zap.assembly.pose import Pose


class Line(NamedTuple):
    point: Floats
    direction: Floats  # a unit vector

    def heights(self, points: Floats) -> Floats:
        return (points - self.point) @ self.direction

    def radii(self, points: Floats) -> Floats:
        return norm(cross(points - self.point, self.direction))

    def spokes(self, rows: int, count: int) -> Floats:
        """Unit vectors square to the line, evenly all round it, and a little turned in each row."""
        angles = (np.arange(count) + 0.618 * np.arange(1, rows + 1)[:, None]) * 2 * np.pi / count
        flat: Floats = np.stack([np.cos(angles), np.sin(angles)], axis=-1)
        return flat @ frame(self.direction)[:2]

    def moved(self, pose: Pose) -> "Line":
        return Line(pose.apply(self.point), pose.rotation @ self.direction)
