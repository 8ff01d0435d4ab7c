"""Rejections and reasons in words, with the parts and places that they are about."""

import math

import numpy as np

from zap.arrays import Vector, as_vector
from zap.assembly.plan import Blocked, ConnectionKind, Rejection, Stance
from zap.bitsets import around, singles
from zap.disassembly.blocking import Blocking
from zap.disassembly.paths import Paths
from zap.geometry.motion import Motion
from zap.words import listing

_PATHS_SHOWN = 6  # per member of a stuck group


class Explainer:
    def __init__(self, blocking: Blocking, paths: Paths) -> None:
        self._blocking, self._paths, self._solids = blocking, paths, blocking.solids
        self._points: dict[tuple[int, int, Motion], Vector | None] = {}

    def lead(self, piece: int) -> str:
        """The name that stands for a piece: that of its largest member."""
        return self._solids.names[self._solids.largest(piece)[0]]

    def centre(self, parts: int) -> Vector:
        return as_vector(self._solids[self._solids.largest(parts)[0]].bulk.centre)

    def collision(self, moving: int, still: int, motion: Motion) -> Rejection:
        """For a motion that is known to be blocked."""
        i, j = self._blocking.culprit(moving, still, motion) or (0, 0)
        if (i, j, motion) not in self._points:
            hit = self._blocking.graph.pair(i, j).hit(motion)
            self._points[i, j, motion] = hit and as_vector(hit.point)
        part, other = self._solids.names[i], self._solids.names[j]
        path = self._paths.path(moving, still, motion)
        reason = f"{part} would run into {other}."
        return Rejection(
            "path", self.lead(moving), (other,), reason, self._points[i, j, motion], path
        )

    def no_path(self, moving: int, still: int, stance: Stance) -> Rejection:
        motions = self._paths.ordered(moving, stance.up)
        free = next(self._blocking.free(moving, still, motions), None)
        if not free:
            return self.collision(moving, still, motions[0])
        part, path = self.lead(moving), self._paths.path(moving, still, free)
        reason = f"{part} would have to come through the table."
        return Rejection("table", part, (), reason, self.centre(moving), path)

    def no_contact(self, moving: int) -> Rejection:
        part = self.lead(moving)
        partners = self._solids.named(around(moving, self._blocking.graph.neighbours) & ~moving)
        reason = f"{part} would touch nothing yet: it joins {listing(partners)}."
        return Rejection("connection", part, partners, reason, self.centre(moving))

    def shuts_out(self, piece: int, work: int, stuck: list[int], up: Vector) -> Rejection:
        """Names first a stuck piece whose way in is closed by `piece` alone."""
        part, rest = self.lead(piece), work | sum(stuck)
        for victim in stuck:
            motions = self._paths.ordered(victim, up)
            for motion in self._blocking.free(victim, rest & ~victim, motions):
                if self._blocking.blocker(victim, piece, motion):
                    name, point = self.lead(victim), self.collision(victim, piece, motion).point
                    reason = f"{part} would close the way in for {name}."
                    return Rejection("look-ahead", part, (name,), reason, point)
        names = tuple(self.lead(victim) for victim in stuck)
        reason = f"After {part}, no way in is left for {listing(names)}."
        return Rejection("look-ahead", part, names, reason, self.centre(stuck[0]))

    def falls(self, piece: int, loose: int, simulated: bool = False) -> Rejection:
        part, names = self.lead(piece), self._solids.named(loose)
        if simulated:
            reason = f"With {part} in, {listing(names)} fell in the simulation."
            return Rejection("gravity", part, names, reason, self.centre(loose))
        reason = f"With {part} in, {listing(names)} would fall unless held."
        return Rejection("stability", part, names, reason, self.centre(loose))

    def unsteady(self, base: str, loose: int) -> Rejection:
        names = self._solids.named(loose)
        reason = f"Built on {base} this way up, {listing(names)} would fall in the end."
        return Rejection("stability", base, names, reason, self.centre(loose))

    def buries(self, piece: int, onto: int) -> Rejection:
        name = self._solids.names[onto]
        reason = f"{name} would end up buried in the work, where no fixture can clamp it."
        return Rejection("clamp", self.lead(piece), (name,), reason, self.centre(1 << onto))

    def no_turn(self, piece: int) -> Rejection:
        reason = "The base and up are fixed, so the work cannot be turned."
        return Rejection("table", self.lead(piece), (), reason, self.centre(piece))

    def interlocked(self, parts: int) -> Blocked:
        rejections = [
            self.collision(part, parts & ~part, motion)
            for part in singles(parts)
            for motion in self._blocking.motions(part)[:_PATHS_SHOWN]
        ]
        names = self._solids.named(parts)
        reason = f"No motion was found that puts {listing(names)} together."
        return Blocked("path", names, reason, tuple(rejections))

    def rationale(self, piece: int, work: int, later: int, motion: Motion, up: Vector) -> str:
        solids = self._solids
        partners = listing(solids.named(around(piece, self._blocking.graph.neighbours) & work), 4)
        what = self.lead(piece)
        if piece.bit_count() > 1:
            what = f"The subassembly of {listing(solids.named(piece), 4)}"
        kinds = {liaison.kind for *_, liaison in self._blocking.graph.between(piece, work)}
        sentence = f"{what} {_manner(motion, up, kinds)} to join {partners}."
        if blockers := self._blocking.plain_blockers(piece, motion) & later:
            names = solids.named(blockers)
            sentence += f" It goes before {listing(names, 4)}, which would be in its way."
        return sentence


def _manner(motion: Motion, up: Vector, kinds: set[ConnectionKind]) -> str:
    if motion.legs:
        turns = motion.angle / (2 * np.pi)
        if any(math.hypot(*leg[3:]) >= math.pi for leg in motion.legs):
            return f"screws in by {turns:.1f} turns"
        return f"goes in by {len(motion.legs) + 1} moves{', turning on the way,' if turns else ''}"
    rise = float(motion.direction @ up)
    if kinds & {"thread", "press"}:
        side = "above" if rise > 0.7 else "below" if rise < -0.7 else "the side"
        return f"{'screws' if 'thread' in kinds else 'is pressed'} in from {side}"
    if abs(rise) > 0.99:
        return "goes straight down" if rise > 0 else "goes straight up"
    return "slides in from the side" if abs(rise) < 0.1 else "goes in at a slant"
