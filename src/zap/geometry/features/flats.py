"""Flat faces, and the slots that they form."""

from collections.abc import Iterator

import numpy as np

from zap.arrays import Bools, Floats, Ints, cross, dot, unit
from zap.geometry.features.facets import Creases, Facets
from zap.geometry.features.feature import Feature, axial_end, plain, positive, side_rank, steps

MAX_FLATS = 64  # only the largest count, also as slots' floors and as the walls on one floor
_SQUARE = 0.035  # radians


def find_flats(facets: Facets) -> Iterator[Feature]:
    """Each face's box is laid along its longest edge."""
    chosen = _largest(facets, np.flatnonzero(facets.flat))
    border = facets.creases[facets.mask(chosen)[facets.creases.owner]]
    points = facets.vertices[border.start]
    sides = facets.vertices[border.end] - points
    lean = side_rank(sides, facets.span(border.owner, dot(sides, sides))[1][border.owner])
    best = lean == facets.span(border.owner, lean)[1][border.owner]
    faces, first = np.unique(border.owner[best], return_index=True)

    row = np.searchsorted(faces, border.owner)
    across = positive(unit(sides[best][first]))
    basis = np.stack([across, cross(facets.normal[faces], across), facets.normal[faces]], axis=1)
    spans = [facets.span(border.owner, dot(points, basis[row, k])) for k in range(3)]
    low, high = np.array(spans)[:, :, faces].transpose(1, 2, 0)
    for axes, middle, size in zip(basis, (low + high) / 2, high - low, strict=True):
        wide = int(size[1] > 1.0137 * size[0])
        length, width, _ = plain(size[[wide, 1 - wide, 2]])
        along, axis = plain(positive(axes[wide])), plain(axes[2])
        ends = (axial_end(axes[2]),)
        yield Feature("flat", plain(middle @ axes), axis, along, length, width, ends=ends)


def find_slots(facets: Facets, taken: Bools) -> Iterator[Feature]:
    """Floors that meet two facing walls squarely. `taken` marks the walls of pockets."""
    corners = facets.creases[np.abs(facets.creases.angle + np.pi / 2) < _SQUARE]
    usable = facets.flat & ~taken
    corners = corners[usable[corners.owner] & usable[corners.other]]
    for floor in _largest(facets, np.unique(corners.owner)):
        feet = corners[corners.owner == floor]
        walls = _largest(facets, np.unique(feet.other))
        normal = facets.normal[walls]
        gap = normal @ facets.centre[walls].T - dot(normal, facets.centre[walls])[:, None]
        facing = (normal @ normal.T < -np.cos(_SQUARE)) & (gap > 1e-5 * np.sqrt(facets.area[floor]))
        free = facets.mask(walls)
        pairs = np.argwhere(np.triu(facing))
        nearest = np.argsort(steps(np.log(gap[tuple(pairs.T)]), 0.01), kind="stable")
        for pair in walls[pairs[nearest[: 2 * MAX_FLATS]]]:
            if free[pair].all() and (slot := _slot(facets, floor, feet, pair)):
                free[pair] = False
                yield slot


def _largest(facets: Facets, among: Ints) -> Ints:
    order = np.argsort(-steps(np.log(facets.area[among]), 0.01), kind="stable")
    largest: Ints = among[order[:MAX_FLATS]]
    return largest


def _slot(facets: Facets, floor: int, feet: Creases, walls: Ints) -> Feature | None:
    axis, side = facets.normal[floor], facets.normal[walls[0]]
    across = positive(unit(cross(axis, side)))

    def reach(creases: Creases, direction: Floats) -> Floats:
        return dot(facets.vertices[np.concatenate([creases.start, creases.end])], direction)

    runs = [reach(feet[feet.other == wall], across) for wall in walls]
    start, end = max(run.min() for run in runs), min(run.max() for run in runs)
    if end - start < 0.49 * min(np.ptp(run) for run in runs):
        return None
    top = min(reach(facets.creases[facets.creases.owner == wall], axis).max() for wall in walls)
    near, far = facets.centre[walls] @ side
    origin = (start + end) / 2 * across + (near + far) / 2 * side + top * axis
    size = plain(np.array([end - start, far - near, top - facets.centre[floor] @ axis]))
    return Feature(
        "slot", plain(origin), plain(axis), plain(across), *size, ends=(axial_end(axis),)
    )
