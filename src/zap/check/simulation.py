"""Lets loose parts go in MuJoCo.

MuJoCo would collide meshes as their convex hulls. So each true contact becomes a tiny ball on one
part and a tile on the other, paired with nothing else. The unit of length follows the loose
parts' own sizes, and gravity is one.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import mujoco
import numpy as np

from zap.arrays import Floats
from zap.check.contacts import Contacts
from zap.check.mass import inertial
from zap.check.scene import Scene

# Every contact starts this far open. Closed ones could clamp a loose pin with forces from nowhere.
PLAY = 1e-4
_BALL = 1e-3
_TILE_DEPTH = 0.02
_TIMESTEP = 0.004
_STEPS = 25  # between two looks
_LOOKS = 40  # for a body of unit size
_LARGEST = 25  # units: a larger body would take too many steps to fall
_LIGHTEST = 1e-3  # of the heaviest body, which would press a lighter one through its tiles
_AT_REST = 2e-4  # speed
_MAX_SHIFT = 0.02  # of a part's own size, beyond settling across two contact gaps
_MAX_TURN = np.radians(15)


class Link(NamedTuple):
    """Contacts of a part with another, or with the table. A part in no body is fixed."""

    own: str
    other: str | None
    contacts: Contacts
    reach: float  # the contact gap


def falling(
    scene: Scene, bodies: Sequence[Sequence[str]], links: Sequence[Link], up: Floats
) -> tuple[str, ...]:
    """The parts that fall first. Each of `bodies` is some parts that move as one."""
    sizes = np.array([max(scene.pieces[name].extent for name in names) for names in bodies])
    unit = max(sizes.min(), sizes.max() / _LARGEST)
    gaps = [max(link.reach for link in links if {*link[:2]} & {*names}) for names in bodies]
    shifts = (_MAX_SHIFT * sizes + 2 * np.array(gaps)) / unit
    model = _model(scene, bodies, links, up, unit)
    data, quiet = mujoco.MjData(model), 0
    for _ in range(math.ceil(_LOOKS * math.sqrt(sizes.max() / unit))):
        scene.deadline.check()
        mujoco.mj_step(model, data, _STEPS)
        poses = data.qpos.reshape(-1, 7)
        moved = np.linalg.norm(poses[:, :3] - model.qpos0.reshape(-1, 7)[:, :3], axis=1)
        fallen = (moved > shifts) | (np.abs(poses[:, 3]) < np.cos(_MAX_TURN / 2))
        if fallen.any():
            return tuple(name for index in np.flatnonzero(fallen) for name in bodies[index])
        quiet = quiet + 1 if np.abs(data.qvel).max() < _AT_REST else 0
        if quiet == 2:
            break
    return ()


def _model(
    scene: Scene, bodies: Sequence[Sequence[str]], links: Sequence[Link], up: Floats, unit: float
) -> Any:
    spec = mujoco.MjSpec()
    spec.memory = 1 << 28
    spec.option.gravity, spec.option.timestep = -up, _TIMESTEP
    spec.option.cone, spec.option.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 10
    spec.option.iterations = 30
    world = (spec.worldbody, scene.pieces[bodies[0][0]].centre)
    frames: dict[str | None, tuple[Any, Floats]] = {}
    solids = [inertial(scene.group(names)) for names in bodies]
    heaviest = max(solid.mass for solid in solids)
    for names, (mass, centre, inertia) in zip(bodies, solids, strict=True):
        share = max(mass / heaviest, _LIGHTEST)
        body = spec.worldbody.add_body(pos=(centre - world[1]) / unit, mass=share)
        body.explicitinertial, body.ipos = True, np.zeros(3)
        body.fullinertia = share / mass / unit**2 * inertia[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]]
        body.add_freejoint()
        frames |= dict.fromkeys(names, (body, centre))
    for link in links:
        size = min(scene.pieces[name].extent for name in link[:2] if isinstance(name, str))
        width = 2 * link.reach + 0.01 * size  # a part that slides further drops off
        own, other = frames.get(link.own, world), frames.get(link.other, world)
        _add_contacts(spec, own, other, link.contacts, width, unit, scene.plan.assembly.friction)
    return spec.compile()


def _add_contacts(
    spec: Any,
    own: tuple[Any, Floats],
    other: tuple[Any, Floats],
    contacts: Contacts,
    width: float,
    unit: float,
    friction: float,
) -> None:
    gaps, first = np.maximum(contacts.gaps / unit, PLAY)[:, None], len(spec.pairs)
    balls = (contacts.points - own[1]) / unit + _BALL * contacts.normals
    tiles = (contacts.points - other[1]) / unit - (gaps + _TILE_DEPTH) * contacts.normals
    for index, normal in enumerate(contacts.normals):
        ball, tile, quaternion = f"ball{first + index}", f"tile{first + index}", np.zeros(4)
        mujoco.mju_quatZ2Vec(quaternion, normal)
        own[0].add_geom(name=ball, pos=balls[index], size=[_BALL] * 3, contype=0, conaffinity=0)
        other[0].add_geom(
            name=tile,
            type=mujoco.mjtGeom.mjGEOM_BOX,
            pos=tiles[index],
            quat=quaternion,
            size=[width / unit, width / unit, _TILE_DEPTH],
            contype=0,
            conaffinity=0,
        )
        spec.add_pair(
            geomname1=ball,
            geomname2=tile,
            friction=[friction, friction, 0, 0, 0],
            solref=[2 * _TIMESTEP, 1],
            solimp=[0.99, 0.99, 0.001, 0.5, 2],
        )
