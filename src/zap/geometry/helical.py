"""Finds the screw that carries a helical face, such as a gear's tooth, along itself."""

import numpy as np

from zap.arrays import Floats, dot, frame, norm, thinned
from zap.geometry.motion import screwed, slide, turn
from zap.geometry.solid import Solid
from zap.geometry.surface import Surface

_FACES, _TRIALS = 600, 300
_ALONG = 0.035  # radians by which a flank's normal may stray from square to the motion
_LEAST_LEAD = (
    0.004  # per radian, as a share of the radius: below it the surface is one of revolution
)
_LEAST_SHARE = 0.25  # of the sloping faces


def helical_twists(own: Solid, other: Solid, axes: Floats) -> list[Floats]:
    """Twists of one radian under which `own`'s faces near `other` slide along themselves."""
    surface, reach = own.surface, 0.05 * min(own.diagonal, other.diagonal)
    near = thinned(np.flatnonzero(other.box.distance(surface.centres) < reach), 2 * _FACES)
    near = near[other.surface.nearest(surface.centres[near]).distance < reach]
    found = []
    for axis in axes:
        slope = np.abs(surface.normals[near] @ axis)
        flanks = near[(slope > 0.08) & (slope < 0.99995)]
        if len(flanks) < 20:
            continue
        areas = surface.areas[flanks]
        flanks = np.random.default_rng(0).choice(flanks, _FACES, p=areas / areas.sum())
        if fitted := _vote(surface.centres[flanks], surface.smooth_normals[flanks], axis):
            found.append(fitted)
    found.sort(key=lambda fitted: -len(fitted[1]))
    found = [(twist, at[:100]) for twist, at in found[:2]]
    found = [(twist, at) for twist, at in found if _is_helical(surface, twist, at, own.tolerance)]
    polished = [(_polish(surface, twist, at, own.tolerance), at) for twist, at in found]
    return [twist for twist, at in polished if _is_helical(surface, twist, at, own.tolerance)]


def _is_helical(surface: Surface, twist: Floats, points: Floats, tolerance: float) -> bool:
    """On a surface of revolution the facets vote for leads too, but a plain spin does as well."""
    spin = twist - slide(float(twist[:3] @ twist[3:]) * twist[3:])
    screw_miss, spin_miss = (
        np.median(surface.nearest(screwed(points, each, np.array([0.2]))[0]).distance)
        for each in (twist, spin)
    )
    return bool(spin_miss > 2 * screw_miss + 0.1 * tolerance)


def _vote(points: Floats, normals: Floats, axis: Floats) -> tuple[Floats, Floats] | None:
    """The screw along `axis` that is square to the most normals, and those points (RANSAC)."""
    axes, origin = frame(axis), points.mean(axis=0)
    p, n = (points - origin) @ axes.T, normals @ axes.T
    # For centre (x, y) and lead h, a normal is square to the motion if this row times (x, y, h)
    # equals its moment.
    rows, moments = (
        np.stack([n[:, 1], -n[:, 0], -n[:, 2]], 1),
        p[:, 0] * n[:, 1] - p[:, 1] * n[:, 0],
    )
    triples = np.random.default_rng(0).integers(len(p), size=(_TRIALS, 3))
    triples = triples[np.abs(np.linalg.det(rows[triples])) > 1e-4]
    guesses = np.linalg.solve(rows[triples], moments[triples][..., None])[..., 0]
    radii = norm(p[None, :, :2] - guesses[:, None, :2])
    agree = np.abs(guesses @ rows.T - moments) < _ALONG * np.hypot(radii, guesses[:, 2:])
    agree &= np.abs(guesses[:, 2:]) > _LEAST_LEAD * radii
    if not len(agree) or agree.mean(axis=1).max() < _LEAST_SHARE:
        return None
    best = agree[agree.sum(axis=1).argmax()]
    x, y, lead = np.linalg.lstsq(rows[best], moments[best], rcond=None)[0]
    return turn(axis, origin + x * axes[0] + y * axes[1], lead), points[best]


def _polish(surface: Surface, twist: Floats, points: Floats, tolerance: float) -> Floats:
    """Normals give a rough lead only. Move the points ever further, and keep them on the faces."""
    origin, points = points.mean(axis=0), points[:200]
    scale = float(np.ptp(points, axis=0).max())
    # Small changes to the twist: three of its linear part, and two tilts about the origin.
    tilts = [turn(side, origin) / scale for side in frame(twist[3:])[:2]]
    changes = np.array([*np.eye(6)[:3], *tilts])
    allowed = np.inf
    for angle in (0.1, 0.4, 1.5, 2 * np.pi):
        better = twist
        for _ in range(4):
            better, miss = _align(surface, better, points, angle, changes, tolerance)
        if miss > allowed:  # the points have run off the thread's ends
            break
        twist, allowed = better, max(tolerance, 3 * miss)
    return twist


def _align(
    surface: Surface, twist: Floats, points: Floats, angle: float, changes: Floats, tolerance: float
) -> tuple[Floats, float]:
    """One Gauss-Newton step, and how far the better third of the points missed the surface."""
    shares, nudge = np.array([angle, -angle]), 1e-3 * tolerance
    moved = screwed(points, twist, shares).reshape(-1, 3)
    nearest = surface.nearest(moved)
    normals, miss = surface.smooth_normals[nearest.face], float(np.quantile(nearest.distance, 0.3))
    weights = 1 / (1 + (nearest.distance / max(0.5 * tolerance, 2 * miss)) ** 2)
    nudged = (screwed(points, twist + nudge * c, shares).reshape(-1, 3) for c in changes)
    slopes = np.stack([dot(there - moved, normals) / nudge for there in nudged], axis=1)
    gaps = dot(nearest.point - moved, normals)
    step = np.linalg.lstsq(slopes * weights[:, None], gaps * weights, rcond=1e-3)[0]
    twist = twist + step @ changes
    return twist / norm(twist[3:]), miss
