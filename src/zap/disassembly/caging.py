"""Proves that a part is caged: not even the largest ball that fits within it could get out."""

import numpy as np
from scipy import ndimage

from zap.arrays import Bools, Floats, Ints
from zap.geometry.pair import Pair
from zap.geometry.solid import Solid

_CELLS = 10  # along the longest side of the first grid
_MOST_CELLS, _MOST_MEASURED = 3_000_000, 60_000
_NEARBY = 1.5  # radii: most cages are a tight fit, which a small grid shows soonest
_CORNERS = np.ones((3, 3, 3), bool)


def is_caged(pairs: list[Pair]) -> bool:
    """The first part, among the second ones. False also if the proof would take too long."""
    if any(allowance.ball for pair in pairs for allowance in pair.allowances):
        return False
    centre, radius = _inscribed(pairs[0].first)
    radius -= max(pairs[0].first.tolerance, *(pair.depth for pair in pairs))
    corners = np.concatenate([centre[None], *(pair.second.box.corners for pair in pairs)])
    nearby = centre + _NEARBY * radius * np.array([[-1.0], [1.0]])
    return radius > 0 and any(_stays_in(pairs, centre, radius, box) for box in (nearby, corners))


def _stays_in(pairs: list[Pair], centre: Floats, radius: float, corners: Floats) -> bool:
    """Flood the ball's centre through a grid round `corners`.

    A cell is closed only if the ball fits nowhere in it, and the cells that the flood reaches are
    halved until it stays in.
    """
    step = float(np.ptp(corners, axis=0).max()) / _CELLS
    low = corners.min(axis=0) - step / 2
    reached = np.ones(np.ceil((corners.max(axis=0) - low) / step + 0.5).astype(int), bool)
    clear = ~reached  # the ball fits all through these cells, so they need no measuring
    while reached.size <= _MOST_CELLS:
        pairs[0].deadline.check()
        doubtful = np.argwhere(reached & ~clear)
        if len(doubtful) > _MOST_MEASURED:
            break
        places, slack = low + (doubtful + 0.5) * step, step * np.sqrt(3) / 2
        room = np.full(len(places), np.inf)
        for other in (pair.second for pair in pairs):
            near = (other.box.distance(places) < radius + slack) & (room + slack >= radius)
            room[near] = np.minimum(room[near], other.surface.nearest(places[near]).distance)
        reached[tuple(doubtful.T)] = room + slack >= radius
        clear[tuple(doubtful.T)] = room - slack >= radius
        reached = _flooded(reached, ((centre - low) / step).astype(np.int64))
        if reached[1:-1, 1:-1, 1:-1].sum() == reached.sum():
            return True
        reached, clear, step = _halved(reached), _halved(clear), step / 2
    return False


def _inscribed(solid: Solid) -> tuple[Floats, float]:
    """About the largest ball within the part."""
    middles = np.concatenate([solid.bulk.centre[None], solid.interior[0]])
    depths = solid.surface.depths(middles)
    return middles[depths.argmax()], float(depths.max())


def _flooded(cells: Bools, start: Ints) -> Bools:
    cells[tuple(start)] = True
    labels = ndimage.label(cells, _CORNERS)[0]
    flooded: Bools = labels == labels[tuple(start)]
    return flooded


def _halved(cells: Bools) -> Bools:
    return cells.repeat(2, axis=0).repeat(2, axis=1).repeat(2, axis=2)
