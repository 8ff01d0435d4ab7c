"""A whole order at once: peel the group seam by seam, then find the stances that suit that best."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from zap.arrays import Vector
from zap.assembly.estimate import ON_EDGE, awkwardness
from zap.assembly.plan import Stance, Step
from zap.disassembly.peeling import Peeling, hardware_first
from zap.stability.holds import Load
from zap.twin.checks import judge_base, judge_step
from zap.twin.model import Build
from zap.twin.staging import Route, Staging
from zap.twin.stances import bases, ups
from zap.twin.trial import Trial
from zap.twin.verdict import Query

_ALWAYS, _EFFORT = 2, 240  # drafts; and for more of them, pieces in all


class Draft(NamedTuple):
    base: int  # a part
    order: tuple[int, ...]  # pieces, from the one that has the base
    route: Route


def drafted(build: Build, query: Query) -> Draft | None:
    """The quickest of a few, which differ in their base and in how the work ends up lying."""
    best: Draft | None = None
    seen: set[tuple[int, ...]] = set()
    for count, (base, ways) in enumerate(_starts(build, query)):
        spent = count >= _ALWAYS and (query.simulated or count * len(build.pieces) > _EFFORT)
        if best and (spent or _is_plain(best.route, count)):
            break
        order = _order(build, query, base, ways)
        if order and order not in seen:
            seen.add(order)
            bound = best.route.seconds if best else math.inf
            if route := Staging(build, query, base, order).best(bound):
                best = Draft(base, order, route)
        elif not best and count >= 2 * _ALWAYS:
            break
    return best


def _is_plain(route: Route, drafts: int) -> bool:
    """Whether more drafts have little to gain."""
    aided = any(step.hold or step.stance != route.steps[0].stance for step in route.steps)
    return not aided or (drafts >= 2 * _ALWAYS and route.stable and not route.steps[-1].hold)


def _starts(build: Build, query: Query) -> Iterator[tuple[int, list[Vector]]]:
    """Each base with its ways up, of which the first is that of the finished work."""
    parts = build.group.parts
    chosen = list(islice((base for base in bases(build) if _may_start(build, query, base)), 3))
    chosen.sort(key=lambda base: not build.can_clamp(base, parts))
    ways = cache(lambda base: _ways(build, query, base))
    count = len(ups(build))
    for rank, first in ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (0, 3), (2, 0), (0, 4), (0, 5)):
        if rank < len(chosen) and first < count:
            listed = ways(chosen[rank])
            yield chosen[rank], list(dict.fromkeys([listed[first], *listed]))


def _may_start(build: Build, query: Query, base: int) -> bool:
    name = build.model.solids.names[base]
    stance = replace(query.stance, onto=name)
    return not judge_base(Trial(build, query, (), build.piece_of(name), stance))


def _ways(build: Build, query: Query, base: int) -> list[Vector]:
    """Those in which the finished work stands come first, and of those the base's broad faces."""
    model, parts = build.model, build.group.parts
    joints = model.links(query.joints)

    def rank(up: Vector) -> tuple[int, bool]:
        load = Load(parts, 1 << base, up, model.solids.span(parts, np.array(up))[0], joints)
        on_edge = model.estimator.on_edge(model.solids.names[base], up)
        return model.stability.unsupported(load).bit_count(), on_edge

    return sorted(ups(build), key=rank)


def _order(build: Build, query: Query, base: int, ways: list[Vector]) -> tuple[int, ...]:
    model, parts = build.model, build.group.parts
    start = build.piece_of(model.solids.names[base])
    pieces = [build.piece_of(name) for name in reversed(query.candidates)]

    @cache
    def lateness(joined: int) -> tuple[float, ...]:
        return tuple(-place for place, piece in enumerate(pieces) if piece & joined)[:1] or (1,)

    bench = _Bench(build, query, pieces, base, ways)
    peeled = Peeling(model.bonds, model.seats, bench, pieces, start, lateness).peel(parts)
    return (start, *reversed(peeled.taken)) if peeled.present == start else ()


class _Weightless(Trial):
    """For the checks that no hold can mend. `Staging` weighs the work afterwards."""

    held = carried = 0


class _Bench:
    def __init__(
        self, build: Build, query: Query, pieces: list[int], base: int, ways: list[Vector]
    ) -> None:
        self._build, self._query, self._base = build, query, base
        solids = build.model.solids
        self._pieces = hardware_first(solids, pieces)
        tables = [solids.span(build.group.parts, np.array(up))[0] for up in ways]
        self._stances = [Stance(solids.names[base], *way) for way in zip(ways, tables, strict=True)]
        self.ways, self.effort = len(ways), cache(self._effort)

    def loose(self, present: int, attached: int) -> Sequence[int]:
        bonds = self._build.model.bonds
        bodies = set(bonds.bodies(present, frozenset()))
        left = (piece for piece in self._pieces if piece & present and not piece & attached)
        return [p for p in left if p in bodies or (p & p - 1 and bonds.attached(p, present) == p)]

    def _effort(self, piece: int, rest: int, way: int) -> float | None:
        build, stance = self._build, self._stances[way]
        model, up = build.model, stance.up
        if not any(
            model.blocking.free(piece, rest, model.paths.above(piece, rest, up, stance.table))
        ):
            return None
        if not build.can_clamp(self._base, rest | piece):
            reachable = (p for p in model.solids.largest(rest) if build.can_clamp(p, rest | piece))
            stance = replace(stance, onto=model.solids.names[next(reachable, self._base)])
        placed = tuple(each for each in reversed(self._pieces) if each & rest)
        step = judge_step(_Weightless(build, self._query, placed, piece, stance))
        if not isinstance(step, Step):
            return None
        return awkwardness(step) + ON_EDGE * model.estimator.on_edge(stance.onto, up)
