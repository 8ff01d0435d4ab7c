"""Pieces of cylinders: runs of a belt whose creases lie on one circle."""

from dataclasses import dataclass

import numpy as np

from zap.arrays import Bools, Floats, Ints, dot, norm, unit
from zap.geometry.features.facets import components
from zap.geometry.rounds.belts import (
    GENTLE,
    Belts,
    Outlines,
    irregular_belts,
    regular_belts,
)
from zap.geometry.rounds.fit import Cylinders, fit_cylinders
from zap.geometry.rounds.groups import Groups

ON_CIRCLE = 0.0067  # of the radius
_LEAST_TURN = 0.73  # radians
_MOST_TAPER = 0.061
_FITTED = 24  # creases of each arc
_NARROW = 0.541  # radians: a wider facet is a side of a regular polygon, or else a flat


@dataclass(frozen=True)
class Arcs:
    cylinders: Cylinders
    arc: Ints  # of each strip
    facet: Ints
    sides: Floats  # (strips, 2, 3): a corner at each side
    span: Floats  # the angle between those


def find_arcs(outlines: Outlines) -> list[Arcs]:
    """Most cylinders have creases along their axis. The others are sought among what is left."""
    free = np.ones(len(outlines.facets.area), dtype=bool)
    found = _arcs_of(regular_belts(outlines), free)
    if (free[outlines.gentle.owner] & free[outlines.gentle.other]).sum() > 5:
        found += _arcs_of(irregular_belts(outlines, free), free)
    return found


def _arcs_of(belts: Belts, free: Bools) -> list[Arcs]:
    """Strikes the facets that it explains from `free`."""
    if len(belts.crease) < 3:
        return []
    curving, narrow, found = belts.curving(), belts.narrow(), []
    unexplained = np.ones(len(belts.facet), dtype=bool)
    # The last try is for walls with slivers between their strips, which then look like flats.
    for wanted in (narrow, narrow & belts.even(), curving):
        left = curving & unexplained[belts.strips].all(axis=0)
        if wanted is not narrow and not (left & (wanted != narrow)).any():
            continue
        if fitted := _fitted(belts, np.flatnonzero(wanted & left)):
            arcs, strips = fitted
            unexplained[strips] = False
            # A narrow arc may be a chance fit to a part of something else.
            free[arcs.facet[np.bincount(arcs.arc, arcs.span)[arcs.arc] > 1.37]] = False
            found.append(arcs)
    return found


def _fitted(belts: Belts, links: Ints) -> tuple[Arcs, Ints] | None:
    if len(links) < 3:
        return None
    outlines = belts.outlines
    chain = components(len(belts.facet), *belts.strips[:, links])[belts.strips[0, links]]
    turn = np.bincount(chain, np.abs(outlines.gentle.angle[belts.crease[links]]))
    long = ((turn > _LEAST_TURN) & (np.bincount(chain) > 2))[chain]
    if not long.any():
        return None
    groups, order = Groups.of_labels(chain[long])
    links = links[long][order]
    creases = outlines.gentle[belts.crease[links]]
    ends = outlines.facets.vertices[np.stack([creases.start, creases.end])]
    axes = belts.axis[belts.strips[0, links]]
    axes = unit(groups.sum(axes * np.sign(dot(axes, groups.spread(axes[groups.first])))[:, None]))
    few, rows = groups.thinned(_FITTED)
    points = ends[:, rows].transpose(1, 0, 2).reshape(-1, 3)
    cylinders = fit_cylinders(points, Groups.of_sizes(2 * few.sizes), axes)
    on = (np.abs(cylinders[groups.label].miss(ends)) < ON_CIRCLE).all(axis=0)
    good = (groups.mean(1.0 * on) > 0.83) & (np.abs(cylinders.taper) < _MOST_TAPER)
    on &= good[groups.label]
    return _strips_on(belts, cylinders, links[on], groups.label[on]) if on.any() else None


def _strips_on(
    belts: Belts, cylinders: Cylinders, links: Ints, arc: Ints
) -> tuple[Arcs, Ints] | None:
    """The strips beside these links, less tangent faces and flats."""
    strips, first = np.unique(belts.strips[:, links], return_index=True)
    arc, link = arc[first % len(links)], links[first % len(links)]
    own, sides = cylinders[arc], np.stack([side[strips] for side in belts.sides])
    outward = unit(own.split(sides)[1])
    span = 2 * np.arcsin(np.minimum(norm(outward[1] - outward[0]) / 2, 1))
    turn = np.abs(belts.outlines.gentle.angle[belts.crease[link]])
    inside = (own.miss(sides) < ON_CIRCLE).all(axis=0)
    kept = inside & (span < np.clip(1.13 * turn, _NARROW, GENTLE))
    if not kept.any():
        return None
    used, arc = np.unique(arc[kept], return_inverse=True)
    facet, sides = belts.facet[strips[kept]], sides[:, kept].transpose(1, 0, 2)
    return Arcs(cylinders[used], arc, facet, sides, span[kept]), strips[kept]
