"""Lay parts out in the parts area, at random but reproducibly."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.spatial import ConvexHull

from zap.arrays import Floats, unit
from zap.assembly.model import Mesh, Part
from zap.assembly.pose import Pose
from zap.cell.model import Area
from zap.cell.resting import lying, toppled
from zap.errors import InputError

GAP = 0.03  # between parts: room for a finger of the gripper
_LAYOUTS, _PLACES = 30, 200  # tries in all, and for each part
_ANGLES = np.linspace(0, math.tau, 32, endpoint=False)
_DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])


def scatter(parts: Sequence[Part], area: Area, seed: int, gap: float = GAP) -> dict[str, Pose]:
    """The pose of each part's mesh, lying as if dropped, at least `gap` from the others."""
    random = np.random.default_rng(seed)
    largest_first = sorted(parts, key=lambda part: -np.ptp(part.mesh.vertices, axis=0).max())
    for _ in range(_LAYOUTS):
        poses: dict[str, Pose] = {}
        outlines: list[Floats] = []
        for part in largest_first:
            place = _free_place(part.mesh, area, outlines, gap, random)
            if place is None:
                break
            poses[part.name] = place[0]
            outlines.append(place[1])
        else:
            return {part.name: poses[part.name] for part in parts}
    width, length = np.subtract(area.high, area.low) * 1000
    raise InputError(
        f"the parts do not fit in the cell's parts area of {width:.0f} × {length:.0f} mm, "
        f"{gap * 1000:.0f} mm apart: there is no room for '{part.name}'"
    )


def _free_place(
    mesh: Mesh, area: Area, outlines: list[Floats], gap: float, random: np.random.Generator
) -> tuple[Pose, Floats] | None:
    """A pose, and how far the part then reaches in each direction."""
    down = toppled(mesh, unit(random.normal(size=3)))
    shadow = lying(mesh, down).apply(mesh.vertices)[:, :2]
    shadow = shadow[ConvexHull(shadow, qhull_options="QJ").vertices]
    others = np.roll(np.reshape(outlines, (-1, len(_ANGLES))), len(_ANGLES) // 2, axis=1)
    for _ in range(_PLACES):
        (x, y), yaw = random.uniform(area.low, area.high), random.uniform(0, math.tau)
        points = shadow @ [[math.cos(yaw), math.sin(yaw)], [-math.sin(yaw), math.cos(yaw)]] + (x, y)
        outline = (points @ _DIRECTIONS).max(axis=0)
        if area.contains(points).all() and ((outline + others).min(axis=1) <= -gap).all():
            return lying(mesh, down, x, y, yaw), outline
    return None
