"""How two parts lie inside each other when assembled."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from zap.arrays import Bools, Floats, Ints
from zap.assembly.pose import Pose
from zap.check.body import box_gap
from zap.check.piece import Piece
from zap.check.probes import Probes, around, some

_MEASURED = 3000  # at most, of the probes of one part that are inside the other
_ALL = 0.97  # of a part's probes; those in hollow corners can stray


@dataclass(frozen=True)
class Overlap:
    points: Floats  # of either surface, well inside the other part; the deepest is among them
    depths: Floats
    faces: tuple[Bools, Bools]  # for each part, the triangles of the faces that overlap
    duplicate: bool = False  # the two fill the same space

    @property
    def depth(self) -> float:
        return float(self.depths.max(initial=0.0))

    def moved(self, pose: Pose) -> "Overlap":
        return replace(self, points=pose.apply(self.points))


class _Sinking(NamedTuple):
    """How one part's surface lies inside another."""

    points: Floats
    depths: Floats
    own: Ints  # its triangles that are well inside
    theirs: Ints  # the other part's triangles that those are nearest to


def measure_overlap(first: Piece, second: Piece) -> Overlap:
    """Depths under a quarter of the tolerance may come out as none."""
    pair, slight = (first, second), first.tolerance / 4
    faces = (np.zeros(len(first.faces), bool), np.zeros(len(second.faces), bool))
    none = Overlap(np.zeros((0, 3)), np.zeros(0), faces)
    if box_gap(first, second) > -slight:
        return none
    sunk = [b.contains(a.skin) for a, b in (pair, pair[::-1])]
    if not any(which.any() for which in sunk):
        return none
    inside = [piece.probes[some(which, _MEASURED)] for piece, which in zip(pair, sunk, strict=True)]
    # A small part finds the place where a large one, with few probes there, is inside it.
    one = _sinking(first, inside[0] + _under(first, inside[1]), second)
    two = _sinking(second, inside[1] + _under(second, inside[0]), first)
    return Overlap(
        np.concatenate([one.points, two.points]),
        np.concatenate([one.depths, two.depths]),
        (_faces(first, one.own, two.theirs), _faces(second, two.own, one.theirs)),
        all(which.mean() > _ALL for which in sunk),
    )


def _faces(piece: Piece, *triangles: Ints) -> Bools:
    if not len(found := np.concatenate(triangles)):
        return np.zeros(len(piece.faces), bool)
    return np.isin(piece.surface.patches, piece.surface.patches[found])


def _under(piece: Piece, probes: Probes) -> Probes:
    return around(piece, probes.points[:: len(probes.points) // 1000 + 1], piece.tolerance / 4, 1)


def _sinking(piece: Piece, probes: Probes, other: Piece) -> _Sinking:
    points, depths = probes.points, other.depth(probes.points)
    deep = depths > piece.tolerance / 2
    peak, depth = _climb(piece, points, depths, other)
    return _Sinking(
        np.concatenate([points[deep], peak]),
        np.concatenate([depths[deep], depth]),
        probes.triangles[deep],
        other.nearest(points[deep]).triangle,
    )


def _climb(piece: Piece, points: Floats, depths: Floats, other: Piece) -> tuple[Floats, Floats]:
    """The deepest point that is found from the deepest probes, if there are any."""
    radius = max(depths.max(initial=0.0), piece.tolerance)
    while len(depths) and radius > max(piece.tolerance / 10, depths.max() / 30):
        best = np.argsort(depths)[-16:]
        nearby = around(piece, points[best], radius, 10).points
        points = np.concatenate([points[best], nearby])
        depths = np.concatenate([depths[best], other.depth(nearby)])
        radius *= 0.6 if depths.max() > piece.tolerance / 10 else 0.0  # faces that only touch
    deepest = np.argsort(depths)[-1:]
    return points[deepest], depths[deepest]
