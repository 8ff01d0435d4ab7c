"""Lets loose parts go in MuJoCo.

MuJoCo would collide meshes as their convex hulls. So each true contact becomes a tiny ball on one
part and a tile on the other, paired with nothing else. The unit of length is the assembly's size,
and gravity is one.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import mujoco
import numpy as np
from trimesh import Trimesh
from trimesh.triangles import mass_properties

from zap.arrays import Floats
from zap.check.contacts import Contacts
from zap.check.scene import Piece, Scene

# Every contact starts this far open. Closed ones could clamp a loose pin with forces from nowhere.
PLAY = 1e-4
_BALL = 1e-3
_TILE_DEPTH = 0.02
_TIMESTEP = 0.004
_STEPS = 25  # between two looks
_LOOKS = 40
_AT_REST = 2e-4  # speed
_MAX_SHIFT = 0.02  # of the centre of mass, beyond settling across two contact gaps
_MAX_TURN = np.radians(15)


class Link(NamedTuple):
    """Contacts of a part with another, or with the table. A part in no body is fixed."""

    own: str
    other: str | None
    contacts: Contacts


def falling(
    scene: Scene, bodies: Sequence[Sequence[str]], links: Sequence[Link], up: Floats
) -> tuple[str, ...]:
    """The parts that fall first. Each of `bodies` is some parts that move as one."""
    model = _model(scene, bodies, links, up)
    data, quiet = mujoco.MjData(model), 0
    shift = _MAX_SHIFT + 2 * scene.plan.contact_gap / scene.size
    for _ in range(_LOOKS):
        scene.deadline.check()
        mujoco.mj_step(model, data, _STEPS)
        poses = data.qpos.reshape(-1, 7)
        moved = np.linalg.norm(poses[:, :3] - model.qpos0.reshape(-1, 7)[:, :3], axis=1)
        fallen = (moved > shift) | (np.abs(poses[:, 3]) < np.cos(_MAX_TURN / 2))
        if fallen.any():
            return tuple(name for index in np.flatnonzero(fallen) for name in bodies[index])
        quiet = quiet + 1 if np.abs(data.qvel).max() < _AT_REST else 0
        if quiet == 2:
            break
    return ()


def _model(scene: Scene, bodies: Sequence[Sequence[str]], links: Sequence[Link], up: Floats) -> Any:
    spec = mujoco.MjSpec()
    spec.memory = 1 << 28
    spec.option.gravity, spec.option.timestep = -up, _TIMESTEP
    spec.option.cone, spec.option.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 10
    spec.option.iterations = 30
    world = (spec.worldbody, scene.pieces[bodies[0][0]].centre)
    frames: dict[str | None, tuple[Any, Floats]] = {}
    for names in bodies:
        centre, mass, inertia = _inertial(scene, names)
        body = spec.worldbody.add_body(pos=(centre - world[1]) / scene.size, mass=mass)
        body.explicitinertial, body.ipos = True, np.zeros(3)
        body.fullinertia = inertia[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]]
        body.add_freejoint()
        frames |= dict.fromkeys(names, (body, centre))
    for own, other, contacts in links:
        _add_contacts(spec, scene, frames.get(own, world), frames.get(other, world), contacts)
    return spec.compile()


def _add_contacts(
    spec: Any, scene: Scene, own: tuple[Any, Floats], other: tuple[Any, Floats], contacts: Contacts
) -> None:
    gaps = np.maximum(contacts.gaps / scene.size, PLAY)[:, None]
    balls = (contacts.points - own[1]) / scene.size + _BALL * contacts.normals
    tiles = (contacts.points - other[1]) / scene.size - (gaps + _TILE_DEPTH) * contacts.normals
    width = 2 * scene.plan.contact_gap / scene.size + 0.01  # a part that slides further drops off
    friction, first = scene.plan.assembly.friction, len(spec.pairs)
    for index, normal in enumerate(contacts.normals):
        ball, tile, quaternion = f"ball{first + index}", f"tile{first + index}", np.zeros(4)
        mujoco.mju_quatZ2Vec(quaternion, normal)
        own[0].add_geom(name=ball, pos=balls[index], size=[_BALL] * 3, contype=0, conaffinity=0)
        other[0].add_geom(
            name=tile,
            type=mujoco.mjtGeom.mjGEOM_BOX,
            pos=tiles[index],
            quat=quaternion,
            size=[width, width, _TILE_DEPTH],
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


def _inertial(scene: Scene, names: Sequence[str]) -> tuple[Floats, float, Floats]:
    """The centre of mass in metres, and the mass and inertia in the simulation's units."""
    origin = scene.pieces[names[0]].centre
    mass, moment, inertia = 0.0, np.zeros(3), np.zeros((3, 3))
    for name in names:
        piece = scene.pieces[name]
        solid = _solid(piece, scene.size)
        density = scene.plan.assembly.part(name).density
        arm = solid.center_mass + (piece.centre - origin) / scene.size
        mass += density * solid.mass
        moment += density * solid.mass * arm
        inertia += density * (solid.inertia + solid.mass * _about(arm))
    centre = moment / mass
    return origin + centre * scene.size, mass, inertia - mass * _about(centre)


def _about(arm: Floats) -> Floats:
    """The inertia of a unit mass at `arm`."""
    inertia: Floats = arm @ arm * np.eye(3) - np.outer(arm, arm)
    return inertia


def _solid(piece: Piece, size: float) -> Any:
    """Mass properties about the piece's centre: of its hull, if the mesh encloses nothing."""
    triangles = (piece.vertices[piece.faces] - piece.centre) / size
    if np.linalg.det(triangles).sum() > 1e-11:
        solid = mass_properties(triangles)
        moments = np.linalg.eigvalsh(solid.inertia)
        if moments[0] + moments[1] > moments[2]:
            return solid
    thick = (piece.hull - piece.centre)[:, None] / size + PLAY * np.vstack([np.eye(3), -np.eye(3)])
    return Trimesh(thick.reshape(-1, 3)).convex_hull.mass_properties
