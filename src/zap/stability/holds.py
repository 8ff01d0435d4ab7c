"""Which parts must be held for the work to stand."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from zap.arrays import Vector
from zap.assembly.limits import MAX_HELD
from zap.bitsets import around, components, mask_of, members
from zap.stability.bonds import Bonds, Joints
from zap.stability.simulation import falling
from zap.stability.statics import Statics
from zap.stability.supports import find_supports

_SUSPECTS = 6  # parts tried as the one to hold
_LARGE = 20  # parts; with fewer, a program is as quick as the test that would spare it


class Load(NamedTuple):
    """The work as it stands, or is carried if the table is at minus infinity."""

    work: int
    fixed: int
    up: Vector
    table: float
    joints: Joints = frozenset()

    def holding(self, parts: int) -> "Load":
        return self._replace(fixed=self.fixed | parts & self.work)


class Stability:
    """Each answer depends only on its question."""

    def __init__(self, bonds: Bonds) -> None:
        graph = bonds.graph
        self._bonds, self._graph, self._solids = bonds, graph, graph.solids
        self._supports = cache(lambda up: find_supports(graph, np.array(up)))
        self._statics = cache(lambda up: Statics(graph, np.array(up), self._supports(up)))
        self._rests = cache(
            lambda part, among, up, table: self._statics(up).rests(part, among, table)
        )
        self._solved, self._simulated = cache(self._solve), cache(self._simulate)
        self._stranded, self._islands = cache(self._find_stranded), lru_cache(4096)(self._divide)
        self._fewest, self._enough = cache(self._find_fewest), cache(self._find_enough)

    def unsupported(self, load: Load) -> int:
        """The parts that static equilibrium does not let stand."""
        return mask_of(self._shares(load))

    def holds(self, loads: Sequence[Load], most: int | None, simulated: bool) -> int | None:
        """Few parts to hold so that every load stands, or None if it takes more than `most`."""
        certain = 0
        while most is None or certain.bit_count() <= most:
            held = certain
            for load in loads:
                spare = None if most is None else most - held.bit_count()
                if (more := self._static_holds(load.holding(held), spare)) is None:
                    return None
                held |= more
            if not simulated or not (fell := self.fallen(loads, held)):
                return held
            certain |= self._steadying(loads, held, fell)
        return None

    def fallen(self, loads: Sequence[Load], held: int) -> int:
        """The parts that fall in MuJoCo, under the first load that fails."""
        for load in loads:
            if fell := sum(map(self._simulated, self._islands(load.holding(held)))):
                return fell
        return 0

    def _steadying(self, loads: Sequence[Load], held: int, fell: int) -> int:
        """One part whose hold stops a fall, if there is one, or else the lowest that fell."""
        failing = next(load for load in loads if self.fallen([load], held))
        suspects = [1 << part for part in self._suspects(failing.holding(held), fell)]
        return next((s for s in suspects[:3] if not self.fallen(loads, held | s)), suspects[0])

    def _static_holds(self, load: Load, most: int | None) -> int | None:
        held = 0
        for island in self._islands(load):
            spare = MAX_HELD if most is None else most - held.bit_count()
            found = self._fewest(island, spare)
            if found is None and most is not None:
                return None
            held |= self._enough(island) if found is None else found
        return held

    def _simulate(self, island: Load) -> int:
        self._solids.deadline.check()
        supports, up = self._supports(island.up), np.array(island.up)
        return falling(self._solids, supports, up, island.table, self._loose(island), island.fixed)

    def _loose(self, island: Load) -> tuple[int, ...]:
        return self._bonds.bodies(island.work & ~island.fixed, island.joints)

    def _divide(self, load: Load) -> list[Load]:
        """Loose parts that touch, with the fixed ones round them. Each stands or falls alone."""
        neighbours, islands = self._graph.neighbours, []
        still = self._bonds.attached(load.fixed, load.work, load.joints)
        for loose in components(load.work & ~still, neighbours):
            fixed = around(loose, neighbours) & still
            joints = frozenset((i, j) for i, j in load.joints if loose >> i & loose >> j & 1)
            islands.append(Load(loose | fixed, fixed, load.up, load.table, joints))
        return islands

    def _shares(self, load: Load) -> dict[int, float]:
        return {i: share for each in self._islands(load) for i, share in self._solved(each).items()}

    def _solve(self, island: Load) -> dict[int, float]:
        self._solids.deadline.check()
        if stranded := self._stranded(island):
            return dict.fromkeys(members(stranded), 1.0)
        work, fixed, up, table, _ = island
        return self._statics(up).unsupported(work, fixed, self._loose(island), table)

    def _find_stranded(self, island: Load) -> int:
        """The parts that fall whatever else is held. It spares most programs."""
        work, _, up, table, _ = island
        near = self._graph.neighbours
        alone = members(sum(body for body in self._loose(island) if body.bit_count() == 1))
        if len(self._solids) < _LARGE:
            return 0
        return mask_of(i for i in alone if not self._rests(i, near[i] & work, up, table))

    def _find_fewest(self, load: Load, most: int) -> int | None:
        if needed := self._stranded(load):
            spare = most - needed.bit_count()
            more = self._static_holds(load.holding(needed), spare) if spare >= 0 else None
            return None if more is None else needed | more
        loose = self.unsupported(load)
        if not loose or not most:
            return None if loose else 0
        suspects = self._suspects(load, loose)
        for count in range(1, most + 1):
            for chosen in combinations(suspects, count):
                if not self.unsupported(load.holding(mask_of(chosen))):
                    return mask_of(chosen)
            # Pairs are tried among the parts that helped most alone.
            suspects.sort(key=lambda part: sum(self._shares(load.holding(1 << part)).values()))
            del suspects[4:]
        return None

    def _suspects(self, load: Load, loose: int) -> list[int]:
        """The parts that fall, lowest first, and then those that they may be toppling."""
        solids, up = self._solids, np.array(load.up)
        beside = around(loose, self._graph.neighbours) & load.work & ~load.fixed & ~loose
        bodies = self._bonds.bodies(load.work, load.joints)
        fallen = mask_of(solids.largest(body)[0] for body in bodies if body & loose)
        others = mask_of(solids.largest(body)[0] for body in bodies if body & beside)
        others &= ~fallen & ~self._bonds.attached(load.fixed, load.work, load.joints)
        lowest = sorted(solids.largest(fallen), key=lambda part: solids.span(1 << part, up)[0])
        return [*lowest, *solids.largest(others)][:_SUSPECTS]

    def _find_enough(self, island: Load) -> int:
        """Those that can never rest, or else the lowest that falls, and so on."""
        if (island.work & ~island.fixed).bit_count() > _LARGE:  # too many to choose among
            held = 0
            while loose := self.unsupported(island.holding(held)):
                held |= loose
            return held
        loose = self.unsupported(island)
        held = self._stranded(island) or 1 << self._suspects(island, loose)[0]
        return held | (self._static_holds(island.holding(held), None) or 0)
