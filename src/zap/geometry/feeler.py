"""Estimates with rays how far a part can move among others. It steers, and proves nothing."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from zap.arrays import Bools, Floats, norm, thinned, unit
from zap.assembly.pose import Pose
from zap.geometry.collide import ray_reach
from zap.geometry.motion import screwed
from zap.geometry.pair import Pair
from zap.geometry.solid import Solid
from zap.geometry.surface import Surface

_NEAR, _SPREAD = 250, 150  # points per side of a pair
_ARC = 0.1  # radians that one straight ray stands in for


class _Side(NamedTuple):
    """Points of one part, which are cast against the other."""

    points: Floats
    target: Surface
    moves: bool


class Feeler:
    def __init__(self, pairs: Sequence[Pair]) -> None:
        """The pairs have the same first part."""
        self.pairs, self.solid = pairs, pairs[0].first
        self._sides = []
        for pair in pairs:
            moving, still = pair.shapes[0]
            self._sides.append(_Side(_points(pair.first, moving, pair.second), still, True))
            self._sides.append(_Side(_points(pair.second, still, pair.first), moving, False))

    def slides(self, start: Pose, directions: Floats) -> Floats:
        """How far the part can go along each direction, which may be for ever."""
        reach, back = np.full(len(directions), np.inf), start.inverse()
        for points, target, moves in self._sides:
            if moves:
                found = ray_reach(start.apply(points), directions, target)
            else:
                found = ray_reach(back.apply(points), -directions @ start.rotation, target)
            reach = np.minimum(reach, found)
        return reach

    def exits(self, poses: Sequence[Pose], directions: Floats) -> Bools:
        """For each pose and each in its row of `directions`, whether the part gets away."""
        rotations = np.array([pose.rotation for pose in poses])
        positions = np.array([pose.position for pose in poses])[:, None]
        free = np.ones(directions.shape[:2], bool)
        for batch in (slice(0, 4), slice(4, 40), slice(40, None)):  # few rays refute most
            for points, target, moves in self._sides:
                rows, columns = np.nonzero(free)
                if moves:
                    origins, ways = points[batch] @ rotations.swapaxes(1, 2) + positions, directions
                else:
                    origins, ways = (points[batch] - positions) @ rotations, -directions @ rotations
                count = origins.shape[1]
                rays = origins[rows].reshape(-1, 3), np.repeat(ways[rows, columns], count, axis=0)
                free[rows, columns] = (
                    np.isinf(target.cast(*rays)).reshape(len(rows), count).all(axis=1)
                )
        return free

    def reach(self, start: Pose, twist: Floats) -> float:
        """The share of `twist`, from 0 to 1, that the part can make."""
        count = max(1, math.ceil(float(norm(twist[3:])) / _ARC))
        stops, back = np.linspace(0, 1, count + 1), start.inverse()
        first, batch = 0, 1
        while first < count:  # most moves are blocked at once, so look a short way first
            self.pairs[0].deadline.check()
            shares = stops[first : first + batch + 1]
            found = math.inf
            for points, target, moves in self._sides:
                if moves:
                    trace = screwed(start.apply(points), twist, shares)
                else:
                    trace = back.apply(screwed(points, twist, -shares))
                found = min(found, _first_hit(trace, target))
            if found < math.inf:
                return (first + found) / count
            first, batch = first + batch, min(4 * batch, 32)
        return 1.0

    def learn(self, point: Floats, pose: Pose) -> None:
        """Feel also round `point`, where the exact test found the part at `pose` to collide."""
        cloud = point + np.random.default_rng(0).normal(0, 2 * self.solid.tolerance, (12, 3))
        for index in range(0, len(self._sides), 2):
            own, other = self._sides[index : index + 2]
            on_own = other.target.nearest(pose.inverse().apply(cloud)).point
            on_other = own.target.nearest(cloud).point
            self._sides[index] = own._replace(points=np.concatenate([own.points, on_own]))
            self._sides[index + 1] = other._replace(points=np.concatenate([other.points, on_other]))


def _points(own: Solid, shape: Surface, other: Solid) -> Floats:
    """Points of `shape`, most of them on edges and corners near the other part."""
    points = np.concatenate([own.surface.vertices, own.samples.points])
    points = points[thinned(np.arange(len(points)), 4000)]
    order = np.argsort(other.surface.nearest(points).distance, kind="stable")
    chosen = np.concatenate([thinned(order[: len(order) // 4], _NEAR), thinned(order, _SPREAD)])
    np.random.default_rng(0).shuffle(chosen)  # so that the first few are a fair sample
    return shape.nearest(points[chosen]).point if len(shape.faces) else points[:0]


def _first_hit(trace: Floats, target: Surface) -> float:
    """How many segments of the points' polylines pass before one meets `target`."""
    segments = np.diff(trace, axis=0)
    found = target.cast(trace[:-1].reshape(-1, 3), unit(segments).reshape(-1, 3))
    shares = found.reshape(segments.shape[:2]) / np.maximum(norm(segments), 1e-300)
    passed = np.where(shares <= 1, shares + np.arange(len(segments))[:, None], np.inf)
    return float(passed.min(initial=np.inf))
