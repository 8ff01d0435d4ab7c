"""Whether the remaining pieces can still go in, judged by peeling them off the finished group."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from zap.arrays import Vector
from zap.geometry.motion import Motion
from zap.twin.blocking import Blocking
from zap.twin.paths import Paths
from zap.twin.peel import Removal, peel


class Rules(NamedTuple):
    """What the later steps must keep to."""

    up: Vector
    table: float | None  # None if the work may be turned
    linked: bool  # each touches the work. This check may reject an order that would work.


class LookAhead:
    def __init__(self, blocking: Blocking, paths: Paths, pieces: list[int]) -> None:
        self._blocking, self._paths, self._pieces = blocking, paths, pieces
        self._proofs: dict[tuple[Rules, int], list[Removal]] = {}
        self._failures: dict[tuple[Rules, int], list[int]] = {}

    def shut_out(self, work: int, piece: int, rules: Rules) -> list[int]:
        """The pieces that could never go in once `piece` has joined `work`."""
        key = rules, work | piece
        if key not in self._proofs and key not in self._failures:
            earlier = self._proofs.get((rules, work), [])
            if earlier and self._still_holds(earlier, work, piece, rules):
                self._proofs[key] = [removal for removal in earlier if removal.group != piece]
            else:
                self._peel(work | piece, rules, [removal.group for removal in earlier])
        return self._failures.get(key, [])

    def _choices(self, moving: int, still: int, rules: Rules) -> Iterable[Motion]:
        if rules.table is None:
            return self._paths.ordered(moving, rules.up)
        return self._paths.above(moving, still, rules.up, rules.table)

    def _still_holds(self, proof: list[Removal], work: int, piece: int, rules: Rules) -> bool:
        """Whether the known order works with `piece` brought to its front."""
        for group, motion in reversed(proof):
            if group == piece:
                return True
            if self._blocking.blocker(group, piece, motion):
                return False
            still, table = work | piece, rules.table
            if table is not None and not self._paths.clears(group, still, motion, rules.up, table):
                return False
            work |= group
        return False

    def _peel(self, work: int, rules: Rules, order: list[int]) -> None:
        fit, up = self._blocking.fit, np.array(rules.up)
        order = order or sorted(self._pieces, key=lambda piece: -sum(fit.span(piece, up)))
        peeled = peel(
            self._blocking,
            [piece for piece in order if not piece & work],
            work,
            linked=rules.linked,
            choices=lambda moving, still: self._choices(moving, still, rules),
        )
        if peeled.stuck:
            self._failures[rules, work] = peeled.stuck
        else:
            self._proofs[rules, work] = peeled.removals
