"""Rejections and reasons in words, with the parts and places that they are about."""

import math
from typing import get_args

import numpy as np

from zap.arrays import Floats, Vector, as_vector, unit
from zap.assembly.plan import Blocked, ConnectionKind, Rejection, Stance
from zap.bitsets import around, members, singles
from zap.disassembly.blocking import Blocking
from zap.disassembly.paths import Paths
from zap.geometry.motion import Motion
from zap.words import listing, tallied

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
        for victim in stuck if work else ():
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
        lead = self._solids.largest(piece)[0]
        what = self._called(1 << lead) + (" subassembly" if piece.bit_count() > 1 else "")
        sentence = f"{what} {self._action(piece, work, motion, up)}."
        if blockers := self._blocking.plain_blockers(piece, motion) & later:
            sentence += f" It goes before {self._called(blockers)}, which would be in its way."
        return sentence

    def _action(self, piece: int, work: int, motion: Motion, up: Vector) -> str:
        by_kind = dict.fromkeys(get_args(ConnectionKind), 0)
        for _, partner, liaison in self._blocking.graph.between(piece, work):
            by_kind[liaison.kind] |= 1 << partner
        thread, press, side = by_kind["thread"], by_kind["press"], _side(motion, up)
        partners = around(piece, self._blocking.graph.neighbours) & work
        screw = not piece & ~self._solids.of_kind("screw")
        small = not piece & ~self._solids.of_kind("nut", "washer")
        spins = any(math.hypot(*leg[3:]) >= math.pi for leg in motion.legs)
        if motion.legs and not spins and not (thread or (len(motion.legs) == 1 and small)):
            turning = ", turning on the way," if motion.angle else ""
            return (
                f"goes in by {len(motion.legs) + 1} moves{turning} to join {self._called(partners)}"
            )
        if spins:
            turns = f"{motion.angle / (2 * np.pi):.1f} turns"
            return f"screws in by {turns} {side} to join {self._called(partners)}"
        if thread and not piece & ~self._solids.of_kind("insert"):
            return f"is set into {self._called(thread)} {side}"
        if thread:
            passed = by_kind["sliding"] * screw
            through = f"goes through {self._called(passed)} and " if passed else ""
            onto = not thread & ~self._solids.of_kind("screw") or piece & self._solids.of_kind(
                "nut"
            )
            return f"{through}screws {'onto' if onto else 'into'} {self._called(thread)} {side}"
        if press:
            return f"is pressed in {side} to join {self._called(press)}"
        if screw:
            return f"is put through {self._called(partners)} {side}"
        return f"{_manner(motion, up)} to join {self._called(partners)}"

    def _called(self, parts: int) -> str:
        """By their labels, with like parts counted."""
        chosen = (self._solids.assembly.parts[index] for index in members(parts))
        return listing(tallied(part.label or part.name for part in chosen), 4)


def _side(motion: Motion, up: Vector) -> str:
    rise = float(_last_move(motion) @ up)
    return "from above" if rise > 0.7 else "from below" if rise < -0.7 else "from the side"


def _last_move(motion: Motion) -> Floats:
    """The way out, at the assembled place."""
    return unit(motion.stops[1].position) if motion.legs and not motion.angle else motion.direction


def _manner(motion: Motion, up: Vector) -> str:
    rise = float(_last_move(motion) @ up)
    if abs(rise) > 0.99:
        return "goes straight down" if rise > 0 else "goes straight up"
    return "slides in from the side" if abs(rise) < 0.1 else "goes in at a slant"
