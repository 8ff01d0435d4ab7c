"""The mass, centre and inertia of some parts that move as one."""

from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from zap.arrays import Floats, cross, dot
from zap.check.piece import Piece
from zap.check.surface import Surface, convex_hull

_SOLIDS: WeakKeyDictionary[Surface, Floats] = WeakKeyDictionary()


class Inertial(NamedTuple):
    mass: float
    centre: Floats
    inertia: Floats  # about that centre


def inertial(pieces: Sequence[Piece]) -> Inertial:
    origin = pieces[0].centre
    moments = np.zeros((4, 4))
    for piece in pieces:
        frame = piece.pose.shifted(-origin).matrix
        if piece.surface not in _SOLIDS:
            _SOLIDS[piece.surface] = _solid(piece.surface)
        moments += piece.part.density * frame @ _SOLIDS[piece.surface] @ frame.T
    mass, centre, spread = _central(moments)
    return Inertial(mass, origin + centre, np.trace(spread) * np.eye(3) - spread)


def _solid(surface: Surface) -> Floats:
    """Its moments in its own frame: of its hull, if the mesh encloses nothing."""
    corners = surface.vertices[surface.faces]
    moments = _moments(corners, dot(corners[:, 0], cross(corners[:, 1], corners[:, 2])) / 6)
    if (
        moments[3, 3] > 1e-9 * surface.half.max() ** 3
        and np.linalg.eigvalsh(_central(moments)[2])[0] > 0
    ):
        return moments
    offsets = 1e-4 * surface.half.max() * np.vstack([np.eye(3), -np.eye(3)])
    thick = (surface.hull[:, None] + offsets).reshape(-1, 3)
    apex = thick.mean(axis=0)
    corners = thick[convex_hull(thick).simplices] - apex
    shift = np.eye(4)
    shift[:3, 3] = apex
    return shift @ _moments(corners, np.abs(np.linalg.det(corners)) / 6) @ shift.T


def _moments(corners: Floats, volumes: Floats) -> Floats:
    """The integral of p pᵀ for p = (x, y, z, 1), over the tetrahedra from the origin."""
    sums, flat = corners.sum(axis=1), corners.reshape(-1, 3)
    moments = np.zeros((4, 4))
    moments[:3, :3] = (sums.T * volumes @ sums + flat.T * np.repeat(volumes, 3) @ flat) / 20
    moments[3, :3] = moments[:3, 3] = volumes @ sums / 4
    moments[3, 3] = volumes.sum()
    return moments


def _central(moments: Floats) -> tuple[float, Floats, Floats]:
    mass, centre = float(moments[3, 3]), moments[3, :3] / moments[3, 3]
    return mass, centre, moments[:3, :3] - mass * np.outer(centre, centre)
