"""The rules in force, as questions about one step."""

import math
from collections.abc import Iterable

import numpy as np

from zap.assembly.limits import DIRECTION_ERROR
from zap.bitsets import members
from zap.geometry.motion import Motion
from zap.steering.clauses import Clause


class Steering:
    """Implements `Restriction`. That covers all but how soon a part follows: see `due`."""

    costly = False

    def __init__(self, clauses: Iterable[Clause] = (), nested: bool = False) -> None:
        """A part that must wait goes into no subassembly meanwhile, but one that the user asks for.

        `nested` lifts that, for a product that cannot be built of single parts anyway.
        """
        self.clauses, self._nested = tuple(clauses), nested
        self._later: dict[int, int] = {}  # by a part's index
        self._directed: dict[int, list[Clause]] = {}  # by its mask
        for clause in self.clauses:
            for i in members(clause.part if clause.later else 0):
                self._later[i] = self._later.get(i, 0) | clause.later
            for i in members(clause.earlier):
                self._later[i] = self._later.get(i, 0) | clause.part
            if clause.wish.direction:
                self._directed.setdefault(clause.part, []).append(clause)
        self._early = sum(1 << i for i in self._later)
        self._following = [clause for clause in self.clauses if clause.between]
        self._groups = [clause for clause in self.clauses if clause.wish.kind == "subassembly"]
        self.subassemblies = [clause.part for clause in self._groups]

    def veto(self, group: int, obstacles: int) -> tuple[int, int] | None:
        for i in members(group & self._early):
            if there := self._later[i] & obstacles:
                return i, there.bit_length() - 1
        if group & group - 1 and not (self._nested or self._is_wanted(group)):
            for j in members(obstacles & self._early):
                if waiting := self._later[j] & group:
                    return waiting.bit_length() - 1, j
        if torn := self.torn(group, obstacles):
            return (torn.part & group).bit_length() - 1, (torn.part & obstacles).bit_length() - 1
        return None

    def allows(self, group: int, motion: Motion) -> bool:
        return group not in self._directed or all(
            -np.dot(motion.exit, clause.wish.direction or ()) >= math.cos(DIRECTION_ERROR)
            for clause in self._directed[group]
        )

    def without_soft(self) -> "Steering":
        hard = tuple(clause for clause in self.clauses if not clause.wish.soft)
        return self if hard == self.clauses else Steering(hard, self._nested)

    def directed(self, piece: int) -> Clause | None:
        """A piece that has one must move, so it is no base."""
        return self._directed[piece][0] if piece in self._directed else None

    def torn(self, piece: int, work: int) -> Clause | None:
        """A subassembly that this step would join only after other parts have come to it."""
        both = (c for c in self._groups if c.part & piece and c.part & work)
        return next((clause for clause in both if (piece | work) & ~clause.part), None)

    def overtaken(self, piece: int, waiting: int) -> tuple[Clause, int] | None:
        """A clause, and the parts among those `waiting` that it wants in before `piece`."""
        for clause in self.clauses:
            if clause.part & piece and clause.earlier & waiting:
                return clause, clause.earlier & waiting
            if clause.later & piece and clause.part & waiting:
                return clause, clause.part
        return None

    def due(self, work: int, whole: int) -> list[Clause]:
        """The clauses whose parts must come now, as `work` grows into `whole`."""
        return [c for c in self._following if c.part & whole & ~work and not c.earlier & ~work]

    def interrupted(self, piece: int, work: int, whole: int) -> Clause | None:
        return next((c for c in self.due(work, whole) if not c.between & piece), None)

    def _is_wanted(self, group: int) -> bool:
        return any(not group & ~wanted for wanted in self.subassemblies)
