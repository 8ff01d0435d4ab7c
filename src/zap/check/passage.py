"""Follows the probes of one part through another, and measures how deep they go."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from zap.arrays import Bools, Floats, Ints, unit
from zap.check.allowance import Allowance, Meeting
from zap.check.legs import Leg
from zap.check.pair import Pair
from zap.check.piece import CORE, SKIN
from zap.check.probes import Probes, some
from zap.check.scene import Scene
from zap.check.walls import through_wall
from zap.words import millimetres as mm

_MARGIN = 1.05  # of the tolerance: two methods never measure quite the same
_FOLLOWED = 1500  # at most, of the probes that come close to the limit
_FOLLOWED_IN_OVERLAP = 300
_LOOKS_IN_THREAD = 24  # for each probe; the others on its helix look in between
_LONGEST_STRIDE = 8  # tolerances


class Hit(NamedTuple):
    what: str
    point: Floats  # of the part whose probe it is, in its assembled place
    depth: float | None = None


class Passage:
    """The surface of the pair's part on `side`, on its way past the other, which stands still."""

    def __init__(
        self, scene: Scene, pair: Pair, allowance: Allowance, side: int, legs: Sequence[Leg]
    ) -> None:
        self._scene, self._pair, self._allowance = scene, pair, allowance
        self._side, self._legs = side, legs
        self._own, self._other = pair.pieces[side], pair.pieces[1 - side]
        self._limit, self._error = _MARGIN * scene.tolerance, scene.tolerance / 4

    def hit(self, extra: Probes) -> Hit | None:
        own, tolerance = self._own, self._scene.tolerance
        # A probe is safe if a point less than the tolerance under it never meets the other part.
        core = np.concatenate([own.core, extra.sunk(own, CORE * tolerance)])
        close = self._meeting(core) & ~self._allowance.in_clash(core)
        if not close.any():
            return None
        probes = own.probes + extra
        excused = self._pair.overlap.faces[self._side][probes.triangles]
        chosen = [some(close & ~excused, _FOLLOWED), some(close & excused, _FOLLOWED_IN_OVERLAP)]
        points = probes[np.concatenate(chosen)].sunk(own, SKIN * tolerance)
        for leg in self._legs:
            if hit := self._too_deep(leg, points[self._followed(leg, points)]):
                return hit
        return self._through_wall(points)

    def _followed(self, leg: Leg, points: Floats) -> Ints:
        starts = leg.start.apply(points)
        near = np.flatnonzero(leg.may_meet(starts, self._other))
        return near[leg.distinct(starts[near], self._scene.tolerance / 2)]

    def _meeting(self, points: Floats) -> Bools:
        met = np.zeros(len(points), bool)
        for leg in self._legs:
            self._scene.deadline.check()
            which = self._followed(leg, points)
            which = which[~met[which]]
            starts, times = leg.start.apply(points[which]), np.zeros(len(which))
            met[which] = np.isfinite(leg.free_until(starts, times, self._other, self._error))
        return met

    def _too_deep(self, leg: Leg, points: Floats) -> Hit | None:
        """Measure depths along the leg, jumping wherever a ray shows that they stay small."""
        tolerance, starts = self._scene.tolerance, leg.start.apply(points)
        speeds = np.maximum(leg.speeds(starts), 1e-12)
        times, strides = np.zeros(len(points)), np.full(len(points), tolerance / 2)
        which = np.arange(len(points))
        spread = np.random.default_rng(0).uniform(0.7, 1.0, len(points))  # out of step
        least = self._allowance.in_thread(starts, leg) * spread / _LOOKS_IN_THREAD
        while len(which):
            self._scene.deadline.check()
            now, here = times[which], leg.carry(starts[which], times[which])
            nearest = self._other.nearest(here)
            sign = np.where(self._other.contains(here), 1.0, -1.0)
            depths = sign * nearest.distance
            meeting = Meeting(self._side, points[which], here, nearest.point)
            allowed = self._allowed(meeting, depths, leg, now)
            if (wrong := depths > allowed).any():
                worst = np.argmax(depths * wrong)
                what = f"they overlap by {mm(depths[worst])} or more"
                return Hit(what, points[which[worst]], float(depths[worst]))
            outward = unit(nearest.point - here) * sign[:, None]
            proven = np.maximum(
                now + (self._limit - depths) / speeds[which],
                self._witnessed(leg, here, outward, now, depths, allowed),
            )
            blind = now + np.maximum(strides[which] / speeds[which], least[which])
            longer = np.minimum(1.4 * strides[which], _LONGEST_STRIDE * tolerance)
            strides[which] = np.where(proven > blind, tolerance / 2, longer)
            times[which] = np.minimum(np.maximum(proven, blind), 1.0)
            which = which[(proven < 1) & (now < 1)]
        return None

    def _witnessed(
        self, leg: Leg, here: Floats, outward: Floats, now: Floats, depths: Floats, allowed: Floats
    ) -> Floats:
        """Until when each witness, a point near a probe, stays outside the other part."""
        offsets = np.minimum(allowed, depths.clip(0) + self._limit) - self._error * leg.turns
        until, witnesses = now.copy(), here + offsets[:, None] * outward
        usable = (depths < offsets) & np.isfinite(allowed)
        usable[usable] = ~self._other.contains(witnesses[usable])
        until[usable] = self._free_until(leg, witnesses[usable], now[usable])
        # An overlap is excused on this face. Once the probe has left it, the next may differ.
        deep = usable & (depths > self._limit)
        until[deep] = np.minimum(until[deep], self._free_until(leg, here[deep], now[deep]))
        return until

    def _free_until(self, leg: Leg, here: Floats, now: Floats) -> Floats:
        return leg.free_until(leg.carry(here, -now), now, self._other, self._error)

    def _allowed(self, meeting: Meeting, depths: Floats, leg: Leg, now: Floats) -> Floats:
        """At least the depths that are excused."""
        allowed: Floats = np.full(len(depths), self._limit)
        allowance = self._allowance
        deep = depths > allowed
        if deep.any():
            there = meeting.only(deep)
            kept = allowance.kept_at(there, leg, now[deep])
            allowed[deep] = np.maximum(allowance.assumed(there), kept)
        return allowed

    def _through_wall(self, points: Floats) -> Hit | None:
        points = points[~self._allowance.in_bore(self._side, points, self._legs)]

        def grazing(which: Ints, places: Floats) -> Floats:
            assumed = self._allowance.assumed(Meeting(self._side, points[which], places, places))
            reach: Floats = 2 * assumed.clip(max(self._limit, self._allowance.deepest_kept))
            return reach

        index = through_wall(points, self._legs, self._other, grazing, self._scene)
        if index is None:
            return None
        return Hit(f"a surface goes through a wall of {self._other.name!r}", points[index])
