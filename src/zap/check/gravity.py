"""Whether the work stands after each step."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from zap.arrays import Vector
from zap.assembly.plan import Join
from zap.check.body import box_gap
from zap.check.contacts import Contacts, bearing, on_table
from zap.check.fits import pressed, threaded
from zap.check.legs import legs_of
from zap.check.result import Fault
from zap.check.scene import Scene
from zap.check.simulation import PLAY, Link, falling
from zap.words import listing

_FEW, _MANY = 16, 200  # trials for choosing contacts: few are quick, and many confirm a fall


class _Case(NamedTuple):
    """All that decides whether some loose parts stand."""

    loose: frozenset[str]
    pairs: tuple[tuple[str, str], ...]
    up: Vector
    table: float


class Gravity:
    """Call `faults` with each step in turn."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._rigid = DisjointSet(scene.pieces)  # parts that hold each other
        self._contacts: dict[tuple[str, str], Contacts] = {}
        self._fewer: dict[tuple[str, str, int], Contacts] = {}
        self._standing: set[_Case] = set()

    def faults(self, join: Join) -> Iterator[Fault]:
        step = join.step
        carried = self._fallen(join.moving, (step.part, *step.carry, *step.hold), step.up, -np.inf)
        for names in carried:
            yield Fault("gravity", f"{_quoted(names)} would drop off the moving group", names)
        self._join(join)
        work = join.moving | join.still
        for names in self._fallen(work, (step.onto, *step.hold), step.up, step.table):
            yield Fault("gravity", f"{_quoted(names)} would fall", names)

    def _fallen(
        self, work: frozenset[str], held: Sequence[str], up: Vector, table: float
    ) -> Iterator[tuple[str, ...]]:
        fixed = frozenset().union(*map(self._rigid.subset, held))
        for island in self._islands(work - fixed):
            pairs = tuple(pair for pair in self._contacts if island.intersection(pair))
            if (case := _Case(island, pairs, up, table)) in self._standing:
                continue
            if self._simulate(case, _FEW) and (fallen := self._simulate(case, _MANY)):
                yield fallen
            else:
                self._standing.add(case)

    def _join(self, join: Join) -> None:
        scene, legs = self._scene, legs_of(join.step.path[::-1])
        joints = {frozenset(pair) for pair in scene.plan.assembly.joints}
        for a, b in product(scene.group(join.moving), scene.group(join.still)):
            if {a.name, b.name} in joints:
                self._rigid.merge(a.name, b.name)
            elif box_gap(a, b) <= scene.plan.contact_gap + 5 * scene.noise:
                scene.deadline.check()
                on_a, on_b = bearing(scene, b, a), bearing(scene, a, b)
                found = {(b.name, a.name): on_a, (a.name, b.name): on_b}
                self._contacts |= {pair: each for pair, each in found.items() if len(each.gaps)}
                if pressed(scene, a, b, (on_a, on_b)) or threaded(scene, a, b, legs):
                    self._rigid.merge(a.name, b.name)

    def _islands(self, loose: frozenset[str]) -> list[frozenset[str]]:
        """The sets of loose parts that cannot disturb each other."""
        islands = DisjointSet(sorted(loose))
        for pair in (*self._contacts, *((name, self._rigid[name]) for name in loose)):
            if loose.issuperset(pair):
                islands.merge(*pair)
        return [frozenset(island) for island in islands.subsets()]

    def _simulate(self, case: _Case, trials: int) -> tuple[str, ...]:
        scene, up, play = self._scene, np.array(case.up), PLAY * self._scene.size
        bodies: dict[str, list[str]] = {}
        owner = {name: self._rigid[name] for name in sorted(case.loose)}
        links = []
        for name, root in owner.items():
            bodies.setdefault(root, []).append(name)
            contacts = on_table(scene, scene.pieces[name], up, case.table)
            links.append(Link(name, None, contacts.outermost(trials, play)))
        for own, other in case.pairs:
            if owner.get(own) != owner.get(other):
                if (key := (own, other, trials)) not in self._fewer:
                    self._fewer[key] = self._contacts[own, other].outermost(trials, play)
                links.append(Link(own, other, self._fewer[key]))
        return falling(scene, list(bodies.values()), links, up)


def _quoted(names: Sequence[str]) -> str:
    return listing([repr(name) for name in names])
