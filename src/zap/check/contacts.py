"""Where parts bear on each other and on the table."""

from dataclasses import dataclass

import numpy as np

from zap.arrays import Bools, Floats, Ints, dot
from zap.check.probes import around
from zap.check.scene import Piece, Scene

_FACING = -0.3  # the cosine between the normals of two surfaces that can press on each other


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

    def outermost(self, trials: int, least_gap: float) -> "Contacts":
        """Those that would close first in `trials` random motions. The rest add little."""
        if len(self.gaps) <= 4:
            return self
        arms = self.points - self.points.mean(axis=0)
        arms /= max(np.abs(arms).max(), least_gap)
        wrenches = np.hstack([self.normals, np.cross(arms, self.normals)])
        twists = np.random.default_rng(0).normal(size=(6, trials // 2))
        chosen = []
        for rates in (wrenches, wrenches / np.maximum(self.gaps, least_gap)[:, None]):
            # Whitening gives the short side of a narrow face as many trials as the long one.
            spread, axes = np.linalg.eigh(np.cov(rates.T))
            whitened = rates @ (axes / np.sqrt(np.maximum(spread, 1e-4 * spread[-1] + 1e-18)))
            chosen += [(whitened @ twists).argmax(axis=0), (whitened @ twists).argmin(axis=0)]
        return self[np.unique(np.concatenate(chosen))]


def bearing(scene: Scene, own: Piece, other: Piece) -> Contacts:
    """The points of `own` that lie squarely over a face of `other`, within the contact gap."""
    reach = scene.plan.contact_gap + 5 * scene.noise
    near = other.within(own.skin, reach + scene.tolerance)
    probes, points = own.probes[near], own.skin[near]
    # Where the two share only a small area, the partner's probes find more of it.
    theirs = other.skin[own.within(other.skin, reach)]
    extra = around(own, theirs[:: len(theirs) // 1000 + 1], scene.tolerance / 4, 1)
    probes += extra
    points = np.concatenate([points, extra.sunk(own, 0.02 * scene.tolerance)])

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
    touching[behind] = other.contains(points[behind]) | (heights[behind] > -scene.tolerance)
    return Contacts(probes.points, normals, gaps, nearest.triangle)[touching]


def on_table(scene: Scene, piece: Piece, up: Floats, table: float) -> Contacts:
    gaps = piece.hull @ up - table
    contacts = Contacts(piece.hull, np.tile(up, (len(gaps), 1)), gaps, np.zeros(len(gaps), int))
    return contacts[gaps <= scene.plan.contact_gap + 5 * scene.noise]
