"""Takes a product apart as a fitter would, seam by seam. Backwards, that is a sensible order.

A seam is all the fasteners that join the same parts. What a seam lets go comes off at once, so
each part is fastened straight after it is placed.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple, Protocol

from zap.assembly.estimate import HOLD, TURN
from zap.assembly.limits import SMALL_KINDS
from zap.bitsets import around, connected, members
from zap.product.solids import Solids
from zap.stability.bonds import Bonds
from zap.stability.seats import Seats

_LOOSE = 3 * HOLD  # the price of each piece that is left loose in the work
_TRIED = 6  # seams that are compared, for each way up

# What comes off sooner, all else being equal. Pulling a part off its screws is a last resort.
_SCREWED, _PRESSED, _INSERTED, _STRIPPED = range(4)


class Bench(Protocol):
    """What can come off, with the work in each of its `ways` up."""

    @property
    def ways(self) -> int: ...

    def loose(self, present: int, attached: int) -> Sequence[int]:
        """What may be taken, of the parts that are not attached to the base, best first."""
        ...

    def effort(self, piece: int, rest: int, way: int) -> float | None:
        """Seconds lost to an awkward direction, or None if the piece cannot come off."""
        ...


class Peeled(NamedTuple):
    """The work after some pieces have come off."""

    present: int
    way: int
    taken: tuple[int, ...] = ()
    effort: float = 0.0
    halved: int = 0  # bolts that have been parted from their nuts, with one of the two left in


class Seam(NamedTuple):
    tier: int
    joined: int
    units: list[tuple[int, ...]]  # for each fastener, the pieces that may undo it, best first


def hardware_first(solids: Solids, pieces: Sequence[int]) -> list[int]:
    """Washers, then screws and nuts, then what they held. Otherwise the order stays."""
    washers, hardware = solids.of_kind("washer"), solids.of_kind(*SMALL_KINDS)
    return sorted(pieces, key=lambda piece: (bool(piece & ~washers), bool(piece & ~hardware)))


class Peeling:
    def __init__(
        self,
        bonds: Bonds,
        seats: Seats,
        bench: Bench,
        pieces: Sequence[int],
        base: int,
        lateness: Callable[[int], tuple[float, ...]],
    ) -> None:
        """Seams come apart in the order of the `lateness` of what they join, the greatest first."""
        self._bonds, self._seats, self._bench = bonds, seats, bench
        self._graph, self._solids = bonds.graph, bonds.graph.solids
        self._pieces, self._base, self._lateness = pieces, base, lateness
        self._singles = sum(piece for piece in pieces if piece.bit_count() == 1) & ~base
        self._hardware = self._solids.of_kind(*SMALL_KINDS)
        self._nuts, self._screws = self._solids.of_kind("nut"), self._solids.of_kind("screw")
        self._embedded = self._solids.of_kind("insert", "nut")

    def peel(self, present: int, way: int = 0) -> Peeled:
        """As far as it goes: down to the base, unless it sticks."""
        state = self._sweep(Peeled(present, way))
        while state.present != self._base and (move := self._best_move(state)):
            self._solids.deadline.check()
            state = move._replace(taken=(*state.taken, *move.taken))
        return state

    def _best_move(self, state: Peeled) -> Peeled | None:
        seams, loose = self._seams(state.present), self._count_loose(state.present)
        best: tuple[tuple[int, float, int, float], Peeled] | None = None
        for way in dict.fromkeys([state.way, *range(self._bench.ways)]):
            start, turn = Peeled(state.present, way), TURN * (way != state.way)
            content = best is not None and best[0] < (_SCREWED, 0, _PRESSED)
            for tier, move in islice(self._moves(start, [] if content else seams), _TRIED):
                price = _LOOSE * (self._count_loose(move.present) - loose + move.halved)
                effort = move.effort / len(move.taken) if turn else 0.0
                # A screw that needs a turn still comes out before a part that is pressed in.
                pressed = (TURN + 1) * (tier == _PRESSED)
                rank = tier * (tier > _PRESSED), price + turn + pressed, tier, effort
                if best is None or rank < best[0]:
                    best = rank, move
                if not turn and not price and not loose:
                    break
        return best[1] if best else None

    def _moves(self, start: Peeled, seams: list[Seam]) -> Iterator[tuple[int, Peeled]]:
        if (swept := self._sweep(start)).taken:
            yield _SCREWED, swept
            return
        for seam in seams:
            state = start
            for unit in seam.units:
                state = self._undo(state, unit)
            if state.taken:
                yield seam.tier, state

    def _undo(self, state: Peeled, unit: tuple[int, ...]) -> Peeled:
        before = state.present
        for piece in (*unit, *unit[:-1]):  # a nut may come off only once its bolt is out
            if piece & state.present and (taken := self._take(state, piece)):
                state = self._sweep(taken)
        left = self._attached(state.present) & sum(unit) if state.present != before else 0
        return state._replace(halved=state.halved + left.bit_count())

    def _take(self, state: Peeled, piece: int) -> Peeled | None:
        rest, neighbours = state.present & ~piece, self._graph.neighbours
        if (around(piece, neighbours) & rest).bit_count() > 1 and not self._linked(rest):
            return None
        effort = self._bench.effort(piece, rest, state.way)
        if effort is None:
            return None
        return Peeled(rest, state.way, (*state.taken, piece), state.effort + effort, state.halved)

    def _linked(self, parts: int) -> bool:
        if self._base.bit_count() == 1:
            return connected(parts, self._graph.neighbours)
        joined = [
            n | self._base * (self._base >> i & 1) for i, n in enumerate(self._graph.neighbours)
        ]
        return connected(parts, joined)

    def _sweep(self, state: Peeled) -> Peeled:
        """Take off all that is loose and free."""
        while True:
            loose = self._bench.loose(state.present, self._attached(state.present))
            free = (piece for piece in loose if not self._is_skewered(piece, state.present))
            taken = next(filter(None, (self._take(state, piece) for piece in free)), None)
            if not taken:
                return state
            state = taken

    def _is_skewered(self, piece: int, present: int) -> bool:
        """A part comes off after the screws that are in it, if they can come out."""
        screws = self._screws & present & ~piece if piece & ~self._hardware else 0
        return any(liaison.fits for *_, liaison in self._graph.between(piece, screws))

    def _attached(self, present: int) -> int:
        return self._bonds.attached(self._base, present)

    def _count_loose(self, present: int) -> int:
        return sum(not body & self._base for body in self._bonds.bodies(present, frozenset()))

    def _seams(self, present: int) -> list[Seam]:
        """In the order in which they are tried."""
        by_joined: dict[int, list[tuple[int, ...]]] = {}
        for screw, stack in self._bonds.stacks.items():
            own, anchors = 1 << screw, stack.anchors & present
            if own & present and anchors:
                nuts = [1 << n for n in members(anchors & self._nuts & self._singles)]
                free = [nut for nut in nuts if not self._is_captive(nut)]
                if unit := (*free, *[own] * bool(own & self._singles)):
                    joined = stack.clamped(present & stack.region) & ~self._hardware
                    by_joined.setdefault(joined, []).append(unit)
        seams = [
            Seam(_SCREWED, parts, self._crosswise(units)) for parts, units in by_joined.items()
        ]
        undone = sum({piece for seam in seams for unit in seam.units for piece in unit})
        attached = self._attached(present)
        for piece in (p for p in self._pieces if p & present & ~undone & ~self._base):
            bonded = piece & attached or self._bonds.attached(piece, present) != piece
            if bonded or self._is_skewered(piece, present):
                seams.append(Seam(self._tier(piece, present, attached), piece, [(piece,)]))
        seams.sort(key=lambda seam: self._lateness(seam.joined & ~self._base), reverse=True)
        return sorted(seams, key=lambda seam: seam.tier)

    def _tier(self, piece: int, present: int, attached: int) -> int:
        rest = present & ~piece
        if any(rest >> screw & 1 and s.anchors & piece for screw, s in self._bonds.stacks.items()):
            return _STRIPPED
        if any(clamp & piece and clamp & rest for clamp in self._bonds.clamps(present)):
            return _STRIPPED
        return _INSERTED if piece & attached and not piece & ~self._embedded else _PRESSED

    def _is_captive(self, nut: int) -> bool:
        seat = self._seats.of(nut.bit_length() - 1)
        return bool(seat and seat.play is not None)

    def _crosswise(self, units: list[tuple[int, ...]]) -> list[tuple[int, ...]]:
        """Like fasteners in a row, each as far as can be from the one before."""
        parts, solids = self._solids.assembly.parts, self._solids
        left = {unit[-1].bit_length() - 1: unit for unit in units}
        last, ordered = max(left), []
        while True:
            ordered.append(left.pop(last))
            if not left:
                return ordered
            label, centre = parts[last].label, solids[last].bulk.centre
            away = {
                i: round(math.dist(solids[i].bulk.centre, centre) / solids.size, 3) for i in left
            }
            last = max(left, key=lambda i: (parts[i].label == label, away[i]))
