"""Where parts bear on each other and on the table."""

from dataclasses import dataclass

import numpy as np

from zap.arrays import Bools, Floats, Ints, dot
from zap.assembly.pose import Pose
from zap.check.piece import SKIN, Piece
from zap.check.probes import around, some

_FACING = -0.3  # the cosine between the normals of two surfaces that can press on each other
_MOST = 800  # probes of one part that are tried against another
_TWISTS = np.random.default_rng(0).normal(size=(6, 100))


@dataclass(frozen=True)
class Contacts:
    """Points of one part, each with the plane of a partner that it cannot pass."""

    points: Floats
    normals: Floats  # of the planes, towards the points
    gaps: Floats  # negative where they overlap
    triangles: Ints  # the partner's

    def __getitem__(self, which: Bools | Ints) -> "Contacts":
        columns = (self.points[which], self.normals[which], self.gaps[which])
        return Contacts(*columns, self.triangles[which])

    def merged(self, theirs: "Contacts") -> "Contacts":
        """With the partner's points as if they were our own, which is right for small motions."""
        return Contacts(
            np.concatenate([self.points, theirs.points]),
            np.concatenate([self.normals, -theirs.normals]),
            np.concatenate([self.gaps, theirs.gaps]),
            np.concatenate([self.triangles, np.full(len(theirs.gaps), -1)]),
        )

    def moved(self, pose: Pose) -> "Contacts":
        normals = self.normals @ pose.rotation.T
        return Contacts(pose.apply(self.points), normals, self.gaps, self.triangles)

    def outermost(self, trials: int, least_gap: float) -> "Contacts":
        """Those that would close first in `trials` random motions. The rest add little."""
        if len(self.gaps) <= 4:
            return self
        arms = self.points - self.points.mean(axis=0)
        arms /= max(np.abs(arms).max(), least_gap)
        wrenches = np.hstack([self.normals, np.cross(arms, self.normals)])
        twists = _TWISTS[:, : trials // 2]
        chosen = []
        for rates in (wrenches, wrenches / np.maximum(self.gaps, least_gap)[:, None]):
            # Whitening gives the short side of a narrow face as many trials as the long one.
            centred = rates - rates.mean(axis=0)
            spread, axes = np.linalg.eigh(centred.T @ centred / len(rates))
            whitening = axes / np.sqrt(np.maximum(spread, 1e-4 * spread[-1] + 1e-18))
            closing = (whitening @ twists).T @ rates.T
            chosen += [closing.argmax(axis=1), closing.argmin(axis=1)]
        return self[np.unique(np.concatenate(chosen))]


def bearing(own: Piece, other: Piece, reach: float) -> Contacts:
    """The points of `own` that lie squarely over a face of `other`, within `reach`."""
    near = np.flatnonzero(other.within(own.skin, reach + own.tolerance))
    if len(near) > _MOST:  # a ray is cheaper than a distance, and finds those that face it
        starts, normals = own.core[near], own.probes.normals[near]
        facing = other.cast(starts, starts + 4 * (reach + own.tolerance) * normals)[1] >= 0
        near = near[np.union1d(some(facing, _MOST), some(~facing, _MOST))]
    probes, points = own.probes[near], own.skin[near]
    # Where the two share only a small area, the partner's probes find more of it.
    theirs = other.skin[some(own.within(other.skin, reach), _MOST // 4)]
    extra = around(own, theirs, own.tolerance / 4, 1)
    probes += extra
    points = np.concatenate([points, extra.sunk(own, SKIN * own.tolerance)])

    nearest = other.nearest(points)
    normals = other.normals[nearest.triangle]
    heights = dot(points - nearest.point, normals)
    gaps = dot(probes.points - nearest.point, normals)
    touching = (
        (np.abs(heights) >= 0.999 * nearest.distance)
        & (gaps <= reach)
        & (dot(probes.normals, normals) < _FACING)
    )
    behind = touching & (heights < 0)
    touching[behind] = other.contains(points[behind]) | (heights[behind] > -own.tolerance)
    return Contacts(probes.points, normals, gaps, nearest.triangle)[touching]


def on_table(piece: Piece, up: Floats, table: float, reach: float) -> Contacts:
    gaps = piece.hull @ up - table
    contacts = Contacts(piece.hull, np.tile(up, (len(gaps), 1)), gaps, np.zeros(len(gaps), int))
    return contacts[gaps <= reach]
