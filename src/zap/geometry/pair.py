"""The one rule for every motion: an exact sweep outside the mating regions, and bounded
penetration within them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from zap.arrays import Bools, Floats, thinned
from zap.assembly.pose import IDENTITY
from zap.deadline import Deadline
from zap.geometry.allowance import Allowance
from zap.geometry.collide import Hit, Sweeper, ray_reach
from zap.geometry.motion import Motion
from zap.geometry.overlap import Overlap
from zap.geometry.penetration import Passage, Probes, mating_probes
from zap.geometry.solid import MARGIN_SHARE, Solid
from zap.geometry.surface import Surface

_RAYS = 12  # per side and direction, from near the other part; as many again from all over
_DEEP_RAYS = 120


class Intrusion(NamedTuple):
    """Probes of one part that get into the other, and how deep each of them may."""

    passage: Passage
    probes: Probes
    depths: Floats


@dataclass(frozen=True, eq=False)
class Pair:
    """Two parts, of which the first moves."""

    first: Solid
    second: Solid
    deadline: Deadline
    overlap: Overlap | None = None
    allowances: tuple[Allowance, ...] = ()

    def flipped(self) -> "Pair":
        allowances = tuple(allowance.flipped() for allowance in self.allowances)
        overlap = self.overlap and self.overlap.flipped()
        return Pair(self.second, self.first, self.deadline, overlap, allowances)

    def hit(self, motion: Motion) -> Hit | None:
        """Whether, and about where, the motion collides."""
        allowed = [allowance for allowance in self.allowances if allowance.covers(motion)]
        if self.overlap and not allowed:
            return Hit(self.overlap.point, IDENTITY, mating=True)
        for passage, probes, depths in self.intrusions(motion) if allowed else ():
            if (deep := next(passage.too_deep(probes, depths), None)) is not None:
                return self._located(passage, probes.only(deep[:1]))
        return next(filter(None, (each.along(motion) for each in self._sweepers(allowed))), None)

    def blocks(self, motion: Motion) -> bool:
        refuted = not motion.legs and self.refutes(motion.direction[None])[0]
        return bool(refuted or self.hit(motion))

    def refutes(self, directions: Floats) -> Bools:
        """Which straight motions a few rays show to be blocked. The others may be blocked too."""
        ahead, behind = self._refuting
        hit = np.isfinite(ray_reach(ahead, directions, self.second.eroded))
        hit[~hit] = np.isfinite(ray_reach(behind, -directions[~hit], self.first.eroded))
        return hit

    def intrusions(self, motion: Motion) -> Iterator[Intrusion]:
        """For the first part's surface in the second, and then the other way round."""
        allowed = [allowance for allowance in self.allowances if allowance.covers(motion)]
        for side, (other, way) in enumerate(
            ((self.second, motion), (self.first, motion.inverse()))
        ):
            passage = Passage(other, way, self.deadline)
            probes = passage.colliding(self.probes[side])
            depths = np.full(len(probes.points), other.tolerance)
            for allowance in allowed:
                within = _within(allowance, side, passage, probes)
                depths[within] = np.maximum(depths[within], allowance.depth)
            yield Intrusion(passage, probes, depths)

    @cached_property
    def probes(self) -> list[Probes]:
        """Of each part."""
        found = []
        for side, own in enumerate((self.first, self.second)):
            faces = np.full(len(own.surface.faces), not self.allowances)
            for allowance in self.allowances:
                faces |= allowance.faces[side]
            buried = self.overlap.buried[side] if self.overlap else None
            found.append(mating_probes(own, faces, buried))
        return found

    @property
    def depth(self) -> float:
        """The penetration allowed wherever the parts mate."""
        return max((each.depth for each in self.allowances if not each.ball), default=0.0)

    def _located(self, passage: Passage, probe: Probes) -> Hit:
        """The shift between the two parts' points stands in for the pose."""
        own, met = probe.points[0], passage.hits(passage.sunk(probe))[0]
        ours, theirs = (own, met) if passage.other is self.second else (met, own)
        return Hit(theirs, IDENTITY.shifted(theirs - ours), mating=True)

    def _sweepers(self, allowed: list[Allowance]) -> Iterator[Sweeper]:
        """Between them they sweep every two triangles that share no mating region."""
        a, b, axes = self.first.eroded, self.second.eroded, self.first.box.axes
        error = (0.5 - MARGIN_SHARE) * self.first.tolerance
        if not allowed:
            # Closed solids that start apart can only meet by entering each other.
            yield Sweeper(a, b, axes, error, self.deadline, entering=a.closed and b.closed)
            return
        ours, theirs = (
            sum(each.faces[side].astype(np.int64) << bit for bit, each in enumerate(allowed))
            for side in (0, 1)
        )
        for regions in np.unique(ours):
            moving = Surface(a.vertices, a.faces[ours == regions], closed=False)
            still = Surface(b.vertices, b.faces[theirs & regions == 0], closed=False)
            yield Sweeper(moving, still, axes, error, self.deadline, entering=True)

    @cached_property
    def _refuting(self) -> list[Floats]:
        """Points of each part that the other's surface may never reach."""
        sides = enumerate(((self.first, self.second), (self.second, self.first)))
        return [
            _facing(self._deep(side, own, other) if self.allowances else own.probes, other)
            for side, (own, other) in sides
        ]

    def _deep(self, side: int, own: Solid, other: Solid) -> Floats:
        if any(each.ball for each in self.allowances):
            return np.zeros((0, 3))
        probes, depth = self.probes[side], 1.2 * max(self.depth, own.tolerance)
        points = (probes.points + 1.8 * depth * probes.inward)[:_DEEP_RAYS]
        points = points[own.surface.depths(points) > depth]
        return points[~other.eroded.contains(points)]


def _within(allowance: Allowance, side: int, passage: Passage, probes: Probes) -> Bools:
    """The probes of one side whose collisions all fall under the allowance."""
    if not allowance.ball:
        return np.ones(len(probes.points), bool)
    if allowance.side == side:
        return allowance.ball.holds(probes.points)
    return passage.free(passage.sunk(probes), ignored=allowance.ball)


def _facing(points: Floats, other: Solid) -> Floats:
    """Those whose rays are the likeliest to meet the other part."""
    nearest = np.argsort(other.box.distance(points), kind="stable")
    near = thinned(nearest[: len(nearest) // 8], _RAYS)
    return points.take(np.concatenate([near, thinned(nearest, _RAYS)]), axis=0)
