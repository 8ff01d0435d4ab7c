"""Which parts must be held for the work to stand."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from zap.arrays import Vector
from zap.assembly.limits import MAX_HELD
from zap.bitsets import around, components, mask_of, members
from zap.product.liaisons import LiaisonGraph
from zap.stability.simulation import falling
from zap.stability.statics import Statics
from zap.stability.supports import find_supports

_SUSPECTS = 6  # parts tried as the one to hold
_LARGE = 12  # loose parts


class Load(NamedTuple):
    """The work as it stands, or is carried if the table is at minus infinity."""

    work: int
    fixed: int
    up: Vector
    table: float

    def holding(self, parts: int) -> "Load":
        return self._replace(fixed=self.fixed | parts & self.work)


class Stability:
    """Each answer depends only on its question."""

    def __init__(self, graph: LiaisonGraph) -> None:
        self._graph, self._solids = graph, graph.solids
        self._supports = cache(lambda up: find_supports(graph, np.array(up)))
        self._statics = cache(lambda up: Statics(graph, np.array(up), self._supports(up)))
        self._rests = cache(
            lambda part, among, up, table: self._statics(up).rests(part, among, table)
        )
        self._solved, self._simulated = cache(self._solve), cache(self._simulate)
        self._stranded = cache(self._find_stranded)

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
        suspects = [1 << part for part in self._suspects(loads[0].holding(held), fell)]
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
        work, fixed, up, table = island
        return falling(self._graph, self._supports(up), np.array(up), table, work & ~fixed, fixed)

    def _islands(self, load: Load) -> list[Load]:
        """Loose parts that touch, with the fixed ones round them. Each stands or falls alone."""
        neighbours = self._graph.neighbours
        islands = []
        for loose in components(load.work & ~load.fixed, neighbours):
            fixed = around(loose, neighbours) & load.fixed
            islands.append(Load(loose | fixed, fixed, load.up, load.table))
        return islands

    def _shares(self, load: Load) -> dict[int, float]:
        return {i: share for each in self._islands(load) for i, share in self._solved(each).items()}

    def _solve(self, island: Load) -> dict[int, float]:
        self._solids.deadline.check()
        if stranded := self._stranded(island):
            return dict.fromkeys(members(stranded), 1.0)
        return self._statics(island.up).unsupported(island.work, island.fixed, island.table)

    def _find_stranded(self, island: Load) -> int:
        """In a large island, the parts that fall whatever else is held. It spares most programs."""
        work, fixed, up, table = island
        if (work & ~fixed).bit_count() < _LARGE:
            return 0
        near = self._graph.neighbours
        loose = members(work & ~fixed)
        return mask_of(i for i in loose if not self._rests(i, near[i] & work, up, table))

    def _fewest(self, load: Load, most: int) -> int | None:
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
        lowest = sorted(solids.largest(loose), key=lambda part: solids.span(1 << part, up)[0])
        return [*lowest, *solids.largest(beside)][:_SUSPECTS]

    def _enough(self, load: Load) -> int:
        held = 0
        while loose := self.unsupported(load.holding(held)):
            held |= loose
        return held
