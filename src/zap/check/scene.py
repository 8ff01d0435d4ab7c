"""A plan's parts as bodies, with what has been measured about them so far."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from zap.arrays import Bools, Floats, Ints
from zap.assembly.model import Mesh
from zap.assembly.plan import MAX_TOLERANCE, Plan
from zap.check.body import Body, box_gap
from zap.check.probes import Probes, around, cover
from zap.deadline import Deadline


class Piece(Body):
    """A body with its probes."""

    def __init__(self, name: str, mesh: Mesh, spacing: float, tolerance: float) -> None:
        super().__init__(name, mesh)
        self._spacing, self._tolerance = spacing, tolerance

    @cached_property
    def probes(self) -> Probes:
        return cover(self, self._spacing)

    @cached_property
    def skin(self) -> Floats:
        """The probes, barely under the surface."""
        return self.probes.sunk(self, 0.02 * self._tolerance)

    @cached_property
    def core(self) -> Floats:
        """The probes, most of the tolerance under the surface."""
        return self.probes.sunk(self, 0.75 * self._tolerance)


class _Sinking(NamedTuple):
    """How one part's surface lies inside another."""

    depth: float
    point: Floats
    own: Ints  # its triangles that are well inside
    theirs: Ints  # the other part's triangles that those are nearest to


@dataclass(frozen=True)
class Overlap:
    """Of two parts when assembled."""

    depth: float
    point: Floats
    between: dict[str, Bools]  # for each part, the triangles of the faces that overlap


class Scene:
    def __init__(self, plan: Plan, deadline: Deadline) -> None:
        self.plan, self.deadline = plan, deadline
        self.size = plan.assembly.size
        self.noise = 2e-6 * self.size  # of float32 coordinates
        self.tolerance = max(plan.tolerance, 10 * self.noise)
        spacing = 1.5 * MAX_TOLERANCE * self.size
        self.pieces = {
            part.name: Piece(part.name, part.placed, spacing, self.tolerance)
            for part in plan.assembly.parts
        }
        self._overlaps: dict[frozenset[Piece], Overlap] = {}

    def group(self, names: frozenset[str]) -> list[Piece]:
        return [self.pieces[name] for name in sorted(names)]

    def touch(self, first: Piece, second: Piece) -> bool:
        """Whether the two are within the contact gap when assembled."""
        gap = self.plan.contact_gap + 5 * self.noise
        return box_gap(first, second) <= gap and (
            first.distance(second)[0] <= gap or self.overlap(first, second).depth > 0
        )

    def overlap(self, first: Piece, second: Piece) -> Overlap:
        key = frozenset((first, second))
        if key not in self._overlaps:
            self.deadline.check()
            self._overlaps[key] = self._measure(first, second)
        return self._overlaps[key]

    def _measure(self, first: Piece, second: Piece) -> Overlap:
        if box_gap(first, second) > -self.noise:
            return Overlap(0.0, first.centre, {})
        pair = (first, second)
        inside = [a.probes[b.depth(a.skin) > 0] for a, b in (pair, pair[::-1])]
        # A small part finds the place where a large one, with few probes there, is inside it.
        one = self._sinking(first, inside[0] + self._under(first, inside[1]), second)
        two = self._sinking(second, inside[1] + self._under(second, inside[0]), first)
        between = {
            piece.name: np.isin(piece.patches, piece.patches[np.concatenate([a.own, b.theirs])])
            for piece, a, b in ((first, one, two), (second, two, one))
        }
        deepest = max(one, two, key=lambda sinking: sinking.depth)
        return Overlap(deepest.depth, deepest.point, between)

    def _under(self, piece: Piece, probes: Probes) -> Probes:
        return around(
            piece, probes.points[:: len(probes.points) // 2000 + 1], self.tolerance / 4, 1
        )

    def _sinking(self, piece: Piece, probes: Probes, other: Piece) -> _Sinking:
        depths = other.depth(probes.points)
        deep = probes[depths > self.tolerance / 2]
        radius = max(depths.max(initial=0.0), self.tolerance)
        while len(depths) and radius > self.tolerance / 50:  # climb from the deepest probes
            best = np.argsort(depths)[-24:]
            nearby = around(piece, probes.points[best], radius, 12)
            probes = probes[best] + nearby
            depths = np.concatenate([depths[best], other.depth(nearby.points)])
            radius *= 0.7
        point = probes.points[depths.argmax()] if len(depths) else piece.centre
        nearest = other.nearest(deep.points).triangle
        return _Sinking(float(depths.max(initial=0.0)), point, deep.triangles, nearest)
