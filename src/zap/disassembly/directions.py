"""Straight motions worth trying, taken from the geometry and never from the world's axes."""

import numpy as np

from zap.arrays import Floats, cross, norm, unit
from zap.geometry.axes import dominant, dominant_axes, natural_frame, principal_axes
from zap.geometry.solid import Solid

_SAME = 1 - 2e-8  # the cosine of about 0.01°


def main_axes(solids: list[Solid]) -> Floats:
    """The frame that most flat faces are square to."""
    axes = np.concatenate([solid.axes for solid in solids])
    areas = np.concatenate([solid.axis_areas for solid in solids])
    return natural_frame(dominant_axes(axes, areas, 16)[0])


def contact_axes(normals: Floats, most: int) -> Floats:
    """The commonest contact normals, and the lines along which most of the contacts slide."""
    if not len(normals):
        return normals
    distinct, weights = dominant_axes(normals, np.ones(len(normals)), 4 * most)
    i, j = np.triu_indices(len(distinct), 1)
    lines = cross(distinct[i], distinct[j])
    clear = norm(lines) > 0.1
    if not clear.any():
        return distinct[:most]
    lines, _ = dominant_axes(unit(lines[clear]), np.sqrt(weights[i] * weights[j])[clear], most)
    refitted = [_refit(line, normals) for line in lines[:2]]
    return np.concatenate([lines, refitted, distinct[:most]])


def _refit(line: Floats, normals: Floats) -> Floats:
    """The axis of a bore whose facets are skewed, from all its normals instead of two."""
    sides = normals[np.abs(normals @ line) < 0.05]
    return np.asarray(principal_axes(sides, np.ones(len(sides)))[0])


def lift_off(normals: Floats) -> Floats:
    """The direction that leaves all the contacts most evenly, as zero or one rows."""
    if not len(normals):
        return normals
    total = dominant(normals, np.ones(len(normals)), 64)[0].sum(axis=0, keepdims=True)
    return unit(total[norm(total) > 0.1])


def both_ways(axes: Floats) -> Floats:
    """Each distinct axis followed by its opposite, in the order given."""
    repeated = np.tril(np.abs(axes @ axes.T) > _SAME, -1).any(axis=1)
    ways: Floats = np.stack([axes[~repeated], -axes[~repeated]], axis=1)
    return ways.reshape(-1, 3)
