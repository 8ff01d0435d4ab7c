"""Two parts, and what each may do without running into the other."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from zap.arrays import Bools, Floats, thinned
from zap.deadline import Deadline
from zap.geometry.collide import Hit, Sweeper, probe_points, ray_reach
from zap.geometry.motion import Motion
from zap.geometry.overlap import Overlap, carve, cores_meet, deepest
from zap.geometry.solid import MARGIN_SHARE, Solid
from zap.geometry.surface import Surface

_RAYS = 12  # per side and direction, from near the other part; as many again from all over
_SHALLOW = 0.3  # of the thinner part: an overlap that may be taken off either of the two


@dataclass(frozen=True, eq=False)
class Pair:
    """The first part moves. A motion is free if it is free for one of the `shapes`.

    These are the two cores. Where the parts overlap when assembled, one has the other cut out of
    it: that keeps the overlap that there is, and allows no new one.
    """

    first: Solid
    second: Solid
    shapes: tuple[tuple[Surface, Surface], ...]
    overlap: Overlap | None
    deadline: Deadline

    @classmethod
    def apart(cls, first: Solid, second: Solid, deadline: Deadline) -> "Pair":
        return cls(first, second, ((first.core, second.core),), None, deadline)

    @classmethod
    def near(cls, first: Solid, second: Solid, deadline: Deadline) -> "Pair":
        if not cores_meet(first, second, deadline):
            return cls.apart(first, second, deadline)
        cut_first, in_first = carve(first.core, second.surface, deadline)
        cut_second, in_second = carve(second.core, first.surface, deadline)
        depths = deepest(first, second, in_second), deepest(second, first, in_first)
        overlap = max(depths, key=lambda found: found.depth)
        shapes = [(first.core, cut_second), (cut_first, second.core)]
        if first.bulk.volume > second.bulk.volume:
            shapes.reverse()
        if overlap.depth > _SHALLOW * min(first.box.sides.min(), second.box.sides.min()):
            del shapes[1]  # a nail leaves a hole in a board; the board does not shear off the nail
        return cls(first, second, tuple(shapes), overlap, deadline)

    def flipped(self) -> "Pair":
        shapes = tuple((b, a) for a, b in self.shapes)
        return replace(self, first=self.second, second=self.first, shapes=shapes)

    @cached_property
    def sweepers(self) -> list[Sweeper]:
        error = (0.5 - MARGIN_SHARE) * self.first.tolerance
        return [Sweeper(a, b, self.first.box.axes, error, self.deadline) for a, b in self.shapes]

    def hit(self, motion: Motion) -> Hit | None:
        """Exactly whether, and about where, the motion collides."""
        hits = []
        for sweeper in self.sweepers:
            if not (hit := sweeper.along(motion)):
                return None
            hits.append(hit)
        return hits[0]

    def refutes(self, directions: Floats) -> Bools:
        """Which straight motions a few rays show to be blocked. The others may be blocked too."""
        blocked = np.ones(len(directions), bool)
        for (moving, still), (ahead, behind) in zip(self.shapes, self._probes, strict=True):
            hit = np.isfinite(ray_reach(ahead, directions, still))
            hit[~hit] = np.isfinite(ray_reach(behind, -directions[~hit], moving))
            blocked &= hit
        return blocked

    @cached_property
    def _probes(self) -> list[tuple[Floats, Floats]]:
        return [
            (_facing(self.first, a, self.second), _facing(self.second, b, self.first))
            for a, b in self.shapes
        ]


def _facing(own: Solid, shape: Surface, other: Solid) -> Floats:
    """The points of `shape` whose rays are the likeliest to meet the other part."""
    points = own.probes if shape is own.core else probe_points(shape, len(own.probes))
    nearest = np.argsort(other.box.distance(points), kind="stable")
    near = thinned(nearest[: len(nearest) // 8], _RAYS)
    return points[np.concatenate([near, thinned(nearest, _RAYS)])]
