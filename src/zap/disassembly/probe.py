"""Estimates with rays how far a part can move among others. It steers, and proves nothing."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from zap.arrays import Bools, Floats, norm, thinned
from zap.assembly.pose import Pose
from zap.geometry.collide import ray_reach
from zap.geometry.motion import Motion, reversed_leg
from zap.geometry.pair import Pair
from zap.geometry.surface import Surface
from zap.geometry.tracks import along_leg

_NEAR, _SPREAD = 250, 150  # points per side of a pair
_CALL = 2000  # rays that take as long as setting up one batch of them
_ARC = 0.1  # radians that one straight ray stands in for


class _Side(NamedTuple):
    """Points of one part, which are cast against the other."""

    points: Floats
    target: Surface
    moves: bool


class RayProbe:
    def __init__(self, pairs: Sequence[Pair]) -> None:
        """The pairs have the same first part."""
        self.pairs, self.solid = pairs, pairs[0].first
        self.rays = 0  # cast so far: a measure of effort that repeats exactly
        self._sides = []
        for pair in pairs:
            self._sides.append(_Side(_points(pair), pair.second.eroded, True))
            self._sides.append(_Side(_points(pair.flipped()), pair.first.eroded, False))

    def slides(self, start: Pose, directions: Floats) -> Floats:
        """How far the part can go along each direction, which may be for ever."""
        reach, back = np.full(len(directions), np.inf), start.inverse()
        for points, target, moves in self._sides:
            self.rays += len(points) * len(directions)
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
                self.rays += count * len(rows)
                rays = origins[rows].reshape(-1, 3), np.repeat(ways[rows, columns], count, axis=0)
                free[rows, columns] = (
                    np.isinf(target.cast(*rays)).reshape(len(rows), count).all(axis=1)
                )
        return free

    def reach(self, start: Pose, twist: Floats) -> float:
        """The share of `twist`, from 0 to 1, that the part can make."""
        self.pairs[0].deadline.check()
        chords = max(1, math.ceil(float(norm(twist[3:])) / _ARC))
        back, against = start.inverse(), reversed_leg(start, twist)
        sides = [
            along_leg(start.apply(points), twist, chords, target)
            if moves
            else along_leg(back.apply(points), against, chords, target)
            for points, target, moves in self._sides
            if len(points)
        ]
        for stretch in zip(*sides, strict=False):
            self.rays += sum(len(side.points) + _CALL for side in self._sides)
            if len(shares := np.concatenate([found for _, found, _ in stretch])):
                return float(shares.min())
        return 1.0

    def confirms(self, motion: Motion) -> bool:
        """The true test. From then on the rays also probe the place where it failed."""
        for index, pair in enumerate(self.pairs):
            if hit := pair.hit(motion):
                if not hit.mating:
                    self._learn(2 * index, hit.point, hit.pose)
                return False
        return True

    def _learn(self, index: int, point: Floats, pose: Pose) -> None:
        cloud = point + np.random.default_rng(0).normal(0, 2 * self.solid.tolerance, (12, 3))
        own, other = self._sides[index : index + 2]
        on_own = other.target.nearest(pose.inverse().apply(cloud)).point
        on_other = own.target.nearest(cloud).point
        self._sides[index] = own._replace(points=np.concatenate([own.points, on_own]))
        self._sides[index + 1] = other._replace(points=np.concatenate([other.points, on_other]))


def _points(pair: Pair) -> Floats:
    """Points of the first part, most of them on edges and corners near the second."""
    own, other = pair.first, pair.second
    points = np.concatenate([own.surface.vertices, own.samples.points])
    points = points[thinned(np.arange(len(points)), 3000)]
    order = np.argsort(other.surface.nearest(points).distance, kind="stable")
    chosen = np.concatenate([thinned(order[: len(order) // 4], _NEAR), thinned(order, _SPREAD)])
    np.random.default_rng(0).shuffle(chosen)  # so that the first few are a fair sample
    _, faces, points = own.eroded.nearest(points[chosen])
    if not pair.allowances:
        return points
    # Where the two mate, the points lie as deep as the other part may come.
    mating = np.logical_or.reduce([each.faces[0][faces] for each in pair.allowances])
    points = points - (pair.depth * mating)[:, None] * own.surface.normals[faces]
    for allowance in pair.allowances:
        if allowance.ball:
            points = points[~allowance.ball.holds(points)]
    return np.compress(~other.eroded.contains(points), points, axis=0)
