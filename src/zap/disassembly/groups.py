"""Divides the product into subassemblies, where single parts cannot build it."""

from typing import NamedTuple

from zap.assembly.limits import SMALL_KINDS
from zap.bitsets import singles
from zap.disassembly.blocking import Blocking
from zap.disassembly.greedy import disassemble, split


class Group(NamedTuple):
    """Something to build. Each piece is one part, or an earlier group."""

    parts: int
    pieces: list[int]
    base: int  # a piece that it is known to work from, or 0


def as_singles(blocking: Blocking, parts: int, kept: int) -> Group | None:
    """The group as single parts, if some order is found in which each touches the work."""
    loose = [1 << index for index in reversed(blocking.solids.largest(parts & ~kept))]
    if disassemble(blocking, loose, kept).stuck:
        return None
    bases = parts & ~blocking.solids.of_kind(*SMALL_KINDS) or parts
    for base in [kept] if kept else [0, *(piece for piece in reversed(loose) if piece & bases)]:
        taken = disassemble(blocking, [p for p in loose if p != base], base, linked=True)
        last = parts - sum(removal.group for removal in taken.removals)
        if not taken.stuck and (kept or last & bases):
            return Group(parts, _pieces(parts, kept), last)
    return None


def _pieces(parts: int, kept: int) -> list[int]:
    return sorted([*singles(parts & ~kept), *filter(None, [kept])])


def divide(blocking: Blocking, parts: int, kept: int = 0) -> list[Group]:
    """The groups to build, each after those that it takes in.

    `kept` must stay: the base, or parts that are assembled already.
    """
    if whole := as_singles(blocking, parts, kept):
        return [whole]
    groups: list[Group] = []
    pieces, left = [], parts
    while left.bit_count() > 1 and left != kept:
        taken = disassemble(blocking, singles(left & ~kept), kept, linked=True)
        removals = taken.removals or filter(None, [split(blocking, left, linked=True, kept=kept)])
        before = left
        for group, motion in removals:
            blocking.add(group, motion)
            groups += divide(blocking, group) if group.bit_count() > 1 else []
            pieces.append(group)
            left &= ~group
        if left == before:
            return [Group(parts, _pieces(parts, kept), kept)]  # for IDA to search exhaustively
    return [*groups, Group(parts, [*pieces, left], left)]
