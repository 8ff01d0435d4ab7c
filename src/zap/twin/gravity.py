"""Lets go of the work in MuJoCo and watches what falls.

MuJoCo would collide each mesh as its convex hull. So each true contact point becomes a ball on
one part and a small pad on the other, the real gap apart. The assembly's size is the unit length.
"""

from typing import Any

import mujoco
import numpy as np

from zap.arrays import Floats, Ints, frame
from zap.bitsets import components, members
from zap.twin.bearings import TABLE, Bearings, flags, masses
from zap.twin.fit import Fit

_SETTLING = 0.01  # how far a part may move, beyond the contact gap, and still stand
_PLAY = 4e-4  # what a sliding fit has in reality, even where it is drawn with none
# Gravity leans by 1.5°, one way and then another: no table is perfectly level.
_GRAVITIES = -9.81 * np.array([(0.017, 0.019, 1.0), (-0.019, 0.017, 1.0)])
_SLIPPERY = 0.05  # friction on steep faces: enough for that tilt, too little to clamp a part
_PRELOAD = 2e-6  # so that a closed contact bears from the first step
_BALL, _PAD = 0.01, 0.04
_TIME_STEP, _STEPS_PER_LOOK, _LOOKS = 0.004, 8, 24
_AT_REST = 1e-3  # sizes or radians per second
_MASS_RANGE = 300  # soft contacts would let a heavier part sink through a lighter one


def falling(fit: Fit, bearings: Bearings, up: Floats, table: float, loose: int, fixed: int) -> int:
    """The parts of `loose` that move away when only `fixed` and the table stay."""
    count = len(fit.solids)
    joined = [0] * count
    for i, j in fit.fastened:
        joined[i] |= 1 << j
        joined[j] |= 1 << i
    groups = [group for group in components(loose | fixed, joined) if not group & fixed]
    if not groups:
        return 0
    still = flags(fixed | loose & ~sum(groups), count)
    rows = np.flatnonzero(bearings.active(flags(loose | fixed, count), still, table, fit.gap))
    origin = fit.solids[next(members(loose))].bulk.centre
    corners = [
        (np.concatenate([fit.solids[i].box.corners for i in members(group)]) - origin) / fit.size
        for group in groups
    ]

    def moved(rows: Ints, limit: float) -> list[int]:
        spec = _world()
        bodies = _add_bodies(spec, fit, groups, origin)
        _add_contacts(spec, fit, bearings, rows, bodies, origin, table)
        return _simulate(spec.compile(), up, corners, limit)

    # Most contacts are on steep faces. While nothing moves by their play, they change nothing.
    level = rows[bearings.grips[rows]]
    if len(level) < 0.5 * len(rows) and not moved(level, _PLAY / 2):
        return 0
    return sum(groups[index] for index in moved(rows, _SETTLING + fit.gap / fit.size))


def _world() -> Any:
    spec = mujoco.MjSpec()
    spec.option.timestep = _TIME_STEP
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.tolerance, spec.option.iterations = 1e-6, 30
    spec.default.geom.contype = spec.default.geom.conaffinity = 0
    spec.default.geom.density = 0
    spec.default.pair.solref = [2 * _TIME_STEP, 1]
    spec.default.pair.solimp = [0.995, 0.999, 0.001, 0.5, 2]
    return spec


def _add_bodies(spec: Any, fit: Fit, groups: list[int], origin: Floats) -> dict[int, Any]:
    """One free body per group of fastened parts, with its frame at the origin."""
    mass = masses(fit)
    heaviest = mass[list(members(sum(groups)))].max()
    bodies = {}
    for group in groups:
        parts = list(members(group))
        body = spec.worldbody.add_body(explicitinertial=True)
        body.add_freejoint(align=0)
        body.mass = max(mass[parts].sum() / heaviest, 1 / _MASS_RANGE)
        centre, inertia = _inertia(fit, parts, mass[parts] / mass[parts].sum())
        body.ipos = (centre - origin) / fit.size
        body.fullinertia = body.mass * inertia[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]]
        bodies.update(dict.fromkeys(parts, body))
    return bodies


def _inertia(fit: Fit, parts: list[int], shares: Floats) -> tuple[Floats, Floats]:
    """The centre of mass, and the inertia about it per unit mass."""
    bulks = [fit.solids[index].bulk for index in parts]
    centre = shares @ np.array([bulk.centre for bulk in bulks])
    spreads = [bulk.spread + np.outer(bulk.centre - centre, bulk.centre - centre) for bulk in bulks]
    spread = np.tensordot(shares, np.array(spreads), 1) / fit.size**2 + 1e-6 * np.eye(3)
    return centre, np.trace(spread) * np.eye(3) - spread


def _add_contacts(
    spec: Any,
    fit: Fit,
    bearings: Bearings,
    rows: Ints,
    bodies: dict[int, Any],
    origin: Floats,
    table: float,
) -> None:
    points = bearings.points[rows]
    gaps = points.gaps - np.where(bearings.second[rows] == TABLE, table, 0.0)
    # Parts that overlap start just touching, or they would spring apart.
    gaps = np.maximum(gaps / fit.size, np.where(bearings.grips[rows], 0.0, _PLAY)) - _PRELOAD
    at = (points.positions - origin) / fit.size
    balls = at + _BALL * points.normals
    pads = at - (gaps + _PAD)[:, None] * points.normals
    for index, row in enumerate(rows.tolist()):
        first, second = (
            bodies.get(int(side[row]), spec.worldbody) for side in (bearings.first, bearings.second)
        )
        if first is second:
            continue
        ball, pad = f"ball{row}", f"pad{row}"
        first.add_geom(name=ball, size=[_BALL, 0, 0], pos=balls[index])
        box = mujoco.mjtGeom.mjGEOM_BOX
        second.add_geom(
            name=pad, type=box, size=[_PAD] * 3, pos=pads[index], zaxis=points.normals[index]
        )
        friction = fit.assembly.friction if bearings.grips[row] else _SLIPPERY
        spec.add_pair(geomname1=ball, geomname2=pad, friction=[friction, friction, 0, 0, 0])


def _simulate(model: Any, up: Floats, corners: list[Floats], limit: float) -> list[int]:
    """The bodies that are the first to move further than `limit`."""
    data = mujoco.MjData(model)
    for gravity in _GRAVITIES @ frame(up):
        model.opt.gravity = gravity
        for _ in range(_LOOKS):
            mujoco.mj_step(model, data, _STEPS_PER_LOOK)
            poses = zip(data.xmat[1:].reshape(-1, 3, 3), data.xpos[1:], corners, strict=True)
            moves = np.array([np.linalg.norm(c @ r.T + p - c, axis=1).max() for r, p, c in poses])
            if moves.max() > limit:
                return [int(index) for index in np.flatnonzero(moves > limit)]
            if np.abs(data.qvel).max() < _AT_REST:
                break
    return []
