"""The parts in their assembled places, by index. A set of them is a bit mask."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from zap.arrays import Floats
from zap.assembly.limits import contact_gap, default_tolerance
from zap.assembly.model import Assembly
from zap.bitsets import mask_of, members
from zap.deadline import Deadline
from zap.geometry.solid import Solid

Link = tuple[int, int]  # two part indices, the lower first


class Solids:
    def __init__(
        self,
        assembly: Assembly,
        tolerance: float | None,
        deadline: Deadline,
        earlier: "Solids | None" = None,
    ) -> None:
        """What `earlier` has worked out about the same parts is used again."""
        self.assembly, self._given, self.deadline = assembly, tolerance, deadline
        self.names, self.size = assembly.names, assembly.size
        # A hair under the format's limit, so that single-precision meshes cannot tip it over.
        self.tolerance = tolerance or default_tolerance(self.size * (1 - 1e-4))
        self.index = {name: index for index, name in enumerate(self.names)}
        self.everything = (1 << len(self.names)) - 1
        usable = earlier and earlier.tolerance == self.tolerance
        self.known: dict[Any, Any] = earlier.known if earlier and usable else {}
        for part in assembly.parts:
            deadline.check()
            if part not in self.known:
                self.known[part] = Solid(part.placed, self.tolerance)
        self.all: list[Solid] = [self.known[part] for part in assembly.parts]
        # Each part's contact gap with the table. A pair has the lesser of its two.
        self.gaps = np.array([contact_gap(s.box.sides.max(), self.size) for s in self.all])
        self.separation = _box_separation(self.all)
        self._spans: dict[tuple[int, bytes], tuple[float, float]] = {}

    def changed(self, assembly: Assembly) -> "Solids":
        return Solids(assembly, self._given, self.deadline, self)

    def only(self, parts: int) -> "Solids":
        """Some of the parts, numbered anew, with the whole product's tolerance and gaps."""
        chosen = list(members(parts))
        alone = Assembly(self.assembly.name, tuple(self.assembly.parts[i] for i in chosen))
        solids = Solids(alone, self.tolerance, self.deadline, self)
        solids.gaps = self.gaps[chosen]
        return solids

    def __getitem__(self, index: int) -> Solid:
        return self.all[index]

    def __len__(self) -> int:
        return len(self.all)

    def gap(self, i: int, j: int) -> float:
        return float(min(self.gaps[i], self.gaps[j]))

    def link(self, names: Iterable[str]) -> Link:
        i, j = sorted(self.index[name] for name in names)
        return i, j

    def mask(self, names: Iterable[str]) -> int:
        return mask_of(self.index[name] for name in names)

    def named(self, parts: int) -> tuple[str, ...]:
        return tuple(self.names[index] for index in members(parts))

    def spoken(self, *names: str) -> tuple[str, ...]:
        """What a person calls each: its label, unless another of them has the same."""
        labels = [self.assembly.parts[self.index[name]].label or name for name in names]
        return tuple(labels) if len(set(labels)) == len(labels) else names

    def of_kind(self, *kinds: str) -> int:
        return mask_of(i for i, part in enumerate(self.assembly.parts) if part.kind in kinds)

    def largest(self, parts: int) -> list[int]:
        """The members by falling volume. Rounding keeps copies in the source's order."""
        return sorted(members(parts), key=lambda i: -float(f"{self.all[i].bulk.volume:.3g}"))

    def span(self, parts: int, direction: Floats) -> tuple[float, float]:
        """The least and greatest height of a set of parts along `direction`."""
        if parts & parts - 1:
            lows, highs = zip(*(self.span(1 << i, direction) for i in members(parts)), strict=True)
            return min(lows), max(highs)
        key = parts, direction.tobytes()
        if key not in self._spans:
            heights = self.all[parts.bit_length() - 1].surface.vertices @ direction
            self._spans[key] = float(heights.min()), float(heights.max())
        return self._spans[key]


def _box_separation(solids: list[Solid]) -> Floats:
    """How far apart each pair is at least. Negative if their boxes may overlap."""
    corners = np.stack([solid.box.corners for solid in solids])
    separation = np.empty((len(solids), len(solids)))
    for index, box in enumerate(solid.box for solid in solids):
        local = corners @ box.axes.T
        gaps = np.maximum(local.min(axis=1) - box.high, box.low - local.max(axis=1))
        separation[index] = gaps.max(axis=1)
    return np.maximum(separation, separation.T)
