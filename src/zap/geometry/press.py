"""Recognises a round shaft that is too large for its hole."""

import numpy as np

from zap.arrays import Floats, frame, norm
from zap.geometry.contacts import Points
from zap.geometry.directions import contact_axes
from zap.geometry.solid import Solid

_WIDEST_OPENING = np.radians(150)  # of the hole's wall, as in a split clamp
_ROUND = 0.02  # how far corners may stray from a circle, as a share of its radius
_FEWEST_SIDES = 7


def is_press_fit(first: Solid, second: Solid, points: Points) -> bool:
    """True only if the circles overlap. Facets that overlap at equal diameters hold nothing."""
    pressed = points[np.flatnonzero(points.gaps < 0)]
    return any(_grips(first, second, pressed, axis) for axis in contact_axes(pressed.normals, 2))


def _grips(first: Solid, second: Solid, pressed: Points, axis: Floats) -> bool:
    sides = pressed[np.flatnonzero(np.abs(pressed.normals @ axis) < 0.1)]
    plane = frame(axis)[:2].T
    angles = np.unique(np.round(np.arctan2(*(sides.normals @ plane).T), 1))
    if len(angles) < _FEWEST_SIDES:
        return False
    if np.diff(angles, append=angles[0] + 2 * np.pi).max() > _WIDEST_OPENING:
        return False
    circles = [_circle(solid, sides.positions, axis) for solid in (first, second)]
    # The shaft's radius is positive and the hole's negative. NaN, for no circle, compares false.
    return bool(circles[0] * circles[1] < 0 and sum(circles) > 0.2 * first.tolerance)


def _circle(solid: Solid, near: Floats, axis: Floats) -> float:
    """The radius of the wall along `axis` at `near`, negative for a hole."""
    surface, plane = solid.surface, frame(axis)[:2].T
    faces = np.unique(surface.nearest(near).face)
    faces = faces[np.abs(surface.normals[faces] @ axis) < 0.1]
    corners = (surface.triangles[faces] - near[0]).reshape(-1, 3) @ plane
    if len(faces) < _FEWEST_SIDES:
        return np.nan
    system = np.column_stack([2 * corners, np.ones(len(corners))])
    centre = np.linalg.lstsq(system, norm(corners) ** 2, rcond=None)[0][:2]
    radii = norm(corners - centre)
    radius = float(np.median(radii))
    if np.quantile(np.abs(radii - radius), 0.7) > _ROUND * radius:
        return np.nan
    outward = np.sum((corners[::3] - centre) * (surface.normals[faces] @ plane))
    return radius if outward > 0 else -radius
