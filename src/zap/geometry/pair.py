"""Two parts, and what each may do without running into the other."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from zap.arrays import Bools, Floats, norm, thinned, unit
from zap.assembly.pose import IDENTITY, Pose
from zap.deadline import Deadline
from zap.geometry.carve import Carving, carve, regions
from zap.geometry.collide import Hit, Sweeper, probe_points, ray_reach
from zap.geometry.motion import Motion, slide
from zap.geometry.overlap import (
    Overlap,
    cores_meet,
    deeper,
    deepest,
    just_inside,
    pierced,
    ploughed,
)
from zap.geometry.solid import MARGIN_SHARE, Solid
from zap.geometry.surface import Surface

_RAYS = 12  # per side and direction, from near the other part; as many again from all over
_WIDER = 0.55  # of the tolerance
_POSES = 40  # on each leg, at which an overlap is measured
_REGIONS = 4  # separate places of overlap that are shared out one by one
_SHALLOW = 0.3  # of the parts' widths: an overlap that may also be taken off the smaller part


@dataclass(frozen=True, eq=False)
class Pair:
    """The first part moves. A motion is free if it is free for one of the `shapes`.

    These are the two cores. Where the parts overlap when assembled, one has the other cut out of
    it: that keeps the overlap that there is, and allows no new one.
    """

    first: Solid
    second: Solid
    shapes: tuple[tuple[Surface, Surface], ...]
    deadline: Deadline
    overlap: Overlap | None = None
    buried: tuple[Floats, ...] = ()  # points of the first part in the second, and the reverse
    carvings: tuple[Carving, ...] = ()  # of the first part and the second, if either may be cut

    @classmethod
    def apart(cls, first: Solid, second: Solid, deadline: Deadline) -> "Pair":
        return cls(first, second, ((first.core, second.core),), deadline)

    @classmethod
    def near(cls, first: Solid, second: Solid, deadline: Deadline) -> "Pair":
        if not cores_meet(first, second, deadline):
            return cls.apart(first, second, deadline)
        a, b = (
            carve(first.core, second.surface, deadline),
            carve(second.core, first.surface, deadline),
        )
        depths = deepest(first, second, b.lining), deepest(second, first, a.lining)
        overlap = max(depths, key=lambda found: found.depth)
        flush = just_inside(a.lost, second), just_inside(b.lost, first)
        buried = tuple(np.concatenate([d.buried, f]) for d, f in zip(depths, flush, strict=True))
        shapes = [(first.core, b.hollowed()), (a.hollowed(), second.core)]
        smaller, larger = first, second
        if first.bulk.volume > second.bulk.volume:
            smaller, larger = second, first
            shapes.reverse()
        if overlap.depth > _SHALLOW * min(np.median(smaller.box.sides), larger.box.sides.min()):
            # A nail leaves a hole in a board; the board does not shear off the nail.
            return cls(first, second, (shapes[0],), deadline, overlap, buried)
        return cls(first, second, tuple(shapes), deadline, overlap, buried, (a, b))

    def flipped(self) -> "Pair":
        shapes = tuple((b, a) for a, b in self.shapes)
        sides = self.buried[::-1], self.carvings[::-1]
        return Pair(self.second, self.first, shapes, self.deadline, self.overlap, *sides)

    def alternatives(self) -> Iterator["Pair"]:
        """The pair with one of its shapes at a time, and then with some of the overlap off each."""
        yield from (replace(self, shapes=(shape,)) for shape in self.shapes)
        if not self.carvings:
            return
        a, b = self.carvings
        labels = regions([a.lost, a.lining, b.lost, b.lining], 0.1 * self.first.tolerance)
        count = min(_REGIONS, 1 + max(int(found.max(initial=0)) for found in labels))
        for choice in range(1, 2**count - 1):
            off_first = [(choice >> np.minimum(found, count - 1)) % 2 == 1 for found in labels]
            shape = a.hollowed(*off_first[:2]), b.hollowed(~off_first[2], ~off_first[3])
            yield replace(self, shapes=(shape,))

    def widened(self) -> Iterator["Pair"]:
        """The pair with a wider groove cut for either thread, as coarse facets need to turn."""
        tolerance, first, second = self.first.tolerance, self.first, self.second
        if not self.overlap or self.overlap.depth < tolerance:
            return
        for guest, host in ((first, second), (second, first)):
            cutter = _thickened(guest.surface, host.surface, _WIDER * tolerance)
            shape = guest.core, carve(host.core, cutter, self.deadline).hollowed()
            yield replace(self, shapes=(shape if guest is first else (shape[1], shape[0]),))

    @cached_property
    def sweepers(self) -> list[Sweeper]:
        error = (0.5 - MARGIN_SHARE) * self.first.tolerance
        return [Sweeper(a, b, self.first.box.axes, error, self.deadline) for a, b in self.shapes]

    def hit(self, motion: Motion) -> Hit | None:
        """Exactly whether, and about where, the motion collides."""
        hits = []
        for sweeper in self.sweepers:
            if not (hit := sweeper.along(motion)):
                return self._ploughs(motion)
            hits.append(hit)
        return hits[0]

    def lifts_off(self, start: Pose, direction: Floats) -> bool:
        """Whether the two are apart from `start` on, with nothing cut away for an overlap."""
        # As open surfaces, since a sweep of solids takes them to start apart.
        a, b = (replace(solid.core, closed=False) for solid in (self.first, self.second))
        return not self.sweepers[0]._replace(moving=a, still=b).slide(start, direction, np.inf)

    def _ploughs(self, motion: Motion) -> Hit | None:
        """What was cut out of a shape is still there: a motion must not bury or pierce it."""
        if not self.overlap:
            return None
        limit = max(self.first.tolerance, self.overlap.depth + 0.4 * self.first.tolerance)
        first = np.array(motion.legs[0]) if motion.legs else slide(motion.direction)
        travel = float(norm(first[:3])) if motion.legs else np.inf
        hit = None if first[3:].any() else self._slide_buries(unit(first[:3]), travel, limit)
        # A thread follows its own groove.
        winds = motion.legs and all(norm(np.array(leg[3:])) < np.pi for leg in motion.legs)
        return hit or (self._legs_bury(motion, limit) if winds else None)

    def _slide_buries(self, direction: Floats, travel: float, limit: float) -> Hit | None:
        solids = self.first.surface, self.second.surface
        sides = zip(self.buried, solids, solids[::-1], (direction, -direction), strict=True)
        for points, own, other, way in sides:
            point = ploughed(points, other, way, travel, limit)
            if point is None:
                point = pierced(points, own, other, way, 1.5 * limit)
            if point is not None:
                return Hit(point, IDENTITY)
        return None

    def _legs_bury(self, motion: Motion, limit: float) -> Hit | None:
        away = slide(motion.direction * min(self.first.diagonal, self.second.diagonal))
        for start, leg in zip(motion.stops, (*motion.legs, away), strict=True):
            for share in np.linspace(0, 1, _POSES + 1)[1:]:
                self.deadline.check()
                pose = Pose.exp(share * np.array(leg)) @ start
                placed = pose.apply(self.buried[0]), pose.inverse().apply(self.buried[1])
                for points, other in zip(placed, (self.second, self.first), strict=True):
                    if deeper(points, other, limit):
                        return Hit(np.concatenate(self.buried).mean(axis=0), pose)
        return None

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


def _thickened(own: Surface, other: Surface, by: float) -> Surface:
    """`own`, with the faces that reach into `other` moved outward."""
    buried = other.contains(own.vertices)[own.faces].any(axis=1)
    outward = np.zeros_like(own.vertices)
    np.add.at(outward, own.faces[buried], own.normals[buried, None])
    return Surface(own.vertices + by * unit(outward), own.faces, own.closed)


def _facing(own: Solid, shape: Surface, other: Solid) -> Floats:
    """The points of `shape` whose rays are the likeliest to meet the other part."""
    points = own.probes if shape is own.core else probe_points(shape, len(own.probes))
    nearest = np.argsort(other.box.distance(points), kind="stable")
    near = thinned(nearest[: len(nearest) // 8], _RAYS)
    return points.take(np.concatenate([near, thinned(nearest, _RAYS)]), axis=0)
