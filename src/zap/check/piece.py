"""A part of the plan as a body with probes."""

from functools import cached_property

import numpy as np

from zap.arrays import Floats
from zap.assembly.model import Part
from zap.check.body import Body
from zap.check.probes import Probes, cover
from zap.check.surface import Surface

SKIN, CORE = 0.02, 0.75  # depths under the surface, in tolerances


class Piece(Body):
    """`original` is an earlier instance of the same mesh, whose trees and probes serve again."""

    def __init__(self, part: Part, tolerance: float, original: "Piece | None") -> None:
        super().__init__(original.surface if original else Surface(part.mesh), part.pose)
        self.name, self.part, self.tolerance = part.name, part, tolerance
        self._original = original or self

    @cached_property
    def sides(self) -> tuple[float, float]:
        """The least and the most that its longest side measures, by the box that one takes."""
        principal = np.ptp(self.surface.vertices @ self.surface.principal[1].T, axis=0)
        sides = (self.extent, float((self.high - self.low).max()), float(principal.max()))
        return min(sides), max(sides)

    @cached_property
    def probes(self) -> Probes:
        return self._original._cover.on(self)

    @cached_property
    def skin(self) -> Floats:
        """The probes, barely under the surface."""
        return self.probes.lowered(self, np.minimum(self._original._room, SKIN * self.tolerance))

    @cached_property
    def core(self) -> Floats:
        """The probes, most of the tolerance under the surface."""
        return self.probes.lowered(self, self._original._room)

    @cached_property
    def _cover(self) -> Probes:
        return cover(self.surface)

    @cached_property
    def _room(self) -> Floats:
        return self.probes.room(self, CORE * self.tolerance)
