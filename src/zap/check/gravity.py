"""Whether the work stands after each step."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from zap.assembly.plan import Join, Step
from zap.check.body import box_gap
from zap.check.contacts import Contacts, bearing, on_table
from zap.check.fits import pressed, threaded
from zap.check.legs import legs_of
from zap.check.result import Fault
from zap.check.scene import Scene
from zap.check.simulation import PLAY, Link, falling

_TRIALS = (16, 200)  # few contacts are quick, and many confirm a fall


class Gravity:
    """Call `after` with each step in turn."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._rigid = DisjointSet(scene.pieces)  # parts that hold each other
        self._contacts: dict[tuple[str, str], Contacts] = {}
        self._fewer: dict[tuple[str, str, int], Contacts] = {}
        self._standing: set[object] = set()

    def after(self, join: Join) -> Iterator[Fault]:
        self._join(join)
        step, work = join.step, join.moving | join.still
        fixed = frozenset().union(*(self._rigid.subset(name) for name in (step.onto, *step.hold)))
        for island in self._islands(work - fixed):
            pairs = [pair for pair in self._contacts if island.intersection(pair)]
            case = (island, tuple(pairs), step.up, step.table)
            if case in self._standing:
                continue
            for trials in _TRIALS:
                if not (fallen := self._simulate(island, pairs, step, trials)):
                    self._standing.add(case)
                    break
            else:
                verb = "falls" if len(fallen) == 1 else "fall"
                reason = f"{', '.join(map(repr, fallen))} {verb} under gravity"
                yield Fault("gravity", reason, fallen)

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

    def _simulate(
        self, island: frozenset[str], pairs: list[tuple[str, str]], step: Step, trials: int
    ) -> tuple[str, ...]:
        scene, up, play = self._scene, np.array(step.up), PLAY * self._scene.size
        bodies: dict[str | None, list[str]] = {}
        owner = {name: self._rigid[name] for name in sorted(island)}
        links = []
        for name, root in owner.items():
            bodies.setdefault(root, []).append(name)
            contacts = on_table(scene, scene.pieces[name], up, step.table)
            links.append(Link(name, None, contacts.outermost(trials, play)))
        for own, other in pairs:
            if owner.get(own) != owner.get(other):
                if (key := (own, other, trials)) not in self._fewer:
                    self._fewer[key] = self._contacts[own, other].outermost(trials, play)
                links.append(Link(own, other, self._fewer[key]))
        return falling(scene, list(bodies.values()), links, up)
