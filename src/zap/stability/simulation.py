"""Lets go of the work in MuJoCo and watches what falls.

MuJoCo would collide each mesh as its convex hull. So each true contact point becomes a ball on
one part and a small pad on the other, the real gap apart. The unit of length is the largest loose
body's size. Smaller bodies get more inertia for their weight: that changes no balance of forces,
and lets each fall through its own size in the same time, so that one time step suits them all.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import mujoco
import numpy as np

from zap.arrays import Floats, Ints, frame, norm
from zap.bitsets import members
from zap.product.solids import Solids
from zap.stability.supports import TABLE, Supports, flags, masses

# Lengths are shares of a part's own size.
_SETTLING = 0.01  # how far a part may move, beyond the contact gap, and still stand
_PLAY = 4e-4  # what a sliding fit has in reality, even where it is drawn with none
_PRELOAD = 2e-6  # so that a closed contact bears from the first step
_BALL, _PAD = 0.01, 0.04
_TILT = np.radians(10)
# Gravity leans by 1.5°, one way and then another: no table is perfectly level.
_GRAVITIES = -9.81 * np.array([(0.017, 0.019, 1.0), (-0.019, 0.017, 1.0)])
_SLIPPERY = 0.05  # friction on steep faces: enough for that tilt, too little to clamp a part
_TIME_STEP, _STEPS_PER_LOOK, _LOOKS = 0.004, 8, 24
_AT_REST = 1e-3  # sizes or radians per second
_MASS_RANGE = 300  # soft contacts would let a heavier part sink through a lighter one


class _Body(NamedTuple):
    """Parts that hold each other."""

    parts: int
    mass: float
    centre: Floats
    spread: Floats  # the mean of r rᵀ about the centre
    size: float
    gap: float


def falling(
    solids: Solids, supports: Supports, up: Floats, table: float, groups: Sequence[int], fixed: int
) -> int:
    """The parts of the `groups`, each a body, that move away when `fixed` and the table stay."""
    bodies = [_body(solids, group) for group in groups]
    present, still = (flags(each, len(solids)) for each in (sum(groups) | fixed, fixed))
    rows = np.flatnonzero(supports.active(present, still, table))
    sizes, gaps = np.array([(body.size, body.gap) for body in bodies]).T

    def moved(rows: Ints, shifts: Floats, tilt: float) -> int:
        model = _model(solids, bodies, supports, rows, table)
        found = _simulate(model, up, sizes / sizes.max(), shifts / sizes.max(), tilt)
        return sum(groups[index] for index in found)

    # Most contacts are on steep faces. While nothing moves by their play, they change nothing.
    level = rows[supports.grips[rows]]
    if len(level) < 0.5 * len(rows) and not moved(level, _PLAY / 4 * sizes, _PLAY / 2):
        return 0
    return moved(rows, _SETTLING * sizes + 1.5 * gaps, _TILT)


def _body(solids: Solids, group: int) -> _Body:
    parts = list(members(group))
    mass, bulks = masses(solids)[parts], [solids[index].bulk for index in parts]
    centre = mass @ np.array([bulk.centre for bulk in bulks]) / mass.sum()
    spreads = [bulk.spread + np.outer(bulk.centre - centre, bulk.centre - centre) for bulk in bulks]
    spread = np.tensordot(mass / mass.sum(), np.array(spreads), 1)
    size = max(float(solids[index].box.sides.max()) for index in parts)
    return _Body(group, float(mass.sum()), centre, spread, size, float(solids.gaps[parts].max()))


def _model(
    solids: Solids, bodies: list[_Body], supports: Supports, rows: Ints, table: float
) -> Any:
    spec = _world()
    unit, heaviest = max(body.size for body in bodies), max(body.mass for body in bodies)
    origin = bodies[0].centre
    owners, centres = [spec.worldbody] * (len(solids) + 1), np.tile(origin, (len(solids) + 1, 1))
    sizes = np.full(len(solids) + 1, np.inf)
    for body in bodies:
        added = spec.worldbody.add_body(explicitinertial=True, pos=(body.centre - origin) / unit)
        added.add_freejoint(align=0)
        share, spread = body.size / unit, (body.spread + 1e-6 * body.size**2 * np.eye(3)) / unit**2
        added.mass, added.gravcomp = max(body.mass / heaviest, 1 / _MASS_RANGE) / share, 1 - share
        inertia = added.mass * (np.trace(spread) * np.eye(3) - spread)
        added.ipos, added.fullinertia = np.zeros(3), inertia[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]]
        for part in members(body.parts):
            owners[part], centres[part], sizes[part] = added, body.centre, body.size

    first, second, points = supports.first[rows], supports.second[rows], supports.points[rows]
    size = np.minimum(sizes[first], sizes[second])
    gaps = points.gaps - np.where(second == TABLE, table, 0.0)
    # Parts that overlap start just touching, or they would spring apart.
    gaps = np.maximum(gaps, np.where(supports.grips[rows], 0.0, _PLAY * size)) - _PRELOAD * size
    radii, halves = _BALL * size, _PAD * size + 2 * supports.reach[rows]
    balls = (points.positions + radii[:, None] * points.normals - centres[first]) / unit
    pads = (points.positions - (gaps + halves)[:, None] * points.normals - centres[second]) / unit
    frictions = np.where(supports.grips[rows], solids.assembly.friction, _SLIPPERY)
    for k, (i, j) in enumerate(zip(first.tolist(), second.tolist(), strict=True)):
        if owners[i] is owners[j]:
            continue
        owners[i].add_geom(name=f"ball{k}", size=[radii[k] / unit, 0, 0], pos=balls[k])
        box, half = mujoco.mjtGeom.mjGEOM_BOX, [halves[k] / unit] * 3
        owners[j].add_geom(
            name=f"pad{k}", type=box, size=half, pos=pads[k], zaxis=points.normals[k]
        )
        friction = [frictions[k], frictions[k], 0, 0, 0]
        spec.add_pair(geomname1=f"ball{k}", geomname2=f"pad{k}", friction=friction)
    return spec.compile()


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


def _simulate(model: Any, up: Floats, sizes: Floats, shifts: Floats, tilt: float) -> list[int]:
    """The bodies that are the first to move further than their `shifts`, or to turn by `tilt`."""
    data, start = mujoco.MjData(model), model.qpos0.reshape(-1, 7)[:, :3]
    for gravity in _GRAVITIES @ frame(up):
        model.opt.gravity = gravity
        for _ in range(_LOOKS):
            mujoco.mj_step(model, data, _STEPS_PER_LOOK)
            poses, speeds = data.qpos.reshape(-1, 7), data.qvel.reshape(-1, 6)
            fallen = (norm(poses[:, :3] - start) > shifts) | (norm(poses[:, 4:]) > np.sin(tilt / 2))
            if fallen.any():
                return [int(index) for index in np.flatnonzero(fallen)]
            if max((norm(speeds[:, :3]) / sizes).max(), np.abs(speeds[:, 3:]).max()) < _AT_REST:
                break
    return []
