"""The liaison graph: one edge for each pair of parts that touch."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from zap.arrays import as_vector
from zap.assembly.assumption import Assumption
from zap.assembly.plan import Connection, Interference
from zap.bitsets import around, mask_of, members
from zap.geometry.allowance import Allowance
from zap.geometry.contacts import Points
from zap.geometry.pair import Pair
from zap.product.liaison import Liaison, across_gap, classify
from zap.product.solids import Link, Solids


@dataclass(frozen=True, eq=False)
class Excuse:
    """Collisions that a pair is allowed beyond its liaison's, with its first part as the first."""

    parts: tuple[str, str]
    allowances: tuple[Allowance, ...]
    assumption: Assumption | None = None  # None if they stay within the tolerance


@dataclass(frozen=True, eq=False)
class LiaisonGraph:
    """It never changes: an assumption gives a new graph."""

    solids: Solids
    liaisons: Mapping[Link, Liaison]
    assumptions: tuple[Assumption, ...] = ()
    excuses: tuple[Excuse, ...] = ()
    _pairs: dict[tuple[int, int], Pair] = field(default_factory=dict)

    @classmethod
    def of(cls, solids: Solids) -> "LiaisonGraph":
        near = solids.separation <= np.minimum.outer(solids.gaps, solids.gaps)
        declared = set(map(solids.link, solids.assembly.joints))
        liaisons = {}
        for i, j in np.argwhere(np.triu(near, 1)).tolist():
            if liaison := classify(solids, i, j, solids.gap(i, j)):
                liaisons[i, j] = (
                    replace(liaison, kind="declared") if (i, j) in declared else liaison
                )
        return cls(solids, liaisons)

    def assuming(self, assumption: Assumption) -> "LiaisonGraph":
        """For one that excuses no collision."""
        liaisons = dict(self.liaisons)
        if assumption.kind == "gap":
            link = self.solids.link(assumption.parts)
            liaisons[link] = across_gap(self.solids, *link, assumption.depth or 0.0)
        elif assumption.kind == "joint":
            link = self.solids.link(assumption.parts)
            liaisons[link] = replace(liaisons[link], kind="declared")
        return replace(self, liaisons=liaisons, assumptions=(*self.assumptions, assumption))

    def excusing(self, excuse: Excuse) -> "LiaisonGraph":
        made = (*self.assumptions, *filter(None, [excuse.assumption]))
        pairs = self._other_pairs(excuse)
        return replace(self, assumptions=made, excuses=(*self.excuses, excuse), _pairs=pairs)

    def without(self, excuse: Excuse) -> "LiaisonGraph":
        made = tuple(each for each in self.assumptions if each is not excuse.assumption)
        excuses = tuple(each for each in self.excuses if each is not excuse)
        return replace(self, assumptions=made, excuses=excuses, _pairs=self._other_pairs(excuse))

    @cached_property
    def neighbours(self) -> list[int]:
        """For each part, those that it touches."""
        return self._adjacent(list(self.liaisons))

    @cached_property
    def holding(self) -> list[int]:
        """For each part, those that it stays on whichever way is up."""
        return self._adjacent([link for link, liaison in self.liaisons.items() if liaison.holds])

    def liaison(self, i: int, j: int) -> Liaison | None:
        return self.liaisons.get((min(i, j), max(i, j)))

    def touches(self, moving: int, still: int) -> bool:
        return bool(around(moving, self.neighbours) & still)

    def between(self, moving: int, still: int) -> Iterator[tuple[int, int, Liaison]]:
        for i in members(moving):
            for j in members(self.neighbours[i] & still):
                yield i, j, self.liaisons[min(i, j), max(i, j)]

    def screws(self, moving: int, still: int) -> bool:
        """Whether modelled threads engage between two sets of parts."""
        return any(fit.screws for *_, each in self.between(moving, still) for fit in each.fits)

    def pair(self, i: int, j: int) -> Pair:
        """Part `i` moving past part `j`."""
        if (i, j) not in self._pairs:
            self._pairs[i, j] = self.pair(j, i).flipped() if i > j else self._new_pair(i, j)
        return self._pairs[i, j]

    def points(self, moving: int, still: int) -> Points:
        """The contacts between two sets of parts, with normals into `moving`."""
        found = [Points.none()]
        for i, j, liaison in self.between(moving, still):
            found.append(liaison.contact.points if i < j else liaison.contact.points.flipped())
        return Points.joined(found)

    @property
    def contact_gap(self) -> float:
        """The largest in use."""
        return float(self.solids.gaps.max())

    def connections(self) -> tuple[Connection, ...]:
        names = self.solids.names
        return tuple(
            Connection((names[i], names[j]), liaison.kind, liaison.holds)
            for (i, j), liaison in self.liaisons.items()
        )

    def interferences(self) -> tuple[Interference, ...]:
        names = self.solids.names
        return tuple(
            Interference((names[i], names[j]), found.depth, as_vector(found.point))
            for (i, j), liaison in self.liaisons.items()
            if (found := liaison.overlap) and found.depth > self.solids.tolerance
        )

    def _adjacent(self, links: list[Link]) -> list[int]:
        adjacent = [0] * len(self.solids)
        for i, j in links:
            adjacent[i] |= 1 << j
            adjacent[j] |= 1 << i
        return adjacent

    def _new_pair(self, i: int, j: int) -> Pair:
        solids, liaison = self.solids, self.liaisons.get((i, j))
        allowances = [*liaison.allowances] if liaison else []
        for excuse in self.excuses:
            if solids.link(excuse.parts) == (i, j):
                in_order = excuse.parts[0] == solids.names[i]
                allowances += [each if in_order else each.flipped() for each in excuse.allowances]
        overlap = liaison.overlap if liaison else None
        return Pair(solids[i], solids[j], solids.deadline, overlap, tuple(allowances))

    def _other_pairs(self, excuse: Excuse) -> dict[tuple[int, int], Pair]:
        named = self.solids.mask(excuse.parts)
        return {key: pair for key, pair in self._pairs.items() if mask_of(key) != named}
