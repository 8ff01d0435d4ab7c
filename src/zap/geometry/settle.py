"""For parts drawn a little out of place: a short straight move that takes them out of each other."""

import math
from typing import NamedTuple

import numpy as np

from zap.arrays import Floats, dot, frame, norm, thinned, unit
from zap.geometry.boxes import boxes_of, overlapping_pairs
from zap.geometry.overlap import cores_meet
from zap.geometry.pair import Pair
from zap.geometry.solid import Solid
from zap.geometry.sweep import meetings

_FURTHEST = 4.0  # times the overlap's depth
_PUSHES = 12
_SEARCH_POINTS, _CHECK_POINTS = 500, 3000


class _Probes(NamedTuple):
    """Points of one part, which move by `sign` times the offset relative to the other."""

    points: Floats
    other: Solid
    sign: int

    def depths(self, offset: Floats) -> tuple[Floats, Floats]:
        """How deep each point is in the other part, and the way out for the first part."""
        points = self.points + self.sign * offset
        nearest = self.other.surface.nearest(points)
        outward = self.other.surface.normals[nearest.face]
        inside = self.other.surface.contains(points)
        return nearest.distance * inside, self.sign * outward


def settle(pair: Pair) -> Floats | None:
    """The offset of the first part. On the way, the overlap neither deepens nor starts elsewhere."""
    if not pair.overlap or not pair.carvings:
        return None
    reach = _FURTHEST * pair.overlap.depth
    offset = _push_apart(pair, reach)
    if (
        offset is None
        or _meets_elsewhere(pair, offset)
        or _deepens(pair, offset, pair.overlap.depth)
    ):
        return None
    return offset


def _probes(pair: Pair, reach: float, most: int) -> list[_Probes]:
    found = []
    for own, other, sign in ((pair.first, pair.second, 1), (pair.second, pair.first, -1)):
        points = np.concatenate([own.surface.vertices, own.samples.points])
        points = points[other.box.distance(points) < reach]
        near = np.flatnonzero(other.surface.nearest(points).distance < reach)
        found.append(_Probes(points[thinned(near, most)], other, sign))
    return found


def _push_apart(pair: Pair, reach: float) -> Floats | None:
    probes, offset = _probes(pair, reach, _SEARCH_POINTS), np.zeros(3)
    tolerance = pair.first.tolerance
    for _ in range(_PUSHES):
        pair.deadline.check()
        depths, normals = map(np.concatenate, zip(*(p.depths(offset) for p in probes), strict=True))
        deep = depths > 0.1 * tolerance
        if not deep.any():
            apart = not cores_meet(pair.first.shifted(offset), pair.second, pair.deadline)
            return offset if apart else None
        push = np.linalg.lstsq(normals[deep], depths[deep] + 0.3 * tolerance, rcond=0.05)[0]
        offset = offset + push
        if norm(offset) > reach:
            return None
    return None


def _meets_elsewhere(pair: Pair, offset: Floats) -> bool:
    """Exactly whether triangles meet on the way that are not close to the overlap."""
    axes, travel = frame(unit(offset)), float(norm(offset))
    overlap = np.concatenate([carving.lining for carving in pair.carvings]) @ axes.T
    zone = boxes_of(overlap) + np.repeat([-travel, travel], 3)[:, None]
    moving, still = (solid.core.seen_along(axes) for solid in (pair.first, pair.second))
    for met in meetings(moving, still, travel, pair.deadline):
        for triangles, chosen in ((moving, met.moving), (still, met.still)):
            boxes = boxes_of(triangles[np.unique(chosen)])
            close = {index for i, _ in overlapping_pairs(boxes, zone) for index in i.tolist()}
            if len(close) < boxes.shape[1]:
                return True
    return False


def _deepens(pair: Pair, offset: Floats, depth: float) -> bool:
    """Whether a point gets deeper than `depth`, or passes the middle of a wall."""
    travel, tolerance = float(norm(offset)), pair.first.tolerance
    for probes in _probes(pair, travel + depth, _CHECK_POINTS):
        before, way_out = probes.depths(0 * offset)
        for share in np.linspace(0, 1, 1 + math.ceil(travel / tolerance))[1:]:
            pair.deadline.check()
            now, normals = probes.depths(share * offset)
            through = (np.minimum(before, now) > tolerance) & (dot(normals, way_out) < -0.9)
            if now.max(initial=0) > depth + 0.1 * tolerance or through.any():
                return True
            before, way_out = now, normals
    return False
