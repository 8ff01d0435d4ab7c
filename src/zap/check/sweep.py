"""Whether two parts pass each other along a path.

FCL's distances prove the far end of the path free. On the rest, every probe of either part is
followed through the other as a ray, so no wall can lie between two poses unseen. Paths are walked
backwards, from the assembled pose.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from zap.arrays import Bools, Floats, as_vector, unit
from zap.assembly.model import Mesh
from zap.assembly.pose import Pose
from zap.check.body import Body
from zap.check.legs import Leg, legs_of
from zap.check.probes import Probes, around, some
from zap.check.result import Fault
from zap.check.scene import Piece, Scene
from zap.check.walls import through_wall
from zap.words import millimetres as mm

_MARGIN = 1.05  # of the tolerance: two methods never measure quite the same
_ADVANCES = 6  # calls to FCL for one pair
_FOLLOWED = 1500  # at most, of the probes that come close to the limit
_FOLLOWED_IN_OVERLAP = 300
_LONGEST_STRIDE = 8  # tolerances


def collision(scene: Scene, moving: Piece, still: Piece, legs: Sequence[Leg]) -> Fault | None:
    """What goes wrong, if anything, when `moving` leaves its place along `legs`."""
    scene.deadline.check()
    found = _close_stretch(scene, moving, still, legs)
    if found is None:
        return None
    poses, place = found
    inverses = [pose.inverse() for pose in poses]
    for own, other, path, entry in (
        (moving, still, poses, inverses[-1].apply(place)),
        (still, moving, inverses, place),
    ):
        passage = _Passage(scene, own, other, legs_of(path))
        if problem := passage.problem(around(own, entry[None], 3 * scene.tolerance, 100)):
            what, point = problem
            names = (moving.name, still.name)
            reason = f"{moving.name!r} hits {still.name!r} on its path: {what}"
            return Fault("path", reason, names, point=as_vector(point))
    return None


def _close_stretch(
    scene: Scene, moving: Piece, still: Piece, legs: Sequence[Leg]
) -> tuple[list[Pose], Floats] | None:
    """The poses up to where the two are proven apart, and where they are nearest there."""
    corners = np.array(list(product(*zip(moving.low, moving.high, strict=True))))
    error = 5 * scene.tolerance
    swept = np.concatenate(
        [c for leg in legs for c in leg.stations(leg.start.apply(corners), error)]
    )
    slack = error if any(leg.angle > 1e-9 for leg in legs) else -scene.noise
    if np.maximum(swept.min(axis=0) - still.high, still.low - swept.max(axis=0)).max() > slack:
        return None
    travel = np.cumsum([0, *(leg.speeds(leg.start.apply(moving.hull)).max() for leg in legs)])
    left = travel[-1]
    for _ in range(_ADVANCES):
        time = float(np.interp(left, travel, np.arange(len(travel))))
        index = min(int(time), len(legs) - 1)
        pose = legs[index].pose(time - index)
        gap, place = moving.distance(still, pose)
        if gap > left:
            return None
        if gap < 0.03 * left:
            break
        left -= gap
    return [*(leg.start for leg in legs[: index + 1]), pose], place


@dataclass
class _Passage:
    """The surface of `own` on its way past `other`, which stands still."""

    scene: Scene
    own: Piece
    other: Piece
    legs: list[Leg]

    def problem(self, extra: Probes) -> tuple[str, Floats] | None:
        """A description, and the point of `own` (in its assembled place) where it happens."""
        tolerance = self.scene.tolerance
        # A probe is safe if a point less than the tolerance under it never meets the other part.
        core = np.concatenate([self.own.core, extra.sunk(self.own, 0.75 * tolerance)])
        close = self._meeting(core)
        if not close.any():
            return None
        probes = self.own.probes + extra
        excused = self._own_faces[probes.triangles]
        chosen = [some(close & ~excused, _FOLLOWED), some(close & excused, _FOLLOWED_IN_OVERLAP)]
        points = probes[np.concatenate(chosen)].sunk(self.own, 0.02 * tolerance)
        for leg in self.legs:
            if problem := self._too_deep(leg, points):
                return problem
        reach = 2 * max(self._limit, self._kept)
        index = through_wall(points, self.legs, self.other, reach, self.scene)
        if index is None:
            return None
        return f"a surface goes through a wall of {self.other.name!r}", points[index]

    def _meeting(self, points: Floats) -> Bools:
        met = np.zeros(len(points), bool)
        for leg in self.legs:
            self.scene.deadline.check()
            which = np.flatnonzero(~met)
            starts = leg.start.apply(points[which])
            near = self.other.within(leg.carry(starts, 0.5), leg.speeds(starts)[:, None] / 2)
            which, starts = which[near], starts[near]
            times = leg.free_until(starts, np.zeros(len(which)), self.other, self._error)
            met[which] = np.isfinite(times)
        return met

    def _too_deep(self, leg: Leg, points: Floats) -> tuple[str, Floats] | None:
        """Measure depths along the leg, jumping wherever a ray shows that they stay small."""
        tolerance, starts = self.scene.tolerance, leg.start.apply(points)
        speeds = np.maximum(leg.speeds(starts), 1e-12)
        times, strides = np.zeros(len(points)), np.full(len(points), tolerance / 2)
        which = np.arange(len(points))
        while len(which):
            self.scene.deadline.check()
            now, here = times[which], leg.carry(starts[which], times[which])
            nearest = self.other.nearest(here)
            sign = np.where(self.other.contains(here), 1.0, -1.0)
            depths = sign * nearest.distance
            wrong = depths > self._limit
            if wrong.any():
                own, theirs = points[which[wrong]], nearest.point[wrong]
                wrong[wrong] = ~self._is_kept(own, theirs, depths[wrong], leg, now[wrong])
            if wrong.any():
                worst = np.argmax(depths * wrong)
                return f"they overlap by {mm(depths[worst])} or more", points[which[worst]]
            outward = unit(nearest.point - here) * sign[:, None]
            proven = np.maximum(
                now + (self._limit - depths) / speeds[which],
                self._witnessed(leg, here, outward, now, depths),
            )
            blind = now + strides[which] / speeds[which]
            longer = np.minimum(1.4 * strides[which], _LONGEST_STRIDE * tolerance)
            strides[which] = np.where(proven > blind, tolerance / 2, longer)
            times[which] = np.minimum(np.maximum(proven, blind), 1.0)
            which = which[(proven < 1) & (now < 1)]
        return None

    def _witnessed(
        self, leg: Leg, here: Floats, outward: Floats, now: Floats, depths: Floats
    ) -> Floats:
        """Until when each witness, a point near a probe, stays outside the other part."""
        offset = self._limit - (self._error if leg.angle > 1e-6 else 0.0)
        until, usable, witnesses = now.copy(), depths < offset, here + offset * outward
        usable[usable] = ~self.other.contains(witnesses[usable])
        starts = leg.carry(witnesses[usable], -now[usable])
        until[usable] = leg.free_until(starts, now[usable], self.other, self._error)
        return until

    def _is_kept(self, own: Floats, theirs: Floats, depths: Floats, leg: Leg, now: Floats) -> Bools:
        """Which overlaps are no more than the assembled one, and between the same faces."""
        kept = depths <= self._kept
        if not kept.any():
            return kept
        carried = leg.carry(leg.start.apply(own), now)
        returned = leg.start.inverse().apply(leg.carry(theirs, -now))
        sides = zip(self._overlapping, (own, theirs), (carried, returned), strict=True)
        for faces, points, moved in sides:
            apart = faces.nearest(points).distance
            if leg.angle > 1e-6:
                # Coarse facets break a thread up, but it is one face: the turn lays it on itself.
                apart = np.minimum(apart, faces.nearest(moved).distance)
            kept &= apart <= 2 * self._kept  # rims and chamfers too
        return kept

    @cached_property
    def _overlapping(self) -> list[Body]:
        between = self.scene.overlap(self.own, self.other).between
        return [
            Body(piece.name, Mesh(piece.vertices, piece.faces[between[piece.name]]))
            for piece in (self.own, self.other)
        ]

    @cached_property
    def _own_faces(self) -> Bools:
        between = self.scene.overlap(self.own, self.other).between
        return between.get(self.own.name, np.zeros(len(self.own.faces), bool))

    @cached_property
    def _kept(self) -> float:
        """The assembled overlap, with room for the facets of two curved faces that turn."""
        depth = self.scene.overlap(self.own, self.other).depth
        return depth + self.scene.tolerance / 2 if self._own_faces.any() else 0.0

    @cached_property
    def _limit(self) -> float:
        names = {self.own.name, self.other.name}
        flex = [overlap for *pair, overlap in self.scene.plan.assembly.flex if set(pair) == names]
        return max([self.scene.tolerance, *flex]) + (_MARGIN - 1) * self.scene.tolerance

    @property
    def _error(self) -> float:
        return self.scene.tolerance / 4
