"""Find the sets of facets that run parallel to an axis and close round it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from zap.arrays import Bools, Floats, Ints, cross, dot
from zap.geometry.features.facets import SMOOTH, Creases, Facets, components, sums
from zap.geometry.features.feature import first_best, positive, steps

PARALLEL = 0.037  # radians: enough for the tilt of a cylinder's irregular triangles
MAX_TAPER = 0.183  # radians, of a pocket's or tenon's wall
MAX_AXES = 32
MAX_CUTS = 24  # across one axis


@dataclass(frozen=True)
class Wall:
    """Facets round an axis, their borders, and points of their section in order."""

    members: Ints
    border: Creases
    points: Floats
    rails: Creases  # those that the points lie on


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
    lengths = np.maximum(np.sqrt(dot(sides, sides)), 1e-300)
    cells = (steps(sides / lengths[:, None], 1 / 20) + 20) @ (41.0 * 41, 41, 1)
    used, cell = np.unique(cells.astype(np.int32), return_inverse=True)
    votes = sums(cell, sides * turn[:, None])[np.bincount(cell, turn, len(used)) > 3.3]
    weight = np.sqrt(dot(votes, votes))
    # Threads and organic shapes turn a little round every direction.
    count = int(np.clip(200_000 // len(facets.area), 8, MAX_AXES))
    axes = np.eye(3)
    for index in np.argsort(-steps(np.log(weight), 0.01), kind="stable")[: count - 3]:
        axis = votes[index] / weight[index]
        if np.abs(axes @ axis).max() < np.cos(PARALLEL / 2):
            axes = np.vstack([axes, axis])
    return axes


def curved_walls(facets: Facets, border: Creases, parallel: Bools) -> Iterator[Wall]:
    """Smooth sheets that go well over half way round. Their points are in no order."""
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
    for index in np.flatnonzero(closing):
        own = owning == index
        rails = border[own & smooth]
        yield Wall(members[sheet == index], border[own], facets.vertices[rails.start], rails)


def closed_walls(facets: Facets, border: Creases, axis: Floats, wanted: Bools) -> Iterator[Wall]:
    """Cut across the axis until each wanted facet has been cut, and give the closed loops."""
    start, end = facets.vertices[border.start], facets.vertices[border.end]
    low, high = facets.span(border.owner, start @ axis)
    weight = facets.area * (wanted & (high > low))
    seen: set[frozenset[int]] = set()
    cuts = 0
    while weight.any() and cuts < MAX_CUTS:
        facet = first_best(weight)
        for fraction in (0.4871, 0.9371, 0.0629):  # a cross hole may be in the way
            level = low[facet] + fraction * (high[facet] - low[facet])
            weight[(low < level) & (level < high)] = 0
            cuts += 1
            for rows, points in _loops(facets, border, (start, end), axis, level):
                members = frozenset(border.owner[rows].tolist())
                if members not in seen:
                    seen.add(members)
                    own = facets.mask(border.owner[rows])
                    yield Wall(np.flatnonzero(own), border[own[border.owner]], points, border[rows])
            if any(facet in members for members in seen):
                break
        weight[facet] = 0


def _loops(
    facets: Facets, border: Creases, tips: tuple[Floats, Floats], axis: Floats, level: float
) -> Iterator[tuple[Ints, Floats]]:
    """The closed loops of one cut, as rows of `border` and the points where they are cut."""
    before, after = tips[0] @ axis - level, tips[1] @ axis - level
    rows = np.flatnonzero((before < 0) != (after < 0))
    if len(rows) < 6:
        return
    share = before[rows] / (before[rows] - after[rows])
    points = tips[0][rows] + share[:, None] * (tips[1][rows] - tips[0][rows])
    owner = border.owner[rows]
    rightwards = facets.normal[owner] @ cross(axis, np.eye(3))
    order = np.lexsort((dot(points, rightwards), owner))
    rows, points, owner = rows[order], points[order], owner[order]
    # Seen from outside, the cut enters a facet by a falling crease and leaves by a rising one.
    rising = before[rows] < 0
    enter = np.flatnonzero(~rising[:-1] & rising[1:] & (owner[:-1] == owner[1:]))
    entries = np.stack([border.start[rows[enter]], border.end[rows[enter]]], axis=1).tolist()
    exits = np.stack([border.end[rows[enter + 1]], border.start[rows[enter + 1]]], axis=1).tolist()
    unvisited = {tuple(crease): index for index, crease in enumerate(entries)}
    while unvisited:
        first, index = unvisited.popitem()
        loop = [index]
        while (crease := tuple(exits[loop[-1]])) in unvisited:
            loop.append(unvisited.pop(crease))
        if crease == first and len(loop) > 2:
            yield rows[enter[loop]], points[enter[loop]]
