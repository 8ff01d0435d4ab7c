"""Find the axes that features may have, and the smooth walls round them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from zap.arrays import Bools, Floats, Ints, norm, unit
from zap.geometry.features.facets import SMOOTH, Creases, Facets, components, sums
from zap.geometry.features.feature import positive, steps

PARALLEL = 0.037  # radians: enough for the tilt of a cylinder's irregular triangles
MAX_TAPER = 0.183  # radians, of a pocket's or tenon's wall
MAX_AXES = 32


@dataclass(frozen=True)
class Wall:
    """Facets round an axis, their borders, and points of their section."""

    members: Ints
    border: Creases
    points: Floats


def candidate_axes(facets: Facets) -> Floats:
    """The part's own axes, then those round which the surface turns most."""
    creases = facets.creases
    both_flat = facets.flat[creases.owner] & facets.flat[creases.other]
    turn = np.abs(creases.angle)
    rows = np.flatnonzero((creases.owner < creases.other) & (both_flat | (turn < SMOOTH)))
    if not len(rows):
        return np.eye(3)
    start, end = (facets.vertices.take(tip[rows], axis=0) for tip in (creases.start, creases.end))
    sides, turn = positive(end - start), turn[rows]
    lengths = np.maximum(norm(sides), 1e-300)
    cells = (steps(sides / lengths[:, None], 1 / 20) + 20) @ (41.0 * 41, 41, 1)
    used, cell = np.unique(cells.astype(np.int32), return_inverse=True)
    votes = sums(cell, sides * turn[:, None])[np.bincount(cell, turn, len(used)) > 3.3]
    # Rounded rims and threads turn a little round many directions; an axis must stand out.
    if len(votes) > 12:
        deep = 2 * np.pi * 0.137 * np.sqrt(facets.area.sum())
        votes = votes[norm(votes) > min(deep, 2.37 * np.median(norm(votes)))]
    axes = np.eye(3)
    most = int(np.clip(500_000 // len(facets.area), 4, MAX_AXES))  # each costs a pass over them
    for axis in unit(votes[np.argsort(-steps(np.log(norm(votes)), 0.01), kind="stable")[:most]]):
        if np.abs(axes @ axis).max() < np.cos(PARALLEL / 2):
            axes = np.vstack([axes, axis])
    return axes


def curved_walls(facets: Facets, border: Creases, parallel: Bools) -> Iterator[Wall]:
    """Smooth sheets that go well over half way round."""
    smooth = parallel[border.other] & (np.abs(border.angle) < SMOOTH)
    if np.abs(border.angle[smooth]).sum() < 2 * np.pi:
        return
    members = np.flatnonzero(parallel)
    number = np.cumsum(parallel) - 1
    sheet = components(len(members), number[border.owner[smooth]], number[border.other[smooth]])
    area = facets.area[members]
    resultant = np.linalg.norm(sums(sheet, facets.normal[members] * area[:, None]), axis=1)
    closing = (resultant < 0.537 * np.bincount(sheet, area)) & (np.bincount(sheet) > 5)
    owning = sheet[number[border.owner]]
    order = np.argsort(owning, kind="stable")
    bounds = np.searchsorted(owning, np.arange(len(closing) + 1), sorter=order)
    for index in np.flatnonzero(closing):
        rows = order[bounds[index] : bounds[index + 1]]
        points = facets.vertices.take(border.start[rows[smooth[rows]]], axis=0)
        yield Wall(np.unique(border.owner[rows]), border[rows], points)
