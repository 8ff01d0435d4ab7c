"""For parts drawn a little out of place or phase: a short move that takes them apart."""

import math
from typing import NamedTuple

import numpy as np

from zap.arrays import Floats, cross, dot, norm, thinned
from zap.assembly.pose import IDENTITY, Pose
from zap.geometry.boxes import boxes_of, overlapping_pairs
from zap.geometry.overlap import cores_meet
from zap.geometry.pair import Pair
from zap.geometry.solid import Solid
from zap.geometry.surface import Surface

SHIFTS = np.eye(6)[:3]

_FURTHEST = 4.0  # a shift, as a multiple of the overlap's depth
_PUSHES = 12
_SEARCH_POINTS, _CHECK_POINTS, _CHECK_POSES = 500, 2000, 20


class _Probes(NamedTuple):
    """Points of one part near the other."""

    points: Floats
    other: Solid
    moves: bool

    def depths(self, pose: Pose) -> tuple[Floats, Floats]:
        """With the first part at `pose`: how deep each point is, and that part's way out."""
        points = (pose if self.moves else pose.inverse()).apply(self.points)
        nearest = self.other.surface.nearest(points)
        outward = self.other.surface.normals[nearest.face]
        inside = self.other.surface.contains(points)
        return nearest.distance * inside, outward if self.moves else -outward


def settle(pair: Pair, moves: Floats) -> Floats | None:
    """A sum of the twists `moves`, along which the overlap neither deepens nor starts elsewhere."""
    if not pair.overlap or not pair.carvings:
        return None
    depth = pair.overlap.depth
    twist = _push_apart(pair, moves, _FURTHEST * depth)
    if twist is None:
        return None
    travel = float(norm(twist[:3] + cross(twist[3:], pair.overlap.point)))
    if _meets_elsewhere(pair, twist, travel) or _deepens(pair, twist, travel, depth):
        return None
    return twist


def _probes(pair: Pair, reach: float, most: int) -> list[_Probes]:
    found = []
    for own, other in ((pair.first, pair.second), (pair.second, pair.first)):
        points = np.concatenate([own.surface.vertices, own.samples.points])
        points = points[other.box.distance(points) < reach]
        near = np.flatnonzero(other.surface.nearest(points).distance < reach)
        found.append(_Probes(points[thinned(near, most)], other, own is pair.first))
    return found


def _push_apart(pair: Pair, moves: Floats, reach: float) -> Floats | None:
    probes, twist = _probes(pair, reach, _SEARCH_POINTS), np.zeros(6)
    points, tolerance = np.concatenate([side.points for side in probes]), pair.first.tolerance
    velocities = moves[:, :3] + cross(moves[:, 3:], points[:, None])
    for _ in range(_PUSHES):
        pair.deadline.check()
        pose = Pose.exp(twist)
        depths, normals = map(np.concatenate, zip(*(p.depths(pose) for p in probes), strict=True))
        deep = depths > 0.3 * tolerance
        if not deep.any():
            if not cores_meet(pair.first.moved(pose), pair.second, pair.deadline):
                return twist
            twist = 1.1 * twist  # the samples miss the last of the overlap
        else:
            rates = dot(velocities[deep], normals[deep, None])
            twist = twist + _push(rates, depths[deep] + 0.3 * tolerance) @ moves
        if norm(twist[3:]) > math.pi if moves[:, 3:].any() else norm(twist[:3]) > reach:
            return None
    return None


def _push(rates: Floats, depths: Floats) -> Floats:
    """The least-squares step, lengthened to clear half the points: facets make it fall short."""
    step: Floats = np.linalg.lstsq(rates, depths, rcond=0.05)[0]
    cleared = float(np.median(rates @ step / depths))
    return step / min(1.0, max(cleared, 0.1))


def _meets_elsewhere(pair: Pair, twist: Floats, travel: float) -> bool:
    """Exactly whether a triangle that is not close to the overlap meets the other part."""
    overlap = np.concatenate([carving.lining for carving in pair.carvings])
    zone = boxes_of(overlap) + np.repeat([-travel, travel], 3)[:, None]

    def remote(core: Surface) -> Surface:
        far = np.ones(len(core.faces), bool)
        for close, _ in overlapping_pairs(boxes_of(core.triangles), zone):
            far[close] = False
        return Surface(core.vertices, core.faces[far], closed=False)

    moving, still = pair.first.core, pair.second.core
    shapes = (remote(moving), still), (moving, remote(still))
    return any(pair.sweepers[0]._replace(moving=a, still=b).leg(IDENTITY, twist) for a, b in shapes)


def _deepens(pair: Pair, twist: Floats, travel: float, depth: float) -> bool:
    """Whether a sampled point gets deeper than `depth`, or passes the middle of a wall."""
    tolerance = pair.first.tolerance
    shares = np.linspace(0, 1, 1 + min(_CHECK_POSES, math.ceil(travel / tolerance)))[1:]
    for probes in _probes(pair, travel + depth, _CHECK_POINTS):
        before, way_out = probes.depths(IDENTITY)
        for share in shares:
            pair.deadline.check()
            now, normals = probes.depths(Pose.exp(share * twist))
            through = (np.minimum(before, now) > tolerance) & (dot(normals, way_out) < -0.9)
            if now.max(initial=0) > depth + 0.1 * tolerance or through.any():
                return True
            before, way_out = now, normals
    return False
