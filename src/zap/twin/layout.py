"""Divides the product into subassemblies, where single parts cannot build it, and finds stances."""

from typing import NamedTuple

import numpy as np

from zap.arrays import Floats, Vector, as_vector
from zap.assembly.plan import Stance
from zap.bitsets import members
from zap.geometry.directions import both_ways
from zap.twin.blocking import Blocking
from zap.twin.fit import Fit
from zap.twin.peel import peel, singles, split

_BASES_PER_UP = 2


class Group(NamedTuple):
    """Something to build. Each piece is one part, or an earlier group."""

    parts: int
    pieces: list[int]
    base: int  # a part that it is known to work from, or 0


def as_singles(blocking: Blocking, parts: int, kept: int) -> Group | None:
    """The group as single parts, if some order is found in which each touches the work."""
    pieces = [1 << index for index in reversed(blocking.fit.largest(parts))]
    if peel(blocking, [piece for piece in pieces if piece != kept], kept).stuck:
        return None
    for base in [kept] if kept else [0, *reversed(pieces)]:
        peeled = peel(blocking, [piece for piece in pieces if piece != base], base, linked=True)
        if not peeled.stuck:
            return Group(parts, singles(parts), parts - sum(r.group for r in peeled.removals))
    return None


def divide(blocking: Blocking, parts: int, kept: int = 0) -> list[Group]:
    """The groups to build, each after those that it takes in. `kept` is a base that must stay."""
    if whole := as_singles(blocking, parts, kept):
        return [whole]
    groups: list[Group] = []
    pieces, left = [], parts
    while left.bit_count() > 1:
        peeled = peel(blocking, singles(left & ~kept), kept, linked=True)
        removals = peeled.removals or filter(None, [split(blocking, left, linked=True, kept=kept)])
        before = left
        for group, motion in removals:
            blocking.add(group, motion)
            groups += divide(blocking, group) if group.bit_count() > 1 else []
            pieces.append(group)
            left &= ~group
        if left == before:
            return [Group(parts, singles(parts), kept)]  # for IDA to search exhaustively
    return [*groups, Group(parts, [*pieces, left], left)]


def ups(blocking: Blocking) -> list[Vector]:
    """The ways up worth trying. The source's own z, then its y, breaks ties."""
    directions = both_ways(blocking.axes)
    order = np.argsort(-np.round(directions @ [0.01, 0.1, 1.0], 3), kind="stable")
    return [as_vector(_tidy(directions[index])) for index in order]


def _tidy(direction: Floats) -> Floats:
    """Without the rounding error of single-precision meshes."""
    rounded = np.round(direction)
    return rounded if np.abs(rounded - direction).max() < 1e-5 else direction


def stances(fit: Fit, group: Group, bases: list[int], ways_up: list[Vector]) -> list[Stance]:
    """Large, well-connected bases that stand on the table come first."""
    ranked = []
    for up in ways_up:
        lows = {base: fit.span(1 << base, np.array(up))[0] for base in bases}
        table = fit.span(group.parts, np.array(up))[0]
        standing = [base for base in bases if lows[base] - table <= fit.gap]
        chosen = [*standing[:_BASES_PER_UP], bases[0], *members(group.base)]
        for base in dict.fromkeys(base for base in chosen if base in bases):
            rank = base not in standing, bases.index(base)
            ranked.append((rank, Stance(fit.names[base], up, table)))
    return [stance for _, stance in sorted(ranked, key=lambda item: item[0])]


def possible_bases(fit: Fit, group: Group) -> list[int]:
    """The single parts, by how much of the group they are likely to carry."""

    def weight(part: int) -> float:
        partners = (fit.neighbours[part] & group.parts).bit_count()
        return float(f"{fit.solids[part].bulk.volume * partners:.3g}")

    alone = sum(piece for piece in group.pieces if piece.bit_count() == 1)
    return sorted(members(alone), key=lambda part: -weight(part))
