"""Whether the remaining pieces can still go in, judged by disassembling the finished group."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from zap.arrays import Vector
from zap.disassembly.blocking import Blocking
from zap.disassembly.greedy import Disassembly, Removal, disassemble
from zap.disassembly.paths import Paths
from zap.geometry.motion import Motion


class Outlook(NamedTuple):
    """What the later steps must keep to."""

    up: Vector
    table: float | None  # None if the work may be turned
    linked: bool  # each touches the work. This check may reject an order that would work.


class LookAhead:
    def __init__(self, blocking: Blocking, paths: Paths, pieces: list[int]) -> None:
        self._blocking, self._paths, self._pieces = blocking, paths, pieces
        self._outcomes: dict[tuple[Outlook, tuple[int, ...]], Disassembly] = {}

    def shut_out(self, placed: tuple[int, ...], outlook: Outlook) -> list[int]:
        """The pieces that could never go in after those `placed`, in that order.

        Each answer builds on that for one piece fewer, so it depends on no earlier question.
        """
        known = next(
            (n for n in range(len(placed), 0, -1) if (outlook, placed[:n]) in self._outcomes), 0
        )
        for count in range(known + 1, len(placed) + 1):
            earlier = self._outcomes.get((outlook, placed[: count - 1]))
            proof = earlier.removals if earlier and not earlier.stuck else []
            work, piece = sum(placed[: count - 1]), placed[count - 1]
            if proof and self._still_holds(proof, work, piece, outlook):
                outcome = Disassembly([removal for removal in proof if removal.group != piece], [])
            else:
                outcome = self._disassemble(
                    work | piece, outlook, [removal.group for removal in proof]
                )
            self._outcomes[outlook, placed[:count]] = outcome
        return self._outcomes[outlook, placed].stuck

    def _choices(self, moving: int, still: int, outlook: Outlook) -> Iterable[Motion]:
        if outlook.table is None:
            return self._paths.ordered(moving, outlook.up)
        return self._paths.above(moving, still, outlook.up, outlook.table)

    def _still_holds(self, proof: list[Removal], work: int, piece: int, outlook: Outlook) -> bool:
        """Whether the known order works with `piece` brought to its front."""
        for group, motion in reversed(proof):
            if group == piece:
                return True
            if self._blocking.blocker(group, work | piece, motion):
                return False
            still, table = work | piece, outlook.table
            if table is not None and not self._paths.clears(
                group, still, motion, outlook.up, table
            ):
                return False
            work |= group
        return False

    def _disassemble(self, work: int, outlook: Outlook, order: list[int]) -> Disassembly:
        solids, up = self._blocking.solids, np.array(outlook.up)
        order = order or sorted(self._pieces, key=lambda piece: -sum(solids.span(piece, up)))
        return disassemble(
            self._blocking,
            [piece for piece in order if not piece & work],
            work,
            linked=outlook.linked,
            choices=lambda moving, still: self._choices(moving, still, outlook),
        )
