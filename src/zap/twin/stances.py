"""The ways of clamping a group that are worth trying."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from zap.arrays import Floats, Vector, as_vector
from zap.assembly.plan import Stance
from zap.bitsets import members
from zap.disassembly.directions import both_ways
from zap.disassembly.groups import by_weight
from zap.twin.model import Build
from zap.twin.trial import Trial
from zap.twin.verdict import Task

_BASES_PER_UP = 2


def task_of(build: Build) -> Task:
    names, candidates = build.model.solids.names, bases(build)
    best = _starts(build, candidates)
    others = [names[base] for base in candidates if names[base] not in {s.onto for s in best}]
    fallbacks = tuple(replace(best[0], onto=name) for name in others)
    start = build.piece_of(best[0].onto)
    assembled = build.model.solids.named(start) if start.bit_count() > 1 else ()
    return Task(tuple(build.pieces), tuple(best), fallbacks, assembled)


def ups(build: Build) -> list[Vector]:
    """The ways up worth trying. The source's own z, then its y, breaks ties."""
    if build.up:
        return [build.up]
    directions = both_ways(build.model.blocking.axes)
    order = np.argsort(-np.round(directions @ [0.01, 0.1, 1.0], 3), kind="stable")
    return [as_vector(_tidy(directions[index])) for index in order]


def turns(trial: Trial) -> Iterator[Trial]:
    """The step in other stances. Those that later steps can keep come first."""
    build, current, solids = trial.build, trial.stance, trial.model.solids
    after = trial.work | trial.piece
    sizable = [part for part in solids.largest(trial.work) if build.can_clamp(part, after)]
    onto = current.onto if solids.index[current.onto] in sizable or not sizable else None
    stances = [
        Stance(onto or solids.names[sizable[0]], up, solids.span(parts, np.array(up))[0])
        for parts in (build.group.parts, after)
        for up in ups(build)
    ]
    turned = [replace(trial, stance=stance, previous=current) for stance in dict.fromkeys(stances)]
    yield from (each for each in turned if each.stance != current)
    for each in turned:
        if each.motion:  # clamp something that would otherwise fall
            loose = trial.model.stability.unsupported(each.loads[0])
            for part in [part for part in sizable if loose >> part & 1][:2]:
                yield replace(each, stance=replace(each.stance, onto=solids.names[part]))


def _tidy(direction: Floats) -> Floats:
    """Without the rounding error of single-precision meshes."""
    rounded = np.round(direction)
    return rounded if np.abs(rounded - direction).max() < 1e-5 else direction


def _starts(build: Build, bases: list[int]) -> list[Stance]:
    """Large, well-connected bases that stand on the table and stay in reach come first."""
    solids, parts, ranked = build.model.solids, build.group.parts, []
    for up in ups(build):
        table = solids.span(parts, np.array(up))[0]
        low = (b for b in bases if solids.span(1 << b, np.array(up))[0] - table <= solids.gaps[b])
        standing = list(
            islice((base for base in low if build.can_clamp(base, parts)), _BASES_PER_UP)
        )
        for base in dict.fromkeys([*standing, bases[0], *members(build.group.base)]):
            if base in bases:
                on_edge = build.model.estimator.on_edge(solids.names[base], up)
                rank = base not in standing, bases.index(base), on_edge
                ranked.append((rank, Stance(solids.names[base], up, table)))
    return [stance for _, stance in sorted(ranked, key=lambda item: item[0])]


def bases(build: Build) -> list[int]:
    """The parts to start from, by how much of the group they are likely to carry."""
    group = build.group
    # A subassembly may be clamped too, where nothing else of its group may.
    alone = build.done or sum(piece for piece in group.pieces if piece.bit_count() == 1)
    nested = next(piece for piece in group.pieces if piece & build.clampable)
    suitable = alone & build.clampable or build.done or nested & build.clampable
    return by_weight(build.model.graph, suitable, group.parts)
