"""Where points go along a path, and what they meet on the way."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from zap.arrays import Bools, Floats, Ints, cross, frame, norm, unit
from zap.assembly.pose import Pose
from zap.check.body import Body
from zap.check.line import Line

_RAYS = 4000  # in one call, where a few points have many chords each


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

    @property
    def turns(self) -> bool:
        return self.angle > 1e-6

    @cached_property
    def axis(self) -> Line:
        """Of a leg that turns."""
        return Line(cross(self.angular, self.linear) / self.angle**2, self.angular / self.angle)

    @cached_property
    def advance(self) -> float:
        """Along that axis."""
        return float(self.linear @ self.axis.direction)

    def pose(self, time: float) -> Pose:
        return Pose.exp(time * np.concatenate([self.linear, self.angular])) @ self.start

    def until(self, time: float) -> "Leg":
        return Leg(self.start, time * self.linear, time * self.angular)

    def inverse(self) -> "Leg":
        """How the still part moves, as the moving one sees it."""
        back = -self.start.rotation.T
        linear = back @ self.velocities(self.start.position)
        return Leg(self.start.inverse(), linear, back @ self.angular)

    def velocities(self, points: Floats) -> Floats:
        velocities: Floats = self.linear + points @ self._skew
        return velocities

    def speeds(self, points: Floats) -> Floats:
        """The length of each point's way along the whole leg."""
        return norm(self.velocities(points))

    def carry(self, points: Floats, time: Floats | float) -> Floats:
        """The points at `time`, which is broadcast against them."""
        times: Floats = np.asarray(time)[..., None]
        angle = self.angle
        if angle < 1e-12:
            return points + times * self.linear
        velocities, skew = self.velocities(points), self._skew / angle
        inward = velocities @ skew
        moved: Floats = points + times * velocities
        moved += (1 - np.cos(times * angle)) / angle * inward
        moved += (times - np.sin(times * angle) / angle) * (inward @ skew)
        return moved

    def chords(self, points: Floats, error: float) -> int:
        """How many straight pieces keep within `error` of every point's true way."""
        if self.angle < 1e-12:
            return 1
        bend = norm(self.velocities(points) @ self._skew)
        return max(1, math.ceil(math.sqrt(bend.max(initial=0.0) / (8 * error))))

    def stations(self, points: Floats, error: float) -> Floats:
        """The points at the ends of those pieces: one row of them for each time."""
        return self.carry(points, np.linspace(0, 1, self.chords(points, error) + 1)[:, None])

    def lowest(self, points: Floats, direction: Floats) -> float:
        """The least that any of the points measures along `direction` on its way."""
        times = np.outer([0.0, 1.0], np.ones(len(points)))
        if self.turns:  # its height is a slope plus a sine: add the first and the last trough
            rate = self.advance * float(self.axis.direction @ direction)
            velocities = self.velocities(points)
            cosine = velocities @ direction - rate
            sine = velocities @ self._skew @ direction / self.angle
            swing = np.arccos((-rate / np.maximum(np.hypot(sine, cosine), 1e-30)).clip(-1, 1))
            first = (np.arctan2(sine, cosine) - swing) % (2 * np.pi)
            last = self.angle - (self.angle - first) % (2 * np.pi)
            times = np.vstack([times, (np.stack([first, last]) / self.angle).clip(0, 1)])
        return float((self.carry(points, times) @ direction).min())

    def may_meet(self, points: Floats, body: Body) -> Bools:
        """False for the points that plainly stay clear of `body`."""
        if self.angle < 0.1:
            reach = self.angle * self.speeds(points).max(initial=0.0) + body.noise
            ends = self.carry(points, 1.0)
            low, high = np.minimum(points, ends), np.maximum(points, ends)
            x, y, z = ((low <= body.high + reach) & (high >= body.low - reach)).T
        else:
            heights, theirs = self.axis.heights(points), self.axis.heights(body.hull)
            x = heights + max(self.advance, 0) >= theirs.min()
            y = heights + min(self.advance, 0) <= theirs.max()
            z = self.axis.radii(points) <= self.axis.radii(body.hull).max()
        near: Bools = x & y & z
        return near

    def distinct(self, points: Floats, error: float) -> Ints:
        """Enough of the points for their ways to cover those of all, to within `error`.

        Over several turns, a thread's many points follow each other along a few helices.
        """
        if self.angle < 2 * np.pi or abs(self.advance) < error or not len(points):
            return np.arange(len(points))
        x, y, z = frame(self.axis.direction) @ (points - self.axis.point).T
        lead = self.advance / self.angle
        phase = (z - lead * np.arctan2(y, x)) % (2 * np.pi * lead)
        cells = np.floor([np.hypot(x, y) / error, phase / error, (z - z.min()) / self.advance])
        order: Ints = np.lexsort([z, *cells])
        changes = np.diff(cells[:, order]).any(axis=0)
        ends: Bools = np.append(True, changes) | np.append(changes, True)
        return order[ends]

    def free_until(self, points: Floats, times: Floats, body: Body, error: float) -> Floats:
        """When each point, from its own time on, first meets `body`. Infinite if it never does."""
        chords, met = self.chords(points, error), np.full(len(points), np.inf)
        which, count = np.arange(len(points)), 1
        while len(which):
            ends = np.minimum(times + np.arange(count + 1)[:, None] / chords, 1.0)
            way = self.carry(points[which], ends)
            fraction, triangle = body.cast(way[:-1].reshape(-1, 3), way[1:].reshape(-1, 3))
            when = ends[:-1] + fraction.reshape(count, -1) * (ends[1:] - ends[:-1])
            met[which] = np.where(triangle.reshape(count, -1) >= 0, when, np.inf).min(axis=0)
            going = np.isinf(met[which]) & (ends[-1] < 1 - 1e-12)
            which, times = which[going], ends[-1, going]
            count = min(4 * count, chords, _RAYS // (len(which) + 1) + 1)
        return met


def legs_of(poses: Sequence[Pose]) -> list[Leg]:
    """Those that go on with the same screw are one leg, of any number of turns."""
    legs: list[Leg] = []
    for start, end in pairwise(poses):
        twist = (end @ start.inverse()).log()
        leg = Leg(start, twist[:3], twist[3:])
        if legs and _goes_on(last := legs[-1], leg):
            leg = Leg(legs.pop().start, last.linear + leg.linear, last.angular + leg.angular)
        legs.append(leg)
    return legs


def _goes_on(first: Leg, second: Leg) -> bool:
    if not (first.turns and second.turns):
        return False
    drift = first.linear / first.angle - second.linear / second.angle
    return bool(norm(unit(first.angular) - unit(second.angular)) < 1e-7 and norm(drift) < 1e-8)
