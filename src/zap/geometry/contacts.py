"""Where two parts touch, and in which directions they can push on each other."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from zap.arrays import Floats, Ints, dot, frame, norm, thinned
from zap.geometry.solid import Solid

_MOST_SAMPLES = 1500  # per side of a pair
_OPPOSED = -0.3  # the cosine between the normals of two faces that can bear on each other
_PATCH = np.cos(np.radians(20))  # normals this close belong to one patch
_TURNS = np.arange(8) * np.pi / 4 + 0.3
_COMPASS = np.stack([np.cos(_TURNS), np.sin(_TURNS)])


@dataclass(frozen=True, eq=False)
class Points:
    """Contact points. Each normal is the way that the second body pushes the first."""

    positions: Floats
    normals: Floats
    gaps: Floats  # negative where the two overlap

    @classmethod
    def none(cls) -> "Points":
        return cls(np.zeros((0, 3)), np.zeros((0, 3)), np.zeros(0))

    @classmethod
    def joined(cls, sets: "list[Points]") -> "Points":
        columns = zip(*((s.positions, s.normals, s.gaps) for s in sets), strict=True)
        return cls(*map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(self.gaps)

    def __getitem__(self, chosen: Ints) -> "Points":
        return Points(self.positions[chosen], self.normals[chosen], self.gaps[chosen])

    def flipped(self) -> "Points":
        return Points(self.positions, -self.normals, self.gaps)

    def outline(self) -> "Points":
        """The few points that span each patch, which bear nearly every load that it can."""
        left, kept = np.arange(len(self)), []
        while len(left):
            # The middle of a run of samples is rarely on a stray facet.
            normal = self.normals[left[len(left) // 2]]
            near = self.normals[left] @ normal > _PATCH
            patch, left = left[near], left[~near]
            reach = self.positions[patch] @ (frame(normal)[:2].T @ _COMPASS)
            kept.extend(patch[reach.argmax(axis=0)])
            # The rim of a patch may be a chamfer, a little clear. What it rests on counts too.
            rise = self.gaps[patch] - self.gaps[patch].min()
            closest = rise <= 0.03 * rise.max() + 1e-5 * np.ptp(reach, axis=0).max()
            kept.extend(patch[closest][reach[closest].argmax(axis=0)])
        return self[np.unique(np.array(kept, np.int64))]


@dataclass(frozen=True, eq=False)
class Contact:
    """`distance` is never below the true distance between the two surfaces."""

    distance: float
    points: Points

    @cached_property
    def outline(self) -> Points:
        return self.points.outline()


def find_contact(first: Solid, second: Solid, gap: float) -> Contact:
    """The points where two parts come within `gap`, if they do."""
    (d1, p1), (d2, p2) = _one_side(first, second, gap), _one_side(second, first, gap)
    return Contact(min(d1, d2), Points.joined([p1, p2.flipped()]))


def distance_between(first: Solid, second: Solid) -> float:
    """Never below the true distance between the two surfaces, and seldom above it."""
    found = []
    for own, other in ((first, second), (second, first)):
        points = own.samples.points
        points = points[np.argsort(other.box.distance(points), kind="stable")[:_MOST_SAMPLES]]
        nearest = other.surface.nearest(points)
        found.append(_closest_approach(own, other, nearest.point, nearest.distance))
    return min(found)


def floor_contact(solid: Solid, up: Floats, band: float) -> Points:
    """Where a part would rest on a level plane. The gaps are heights along `up`."""
    heights = solid.surface.vertices @ up
    low = np.flatnonzero(heights <= heights.min() + band)
    return Points(solid.surface.vertices[low], np.tile(up, (len(low), 1)), heights[low]).outline()


def _one_side(own: Solid, other: Solid, gap: float) -> tuple[float, Points]:
    """Samples of `own` against the faces of `other`."""
    points, faces = own.samples
    chosen = np.flatnonzero(other.box.distance(points) <= gap)
    if not len(chosen):
        # The samples may straddle a narrow contact.
        chosen = np.flatnonzero(other.box.distance(points) <= gap + own.spacing)
    chosen = thinned(chosen, _MOST_SAMPLES)
    if not len(chosen):
        return np.inf, Points.none()
    points, faces = points[chosen], faces[chosen]
    nearest = other.surface.nearest(points)
    normals = other.surface.normals[nearest.face]
    gaps = dot(points - nearest.point, normals)
    # Beside a face rather than over it, a point would slip past the edge.
    over = np.abs(gaps) >= 0.95 * nearest.distance - 1e-3 * own.tolerance
    bearing = over & (gaps <= gap) & (dot(own.surface.normals[faces], normals) < _OPPOSED)
    distance = float(nearest.distance.min())
    if gap < distance <= gap + 2 * own.spacing:  # the samples leave a doubt
        distance = _closest_approach(own, other, nearest.point, nearest.distance)
    return distance, Points(points, normals, gaps)[np.flatnonzero(bearing)]


def _closest_approach(own: Solid, other: Solid, on_other: Floats, distances: Floats) -> float:
    """The least distance, by projecting back and forth from the best samples."""
    points = on_other[np.argsort(distances)[:16]]
    for _ in range(4):
        on_own = own.surface.nearest(points).point
        points = other.surface.nearest(on_own).point
    return float(norm(points - on_own).min())
