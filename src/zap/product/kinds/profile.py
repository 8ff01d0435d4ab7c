"""A part as a lathe sees it: its radii inside and out, by ray probes round an axis."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from zap.arrays import Floats, as_vector, dot, frame
from zap.geometry.rounds import Round
from zap.geometry.rounds.polar import Line
from zap.geometry.surface import Surface
from zap.product.kinds.standard import StandardPart

_ANGLES = (np.arange(72) + 0.37) * 2 * np.pi / 72
_LEVELS = (np.arange(24) + 0.5) / 24


@dataclass(frozen=True)
class Profile:
    """Heights run from 0 at one end of the part to `length` at the other."""

    surface: Surface
    line: Line
    length: float
    radius: float  # the greatest
    rounds: tuple[Round, ...]  # all of the part's

    @classmethod
    def of(cls, surface: Surface, line: Line, rounds: tuple[Round, ...]) -> "Profile":
        heights = line.height(surface.vertices)
        line = Line(line.point + heights.min() * line.axis, line.axis)
        radius = float(line.distance(surface.vertices).max())
        return cls(surface, line, float(np.ptp(heights)), radius, rounds)

    def reversed(self) -> "Profile":
        return replace(self, line=Line(self.at(self.length), -self.line.axis))

    def at(self, height: float) -> Floats:
        return self.line.point + height * self.line.axis

    def span(self, found: Round) -> tuple[float, float]:
        low, high = sorted(float(self.line.height(end)) for end in (found.start, found.end))
        return low, high

    @cached_property
    def coaxial(self) -> list[Round]:
        ends = [self.line.distance(np.stack([r.start, r.end])).max() for r in self.rounds]
        return [r for r, off in zip(self.rounds, ends, strict=True) if off < 0.043 * r.radius]

    @property
    def shafts(self) -> list[Round]:
        return [found for found in self.coaxial if not found.hole]

    @property
    def bore(self) -> Round | None:
        """The narrowest hole on the axis, but for short lips."""
        holes = [found for found in self.coaxial if found.hole]
        longest = max((hole.length for hole in holes), default=0.0)
        long = [hole for hole in holes if hole.length > 0.31 * longest]
        return min(long, key=lambda hole: hole.radius, default=None)

    @cached_property
    def volume(self) -> float:
        surface = self.surface
        return float(dot(surface.centres - self.line.point, surface.normals) @ surface.areas / 3)

    @cached_property
    def corners(self) -> tuple[Floats, Floats]:
        """Each vertex's radius and height."""
        return self.line.distance(self.surface.vertices), self.line.height(self.surface.vertices)

    @cached_property
    def depths(self) -> Floats:
        """How far the axis is open from the low end and from the high one; inf if right through."""
        u, _, axis = frame(self.line.axis)
        margin, aside = self.radius, 0.0037 * self.radius * u
        origins = np.stack([self.at(-margin), self.at(self.length + margin)]) + aside
        return self.surface.cast(origins, np.stack([axis, -axis])) - margin

    @property
    def through(self) -> bool:
        return bool(np.isinf(self.depths[0]))

    @cached_property
    def outline(self) -> Floats:
        """The outside radii at levels spread evenly along it, as (levels, angles)."""
        return self.outside(_LEVELS * self.length)

    def outside(self, heights: Floats) -> Floats:
        """As (heights, angles). It is 0 where nothing lies on that side of the axis."""
        return np.maximum(2 * self.radius - self._cast(heights, 2 * self.radius, -1), 0)

    def inside(self, heights: Floats) -> Floats:
        """As (heights, angles). It is inf where nothing lies on that side of the axis."""
        return self._cast(heights, 0.0, 1)

    def _cast(self, heights: Floats, radius: float, sense: int) -> Floats:
        u, v, axis = frame(self.line.axis)
        outward = np.outer(np.cos(_ANGLES), u) + np.outer(np.sin(_ANGLES), v)
        origins = (self.line.point + np.outer(heights, axis))[:, None] + radius * outward
        directions = np.tile(sense * outward, (len(heights), 1))
        return self.surface.cast(origins.reshape(-1, 3), directions).reshape(len(heights), -1)

    def part(self, kind: str, label: str, diameter: float, thread: str = "") -> StandardPart:
        ends = as_vector(self.at(0.0)), as_vector(self.at(self.length))
        sizes = diameter, self.length, 2 * self.radius
        return StandardPart(kind, label, as_vector(self.line.axis), *ends, *sizes, thread)


def lobes(radii: Floats) -> int:
    """How many times a section bulges in a turn; 0 if it is round."""
    if np.ptp(radii) < 0.073 * radii.max():
        return 0
    return int(np.abs(np.fft.rfft(radii))[1:].argmax()) + 1


def is_round(radii: Floats) -> bool:
    """A polygon of eight sides or more is."""
    return bool(radii.min() > 0.913 * radii.max())


def flats(radii: Floats, sides: int) -> float | None:
    """The width across the flats of a regular polygon, whose corners may be turned off."""
    wave = radii @ np.exp(-1j * sides * _ANGLES)
    from_corner = (_ANGLES + np.angle(wave) / sides) % (2 * np.pi / sides)
    ideal = np.minimum(radii.min() / np.cos(from_corner - np.pi / sides), radii.max())
    cornered = radii.max() > radii.min() * (1 + 0.53 * (1 / np.cos(np.pi / sides) - 1))
    fits = cornered and np.abs(ideal - radii).max() < 0.037 * radii.min()
    return 2 * float(radii.min()) if fits else None
