"""Wishes as bit masks, now that it is known which parts touch."""

from collections.abc import Iterator
from typing import NamedTuple

from zap.assembly.limits import SMALL_KINDS
from zap.bitsets import around, members, singles
from zap.product.liaisons import LiaisonGraph
from zap.wishes import Wish


class Clause(NamedTuple):
    """What one wish asks of one part. Each field but the first is a set of parts."""

    wish: Wish
    part: int  # or the whole of a subassembly
    earlier: int = 0  # these go in before it
    later: int = 0
    between: int = 0  # if any: only these may follow the last of `earlier` until it is in

    @property
    def parts(self) -> int:
        return self.part | self.earlier | self.later

    def split(self) -> list["Clause"]:
        """Into clauses of two parts each, where those say the same."""
        if self.between or not self.earlier | self.later:
            return [self]
        earlier = (Clause(self.wish, self.part, earlier=each) for each in singles(self.earlier))
        return [*earlier, *(Clause(self.wish, self.part, later=x) for x in singles(self.later))]


def clauses_of(wish: Wish, graph: LiaisonGraph) -> list[Clause]:
    solids = graph.solids
    parts = solids.mask(wish.parts)
    rest, done = solids.everything & ~parts, solids.mask(solids.assembly.done)
    match wish.kind:
        case "before":
            return [Clause(wish, part, later=others) for part, others in _paired(wish, graph)]
        case "right_after":
            return list(_right_after(wish, graph))
        case "first":
            small = solids.of_kind(*SMALL_KINDS)
            hosts = around(parts & small, graph.neighbours) & ~small
            start = done | solids.mask(filter(None, [solids.assembly.base]))
            return [Clause(wish, part, later=rest & ~hosts & ~start) for part in singles(parts)]
        case "last":
            return [Clause(wish, part, earlier=rest) for part in singles(parts)]
        case "direction":
            return [Clause(wish, part) for part in singles(parts & ~done)]
        case _:
            return [Clause(wish, parts)] if parts & ~done else []


def _paired(wish: Wish, graph: LiaisonGraph) -> list[tuple[int, int]]:
    """Each part that is bound to any others, with those."""
    parts = graph.solids.mask(wish.parts)
    others = graph.solids.mask(wish.others) & ~parts
    pairs = (
        (1 << i, others & graph.neighbours[i] if wish.touching else others) for i in members(parts)
    )
    return [(part, found) for part, found in pairs if found]


def _right_after(wish: Wish, graph: LiaisonGraph) -> Iterator[Clause]:
    pairs, washers = _paired(wish, graph), graph.solids.of_kind("washer")
    for part, leaders in pairs:
        fellows = sum(other for other, theirs in pairs if theirs & leaders)
        between = fellows | around(fellows, graph.neighbours) & washers
        yield Clause(wish, part, earlier=leaders, between=between)
