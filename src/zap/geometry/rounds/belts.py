"""Chains of facets that turn about one direction, and so may lie on a cylinder."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from zap.arrays import Bools, Floats, Ints, cross, dot, norm, unit
from zap.geometry.axes import dominant_axes
from zap.geometry.features.facets import Creases, Facets, components
from zap.geometry.rounds.groups import Groups

GENTLE = np.radians(53.3)  # a heptagon turns by less at each corner, and a hexagon by more
_PARALLEL = np.cos(0.057)
_TILT = 0.137  # radians, of an irregular triangle against its cylinder's axis
_CROSSWISE = 0.23  # a crease with less of its length along the axis is a rim
_DIRECTIONS = 12


@dataclass(frozen=True)
class Outlines:
    """The facets with their borders, and the gentle creases among those, each once."""

    facets: Facets
    borders: Groups  # one for each facet
    border: Creases
    corners: Floats  # (pieces of border, 2, 3)
    gentle: Creases
    direction: Floats  # of each gentle crease
    length: Floats

    @classmethod
    def of(cls, facets: Facets) -> "Outlines":
        creases, count = facets.creases, len(facets.area)
        # A facet on its own has no crease, and nothing asks about it.
        borders = Groups.of_sizes(np.bincount(creases.owner, minlength=count))
        border = creases[np.argsort(creases.owner, kind="stable")]
        gentle = creases[(creases.owner < creases.other) & (np.abs(creases.angle) < GENTLE)]
        sides = facets.vertices[gentle.end] - facets.vertices[gentle.start]
        corners = facets.vertices[np.stack([border.start, border.end], axis=1)]
        return cls(facets, borders, border, corners, gentle, unit(sides), norm(sides))

    def extent(self, facets: Ints, directions: Floats) -> tuple[Floats, Floats]:
        """The first and the last corner of each of these facets along its direction."""
        groups, rows = self.borders.chosen(facets)
        corners, groups = self.corners[rows].reshape(-1, 3), Groups.of_sizes(2 * groups.sizes)
        along = dot(corners, groups.spread(directions))
        return corners[groups.best(-along)], corners[groups.best(along)]


@dataclass(frozen=True)
class Belts:
    """Gentle creases that link strips. A strip is a facet, taken with a guess at its axis."""

    outlines: Outlines
    crease: Ints  # of each link
    strips: Ints  # (2, links)
    facet: Ints  # of each strip
    axis: Floats

    @cached_property
    def sides(self) -> tuple[Floats, Floats]:
        """A corner at each side of each strip."""
        across = cross(self.axis, self.outlines.facets.normal[self.facet])
        return self.outlines.extent(self.facet, across)

    @cached_property
    def width(self) -> Floats:
        return norm(cross(self.sides[1] - self.sides[0], self.axis))

    def curving(self) -> Bools:
        """The links that do not lead to a curve the other way."""
        bends = self.outlines.gentle.angle[self.crease] * self.outlines.length[self.crease]
        convex = (np.bincount(self.strips.ravel(), np.tile(bends, 2)) > 0)[self.strips]
        curving: Bools = convex[0] == convex[1]
        return curving

    def narrow(self) -> Bools:
        """The links that do not lead to a flat face."""
        beside = np.zeros(len(self.facet))
        np.maximum.at(beside, self.strips.ravel(), self.width[self.strips[::-1].ravel()])
        narrow: Bools = (self.width < 2.37 * beside)[self.strips].all(axis=0)
        return narrow

    def even(self) -> Bools:
        """The links between strips of like width, which parts tangent arcs."""
        widths = self.width[self.strips]
        even: Bools = widths.max(axis=0) < 1.137 * widths.min(axis=0)
        return even


def regular_belts(outlines: Outlines) -> Belts:
    """Strips between parallel creases. A facet lies in up to two belts, which cross."""
    gentle, count = outlines.gentle, len(outlines.facets.area)
    groups, order = Groups.of_labels(np.concatenate([gentle.owner, gentle.other]))
    crease = order % len(gentle.owner)
    direction, length = outlines.direction[crease], outlines.length[crease]
    strips = np.full(len(order), -1)
    facet = np.concatenate([gentle.owner, gentle.other])[order]
    for slot in range(2):
        free = strips[order] < 0
        longest = direction[groups.best(length * free)]
        along = free & (np.abs(dot(direction, groups.spread(longest))) > _PARALLEL)
        along &= groups.spread(groups.sum(1.0 * along)) > 1
        strips[order[along]] = slot * count + facet[along]
        length = length * (np.abs(dot(direction, groups.spread(longest))) <= _PARALLEL)
    strips = strips.reshape(2, -1)
    links = np.flatnonzero((strips >= 0).any(axis=0))
    # A belt's last facet has a single crease in it, and is a strip of its own.
    strips, facets = strips[:, links], np.stack([gentle.owner[links], gentle.other[links]])
    strips = np.where(strips < 0, 2 * count + np.arange(len(links)), strips)
    return _belts(outlines, links, strips, facets, outlines.direction[links])


def irregular_belts(outlines: Outlines, free: Bools) -> Belts:
    """The `free` facets that are about parallel to a likely axis, however they are cut."""
    gentle, facets = outlines.gentle, outlines.facets
    links = np.flatnonzero(free[gentle.owner] | free[gentle.other])
    axes = _likely_axes(outlines, gentle[links])
    upright = np.abs(facets.normal @ axes.T) < _TILT
    row, axis = np.nonzero(upright[gentle.owner[links]] & upright[gentle.other[links]])
    along = np.abs(dot(outlines.direction[links[row]], axes[axis])) > _CROSSWISE
    links, axis = links[row[along]], axis[along]
    pairs = np.stack([gentle.owner[links], gentle.other[links]])
    return _belts(outlines, links, axis * len(free) + pairs, pairs, axes[axis])


def _belts(outlines: Outlines, links: Ints, strips: Ints, facets: Ints, axes: Floats) -> Belts:
    _, first, number = np.unique(strips.ravel(), return_index=True, return_inverse=True)
    axis = axes[first % max(len(links), 1)]
    return Belts(outlines, links, number.reshape(2, -1), facets.ravel()[first], axis)


def _likely_axes(outlines: Outlines, creases: Creases) -> Floats:
    """The normals of faces with long borders, and the axes of sheets that bend one way only."""
    facets, sizes = outlines.facets, outlines.borders.sizes
    smooth = creases[np.abs(creases.angle) < 0.513]
    sheets, order = Groups.of_labels(components(len(sizes), smooth.owner, smooth.other))
    sheets, rows = sheets.chosen(np.flatnonzero(sheets.sizes > 5))
    axes, weights = facets.normal[sizes > 6], 1.0 * sizes[sizes > 6]
    if len(rows):
        normal, area = facets.normal[order[rows]], facets.area[order[rows]]
        moments = sheets.sum(normal[:, :, None] * (normal * area[:, None])[:, None])
        values, vectors = np.linalg.eigh(moments)
        bent = values[:, 0] < 0.137 * values[:, 1]
        axes = np.concatenate([axes, vectors[bent, :, 0]])
        weights = np.concatenate([weights, 0.5 * sheets.sizes[bent]])
    if not len(axes):
        return axes
    axes = dominant_axes(axes, weights, 8 * _DIRECTIONS)[0]
    repeated = np.triu(np.abs(axes @ axes.T) > np.cos(0.031), 1).any(axis=0)
    distinct: Floats = axes[~repeated][:_DIRECTIONS]
    return distinct
