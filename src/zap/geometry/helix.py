"""Turns a screw motion into a straight one, so that the exact sweep serves for both.

In the coordinates (height − lead × angle, radius, angle) a screw changes only the last. Flat
triangles bend there, so they are split until treating them as flat errs by less than a bound.
"""

import math
from dataclasses import dataclass

import numpy as np

from zap.arrays import Bools, Floats, dot, frame, norm, unit
from zap.deadline import Deadline
from zap.geometry.boxes import boxes_of, overlap, spatial_order, union

_TURN = 2 * math.pi
_BANDS = 24


@dataclass(frozen=True, eq=False)
class Helix:
    axes: Floats  # rows; the last is the screw's axis
    centre: Floats
    angle: float  # positive
    lead: float  # advance per radian

    @classmethod
    def of(cls, twist: Floats) -> "Helix":
        linear, angular = twist[:3], twist[3:]
        squared = float(angular @ angular)
        centre, lead = np.cross(angular, linear) / squared, float(angular @ linear) / squared
        return cls(frame(unit(angular)), centre, math.sqrt(squared), lead)

    def unroll(
        self, moving: Floats, still: Floats, error: float, deadline: Deadline
    ) -> tuple[Floats, Floats]:
        """The triangles that might meet, in coordinates where `moving` rises by `angle`."""
        moving, still = ((triangles - self.centre) @ self.axes.T for triangles in (moving, still))
        advance = self.lead * self.angle
        moving = moving[_reaching(_rings(moving, advance), _rings(still, 0.0))]
        still = still[_reaching(_rings(still, 0.0), _rings(moving, advance))]
        still = self._flatten(still, 0.0, union(_rings(moving, advance)), error, deadline)
        moving = self._flatten(moving, advance, union(_rings(still, 0.0)), error, deadline)
        moving, still = self._straighten(moving), self._straighten(still)
        # The moving triangles come by once in every turn, and find the still ones there again.
        swept, boxes = union(boxes_of(moving)), boxes_of(still)
        swept[5] += self.angle
        laps = np.arange(-1, math.ceil(self.angle / _TURN) + 2) * _TURN
        shifts = np.outer(laps, [-self.lead, 0, 1])
        copies = [still[overlap(boxes + np.tile(s, 2)[:, None], swept)] + s for s in shifts]
        return _ordered(moving), _ordered(np.concatenate(copies))

    def place(self, point: Floats) -> Floats:
        """A point of the unrolled space, back in the assembly frame."""
        placed: Floats = self._roll(point) @ self.axes + self.centre
        return placed

    def _straighten(self, triangles: Floats) -> Floats:
        x, y, z = np.moveaxis(triangles, -1, 0)
        angles = np.arctan2(y, x)
        angles -= _TURN * np.round((angles - angles[:, :1]) / _TURN)
        return np.stack([z - self.lead * angles, np.hypot(x, y), angles], axis=-1)

    def _roll(self, points: Floats) -> Floats:
        height, radius, angle = np.moveaxis(points, -1, 0)
        rolled = [radius * np.cos(angle), radius * np.sin(angle), height + self.lead * angle]
        return np.stack(rolled, axis=-1)

    def _flatten(
        self, triangles: Floats, advance: float, region: Floats, error: float, deadline: Deadline
    ) -> Floats:
        """Halve the triangles within `region` along their most bent edge until all are flat."""
        done = [triangles[:0]]
        while len(triangles := triangles[overlap(_rings(triangles, advance), region)]):
            deadline.check()
            straight = self._straighten(triangles)
            middles = (triangles + triangles[:, [1, 2, 0]]) / 2
            bends = norm(self._roll((straight + straight[:, [1, 2, 0]]) / 2) - middles)
            # Within a triangle the error is at most 4/3 of that at the middles of its edges.
            bent = bends.max(axis=1) > 0.75 * error
            done.append(triangles[~bent])
            rows, edge = np.flatnonzero(bent), bends[bent].argmax(axis=1)
            a, b, c = (triangles[rows, (edge + k) % 3] for k in range(3))
            middle = middles[rows, edge]
            triangles = np.concatenate([np.stack([a, middle, c], 1), np.stack([middle, b, c], 1)])
        return np.concatenate(done)


def _rings(triangles: Floats, advance: float) -> Floats:
    """Boxes in radius and height round all that each triangle passes through."""
    flat, heights = triangles[..., :2], triangles[..., 2].T
    nearest = dot(flat, unit(flat.sum(axis=1))[:, None]).T.min(axis=0)
    low, high = heights.min(axis=0) + min(advance, 0), heights.max(axis=0) + max(advance, 0)
    zero = np.zeros(len(triangles))
    return np.stack([nearest, low, zero, norm(flat).T.max(axis=0), high, zero])


def _reaching(own: Floats, other: Floats) -> Bools:
    """Which of the rings `own` may meet one of `other`, judged in bands of height."""
    if not (own.shape[1] and other.shape[1]):
        return np.zeros(own.shape[1], bool)
    edges = np.unique(np.quantile(own[[1, 4]], np.linspace(0, 1, _BANDS + 1)))
    reaching = np.zeros(own.shape[1], bool)
    for low, high in zip(edges, np.append(edges[1:], edges[-1]), strict=True):
        within = other[:, (other[1] <= high) & (other[4] >= low)]
        reaching |= (own[1] <= high) & (own[4] >= low) & overlap(own, union(within))
    return reaching


def _ordered(triangles: Floats) -> Floats:
    return triangles[spatial_order(triangles.sum(axis=1) * [1, 1, 0])]
