"""Whether the work stands after each step, and stays together while it is carried or turned."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from zap.arrays import Vector, as_vector
from zap.assembly.plan import Join
from zap.check.contacts import on_table
from zap.check.holds import Holds
from zap.check.pair import Pair
from zap.check.result import Fault
from zap.check.scene import Scene
from zap.check.simulation import PLAY, Link, falling
from zap.words import listing

_FEW, _MANY = 16, 200  # trials for choosing contacts: few are quick, and many confirm a fall
_NO_TABLE = -np.inf


class _Case(NamedTuple):
    """All that decides whether some loose parts stand."""

    loose: frozenset[str]
    pairs: tuple[Pair, ...]
    up: Vector
    table: float


class Gravity:
    """Judges the work as far as `holds` has joined it."""

    def __init__(self, scene: Scene, holds: Holds) -> None:
        self._scene, self._holds = scene, holds
        self._fewer: dict[tuple[Pair, int], list[Link]] = {}
        self._standing: set[_Case] = set()

    def before(self, join: Join) -> Iterator[Fault]:
        step = join.step
        ups = [step.up, *([join.moving_was.up] if join.moving_was else [])]
        held = (step.part, *step.carry, *step.hold)
        yield from self._faults(join.moving, held, ups, _NO_TABLE, "drop off the moving group")
        if join.still_was and join.turn:
            ups, held = [join.still_was.up, step.up], (step.onto, *step.hold)
            yield from self._faults(join.still, held, ups, _NO_TABLE, "drop off in the turn")

    def after(self, join: Join) -> Iterator[Fault]:
        step, work = join.step, join.moving | join.still
        yield from self._faults(work, (step.onto, *step.hold), [step.up], step.table, "fall")

    def _faults(
        self, work: frozenset[str], held: Sequence[str], ups: list[Vector], table: float, verb: str
    ) -> Iterator[Fault]:
        fixed = frozenset().union(*map(self._holds.rigid.subset, held))
        for island in self._islands(work - fixed):
            joined = (pair for name in sorted(island) for pair in self._holds.joined[name])
            pairs = tuple(dict.fromkeys(joined))
            falls = (self._fallen(_Case(island, pairs, up, table)) for up in ups)
            if names := next(filter(None, falls), ()):
                reason = f"{listing([repr(name) for name in names])} would {verb}"
                point = as_vector(self._scene.pieces[names[0]].centre)
                yield Fault("gravity", reason, names, point=point)

    def _fallen(self, case: _Case) -> tuple[str, ...]:
        if case in self._standing:
            return ()
        if not (fallen := self._simulate(case, _FEW) and self._simulate(case, _MANY)):
            self._standing.add(case)
        return fallen

    def _islands(self, loose: frozenset[str]) -> list[frozenset[str]]:
        """The sets of loose parts that cannot disturb each other."""
        islands = DisjointSet(sorted(loose))
        for name in sorted(loose):
            touched = (each for pair in self._holds.joined[name] for each in pair.names)
            for other in loose.intersection(touched):
                islands.merge(name, other)
        return [frozenset(island) for island in islands.subsets()]

    def _simulate(self, case: _Case, trials: int) -> tuple[str, ...]:
        scene, up = self._scene, np.array(case.up)
        bodies: dict[str, list[str]] = {}
        owner = {name: self._holds.rigid[name] for name in sorted(case.loose)}
        links = []
        for name, root in owner.items():
            bodies.setdefault(root, []).append(name)
            piece = scene.pieces[name]
            contacts = on_table(piece, up, case.table, scene.gap(piece))
            fewer = contacts.outermost(trials, PLAY * piece.extent)
            links.append(Link(name, None, fewer, scene.gap(piece)))
        for pair in case.pairs:
            if owner.get(pair.names[0]) != owner.get(pair.names[1]):
                links += self._links(pair, trials)
        return falling(scene, list(bodies.values()), links, up)

    def _links(self, pair: Pair, trials: int) -> list[Link]:
        if (pair, trials) not in self._fewer:
            on, play = pair.contacts, PLAY * min(piece.extent for piece in pair.pieces)
            sides = [on[0].merged(on[1])] if trials == _FEW else on
            self._fewer[pair, trials] = [
                Link(
                    pair.names[1 - side], pair.names[side], each.outermost(trials, play), pair.reach
                )
                for side, each in enumerate(sides)
            ]
        return self._fewer[pair, trials]
