"""Find walls of any section, by cutting across their axis."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from zap.arrays import Bools, Floats, Ints, cross, dot, norm
from zap.geometry.features.facets import Creases, Facets
from zap.geometry.features.feature import first_best
from zap.geometry.features.walls import Wall

MAX_CUTS = 16  # across one axis
_MIDDLE = 0.4871


@dataclass(frozen=True)
class Loop(Wall):
    """A closed wall, whose points are in order."""

    rails: Creases  # those that the points lie on
    span: tuple[float, float]  # the heights between which all of its facets are there
    own: bool  # they end there, and are not flush with something else


def closed_walls(facets: Facets, border: Creases, axis: Floats, wanted: Bools) -> Iterator[Loop]:
    """Cut so that the wanted facets are cut, and give each loop that holds one of them once."""
    if not wanted.any() or not wanted[(rails := _rails(facets, border, axis)).owner].any():
        return
    heights = facets.vertices.take([rails.start, rails.end], axis=0) @ axis
    low, high = facets.span(np.tile(rails.owner, 2), heights.ravel())
    chosen = _to_cut(np.flatnonzero(wanted & (high > low)), facets.area, low, high)
    seen: set[bytes] = set()
    for fractions in ([_MIDDLE], [0.0629, 0.9371]):  # a cross hole may be in the way
        levels = (low[chosen] + np.outer(fractions, (high - low)[chosen])).ravel()
        for rows, points in _loops(facets, rails, axis, levels):
            members = np.unique(rails.owner[rows])
            if members.tobytes() in seen or not wanted[members].any():
                continue
            seen.add(members.tobytes())
            span = float(low[members].max()), float(high[members].min())
            depth, girth = span[1] - span[0], norm(points[1:] - points[:-1]).sum()
            girth += norm(points[0] - points[-1])
            own = bool(girth * depth > 0.61 * facets.area[members].sum())
            if depth > (0.00137 if own else 0.0237) * girth:
                mask = facets.mask(members)
                chosen = chosen[~mask[chosen] | (depth < 0.29 * (high - low)[chosen])]
                yield Loop(members, border[mask[border.owner]], points, rails[rows], span, own)
        if not len(chosen):
            return


def _rails(facets: Facets, border: Creases, axis: Floats) -> Creases:
    """The creases that a loop could cross: each of its facets has a rising and a falling one."""
    rails = border[facets.mask(border.owner)[border.other]]
    sides = facets.vertices.take(rails.end, axis=0) - facets.vertices.take(rails.start, axis=0)
    rise = sides @ axis
    keep = np.abs(rise) > 0.0137 * norm(sides)
    for _ in range(3):
        through = facets.mask(rails.owner[keep & (rise > 0)])
        through &= facets.mask(rails.owner[keep & (rise < 0)])
        keep &= through[rails.owner] & through[rails.other]
    return rails[keep]


def _to_cut(wanted: Ints, area: Floats, low: Floats, high: Floats) -> Ints:
    """The largest facets, less those that the cut through a larger one meets too."""
    chosen: list[int] = []
    while len(wanted) and len(chosen) < MAX_CUTS:
        facet = wanted[first_best(area[wanted])]
        chosen.append(facet)
        level = low[facet] + _MIDDLE * (high[facet] - low[facet])
        wanted = wanted[(high[wanted] < level) | (level < low[wanted])]
    return np.array(chosen, dtype=np.int64)


def _loops(
    facets: Facets, rails: Creases, axis: Floats, levels: Floats
) -> Iterator[tuple[Ints, Floats]]:
    """The closed loops of the cuts, as rows of `rails` and the points where those are cut."""
    start, end = facets.vertices.take([rails.start, rails.end], axis=0)
    before, after = start @ axis, end @ axis
    cut, rows = np.nonzero((before < levels[:, None]) != (after < levels[:, None]))
    share = (levels[cut] - before[rows]) / (after - before)[rows]
    points = start.take(rows, axis=0) + share[:, None] * (end - start).take(rows, axis=0)
    strip = cut * len(facets.area) + rails.owner[rows]
    rightwards = cross(axis, facets.normal.take(rails.owner[rows], axis=0))
    order = np.lexsort((dot(points, rightwards), strip))
    rising, strip = (after > before)[rows[order]], strip[order]
    # Seen from outside, a cut enters a facet by a falling crease and leaves by a rising one.
    pairs = np.flatnonzero(~rising[:-1] & rising[1:] & (strip[:-1] == strip[1:]))
    enter, leave = order[pairs], order[pairs + 1]
    count = len(facets.vertices)
    entries = (cut[enter] * count + rails.start[rows[enter]]) * count + rails.end[rows[enter]]
    exits = (cut[leave] * count + rails.end[rows[leave]]) * count + rails.start[rows[leave]]
    for loop in _cycles(entries, exits):
        if len(loop) > 2:
            yield rows[enter[loop]], points[enter[loop]]


def _cycles(entries: Ints, exits: Ints) -> Iterator[list[int]]:
    """The closed chains of segments, where one's exit is the next one's entry."""
    count = len(entries)
    if not count:
        return
    order = np.argsort(entries)
    match = order[np.searchsorted(entries, exits, sorter=order) % count]
    following = np.append(np.where(entries[match] == exits, match, count), count)
    far = following
    for _ in range(count.bit_length()):  # open chains run out, at `count`
        far = far[far]
    closed = np.flatnonzero(far < count)
    unvisited = dict(zip(closed.tolist(), following[closed].tolist(), strict=True))
    while unvisited:
        first, index = unvisited.popitem()
        loop = [first]
        while index in unvisited:
            loop.append(index)
            index = unvisited.pop(index)
        if index == first:
            yield loop
