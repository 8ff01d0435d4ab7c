"""Where points go along a path, and what they meet on the way."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from zap.arrays import Floats, cross, norm
from zap.assembly.pose import Pose
from zap.check.body import Body


@dataclass(frozen=True)
class Leg:
    """One constant screw. Its time runs from 0 to 1, and points are given as they are at 0."""

    start: Pose
    linear: Floats
    angular: Floats

    @cached_property
    def _skew(self) -> Floats:
        return cross(self.angular, np.eye(3))

    @cached_property
    def angle(self) -> float:
        return float(np.linalg.norm(self.angular))

    def pose(self, time: float) -> Pose:
        return Pose.exp(time * np.concatenate([self.linear, self.angular])) @ self.start

    def velocities(self, points: Floats) -> Floats:
        velocities: Floats = self.linear + points @ self._skew
        return velocities

    def speeds(self, points: Floats) -> Floats:
        """The length of each point's way along the whole leg."""
        return norm(self.velocities(points))

    def carry(self, points: Floats, time: Floats | float) -> Floats:
        """The points at `time`, which may differ from point to point."""
        times, angle, velocities = np.reshape(time, (-1, 1)), self.angle, self.velocities(points)
        moved: Floats = points + times * velocities
        if angle > 1e-9:
            skew = self._skew / angle
            inward = velocities @ skew
            moved += (1 - np.cos(times * angle)) / angle * inward
            moved += (times - np.sin(times * angle) / angle) * (inward @ skew)
        return moved

    def chords(self, points: Floats, error: float) -> int:
        """How many straight pieces keep within `error` of every point's true way."""
        bend = norm(self.velocities(points) @ self._skew)
        return max(1, math.ceil(math.sqrt(bend.max(initial=0.0) / (8 * error))))

    def stations(self, points: Floats, error: float) -> Iterator[Floats]:
        """The points at the ends of those pieces."""
        for time in np.linspace(0, 1, self.chords(points, error) + 1):
            yield self.carry(points, time)

    def free_until(self, points: Floats, times: Floats, body: Body, error: float) -> Floats:
        """When each point, from its own time on, first meets `body`. Infinite if it never does."""
        step = 1 / self.chords(points, error)
        met = np.full(len(points), np.inf)
        which, here = np.arange(len(points)), self.carry(points, times)
        while len(which):
            later = np.minimum(times + step, 1.0)
            there = self.carry(points[which], later)
            fraction, triangle = body.cast(here, there)
            hit = triangle >= 0
            met[which[hit]] = (times + fraction * (later - times))[hit]
            going = ~hit & (later < 1 - 1e-12)
            which, times, here = which[going], later[going], there[going]
        return met


def legs_of(poses: Sequence[Pose]) -> list[Leg]:
    twists = [(start, (end @ start.inverse()).log()) for start, end in pairwise(poses)]
    return [Leg(start, twist[:3], twist[3:]) for start, twist in twists]
