"""Which parts must be held for the work to stand."""

from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from zap.arrays import Vector
from zap.assembly.limits import MAX_HELD
from zap.bitsets import around, components, mask_of, members
from zap.twin.bearings import Bearings, find_bearings
from zap.twin.fit import Fit
from zap.twin.gravity import falling
from zap.twin.statics import Statics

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


class Support:
    def __init__(self, fit: Fit) -> None:
        self._fit = fit
        self._bearings: dict[Vector, Bearings] = {}
        self._statics: dict[Vector, Statics] = {}
        self._solved: dict[Load, dict[int, float]] = {}
        self._simulated: dict[Load, int] = {}
        self._rests = cache(self._rests_among)

    def unsupported(self, load: Load) -> int:
        """The parts that static equilibrium, or an earlier simulation, does not let stand."""
        return mask_of(self._shares(load))

    def holds(self, loads: list[Load], most: int | None, simulated: bool) -> int | None:
        """Few parts to hold so that every load stands, or None if it takes more than `most`."""
        certain, tried = 0, set()
        while most is None or certain.bit_count() <= most:
            held = certain
            for load in loads:
                spare = None if most is None else most - held.bit_count()
                if (more := self._static_holds(load.holding(held), spare)) is None:
                    return None
                held |= more
            if not simulated or not (fell := self.fallen(loads, held)):
                return held
            if held in tried:
                certain = held | fell
            tried.add(held)
        return None

    def fallen(self, loads: list[Load], held: int) -> int:
        """The parts that fall in MuJoCo, under the first load that fails."""
        return next(filter(None, (self._simulate(load.holding(held)) for load in loads)), 0)

    def _static_holds(self, load: Load, most: int | None) -> int | None:
        held = 0
        for island in self._islands(load):
            spare = MAX_HELD if most is None else most - held.bit_count()
            found = self._fewest(island, spare)
            if found is None and most is not None:
                return None
            held |= self._enough(island) if found is None else found
        return held

    def _simulate(self, load: Load) -> int:
        fell = 0
        for island in self._islands(load):
            if island not in self._simulated:
                self._fit.deadline.check()
                work, fixed, up, table = island
                bearings = self._bearings_for(up)
                found = falling(self._fit, bearings, np.array(up), table, work & ~fixed, fixed)
                self._simulated[island] = found
            fell |= self._simulated[island]
        return fell

    def _islands(self, load: Load) -> list[Load]:
        """Loose parts that touch, with the fixed ones round them. Each stands or falls alone."""
        neighbours = self._fit.neighbours
        islands = []
        for loose in components(load.work & ~load.fixed, neighbours):
            fixed = around(loose, neighbours) & load.fixed
            islands.append(Load(loose | fixed, fixed, load.up, load.table))
        return islands

    def _shares(self, load: Load) -> dict[int, float]:
        shares = {}
        for island in self._islands(load):
            if stranded := self._stranded(island):
                self._solved[island] = dict.fromkeys(members(stranded), 1.0)
            if island not in self._solved:
                self._fit.deadline.check()
                statics = self._statics_for(island.up)
                self._solved[island] = statics.unsupported(island.work, island.fixed, island.table)
            fell = self._fit.largest(self._simulated.get(island, 0))
            shares.update(self._solved[island] or dict.fromkeys(fell, 1.0))
        return shares

    def _stranded(self, island: Load) -> int:
        """In a large island, the parts that fall whatever else is held. It spares most programs."""
        work, fixed, up, table = island
        if (work & ~fixed).bit_count() < _LARGE:
            return 0
        near = self._fit.neighbours
        loose = members(work & ~fixed)
        return mask_of(i for i in loose if not self._rests(i, near[i] & work, up, table))

    def _rests_among(self, part: int, others: int, up: Vector, table: float) -> bool:
        return self._statics_for(up).rests(part, others, table)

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
        fit, up = self._fit, np.array(load.up)
        beside = around(loose, fit.neighbours) & load.work & ~load.fixed & ~loose
        lowest = sorted(fit.largest(loose), key=lambda part: fit.span(1 << part, up)[0])
        return [*lowest, *fit.largest(beside)][:_SUSPECTS]

    def _enough(self, load: Load) -> int:
        held = 0
        while loose := self.unsupported(load.holding(held)):
            held |= loose
        return held

    def _bearings_for(self, up: Vector) -> Bearings:
        if up not in self._bearings:
            self._bearings[up] = find_bearings(self._fit, np.array(up))
        return self._bearings[up]

    def _statics_for(self, up: Vector) -> Statics:
        if up not in self._statics:
            self._statics[up] = Statics(self._fit, np.array(up), self._bearings_for(up))
        return self._statics[up]
