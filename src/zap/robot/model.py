"""The shapes of the UR5e and the 2F-85, from the descriptions in airo-models.

The gripper's frame is at the back of its coupling, which is `tool0` unless the cell's tool centre
point says otherwise: z points out between the fingers, which close along x.
"""

import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import airo_models
import mujoco
import numpy as np
import trimesh

from zap.arrays import Floats
from zap.assembly.model import Mesh
from zap.assembly.pose import IDENTITY, Pose
from zap.assembly.repair import concatenate
from zap.cell.arm import NOMINAL
from zap.cell.model import Cell, Solid
from zap.robot.kinematics import Kinematics

LINKS = (
    *("base_link_inertia", "shoulder_link", "upper_arm_link", "forearm_link"),
    *("wrist_1_link", "wrist_2_link", "wrist_3_link"),
)
HAND = "hand/"  # starts the names of the gripper's bodies and joints
STROKE = 0.085
THINNEST, WIDEST = 0.0015, STROKE - 0.006  # of what the gripper can take
PAD = (0.022, 0.0375)  # width and length

_COUPLING, _RADIUS = 0.011, 0.0375
# The pads hang on parallelograms: the length and open angle of a link, and the fixed offsets.
_LINK, _OPEN = math.hypot(0.0376, 0.043), math.atan2(0.0376, 0.043)
_SIDEWAYS, _FORWARD = 0.005406, 0.087324


def finger_angle(gap: float) -> float:
    """The knuckles' angle: 0 is open."""
    return _OPEN - math.asin((gap / 2 - _SIDEWAYS) / _LINK)


def finger_gap(angle: float) -> float:
    return 2 * (_SIDEWAYS + _LINK * math.sin(_OPEN - angle))


def pad_reach(gap: Floats) -> Floats:
    """From the gripper's frame to the middle of the pads, which advance as they close."""
    return np.asarray(_COUPLING + _FORWARD + np.sqrt(_LINK**2 - (gap / 2 - _SIDEWAYS) ** 2))


def follower_sign(joint: str) -> float:
    """How a joint of the gripper turns with the knuckles."""
    return -1.0 if "inner_finger" in joint else 1.0


def robot_spec(cell: Cell | None = None) -> mujoco.MjSpec:
    """The cell's arm with the gripper on it, or the nominal one, without motors."""
    arm, hand = _read("ur5e"), _read("robotiq_2f_85")
    wrist, mount = arm.body(LINKS[-1]), cell.robot.mount if cell else IDENTITY
    dimensions = cell.kinematics if cell else NOMINAL
    for link, origin in zip(LINKS[1:], dimensions.origins.values(), strict=True):
        arm.body(link).pos, arm.body(link).quat = placement(origin.pose).values()
    for piece in _adapter(mount):
        arm.add_mesh(name="adapter", uservert=piece.vertices.ravel())
        wrist.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname="adapter")
    coupling = wrist.add_body(name=f"{HAND}coupling", **placement(mount))
    coupling.add_geom(
        type=mujoco.mjtGeom.mjGEOM_CYLINDER,
        size=(_RADIUS, _COUPLING / 2, 0),
        pos=(0, 0, _COUPLING / 2),
    )
    coupling.add_frame(pos=(0, 0, _COUPLING)).attach_body(hand.body("base_link"), HAND, "")
    return arm


def placement(pose: Pose) -> dict[str, Sequence[float]]:
    """A pose as MuJoCo's `pos` and `quat`."""
    return {"pos": pose[:3], "quat": (pose.qw, pose.qx, pose.qy, pose.qz)}


@cache
def link_meshes(mount: Pose = IDENTITY) -> tuple[Mesh, ...]:
    """The arm's links, each in its own frame. The last reaches to the gripper at `mount`."""
    model, data = _posed(STROKE)
    bodies = [model.body(name).id for name in LINKS]
    links = [_meshes(model, data, [body], body) for body in bodies]
    links[-1] += _adapter(mount)
    return tuple(map(concatenate, links))


@cache
def hand_meshes(gap: float) -> tuple[Mesh, ...]:
    """The gripper's rigid pieces, in its frame."""
    model, data = _posed(gap)
    bodies = [body for body in range(model.nbody) if model.body(body).name.startswith(HAND)]
    return tuple(_meshes(model, data, bodies, model.body(LINKS[-1]).id))


@cache
def hand_mesh(gap: float) -> Mesh:
    return concatenate(hand_meshes(gap))


def robot_solids(cell: Cell, joints: Floats, gap: float) -> list[Solid]:
    """The arm's links and then the gripper, as they stand in the cell."""
    meshes = *link_meshes(cell.robot.mount), hand_mesh(round(gap, 3))
    return list(map(Solid, meshes, map(Pose.from_matrix, Kinematics(cell).frames(joints))))


def _adapter(mount: Pose) -> list[Mesh]:
    """What stands between the flange and the coupling, taken to be no wider than the coupling."""
    if mount.z < 0.001:
        return []
    shape = trimesh.creation.cylinder(_RADIUS, segment=[(0, 0, 0), mount[:3]])
    return [Mesh(np.array(shape.vertices), np.array(shape.faces))]


def _read(name: str) -> mujoco.MjSpec:
    path = Path(airo_models.get_urdf_path(name))
    robot = ElementTree.fromstring(path.read_text().replace("drake:", "drake_"))
    for mesh in robot.iter("mesh"):
        mesh.set("filename", str((path.parent / mesh.attrib["filename"]).resolve()))
    for joint in robot.findall("joint"):
        for mimic in joint.findall("mimic"):
            joint.remove(mimic)
    settings = {"fusestatic": "false", "strippath": "false", "discardvisual": "true"}
    ElementTree.SubElement(ElementTree.SubElement(robot, "mujoco"), "compiler", settings)
    return mujoco.MjSpec.from_string(ElementTree.tostring(robot, encoding="unicode"))


@cache
def _compiled() -> mujoco.MjModel:
    return robot_spec().compile()


def _posed(gap: float) -> tuple[mujoco.MjModel, mujoco.MjData]:
    model = _compiled()
    data = mujoco.MjData(model)
    for joint in range(6, model.njnt):
        data.qpos[joint] = follower_sign(model.joint(joint).name) * finger_angle(gap)
    mujoco.mj_kinematics(model, data)
    return model, data


def _meshes(
    model: mujoco.MjModel, data: mujoco.MjData, bodies: list[int], frame: int
) -> list[Mesh]:
    meshes = []
    for geom in np.flatnonzero(np.isin(model.geom_bodyid, bodies)):
        mesh = _geom_mesh(int(geom))
        points = mesh.vertices @ data.geom_xmat[geom].reshape(3, 3).T + data.geom_xpos[geom]
        meshes.append(
            Mesh((points - data.xpos[frame]) @ data.xmat[frame].reshape(3, 3), mesh.faces)
        )
    return meshes


@cache
def _geom_mesh(index: int) -> Mesh:
    model = _compiled()
    geom, kinds = model.geom(index), mujoco.mjtGeom
    if geom.type[0] == kinds.mjGEOM_MESH:
        mesh = geom.dataid[0]
        vertices = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
        faces = model.mesh_face[model.mesh_faceadr[mesh] :][: model.mesh_facenum[mesh]]
        return Mesh(vertices.astype(np.float64), faces.astype(np.int64))
    if geom.type[0] == kinds.mjGEOM_BOX:
        shape = trimesh.creation.box(2 * geom.size)
    elif geom.type[0] == kinds.mjGEOM_CYLINDER:
        shape = trimesh.creation.cylinder(geom.size[0], 2 * geom.size[1])
    else:
        shape = trimesh.creation.icosphere(2, geom.size[0])
    return Mesh(np.array(shape.vertices), np.array(shape.faces))
