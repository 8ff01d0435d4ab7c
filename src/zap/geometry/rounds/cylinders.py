"""Plain shafts and holes: arcs of one cylinder that between them go more than half way round."""

from itertools import compress

import numpy as np
from scipy.spatial import KDTree

from zap.arrays import Bools, Floats, Ints, cross, dot, norm
from zap.geometry.features.facets import components
from zap.geometry.rounds.arcs import ON_CIRCLE, Arcs, find_arcs
from zap.geometry.rounds.belts import Outlines
from zap.geometry.rounds.fit import Cylinders, square_to
from zap.geometry.rounds.groups import Groups
from zap.geometry.rounds.round import Round

_TURN = 2 * np.pi
_WIDEST_GAP = np.pi - 0.043
_LEAST_COVER = 0.437 * _TURN  # a shaft with two flats has less than half of its circle left
_BLEND = 0.537  # radians: a gentler crease at a rim may be within a doubly curved surface


def find_cylinders(outlines: Outlines) -> tuple[list[Round], list[Round]]:
    """All of them, and those among them that lack much of their wall, as a thread's crest does."""
    found = find_arcs(outlines) if len(outlines.gentle.angle) > 3 else []
    if not found:
        return [], []
    arcs = _joined(found)
    strips, order = Groups.of_labels(arcs.arc)
    own, facet = arcs.cylinders[strips.label], arcs.facet[order]
    low, high = (own.split(end)[0] for end in outlines.extent(facet, own.axis))
    facets = outlines.facets
    facing = dot(own.split(facets.centre[facet])[1], facets.normal[facet])
    hole = strips.sum(facing * facets.area[facet]) < 0
    whole = _wholes(arcs.cylinders, strips.least(low), strips.most(high), hole)
    wholes, members = Groups.of_labels(whole)
    largest = members[wholes.best(strips.sum(facets.area[facet])[members])]
    return _rounds(outlines, arcs, whole[arcs.arc], arcs.cylinders[largest], hole[largest])


def _joined(found: list[Arcs]) -> Arcs:
    starts = np.cumsum([0] + [len(arcs.cylinders.radius) for arcs in found])
    columns = zip(*(vars(arcs.cylinders).values() for arcs in found), strict=True)
    return Arcs(
        Cylinders(*map(np.concatenate, columns)),
        np.concatenate([arcs.arc + start for arcs, start in zip(found, starts, strict=False)]),
        np.concatenate([arcs.facet for arcs in found]),
        np.concatenate([arcs.sides for arcs in found]),
        np.concatenate([arcs.span for arcs in found]),
    )


def _wholes(arcs: Cylinders, low: Floats, high: Floats, hole: Bools) -> Ints:
    """A label that is the same for arcs of one cylinder which meet along its axis."""
    half, middle = (high - low) / 2, arcs.centre + arcs.axis * ((low + high) / 2)[:, None]
    near = KDTree(middle).query_ball_point(middle, 2 * half + 0.1 * arcs.radius)
    a, b = np.repeat(np.arange(len(near)), list(map(len, near))), np.concatenate(near)
    height, offset = arcs[a].split(middle[b])
    radius = arcs.radius + arcs.taper * (low + high) / 2
    slack = ON_CIRCLE * radius[a]
    step = np.abs(arcs.radius[a] + arcs.taper[a] * height - radius[b])
    beyond = np.abs(height - (low + high)[a] / 2) - half[a] - half[b]
    # End to end, even a slight step makes two: a press fit may begin there.
    same = (step < np.where(beyond < -slack, slack, slack / 13)) & (beyond < slack)
    same &= (hole[a] == hole[b]) & (norm(offset) < 2 * slack)
    same &= norm(cross(arcs.axis[a], arcs.axis[b])) < 0.0137
    same &= np.abs(arcs.taper[a] - arcs.taper[b] * dot(arcs.axis[a], arcs.axis[b])) < 0.0043
    return components(len(hole), a[same], b[same])


def _rounds(
    outlines: Outlines, arcs: Arcs, whole: Ints, cylinders: Cylinders, hole: Bools
) -> tuple[list[Round], list[Round]]:
    strips, order = Groups.of_labels(whole)
    own, facet, span = cylinders[strips.label], arcs.facet[order], arcs.span[order]
    kept = _encircles(own, strips, arcs.sides[order, 0], arcs.sides[order, 1], span)
    low, high = (own.split(end)[0] for end in outlines.extent(facet, own.axis))
    low, high = strips.least(low), strips.most(high)
    kept &= ~_doubly_curved(outlines, cylinders, strips, facet, (high - low) * kept)
    radius = cylinders.radius + cylinders.taper * (low + high) / 2
    root = radius * np.cos(strips.most(span) / 2)
    start = cylinders.centre + low[:, None] * cylinders.axis
    sizes = np.stack([high - low, radius, root], axis=1).tolist()
    rows = np.flatnonzero(kept)
    rounds = [Round(bool(hole[k]), start[k], cylinders.axis[k], *sizes[k]) for k in rows]
    wall = strips.sum(outlines.facets.area[facet])
    broken = wall < 0.77 * np.minimum(strips.sum(span), _TURN) * radius * (high - low)
    broken &= strips.sum(span) > 0.93 * _TURN
    return rounds, list(compress(rounds, broken[rows]))


def _encircles(own: Cylinders, strips: Groups, one: Floats, other: Floats, span: Floats) -> Bools:
    """Whether each cylinder's strips cover enough of it, and leave no gap of half a turn."""
    u, v = (strips.spread(side) for side in square_to(own.axis[strips.first]))
    middle = own.split((one + other) / 2)[1]
    begin = (np.arctan2(dot(middle, v), dot(middle, u)) - span / 2) % _TURN
    # Each cylinder has its own stretch of one long line, so one running maximum serves all.
    begin += 3 * _TURN * strips.label
    order = np.argsort(begin)
    begin, reached = begin[order], np.maximum.accumulate((begin + span)[order])
    wrapped = strips.spread(strips.most(reached)) - _TURN
    gaps = np.maximum(begin - np.maximum(np.append(-np.inf, reached[:-1]), wrapped), 0)
    enough: Bools = (strips.most(gaps) < _WIDEST_GAP) & (_TURN - strips.sum(gaps) > _LEAST_COVER)
    return enough


def _doubly_curved(
    outlines: Outlines, cylinders: Cylinders, strips: Groups, facet: Ints, length: Floats
) -> Bools:
    """One band of a ball, a fillet or a bent wire runs on at both rims into bands as long."""
    borders, rows = outlines.borders.chosen(facet)
    whole, border, count = strips.label[borders.label], outlines.border[rows], len(length)
    axis, vertices = cylinders.axis[whole], outlines.facets.vertices
    sides = vertices[border.end] - vertices[border.start]
    around = norm(cross(sides, axis))
    rim = (around > 0.83 * norm(sides)) & (length[whole] > 0)
    rim[rim] = ~np.isin(whole[rim] << 32 | border.other[rim], strips.label << 32 | facet)
    blend = np.flatnonzero(rim & (np.abs(border.angle) < _BLEND))
    if not len(blend):
        return np.zeros(count, dtype=bool)
    first, last = outlines.extent(border.other[blend], axis[blend])
    blend = blend[dot(last - first, axis[blend]) > 0.61 * length[whole[blend]]]
    blended = np.bincount(whole[blend], around[blend], count)
    curved: Bools = blended > 0.71 * np.bincount(whole[rim], around[rim], count)
    return curved
