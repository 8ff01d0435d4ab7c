"""Shafts in holes that are really drawn, and in line with them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from zap.arrays import Bools, Floats, cross, norm
from zap.assembly.limits import THREAD_HOLE, least_hole
from zap.assembly.model import Part
from zap.assembly.plan import ConnectionKind
from zap.geometry.motion import turn
from zap.geometry.rounds import Round, rounds_of
from zap.geometry.surface import Surface

_PARALLEL = np.cos(np.radians(4))
_IN_LINE = 0.15  # of the radius
_LOOSEST = 1.25  # times the shaft's radius: a wider hole does not guide it
_NOMINAL, _NUT = 1.02, 1.15  # the widest that a tapped hole and a nut's are drawn
_MEASURABLE = 1e-3, 2e-6  # an interference: as a share of the radius, and in metres
_SAME_PITCH = 0.1


@dataclass(frozen=True, eq=False)
class Fit:
    """A shaft of one part in a hole of another."""

    shaft: Round
    hole: Round
    shaft_part: Part
    hole_part: Part

    @cached_property
    def span(self) -> tuple[float, float]:
        """The stretch of the hole, from its start, that the shaft is in."""
        low, high = sorted(self.heights(np.array([self.shaft.start, self.shaft.end])))
        return max(low, 0.0), min(high, self.hole.length)

    @cached_property
    def offset(self) -> float:
        """How far the axes are apart there."""
        ends = self.hole.start + np.outer(self.span, self.hole.axis)
        return float(_radii(self.shaft, ends).max())

    @property
    def interference(self) -> float:
        """On the radius. Negative for a clearance."""
        return self.shaft.radius - self.hole.radius

    @property
    def rubs(self) -> bool:
        """Whether the two walls cross, if only by their facets."""
        return self.shaft.radius + self.offset > min(self.hole.radius, self.hole.root)

    @property
    def screws(self) -> bool:
        """Whether both threads are modelled and engage, so that it goes in only by turning."""
        leads = self.shaft.lead, self.hole.lead
        return self.interference > 0 and abs(leads[0] - leads[1]) < _SAME_PITCH * abs(leads[0])

    @property
    def twist(self) -> Floats:
        """One radian of screwing. The hole guides it."""
        return turn(self.hole.axis, self.hole.start, (self.shaft.lead + self.hole.lead) / 2)

    @property
    def kind(self) -> ConnectionKind:
        ratio, screw = self.hole.radius / self.shaft.radius, self.shaft_part.kind == "screw"
        tight = self.interference > max(_MEASURABLE[0] * self.hole.radius, _MEASURABLE[1])
        if self.screws or (tight and self.shaft.lead):
            return "thread"
        if screw and self._on_shank:
            nut = self.hole_part.kind in ("nut", "insert")
            tapped = tight or (ratio <= _NOMINAL and self._at_tip)
            return "thread" if tapped or (nut and ratio <= _NUT) else "sliding"
        seated = self.shaft_part.kind == "insert" and ratio <= _NOMINAL
        return "press" if tight or seated else "sliding"

    def heights(self, points: Floats) -> Floats:
        return (points - self.hole.start) @ self.hole.axis

    def explains(self, points: Floats, margin: float) -> Bools:
        """Which points lie between the hole's wall and the shaft's."""
        (low, high), (inner, outer) = self.span, self._shell(margin)
        heights, radii = self.heights(points), _radii(self.hole, points)
        reach = outer - inner  # for chamfers and the ends of threads
        along = (heights > low - reach) & (heights < high + reach)
        return along & (radii > inner) & (radii < outer)

    def faces(self, surface: Surface, margin: float) -> Bools:
        """The triangles of either part that the other's wall may pass through."""
        inner, outer = self._shell(margin)
        radii = _radii(self.hole, surface.vertices)[surface.faces]
        faces: Bools = (radii.min(axis=1) < outer) & (radii.max(axis=1) > inner)
        return faces

    def _shell(self, margin: float) -> tuple[float, float]:
        radii = self.shaft.radius, self.shaft.root, self.hole.radius, self.hole.root
        return min(radii) - self.offset - margin, max(radii) + self.offset + margin

    @property
    def _on_shank(self) -> bool:
        """A screw's head in its counterbore is no thread."""
        widest = _radii(self.shaft, self.shaft_part.placed.vertices).max()
        shafts = [each for each in rounds_of(self.shaft_part.mesh) if not each.hole]
        return bool(self.shaft.radius < 0.9 * widest or len(shafts) == 1)

    @property
    def _at_tip(self) -> bool:
        """Only there may a hole of the screw's own size be tapped: others it passes through."""
        points = self.shaft_part.placed.vertices
        heights = self.heights(points)
        head = heights[_radii(self.shaft, points).argmax()]
        tip = heights.min() if head > (heights.min() + heights.max()) / 2 else heights.max()
        return bool(np.abs(np.array(self.span) - tip).min() < self.shaft.radius)


def find_fits(first: Part, second: Part) -> tuple[Fit, ...]:
    return (*_shafts_in_holes(first, second), *_shafts_in_holes(second, first))


def _shafts_in_holes(male: Part, female: Part) -> Iterator[Fit]:
    holes = [each for each in rounds_of(female.mesh) if each.hole]
    shafts = [each for each in rounds_of(male.mesh) if not each.hole] if holes else []
    if not shafts:
        return
    placed = [
        [each.moved(p.pose) for each in found] for found, p in ((shafts, male), (holes, female))
    ]
    for shaft, hole in product(*placed):
        least = THREAD_HOLE if shaft.lead or shaft.knurled else least_hole(male)
        if not least * (1 - 1e-4) <= hole.radius / shaft.radius <= _LOOSEST:
            continue
        if abs(shaft.axis @ hole.axis) > _PARALLEL:
            fit = Fit(shaft, hole, male, female)
            engaged = fit.span[1] - fit.span[0] > 0.05 * hole.radius
            if engaged and fit.offset <= max(_IN_LINE * hole.radius, -fit.interference):
                yield fit


def _radii(around: Round, points: Floats) -> Floats:
    return norm(cross(points - around.start, around.axis))
