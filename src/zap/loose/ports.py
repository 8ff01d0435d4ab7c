"""Measured features as frames that can be put together, and which of their sections fit."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from zap.arrays import Floats, cross, dot, norm
from zap.assembly.limits import THREAD_HOLE
from zap.geometry.features import Feature

FLIP = np.diag([1.0, -1.0, -1.0, 1.0])  # turns a frame to face its mate
QUARTERS = tuple(quarter * math.pi / 2 for quarter in range(4))
COMPASS = np.linspace(0, math.tau, 48, endpoint=False)


@dataclass(frozen=True, eq=False)
class Port:
    """A feature's frame is at its mouth or tip, with z pointing out and x along its length."""

    kind: str
    frame: Floats
    length: float
    width: float
    depth: float
    through: bool
    outline: Floats  # about the origin; empty unless it is a pocket or a tenon
    core: float = 0.0  # the diameter under a shaft's thread, if it has one
    bites: bool = False  # a screw's or an insert's shank, which also goes in a smaller hole

    @classmethod
    def of(cls, feature: Feature) -> "Port":
        axis, across = np.array(feature.axis), np.array(feature.across)
        frame = np.eye(4)
        frame[:3] = np.column_stack([across, cross(axis, across), axis, feature.origin])
        outline = np.array(feature.outline).reshape(-1, 2)
        if len(outline):
            middle = _centroid(outline)
            frame, outline = frame @ shift(*middle), outline - middle
        sizes = feature.length, feature.width, feature.depth
        return cls(feature.kind, frame, *sizes, len(feature.ends) == 2, outline)

    @property
    def male(self) -> bool:
        return self.kind in ("shaft", "tenon")

    @property
    def round(self) -> bool:
        return self.kind in ("shaft", "hole")

    @cached_property
    def ends(self) -> tuple["Port", ...]:
        """The feature as seen from each end that is open."""
        if not self.through:
            return (self,)
        frame = self.frame @ shift(z=-self.depth) @ FLIP
        return self, replace(self, frame=frame, outline=self.outline * (1, -1))

    def threaded(self, vertices: Floats) -> "Port | None":
        """A shaft measured over the ridge that runs round it, if there is one."""
        x, y, z = moved(inverse(self.frame), vertices).T
        radii = np.hypot(x, y) / (self.length / 2)
        ridge = (np.abs(z / self.depth + 0.5) < 0.37) & (radii > 1.061) & (radii < 1.71)
        sectors = np.floor(np.arctan2(y[ridge], x[ridge]) * 6 / math.pi)
        if len(np.unique(sectors)) < 12 or radii[ridge].max() > 1.47:
            return None
        crest = float(radii[ridge].max() * self.length)
        return replace(self, length=crest, width=crest, core=self.length)

    def bites_into(self, diameter: float) -> bool:
        """Whether a hole is of a size to be tapped for this shank, or to have it melted in."""
        return self.bites and THREAD_HOLE <= diameter / self.length < 0.971

    def is_like(self, other: "Port", slack: float) -> bool:
        sizes = self.length - other.length, self.width - other.width, self.depth - other.depth
        same_sort = (self.kind, self.through) == (other.kind, other.through)
        return same_sort and max(map(abs, sizes)) < slack

    def distance(self, point: Floats) -> float:
        """From the stretch of its axis that the feature covers."""
        x, y, z = moved(inverse(self.frame), point)
        return math.hypot(x, y, max(z, 0.0, -self.depth - z))

    def lines_up(self, frame: Floats) -> bool:
        """Whether a link with this frame is on the feature's axis."""
        return bool(norm(moved(inverse(self.frame), frame[:3, 3])[:2]) < self.width / 2)

    def reach(self, angles: Floats) -> Floats:
        """How far the section extends in each direction."""
        if self.round:
            return np.full(len(angles), self.length / 2)
        reach: Floats = (self.outline @ [np.cos(angles), np.sin(angles)]).max(axis=0)
        return reach


def clearance(width: float) -> float:
    """The most that an opening may exceed what goes into it, and still be meant for it."""
    return min(max(0.137 * width, 0.00067), 0.00107 + 0.0137 * width, 0.37 * width)


def snug(inner: float, outer: float, slack: float) -> bool:
    return -2 * slack <= outer - inner <= clearance(inner)


def fitting_turns(a: Port, b: Port, slack: float) -> list[float]:
    """The angles t for which `a.frame @ FLIP @ turn(t)` is a place for `b.frame`."""
    male, female = (a, b) if a.male else (b, a)
    share = 0.43 if male.bites else 0.21
    if a.male == b.male or abs(a.length - b.length) > share * a.length + clearance(a.length):
        return []
    if a.round and b.round:
        screws = male.core > 0 and 0 < female.length - male.length < 0.137 * male.length
        screws |= male.bites_into(female.length)
        return list(QUARTERS) if screws or snug(male.length, female.length, slack) else []
    turns: list[float] = []
    for angle in (*_edge_turns(a, b), *QUARTERS):
        gaps = (b.reach(-COMPASS - angle) - a.reach(COMPASS)) * (1 if a.male else -1)
        fits = gaps.min() >= -slack and np.quantile(gaps, 0.7) <= 0.71 * clearance(male.width)
        if fits and all(math.cos(angle - other) < 0.99 for other in turns):
            turns.append(angle)
    return turns


def tongues(port: Port, slot: Port, slack: float) -> Iterator[tuple[Floats, float]]:
    """Frames of the port that can face the slot's floor, each with its length along the slot."""
    if port.kind == "shaft" and snug(port.width, slot.width, slack):
        middle, lying = port.frame @ shift(z=-port.depth / 2), np.eye(4)[:, [2, 0, 1, 3]]
        for angle in QUARTERS:
            yield middle @ turn(angle) @ lying @ shift(z=port.width / 2), port.depth
    elif port.kind in ("tenon", "flat"):
        sides = (0.0, port.width, port.length), (math.pi / 2, port.length, port.width)
        for angle, thickness, run in sides:
            if snug(thickness, slot.width, slack):
                yield from ((end.frame @ turn(angle), run) for end in port.ends)


def shift(x: float = 0.0, y: float = 0.0, z: float = 0.0) -> Floats:
    matrix = np.eye(4)
    matrix[:3, 3] = x, y, z
    return matrix


def turn(angle: float) -> Floats:
    """About z."""
    matrix, cosine, sine = np.eye(4), math.cos(angle), math.sin(angle)
    matrix[:2, :2] = (cosine, -sine), (sine, cosine)
    return matrix


def inverse(pose: Floats) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = pose[:3, :3].T, -pose[:3, 3] @ pose[:3, :3]
    return matrix


def moved(pose: Floats, points: Floats) -> Floats:
    placed: Floats = points @ pose[:3, :3].T + pose[:3, 3]
    return placed


def _edge_turns(a: Port, b: Port) -> list[float]:
    """The turns that lay the longest side of one section along a long side of the other."""
    if a.round or b.round:
        return []
    return [float(-first - second) for first in _facings(a)[:1] for second in _facings(b)[:12]]


def _facings(port: Port) -> Floats:
    """The directions in which the long sides face, the longest first."""
    sides = np.roll(port.outline, -1, axis=0) - port.outline
    lengths = norm(sides)
    normals = sides[:, ::-1] * (1, -1)
    normals *= np.sign(dot(normals, port.outline).sum())
    order = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths > 0.71 * lengths.max())]
    angles: Floats = np.arctan2(normals[order, 1], normals[order, 0])
    return angles


def _centroid(outline: Floats) -> Floats:
    following = np.roll(outline, -1, axis=0)
    areas = outline[:, 0] * following[:, 1] - outline[:, 1] * following[:, 0]
    centroid: Floats = areas @ (outline + following) / (3 * areas.sum() or 1.0)
    return centroid
