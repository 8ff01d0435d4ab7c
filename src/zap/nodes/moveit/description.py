"""A cell's robot as URDF and SRDF, from the same model that planning and the simulation use."""

import math
from collections.abc import Iterable, Iterator
from itertools import combinations, pairwise
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import mujoco
import numpy as np
import yaml

from zap.assembly.folder import to_stl
from zap.assembly.model import Mesh
from zap.assembly.pose import Pose
from zap.cell.model import Cell
from zap.nodes.drivers import KNUCKLE
from zap.robot.kinematics import JOINTS, LIMITS
from zap.robot.model import HAND, LINKS, finger_angle, follower_sign, robot_spec
from zap.sim.physics import KNUCKLES, TORQUES

GROUP = "ur_manipulator"
GRIPPER = "gripper_coupling"  # the link whose frame is the gripper's

_NAME = "zap_ur5e"


def write_description(cell: Cell, folder: Path) -> Path:
    """Write robot.urdf with its meshes, robot.srdf and moveit.yaml. Returns the last."""
    texts = {"urdf": _text(_urdf(cell, folder.absolute())), "srdf": _text(_srdf(cell))}
    for suffix, text in texts.items():
        (folder / f"robot.{suffix}").write_text(text)
    settings = yaml.safe_load(Path(__file__).with_name("moveit.yaml").read_bytes())
    settings["/**"]["ros__parameters"] |= {
        "robot_description": texts["urdf"],
        "robot_description_semantic": texts["srdf"],
    }
    (folder / "moveit.yaml").write_text(yaml.safe_dump(settings))
    return folder / "moveit.yaml"


def gripper_links(cell: Cell) -> list[str]:
    bodies = robot_spec(cell).bodies
    return [_renamed(body.name) for body in bodies if body.name.startswith(HAND) and body.geoms]


def _urdf(cell: Cell, folder: Path) -> Element:
    model, robot = robot_spec(cell).compile(), Element("robot", name=_NAME)
    SubElement(robot, "link", name="world")
    for body in map(model.body, range(1, model.nbody)):
        name, parent = _renamed(body.name), _renamed(model.body(body.parentid[0]).name)
        link = SubElement(robot, "link", name=name)
        for geom in map(model.geom, np.flatnonzero(model.geom_bodyid == body.id)):
            kind, attributes = _shape(model, geom, folder / f"{name}_{geom.id}.stl")
            for purpose in ("visual", "collision"):
                piece = SubElement(link, purpose)
                _origin(piece, _pose(geom))
                SubElement(SubElement(piece, "geometry"), kind, attributes)
        pose = cell.robot.base @ _pose(body) if parent == "world" else _pose(body)
        joint = _joint(robot, parent, name, pose)
        if body.jntnum[0]:
            _make_revolute(joint, model.joint(body.jntadr[0]))
    SubElement(robot, "link", name="tcp")
    _joint(robot, "tool0", "tcp", cell.robot.tcp)
    _add_payload(robot, cell)
    return robot


def _joint(robot: Element, parent: str, child: str, pose: Pose) -> Element:
    joint = SubElement(robot, "joint", name=f"{parent}-{child}", type="fixed")
    SubElement(joint, "parent", link=parent)
    SubElement(joint, "child", link=child)
    _origin(joint, pose)
    return joint


def _make_revolute(joint: Element, source: Any) -> None:
    name, closed = source.name, finger_angle(0.0)
    joint.attrib |= {"name": KNUCKLE if name == KNUCKLES[0] else _renamed(name), "type": "revolute"}
    SubElement(joint, "axis", xyz=_numbers(source.axis))
    if name in JOINTS:
        index = JOINTS.index(name)
        limits = -LIMITS[index], LIMITS[index], TORQUES[index], math.pi
    else:
        low, high = sorted((0.0, follower_sign(name) * closed))
        limits = low, high, 10, 2.0
        if name != KNUCKLES[0]:
            SubElement(joint, "mimic", joint=KNUCKLE, multiplier=str(follower_sign(name)))
    keys = "lower", "upper", "effort", "velocity"
    SubElement(joint, "limit", dict(zip(keys, _numbers(limits).split(), strict=True)))


def _add_payload(robot: Element, cell: Cell) -> None:
    """The whole tool's mass, as a ball the size of the gripper."""
    payload = cell.robot.payload
    inertial = SubElement(SubElement(robot, "link", name="payload"), "inertial")
    SubElement(inertial, "mass", value=str(payload.mass))
    moments = dict.fromkeys(("ixx", "iyy", "izz"), _numbers([0.4 * payload.mass * 0.06**2]))
    SubElement(inertial, "inertia", moments, ixy="0", ixz="0", iyz="0")
    _joint(robot, "tool0", "payload", Pose(*payload.center))


def _shape(model: mujoco.MjModel, geom: Any, file: Path) -> tuple[str, dict[str, str]]:
    kind, kinds, size = geom.type[0], mujoco.mjtGeom, geom.size
    if kind == kinds.mjGEOM_BOX:
        return "box", {"size": _numbers(2 * size)}
    if kind == kinds.mjGEOM_CYLINDER:
        return "cylinder", {"radius": _numbers(size[:1]), "length": _numbers(2 * size[1:2])}
    if kind == kinds.mjGEOM_SPHERE:
        return "sphere", {"radius": _numbers(size[:1])}
    mesh = geom.dataid[0]
    vertices = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
    faces = model.mesh_face[model.mesh_faceadr[mesh] :][: model.mesh_facenum[mesh]]
    file.write_bytes(to_stl(Mesh(vertices, faces), np.zeros(3)))
    return "mesh", {"filename": file.as_uri()}


def _srdf(cell: Cell) -> Element:
    robot = Element("robot", name=_NAME)
    SubElement(
        SubElement(robot, "group", name=GROUP), "chain", base_link="base_link", tip_link="tcp"
    )
    park = SubElement(robot, "group_state", name="park", group=GROUP)
    for name, angle in zip(JOINTS, cell.robot.park, strict=True):
        SubElement(park, "joint", name=name, value=str(angle))
    for first, second in _neighbours(gripper_links(cell)):
        SubElement(robot, "disable_collisions", link1=first, link2=second, reason="Adjacent")
    return robot


def _neighbours(gripper: list[str]) -> Iterator[tuple[str, str]]:
    """The pairs of links that touch by design."""
    yield from pairwise(LINKS)
    yield from combinations([LINKS[-1], *gripper], 2)


def _renamed(name: str) -> str:
    return name.replace(HAND, "gripper_")


def _pose(element: Any) -> Pose:
    return Pose(*element.pos, *np.roll(element.quat, -1))


def _origin(parent: Element, pose: Pose) -> None:
    # Yaw is taken out first, which stays exact where the pitch is a quarter turn.
    yaw = math.atan2(pose.rotation[1, 0], pose.rotation[0, 0])
    rest = Pose(qz=-math.sin(yaw / 2), qw=math.cos(yaw / 2)).rotation @ pose.rotation
    angles = math.atan2(-rest[1, 2], rest[1, 1]), math.atan2(-rest[2, 0], rest[0, 0]), yaw
    SubElement(parent, "origin", xyz=_numbers(pose[:3]), rpy=_numbers(angles))


def _numbers(values: Iterable[float]) -> str:
    return " ".join(f"{round(value, 12) + 0.0:.12g}" for value in values)


def _text(robot: Element) -> str:
    indent(robot)
    return tostring(robot, encoding="unicode") + "\n"
