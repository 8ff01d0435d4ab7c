"""Divides the product into subassemblies: where the user asks, where single parts cannot build
it, and where that saves holding a part while others are fixed to it.
"""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from zap.assembly.limits import SMALL_KINDS
from zap.bitsets import around, members, singles
from zap.disassembly.blocking import Blocking
from zap.disassembly.greedy import disassemble, split
from zap.disassembly.peeling import Peeling, hardware_first
from zap.product.liaisons import LiaisonGraph
from zap.stability.bonds import Bonds
from zap.stability.seats import Seats


class Group(NamedTuple):
    """Something to build. Each piece is one part, or an earlier group."""

    parts: int
    pieces: list[int]
    base: int  # a piece that it is known to work from, or 0
    sound: bool = True  # an order is known, from a base that a fixture would take


def by_weight(graph: LiaisonGraph, candidates: int, parts: int) -> list[int]:
    """The candidates for a base, by how much of `parts` each is likely to carry."""

    def weight(part: int) -> float:
        partners = (graph.neighbours[part] & parts).bit_count()
        return float(f"{graph.solids[part].bulk.volume * partners:.3g}")

    return sorted(members(candidates), key=lambda part: -weight(part))


def divide(
    blocking: Blocking, parts: int, kept: int = 0, wanted: Sequence[int] = ()
) -> list[Group]:
    """With only the subassemblies that are `wanted`, or that `blocking` makes necessary."""
    return Divider(blocking, Bonds(blocking.graph), Seats(blocking.graph), wanted, parts).divide(
        parts, kept
    )


class Divider:
    """`wanted` are the user's subassemblies. None is formed by choice round a `ruled` part."""

    def __init__(
        self, blocking: Blocking, bonds: Bonds, seats: Seats, wanted: Sequence[int], ruled: int
    ) -> None:
        self._blocking, self._bonds, self._seats = blocking, bonds, seats
        self._solids, self._wanted, self._ruled = blocking.solids, wanted, ruled
        self._hardware = self._solids.of_kind(*SMALL_KINDS)

    def divide(self, parts: int, kept: int = 0) -> list[Group]:
        """The groups to build, each after those that it takes in.

        `kept` must stay: the base, or parts that are assembled already.
        """
        inner = {group for group in self._wanted if group & parts == group != parts}
        inner |= {kept} if kept else set()
        given: list[int] = []
        for piece in sorted(inner, key=lambda piece: (-piece.bit_count(), piece)):
            given += [] if piece & sum(given) else [piece]
        pieces = sorted([*given, *singles(parts - sum(given))])
        start = next((piece for piece in pieces if piece & kept), 0)
        if chosen := self._by_seams(pieces, start):
            groups = self._with_nested(chosen, kept)
            if all(group.sound for group in groups):
                return groups
        return self._with_nested(
            self._as_given(pieces, start) or self._by_splits(pieces, start), kept
        )

    def _with_nested(self, group: Group, kept: int) -> list[Group]:
        nested = [piece for piece in group.pieces if piece.bit_count() > 1 and piece != kept]
        return [*(each for piece in nested for each in self.divide(piece, kept & piece)), group]

    def _by_seams(self, pieces: list[int], start: int) -> Group | None:
        """Whatever comes off in one body, once a seam is undone, is a subassembly."""
        blocking, parts = self._blocking, sum(pieces)
        if not parts & self._solids.of_kind("screw", "nut", "insert") or not parts & ~self._ruled:
            return None
        alone = sum(piece for piece in pieces if piece.bit_count() == 1)
        bases = alone & ~self._hardware or parts & ~self._hardware or parts
        frame = 1 << by_weight(blocking.graph, bases, parts)[0]
        start = start or next(piece for piece in pieces if piece & frame)
        bench = _Bench(blocking, self._bonds, self._seats, pieces, start, self._ruled)
        taken: list[int] = []
        while parts != start:
            left = [piece for piece in self._smallest_first(pieces) if piece & parts]
            peeled = Peeling(self._bonds, self._seats, bench, left, start, self._lateness).peel(
                parts
            )
            taken, parts = [*taken, *peeled.taken], peeled.present
            if parts != start:
                if not (group := self._split(parts, pieces, start)):
                    return None
                taken, parts = [*taken, group], parts - group
        return Group(sum(pieces), sorted([*taken, start]), start)

    def _lateness(self, joined: int) -> tuple[float, ...]:
        """Seams between branches of the CAD's tree come apart first, then those of small parts."""
        parts = self._solids.assembly.parts
        levels = zip(*(parts[index].parents for index in members(joined)), strict=False)
        depth = sum(1 for _ in takewhile(lambda names: len(set(names)) == 1, levels))
        least = min((self._solids[index].bulk.volume for index in members(joined)), default=0.0)
        return -depth * (joined.bit_count() > 1), -float(f"{least:.3g}")

    def _as_given(self, pieces: list[int], start: int) -> Group | None:
        """With no further subassembly, if some order is found in which each touches the work."""
        blocking, parts = self._blocking, sum(pieces)
        loose = [piece for piece in self._smallest_first(pieces) if piece != start]
        if disassemble(blocking, loose, start).stuck:
            return None
        bases = parts & ~self._hardware or parts
        for base in [start] if start else [0, *(p for p in reversed(loose) if p & bases)]:
            taken = disassemble(blocking, [p for p in loose if p != base], base, linked=True)
            last = parts - sum(removal.group for removal in taken.removals)
            if not taken.stuck and (start or last & bases):
                return Group(parts, pieces, last)
        return None

    def _by_splits(self, pieces: list[int], start: int) -> Group:
        parts = left = sum(pieces)
        taken: list[int] = []
        while left not in pieces:
            loose = [piece for piece in pieces if piece & left and piece != start]
            removals = disassemble(self._blocking, loose, start, linked=True).removals
            groups = [each.group for each in removals] or [self._split(left, pieces, start)]
            if not groups[0]:
                return Group(parts, pieces, start, sound=False)  # for IDA to search exhaustively
            taken, left = [*taken, *groups], left - sum(groups)
        sound = bool(start or left & ~self._hardware or not parts & ~self._hardware)
        return Group(parts, [*taken, left], left, sound)

    def _split(self, parts: int, pieces: list[int], start: int) -> int:
        """A group that comes off in one move and cuts no piece in two, or 0."""
        removal = split(self._blocking, parts, linked=True, kept=start)
        if not removal or any(piece & removal.group not in (0, piece) for piece in pieces):
            return 0
        self._blocking.add(*removal)
        return removal.group

    def _smallest_first(self, pieces: list[int]) -> list[int]:
        leads = {self._solids.largest(piece)[0]: piece for piece in pieces}
        return [leads[i] for i in reversed(self._solids.largest(sum(1 << i for i in leads)))]


class _Bench:
    """With no table and no gravity. A loose body comes off whole, with what sits in its pockets."""

    ways = 1

    def __init__(
        self,
        blocking: Blocking,
        bonds: Bonds,
        seats: Seats,
        pieces: list[int],
        start: int,
        ruled: int,
    ) -> None:
        self._blocking, self._bonds, self._seats, self._ruled = blocking, bonds, seats, ruled
        self._given = [piece for piece in pieces if piece.bit_count() > 1]
        self._hardware = blocking.solids.of_kind(*SMALL_KINDS)
        self._never_fastened = sum(pieces) & ~bonds.attached(start, sum(pieces))

    def loose(self, present: int, attached: int) -> list[int]:
        bodies = self._bodies(present, attached)
        alone = [body for body in bodies if body.bit_count() == 1 or body in self._given]
        laden = [self._laden(body, bodies, present) for body in bodies if body & ~self._hardware]
        whole = [body for body in (*laden, *bodies) if body not in alone and self._may_join(body)]
        whole = [body for body in whole if not self._is_idle(body)]
        # What is never fastened is better filled on the bench than held in the work meanwhile.
        early = [body for body in whole if not body & ~self._never_fastened]
        early.sort(key=int.bit_count, reverse=True)
        return list(dict.fromkeys([*early, *hardware_first(self._blocking.solids, alone), *whole]))

    def effort(self, piece: int, rest: int, way: int) -> float | None:
        return 0.0 if any(self._blocking.free(piece, rest, self._blocking.motions(piece))) else None

    def _is_idle(self, body: int) -> bool:
        """One part with nothing but its screws gains nothing on the bench."""
        return (body & ~self._blocking.solids.of_kind("screw", "washer")).bit_count() == 1

    def _may_join(self, body: int) -> bool:
        return bool(body & ~self._hardware) and not body & self._ruled

    def _bodies(self, present: int, attached: int) -> list[int]:
        """The loose ones. A piece that was given is never cut."""
        bodies = list(self._bonds.bodies(present, frozenset()))
        for piece in (piece for piece in self._given if piece & present):
            bodies = [*(b for b in bodies if not b & piece), sum(b for b in bodies if b & piece)]
        return [body for body in bodies if not body & attached]

    def _laden(self, body: int, bodies: list[int], present: int) -> int:
        """With the smaller loose things in its pockets, and those that touch nothing else."""
        solids, neighbours = self._blocking.solids, self._blocking.graph.neighbours
        lead = solids.largest(body)[0]
        for other in bodies:
            touched = around(other, neighbours) & present & ~other
            if other != body and touched & body and solids.largest(1 << lead | other)[0] == lead:
                seats = (self._seats.of(part) for part in members(other))
                seated = any(seat and seat.evident and body >> seat.host & 1 for seat in seats)
                body |= other if seated or not touched & ~body else 0
        return body
