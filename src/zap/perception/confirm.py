"""Check with the cameras that a part sits in its place, on the work or in the fixture."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from zap.arrays import Floats, cross, dot
from zap.assembly.pose import Pose
from zap.cell.camera import Frame
from zap.cell.model import Cell, Solid
from zap.perception.images import shrink
from zap.perception.results import Placement
from zap.perception.view import View, view_of
from zap.perception.viewed import viewed_mesh

TOLERANCE = 0.0015
_MIN_READINGS = 25
_MAX_STRAY = 0.12  # the share of readings that may be far from the fitted surface


class _Readings(NamedTuple):
    """The pixels that show the part, if it is in its place."""

    origins: Floats
    rays: Floats
    depth: Floats
    noise: Floats
    expected: Floats
    without: Floats  # the depth if the part were not there


def confirm_placed(
    frames: Sequence[Frame],
    cell: Cell,
    part: Solid,
    known: Sequence[Solid] = (),
    tolerance: float = TOLERANCE,
) -> Placement:
    """Is `part` where its pose says? `known` is all else nearby: fixture, work and robot."""
    per_view = [_readings(view_of(frame, cell, known), part) for frame in frames]
    seen = _Readings(*map(np.concatenate, zip(*per_view, strict=True)))
    telling = seen.without - seen.expected > 2 * seen.noise
    if telling.sum() < _MIN_READINGS:
        return Placement("hidden")
    empty = np.abs(seen.depth - seen.without) < np.abs(seen.depth - seen.expected)
    if empty[telling].mean() > 0.85:
        return Placement("absent")
    offset, stray = _offset(seen, part)
    if stray > _MAX_STRAY or empty[telling].mean() > 0.3:
        return Placement("misplaced")
    return Placement("seated" if offset <= tolerance else "misplaced", offset)


def _readings(view: View, part: Solid) -> _Readings:
    expected = view.depth_of([part])
    without = np.minimum(view.known_depth, view.table_depth)
    pixels = shrink(expected < without, 1) & view.smooth
    origins = np.tile(view.camera.pose.position, (pixels.sum(), 1))
    arrays = view.rays, view.depth, view.noise, expected, without
    return _Readings(origins, *(array[pixels] for array in arrays))


def _offset(seen: _Readings, part: Solid) -> tuple[float, float]:
    """Fit the part freely. Gives how far that moves its surface, and the share left unexplained."""
    shape, pose = viewed_mesh(part.mesh), part.pose
    points = seen.origins + seen.rays * seen.depth[:, None]
    center = np.median(points, axis=0)
    # A weak pull towards the given pose holds what the cameras cannot see.
    pull = np.diag([1 / 0.001**2] * 3 + [1 / 0.03**2] * 3)
    for _ in range(5):
        depth, normals = shape.hits(pose.inverse().apply(seen.origins), seen.rays @ pose.rotation)
        normals = normals @ pose.rotation.T
        slant = dot(seen.rays, normals)
        noise = 2 * np.hypot(seen.noise * slant, 0.0007)  # neighbours err alike
        errors = np.clip(seen.depth - depth, -1, 1) * slant / noise
        jacobian = np.c_[normals, cross(points - center, normals)] / noise[:, None]
        weighted = jacobian.T * np.isfinite(depth) / (1 + (errors / 2) ** 2)
        step = np.linalg.solve(weighted @ jacobian + pull, weighted @ errors)
        turn = Rotation.from_rotvec(step[3:])
        pose = Pose(*(center + step[:3] - turn.apply(center)), *turn.as_quat()) @ pose
    # Only movement across the surface counts, so a symmetric part may turn in its place.
    moved = dot((pose @ part.pose.inverse()).apply(points) - points, normals)[np.isfinite(depth)]
    stray = ~(np.abs(seen.depth - depth) < 3 * seen.noise + 0.002)
    return float(np.quantile(np.abs(np.r_[moved, 0]), 0.95)), float(stray.mean())
