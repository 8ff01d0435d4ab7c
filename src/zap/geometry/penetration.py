"""Bounds how deep one part's surface gets into another along a motion.

A point never gets deeper than d if it has a witness: a point within d of it that moves with it
and never meets the other part. The witness must start on the point's own side of any wall, so
no surface can come out through the far side of one, however thin. A witness can be further off than
the point gets deep, as at a thin edge. So on a straight way one within 2d will do, if the point's
own depth is then measured to stay within d.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from zap.arrays import Bools, Floats, Ints, cross, dot, frame, thinned, unit
from zap.deadline import Deadline
from zap.geometry.ball import Ball
from zap.geometry.motion import Motion
from zap.geometry.overlap import Buried
from zap.geometry.solid import Solid
from zap.geometry.tracks import first_hits

_MATING, _ELSEWHERE, _DEEPEST = 2500, 400, 40  # points that are followed
_ON_TURNS = 300  # a turn takes many rays for each
_FIRST_BATCH, _SEARCHED, _MEASURED = 24, 600, 150
_MOST_STEPS = 200
_UNDER = 0.02  # of the tolerance: so far within its part, a point in plain contact starts outside
_ANGLES = np.arange(24) * np.pi / 12
_RING = np.c_[np.cos(_ANGLES), np.sin(_ANGLES), np.zeros(24)]
_AHEAD = np.array([0.0, 0.0, 1.0])
# Offsets, with z along the point's way: all round it, just clear of a face that it starts on, and
# then nearer, and well ahead and behind.
_OFFSETS = (
    unit(_RING[::3] + 0.1 * _AHEAD),
    unit(np.delete(_RING, np.s_[::3], axis=0) + 0.1 * _AHEAD),
    unit(_RING - 0.1 * _AHEAD),
    np.concatenate([_RING[::3] / 2, *(unit(_RING[::2] + z * _AHEAD) for z in (0.8, -0.8))]),
)


class Probes(NamedTuple):
    """Points of a part's surface, and the unit directions that lead into the part there."""

    points: Floats
    inward: Floats
    walls: Floats  # how far the part goes on that way

    def only(self, chosen: Ints | Bools) -> "Probes":
        return Probes(self.points[chosen], self.inward[chosen], self.walls[chosen])


def mating_probes(own: Solid, faces: Bools, buried: Buried | None) -> Probes:
    """Mostly on `faces`. They are shuffled, so that the first few are a fair sample."""
    surface, samples = own.surface, own.samples
    corners = np.zeros(len(surface.vertices), bool)
    corners[surface.faces[faces]] = True
    points = [surface.vertices, samples.points]
    inward = [unit(own.eroded.vertices - surface.vertices), -surface.normals[samples.faces]]
    mating = np.concatenate([corners, faces[samples.faces]])
    chosen = [
        thinned(np.flatnonzero(mating), _MATING),
        thinned(np.flatnonzero(~mating), _ELSEWHERE),
    ]
    if buried:
        points.append(buried.points)
        inward.append(-surface.normals[buried.faces])
        order = len(mating) + np.argsort(-buried.depths, kind="stable")
        chosen.append(np.union1d(order[:_DEEPEST], thinned(order, _ELSEWHERE)))
    shuffled = np.random.default_rng(0).permutation(np.concatenate(chosen))
    at, ways = np.concatenate(points)[shuffled], np.concatenate(inward)[shuffled]
    return Probes(at, ways, surface.cast(at + _UNDER * own.tolerance * ways, ways))


class Passage(NamedTuple):
    """One part's probes on their way past another part."""

    other: Solid
    motion: Motion
    deadline: Deadline

    def hits(self, points: Floats, ignored: Ball | None = None) -> Floats:
        error = self.other.tolerance / 8
        return first_hits(points, self.motion, self.other.surface, error, self.deadline, ignored)

    def free(self, points: Floats, ignored: Ball | None = None) -> Bools:
        free: Bools = np.isnan(self.hits(points, ignored)[:, 0])
        return free

    def colliding(self, probes: Probes) -> Probes:
        """Those that may get deeper than the tolerance."""
        if self.motion.angle > np.pi:
            probes = probes.only(np.arange(len(probes.points))[:_ON_TURNS])
        return probes.only(~self.free(self.sunk(probes)))

    def sunk(self, probes: Probes) -> Floats:
        depths = np.minimum(0.9 * self.other.tolerance, probes.walls / 2)
        sunk: Floats = probes.points + depths[:, None] * probes.inward
        return sunk

    def too_deep(self, probes: Probes, depths: Floats, measure: bool = True) -> Iterator[Ints]:
        """Batches of the probes that get deeper than their `depths`."""
        left = np.flatnonzero(np.isfinite(depths))
        for batch in (left[:_FIRST_BATCH], left[_FIRST_BATCH:]):
            batch = self._unwitnessed(probes, depths, batch)
            if len(batch) and measure and not self.motion.legs:
                beyond = self._unwitnessed(probes, 2 * depths, batch)
                batch = beyond if len(beyond) else self._measured_deep(probes, depths, batch)
            if len(batch):
                yield batch

    def _unwitnessed(self, probes: Probes, depths: Floats, batch: Ints) -> Ints:
        batch = self._lacking(probes, depths, batch, probes.inward[batch, None])[:_SEARCHED]
        if len(batch):
            outward = self._outward(probes.points[batch], depths[batch])
            batch = self._lacking(probes, depths, batch, outward)
        for pattern in _OFFSETS:
            if len(batch):
                offsets = pattern @ self._frames(probes.points[batch])
                batch = self._lacking(probes, depths, batch, offsets)
        return batch

    def _measured_deep(self, probes: Probes, depths: Floats, batch: Ints) -> Ints:
        """Follows each point, in steps of at most an eighth of the way to the next surface."""
        surface, way, tolerance = self.other.surface, self.motion.direction, self.other.tolerance
        batch, deep = batch[:_MEASURED], [batch[:0]]
        here = probes.points[batch]
        for _ in range(_MOST_STEPS):
            now = surface.depths(here)
            ahead = surface.cast(here, np.broadcast_to(way, here.shape))
            deep.append(batch[now > depths[batch]])
            going = (now <= depths[batch]) & np.isfinite(ahead)
            if len(deep[-1]) or not going.any():
                return np.concatenate(deep)
            strides = np.maximum(ahead / 8, tolerance)
            strides = np.where(now > 0, strides, ahead + tolerance)
            batch, here = batch[going], here[going] + strides[going, None] * way
        return batch

    def _outward(self, points: Floats, depths: Floats) -> Floats:
        """Guesses at the shortest way out of the other part."""
        nearest = self.other.surface.nearest(points)
        guesses = [self.other.surface.normals[nearest.face], unit(nearest.point - points)]
        if not self.motion.legs:
            # On its own way a witness may be further ahead: the point is deepest half way there.
            guesses.append(np.outer(np.maximum(2 - nearest.distance / depths, 0), self.motion.exit))
        return np.stack(guesses, axis=1)

    def _frames(self, points: Floats) -> Floats:
        """For each point a basis, as rows, whose last is the way that it goes."""
        turns = [np.array(leg) for leg in self.motion.legs if any(leg[3:])]
        if not turns:
            first = np.array(self.motion.legs[0][:3]) if self.motion.legs else self.motion.direction
            return np.broadcast_to(frame(unit(first)), (len(points), 3, 3))
        ways = unit(turns[0][:3] + cross(turns[0][3:], points))
        across = unit(cross(ways, turns[0][3:]))
        return np.stack([across, cross(ways, across), ways], axis=1)

    def _lacking(self, probes: Probes, depths: Floats, chosen: Ints, offsets: Floats) -> Ints:
        """Those of `chosen` for which none of their row of `offsets` leads to a witness."""
        surface, count = self.other.surface, offsets.shape[1]
        under = probes.points[chosen] + _UNDER * self.other.tolerance * probes.inward[chosen]
        starts = np.repeat(under, count, axis=0)
        steps = (offsets * depths[chosen, None, None]).reshape(-1, 3)
        ways, lengths = unit(steps), np.linalg.norm(steps, axis=1)
        fit = self.free(starts + steps)
        # From outside, the way to a witness must cross no wall, unless it stays in its own part.
        along = dot(ways, np.repeat(probes.inward[chosen], count, axis=0)) > 0.999
        crossing = np.flatnonzero(
            fit & ~(along & (lengths < np.repeat(probes.walls[chosen], count)))
        )
        crossing = crossing[surface.cast(starts[crossing], ways[crossing]) <= lengths[crossing]]
        crossing = crossing[~surface.leaves(starts[crossing], ways[crossing])]
        fit[crossing] = surface.contains(starts[crossing])
        return np.compress(~fit.reshape(-1, count).any(axis=1), chosen)
