"""A place: all that is within a radius of a point."""

from typing import NamedTuple

import numpy as np

from zap.arrays import Bools, Floats, dot, norm, unit
from zap.geometry.boxes import boxes_of


class Ball(NamedTuple):
    centre: Floats
    radius: float

    @classmethod
    def around(cls, points: Floats, margin: float) -> "Ball":
        """Within a few per cent of the smallest (Bădoiu and Clarkson)."""
        centre = points.mean(axis=0)
        for step in range(2, 60):
            centre = centre + (points[norm(points - centre).argmax()] - centre) / step
        return cls(centre, float(norm(points - centre).max()) + margin)

    def reaching(self, point: Floats) -> "Ball":
        """The smallest ball round this one and the point."""
        beyond = max(float(norm(point - self.centre)) - self.radius, 0.0) / 2
        return Ball(self.centre + beyond * unit(point - self.centre), self.radius + beyond)

    def holds(self, points: Floats) -> Bools:
        return norm(points - self.centre) <= self.radius

    def exits(self, origins: Floats, ways: Floats) -> Floats:
        """How far along each ray it leaves the ball, which it must pass through."""
        offsets = self.centre - origins
        along = dot(offsets, ways)
        inside: Floats = np.sqrt(np.maximum(self.radius**2 + along**2 - dot(offsets, offsets), 0))
        return along + inside

    def may_reach(self, triangles: Floats) -> Bools:
        boxes = boxes_of(triangles).T
        return self.holds(np.clip(self.centre, boxes[:, :3], boxes[:, 3:]))
