"""From motions to a step's path: how far out it starts, and whether it stays above the table."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from zap.arrays import Floats, Vector
from zap.assembly.limits import START_CLEARANCE
from zap.assembly.pose import IDENTITY, Pose
from zap.bitsets import singles
from zap.disassembly.blocking import Blocking
from zap.geometry.motion import Motion

_ARC_STEP = 0.05  # radians between the poses at which a curved leg's height is taken
_SPIN = 0.3  # legs for each radian
_SQUARE = 0.9999  # the cosine within which a direction is along one of the main axes


class Paths:
    def __init__(self, blocking: Blocking) -> None:
        self._blocking, self._solids = blocking, blocking.solids
        self._dips: dict[tuple[int, Vector, Motion], tuple[float, float]] = {}
        self._ordered: dict[tuple[int, Vector], list[Motion]] = {}
        self._tops = cache(self._find_tops)

    def path(self, moving: int, still: int, motion: Motion) -> tuple[Pose, ...]:
        return motion.path(self._travel(moving, still, motion))

    def ordered(self, moving: int, up: Vector) -> list[Motion]:
        """A group's motions, plain ones first, and of those the ones that come from above."""
        motions = self._blocking.motions(moving)
        if len(self._ordered.get((moving, up), ())) != len(motions):
            exits = np.array([motion.exit for motion in motions])
            own = self._solids[self._solids.largest(moving)[0]].box.axes
            square = np.abs(exits @ np.concatenate([self._blocking.axes, own]).T).max(axis=1)
            # Of those with legs, no more spin and no more legs than it takes.
            curved = [len(motion.legs) + _SPIN * motion.angle for motion in motions]
            order = np.lexsort((-np.round(exits @ up, 1), square < _SQUARE, curved))
            self._ordered[moving, up] = [motions[index] for index in order]
        return self._ordered[moving, up]

    def above(self, moving: int, still: int, up: Vector, table: float) -> Iterator[Motion]:
        """Those of `ordered` that keep the group above the table."""
        return (m for m in self.ordered(moving, up) if self.clears(moving, still, m, up, table))

    def for_step(self, moving: int, still: int, up: Vector, table: float) -> Iterator[Motion]:
        """As `above`. But threads are screwed, and parts that overlap should meet head on."""
        motions = self.ordered(moving, up)
        points = self._blocking.graph.points(moving, still)
        normals = points.normals[points.gaps < -self._solids.tolerance]
        if len(normals):
            motions = sorted(motions, key=lambda m: float(np.mean(normals @ m.direction)) < 0.9)
        if self._blocking.graph.screws(moving, still):
            motions = sorted(motions, key=lambda m: not m.angle)
        clear = (m for m in motions if self.clears(moving, still, m, up, table))
        return (self._shortened(moving, still, motion, up, table) for motion in clear)

    def _shortened(
        self, moving: int, still: int, motion: Motion, up: Vector, table: float
    ) -> Motion:
        """Without the legs that only parts which are not there yet would call for."""
        if not motion.legs or self._blocking.graph.screws(moving, still):
            return motion
        if self._blocking.blocker(moving, still, motion):
            return motion
        for index in reversed(range(len(motion.legs))):
            fewer = Motion(motion.exit, motion.legs[:index] + motion.legs[index + 1 :])
            if self.clears(moving, still, fewer, up, table):
                motion = motion if self._blocking.blocker(moving, still, fewer) else fewer
        return motion

    def clears(self, moving: int, still: int, motion: Motion, up: Vector, table: float) -> bool:
        floor = table - 0.05 * self._solids.tolerance
        if (moving, up, motion) not in self._dips:
            poses = motion.poses(_ARC_STEP)
            heights = [self._bottom(moving, pose, np.array(up)) for pose in poses]
            self._dips[moving, up, motion] = min(heights), heights[-1]
        dip, last = self._dips[moving, up, motion]
        slope = sum(a * b for a, b in zip(motion.exit, up, strict=True))
        if dip < floor or slope >= 0:
            return dip >= floor
        return last + slope * self._travel(moving, still, motion) >= floor

    def _travel(self, moving: int, still: int, motion: Motion) -> float:
        """The length of the exit that leaves a clear slab between the two groups."""
        clearance = 1.05 * START_CLEARANCE * self._solids.size
        top = next(top for top, part in self._tops(motion.exit) if part & still)
        bottom = self._bottom(moving, motion.stops[-1], motion.direction)
        return max(top - bottom, 0.0) + clearance

    def _find_tops(self, direction: Vector) -> list[tuple[float, int]]:
        """How far each part reaches that way, the furthest first."""
        parts, way = singles(self._solids.everything), np.array(direction)
        return sorted(((self._solids.span(part, way)[1], part) for part in parts), reverse=True)

    def _bottom(self, moving: int, pose: Pose, direction: Floats) -> float:
        if pose == IDENTITY:
            return self._solids.span(moving, direction)[0]
        return self._solids.span(moving, direction @ pose.rotation)[0] + float(
            pose.position @ direction
        )
