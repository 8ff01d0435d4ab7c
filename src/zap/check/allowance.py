"""The overlaps beyond the tolerance that a pair may have: when assembled, and on its path."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from zap.arrays import Bools, Floats, norm
from zap.assembly.assumption import Assumption
from zap.assembly.limits import MAX_OVERLAP
from zap.assembly.model import Mesh
from zap.check.body import Body
from zap.check.fits import Fit
from zap.check.legs import Leg
from zap.check.pair import Pair
from zap.check.scene import Scene
from zap.check.surface import Surface


class Meeting(NamedTuple):
    """Places where the surface of one part of a pair is inside the other.

    Each point is given with its own part in the assembled place.
    """

    side: int  # of the part whose surface it is
    own: Floats  # on that surface
    theirs: Floats  # the other part's material that is there
    nearest: Floats  # and the nearest point of the other part's surface

    def only(self, which: Bools) -> "Meeting":
        return Meeting(self.side, self.own[which], self.theirs[which], self.nearest[which])


class Allowance:
    def __init__(self, scene: Scene, pair: Pair) -> None:
        self._pair, self._tolerance = pair, scene.tolerance
        self._assumed = scene.assumed(pair.names, "flex", "clash")
        if not any(each.kind == "flex" for each in self._assumed):
            self._assumed += [
                Assumption("flex", pair.names, "", depth=depth)
                for *names, depth in scene.plan.assembly.flex
                if set(names) == set(pair.names)
            ]

    @property
    def is_assumed(self) -> bool:
        return bool(self._assumed)

    def too_deep(self) -> Bools:
        """Which points of the assembled overlap are too deep, with no fit or assumption for it."""
        points, depths = self._pair.overlap.points, self._pair.overlap.depths
        deep = depths > self.assumed(Meeting(0, points, points, points))
        deep &= (depths > MAX_OVERLAP + self._tolerance / 2) | self._pair.overlap.duplicate
        for fit, depth in self._fits if deep.any() else ():
            deep &= ~(fit.covers(points, self._tolerance) & (depths <= depth))
        return deep

    def assumed(self, meeting: Meeting) -> Floats:
        """The depth that the assumptions excuse at each place. For a clash it is infinite."""
        depths = np.zeros(len(meeting.own))
        for each in self._assumed:
            depth = np.inf if each.kind == "clash" else (each.depth or 0) + self._tolerance / 2
            depths = np.maximum(depths, np.where(self._is_at(each, meeting), depth, 0.0))
        return depths

    def in_clash(self, points: Floats) -> Bools:
        """Which points of either part are excused, whatever they meet."""
        balls = [self._in_ball(each, points) for each in self._assumed if each.kind == "clash"]
        inside: Bools = np.any([np.zeros(len(points), bool), *balls], axis=0)
        return inside

    def kept_at(self, meeting: Meeting, leg: Leg, now: Floats) -> Floats:
        """The depth of the assembled overlap that each place may keep during `leg`."""
        if not self.deepest_kept:
            return np.zeros(len(now))
        returned = leg.start.inverse().apply(leg.carry(meeting.nearest, -now))
        on = {
            meeting.side: self._on_faces(meeting.side, meeting.own, meeting.theirs, leg),
            1 - meeting.side: self._on_faces(1 - meeting.side, meeting.nearest, returned, leg),
        }
        depths: Floats = self.kept * (on[0] & on[1])
        for fit, depth in self._fits:
            if fit.allows(leg):  # any of the shaft may pass through that hole
                inside = on[1 - fit.side] & fit.covers(meeting.theirs, self._tolerance)
                depths = np.maximum(depths, depth * inside)
        return depths

    def in_thread(self, points: Floats, leg: Leg) -> Bools:
        """Which points go round and round in a fit, where each turn is like the last."""
        fits = self._pair.fits if leg.angle > 2 * np.pi else []
        covered = [fit.covers(points, self._tolerance) for fit in fits if fit.allows(leg)]
        inside: Bools = np.any([np.zeros(len(points), bool), *covered], axis=0)
        return inside

    def in_bore(self, side: int, points: Floats, legs: Sequence[Leg]) -> Bools:
        """Which of that part's points line a fit's hole, and so may cross a thread's ridges."""
        fits = (fit for fit, _ in self._fits if fit.side != side and all(map(fit.allows, legs)))
        covered = [fit.covers(points, 0.0) for fit in fits]
        inside: Bools = np.any([np.zeros(len(points), bool), *covered], axis=0)
        return inside

    def _on_faces(self, side: int, points: Floats, moved: Floats, leg: Leg) -> Bools:
        """Which points are on that part's faces that overlap when assembled."""
        apart = self._faces[side].nearest(points).distance
        if leg.turns:
            # Coarse facets break a thread up, but it is one face: the turn lays it on itself.
            apart = np.minimum(apart, self._faces[side].nearest(moved).distance)
        return apart <= 2 * self.deepest_kept  # rims and chamfers too

    @cached_property
    def kept(self) -> float:
        """Between those faces, with room for the facets of two curved ones that turn."""
        overlap = self._pair.overlap
        depth = float(overlap.depths[~self.in_clash(overlap.points)].max(initial=0.0))
        if not overlap.faces[0].any() or depth == 0:
            return 0.0
        return min(depth, MAX_OVERLAP + self._tolerance / 2) + self._tolerance / 2

    @cached_property
    def deepest_kept(self) -> float:
        return max([self.kept, *(depth for _, depth in self._fits)])

    @cached_property
    def _fits(self) -> list[tuple[Fit, float]]:
        """Each fit that has an overlap, with the depth that it may keep."""
        overlap, found = self._pair.overlap, []
        for fit in self._pair.fits if overlap.faces[0].any() else ():
            depth = overlap.depths[fit.covers(overlap.points, self._tolerance)].max(initial=0.0)
            if (depth := min(depth, fit.outer - fit.inner)) > 0:
                found.append((fit, depth + self._tolerance / 2))
        return found

    @cached_property
    def _faces(self) -> list[Body]:
        sides = zip(self._pair.pieces, self._pair.overlap.faces, strict=True)
        return [Body(Surface(Mesh(piece.vertices, piece.faces[faces]))) for piece, faces in sides]

    def _is_at(self, assumption: Assumption, meeting: Meeting) -> Bools:
        own, other = (self._pair.pieces[side] for side in (meeting.side, 1 - meeting.side))
        if assumption.point is None:  # it gives way only where it meets its partner in the end
            apart = np.minimum(other.nearest(meeting.own)[0], own.nearest(meeting.nearest)[0])
            near: Bools = apart <= (assumption.depth or 0) + self._pair.reach
            return near
        mine = self._in_ball(assumption, meeting.own)
        theirs = self._in_ball(assumption, meeting.theirs)
        if assumption.kind == "clash":
            return mine | theirs
        return mine if own.name == assumption.parts[0] else theirs

    def _in_ball(self, assumption: Assumption, points: Floats) -> Bools:
        radius = (assumption.radius or 0) + self._tolerance
        return norm(points - np.array(assumption.point)) <= radius
