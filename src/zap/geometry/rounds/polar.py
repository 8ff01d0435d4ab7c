"""A surface in cylindrical coordinates about a line."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from zap.arrays import Bools, Floats, Ints, cross, frame, norm
from zap.geometry.surface import Surface


class Line(NamedTuple):
    point: Floats
    axis: Floats

    def distance(self, points: Floats) -> Floats:
        return norm(cross(points - self.point, self.axis))

    def height(self, points: Floats) -> Floats:
        heights: Floats = (points - self.point) @ self.axis
        return heights


@dataclass(frozen=True)
class Polar:
    """Some faces of a surface. Each value is of a face's centre, but for the `corner` ones."""

    surface: Surface
    line: Line
    faces: Ints
    radius: Floats
    angle: Floats
    height: Floats
    area: Floats
    outward: Floats  # the normal's three components
    around: Floats
    along: Floats

    @classmethod
    def of(cls, surface: Surface, line: Line, faces: Ints) -> "Polar":
        axes = frame(line.axis)
        x, y, z = axes @ (surface.centres.take(faces, axis=0) - line.point).T
        a, b, c = axes @ surface.normals.take(faces, axis=0).T
        radius = np.maximum(np.sqrt(x * x + y * y), 1e-300)
        normal = (a * x + b * y) / radius, (b * x - a * y) / radius, c
        return cls(surface, line, faces, radius, np.arctan2(y, x), z, surface.areas[faces], *normal)

    def __getitem__(self, rows: Ints | Bools) -> "Polar":
        columns = self.radius, self.angle, self.height, self.area
        values = (column[rows] for column in (*columns, self.outward, self.around, self.along))
        return Polar(self.surface, self.line, self.faces[rows], *values)

    def __len__(self) -> int:
        return len(self.faces)

    @cached_property
    def corner_radii(self) -> Floats:
        """As (3, faces)."""
        return self.line.distance(self.surface.triangles[self.faces]).T

    @cached_property
    def corner_heights(self) -> Floats:
        return self.line.height(self.surface.triangles[self.faces]).T

    def sectors(self, count: int) -> int:
        """How many of `count` equal sectors have a face in them."""
        return int(
            np.count_nonzero(np.bincount((self.angle / np.pi * count / 2 % count).astype(int)))
        )

    def runs(self, gap: float) -> list["Polar"]:
        """The faces, parted wherever none lies for more than `gap` along the axis."""
        low, high = self.corner_heights.min(axis=0), self.corner_heights.max(axis=0)
        order = np.argsort(low)
        apart = low[order][1:] > np.maximum.accumulate(high[order])[:-1] + gap
        return [self[rows] for rows in np.split(order, np.flatnonzero(apart) + 1)]


def central_line(surface: Surface, slack: float = 0.031) -> Line | None:
    """The axis about which the surface spreads alike every way, to within `slack`, if any."""
    weights = surface.areas / surface.areas.sum()
    centre = weights @ surface.centres
    corners = surface.triangles - centre
    # The exact second moments of triangles, which do not depend on how a face is cut up.
    points = np.concatenate([corners, corners.sum(axis=1, keepdims=True)], axis=1).reshape(-1, 3)
    spread = (points * np.repeat(weights, 4)[:, None]).T @ points
    spread /= np.trace(spread)
    facing = (surface.normals * weights[:, None]).T @ surface.normals
    # Either may be the same about all three axes by chance, but hardly both.
    for moments in sorted([spread, facing], key=lambda moments: -np.linalg.norm(moments)):
        values, vectors = np.linalg.eigh(moments)
        axes = vectors.T[[0, 1, 2] if values[1] > values[[0, 2]].mean() else [2, 1, 0]]
        first, second = np.linalg.eigvalsh(axes[1:] @ spread @ axes[1:].T)
        if second - first < slack * second:
            return Line(centre, axes[0])
    return None
