"""Fits a cylinder, which may taper slightly, to each of many groups of points."""

from dataclasses import dataclass

import numpy as np

from zap.arrays import Bools, Floats, Ints, cross, dot, norm, unit
from zap.geometry.rounds.groups import Groups

_EXACT = 1.3e-5  # of the radius: as well as single precision allows
_STEPS = 5


@dataclass(frozen=True)
class Cylinders:
    centre: Floats
    axis: Floats
    radius: Floats  # at the centre
    taper: Floats  # how the radius grows along the axis

    def __getitem__(self, rows: Ints | Bools) -> "Cylinders":
        return Cylinders(*(column[rows] for column in vars(self).values()))

    def split(self, points: Floats) -> tuple[Floats, Floats]:
        """Each point's height along its own cylinder, and its offset from the axis."""
        offset = points - self.centre
        height = dot(offset, self.axis)
        return height, offset - height[..., None] * self.axis

    def miss(self, points: Floats) -> Floats:
        """How far each point is outside its own cylinder, as a share of the radius."""
        height, offset = self.split(points)
        return (norm(offset) - self.taper * height) / self.radius - 1


def square_to(axes: Floats) -> tuple[Floats, Floats]:
    """Two unit vectors that make a right-handed frame with each axis."""
    first = unit(cross(axes, np.eye(3)[np.abs(axes).argmin(axis=1)]))
    return first, cross(axes, first)


def fit_cylinders(points: Floats, groups: Groups, axes: Floats) -> Cylinders:
    """`axes` are first guesses. A few stray points in a group do not bias its fit."""
    fitted = _circles(points, groups, axes)
    rows, before = np.arange(len(axes)), np.full(len(axes), 0.23)
    for step in range(_STEPS):
        miss = fitted[rows[groups.label]].miss(points)
        typical = groups.mean(np.sqrt(np.abs(miss))) ** 2
        # Most are exact at once, and many others get no better.
        hopeful = np.flatnonzero(
            (typical > _EXACT) & (typical < before * (1.1 if step == 1 else 0.73))
        )
        if not len(hopeful):
            break
        weights = 1 / (1 + (miss / groups.spread(2 * typical + _EXACT)) ** 2) ** min(step, 2)
        groups, kept = groups.chosen(hopeful)
        points, rows, before = points[kept], rows[hopeful], typical[hopeful]
        better = _improved(fitted[rows], points, groups, miss[kept], weights[kept])
        for name, column in vars(fitted).items():
            column[rows] = getattr(better, name)
    return fitted


def _circles(points: Floats, groups: Groups, axes: Floats) -> Cylinders:
    """The algebraic fit of a circle, seen along each axis."""
    middle, (u, v) = groups.mean(points), square_to(axes)
    offset = points - groups.spread(middle)
    x, y = dot(offset, groups.spread(u)), dot(offset, groups.spread(v))
    s = x * x + y * y
    xx, xy, yy, xs, ys = groups.mean(np.stack([x * x, x * y, y * y, x * s, y * s], axis=1)).T
    twice = 2 * np.maximum(xx * yy - xy * xy, 1e-12 * (xx + yy) ** 2 + 1e-100)
    a, b = (xs * yy - ys * xy) / twice, (ys * xx - xs * xy) / twice
    radius = np.sqrt(a * a + b * b + xx + yy + 1e-100)
    return Cylinders(middle + a[:, None] * u + b[:, None] * v, axes.copy(), radius, 0 * radius)


def _improved(
    fitted: Cylinders, points: Floats, groups: Groups, miss: Floats, weights: Floats
) -> Cylinders:
    """One Gauss-Newton step."""
    (u, v), own = square_to(fitted.axis), fitted[groups.label]
    height, offset = own.split(points)
    outward, z = unit(offset), height / own.radius
    x, y = dot(outward, groups.spread(u)), dot(outward, groups.spread(v))
    slopes = np.stack([x, y, x * z, y * z, np.ones_like(z), z], axis=1)
    weighted = slopes * weights[:, None]
    normal = groups.sum(weighted[:, :, None] * slopes[:, None]) + 1e-9 * np.eye(6)
    step = np.linalg.solve(normal, groups.sum(weighted * miss[:, None])[..., None])
    shift = (step[:, 0] * u + step[:, 1] * v) * fitted.radius[:, None]
    return Cylinders(
        fitted.centre + shift,
        unit(fitted.axis + step[:, 2] * u + step[:, 3] * v),
        fitted.radius * np.maximum(1 + step[:, 4, 0], 0.1),
        fitted.taper + step[:, 5, 0],
    )
