"""Lines through a part along which two fingers might close."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from zap.arrays import Floats, cross, dot, frame, norm, thinned, unit
from zap.assembly.model import Mesh
from zap.cell.resting import RigidBody, body_of
from zap.geometry.surface import Surface
from zap.robot.model import STROKE, THINNEST, WIDEST

_MOST, _PER_AXIS, _SAMPLES = 48, 5, 1500


class Line(NamedTuple):
    middle: Floats
    axis: Floats
    width: float
    approach: Floats  # a natural direction to come from, at about right angles to the axis


def lines_through(surface: Surface, mesh: Mesh, downs: list[Floats]) -> Iterator[Line]:
    body = body_of(mesh)
    points, normals = _samples(surface, body.center)
    yield from _between_faces(surface, body.center, points, normals)
    yield from _principal(surface, body, points, normals)
    for down in downs:
        yield from _level(surface, body, down)


def _between_faces(
    surface: Surface, center: Floats, points: Floats, normals: Floats
) -> Iterator[Line]:
    """Between opposite faces, well spread from the centre of mass outwards."""
    # A line crosses hollows to the last face, or ends at the first that it leaves by.
    outer = STROKE - surface.cast(points - STROKE * normals, normals)
    inner = surface.cast(points - 1e-5 * normals, -normals) + 1e-5
    points, normals, widths = np.r_[points, points], np.r_[normals, normals], np.r_[outer, inner]
    narrow = (widths > THINNEST) & (widths <= WIDEST)
    if not narrow.any():
        return
    points, normals, widths = points[narrow], normals[narrow], widths[narrow]
    opposite = surface.normals[surface.nearest(points - normals * widths[:, None]).face]
    middles, facing = points - normals * widths[:, None] / 2, -dot(opposite, normals)
    apart = np.select([facing > 0.995, facing > 0.85], [1.0, 0.01])  # tapers come last
    lever = norm(middles - center)
    for _ in range(_MOST):
        if apart.max() < 0.003:
            return
        best = int((apart / (lever + 0.02)).argmax())
        axis = unit(normals[best] - opposite[best])
        square = surface.areas * (np.abs(surface.normals @ axis) < 0.01)
        approach = surface.normals[square.argmax()] if square.any() else frame(axis)[0]
        yield Line(middles[best], axis, widths[best], approach)
        turned = 0.03 * norm(cross(normals, normals[best])) + np.abs(widths - widths[best])
        apart = np.minimum(apart, norm(middles - middles[best]) + turned)


def _samples(surface: Surface, center: Floats) -> tuple[Floats, Floats]:
    """Points with their normals. Those straight out from the centre come first."""
    random = np.random.default_rng(0)
    faces = random.choice(len(surface.faces), _SAMPLES, p=surface.areas / surface.areas.sum())
    shares = random.dirichlet((2, 2, 2), _SAMPLES)
    points, normals = (
        np.einsum("nk,nkd->nd", shares, surface.triangles[faces]),
        surface.normals[faces],
    )
    central = center + normals * dot(points - center, normals)[:, None]
    on_surface = surface.nearest(central).distance < 1e-5
    return np.r_[central[on_surface], points], np.r_[normals[on_surface], normals]


def _level(surface: Surface, body: RigidBody, down: Floats) -> Iterator[Line]:
    """Across the part as it lies, whatever is there: a bolt's head is taken by its corners."""
    _, axes = np.linalg.eigh(body.inertia)
    along = next(axis for axis in axes.T if abs(axis @ down) < 0.75)  # its longest way
    axis = unit(cross(down, along))
    reach = body.corners @ along
    points = body.center + np.linspace(reach.min(), reach.max(), 7)[1:-1, None] * along
    return _across(surface, points, axis, down)


def _principal(
    surface: Surface, body: RigidBody, points: Floats, normals: Floats
) -> Iterator[Line]:
    """Along each principal axis, since pads square a curved part to its mirror plane."""
    _, axes = np.linalg.eigh(body.inertia)
    for axis, approach in zip(axes.T, np.roll(axes.T, 1, axis=0), strict=True):
        facing = points[normals @ axis > 0.98]
        order = thinned(np.argsort(facing @ approach), _PER_AXIS + 2)[1:-1]
        yield from _across(surface, facing[order], axis, approach)


def _across(surface: Surface, points: Floats, axis: Floats, approach: Floats) -> Iterator[Line]:
    rays = np.tile(axis, (len(points), 1))
    ahead, behind = (STROKE - surface.cast(points + s * STROKE * rays, -s * rays) for s in (1, -1))
    for point, a, b in zip(points, ahead, behind, strict=True):
        if THINNEST < a + b <= WIDEST:
            yield Line(point + axis * (a - b) / 2, axis, a + b, approach)
