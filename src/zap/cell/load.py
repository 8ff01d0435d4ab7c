"""Read a cell file, and refuse one that cannot describe a real cell."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from zap.assembly.userfile import load_user_file
from zap.cell.arm import FINGERTIPS, NOMINAL, RATED_LOAD
from zap.cell.model import Cell
from zap.errors import InputError
from zap.files import user_path

DEFAULT_CELL = Path(__file__).with_name("cell.yaml")
_LARGEST = 20.0  # metres; more than this was meant as millimetres
_LIGHTEST = 0.8  # kg: a 2F-85 weighs more
_FACTORY = (0.01, 0.05)  # metres and radians by which a UR5e's joint may differ from the drawing


def load_cell(path: str | Path | None = None) -> Cell:
    """The cell in a YAML file, or the one that ships with ZAP."""
    file = user_path(path or DEFAULT_CELL)
    cell = load_user_file(file, Cell)
    if fault := next(chain(_faults(cell), _name_faults(cell)), None):
        raise InputError(f"{file}: {fault}")
    return cell


def cell_from(stored: dict[str, Any] | None) -> Cell:
    """The cell that a plan stores."""
    try:
        cell = msgspec.convert(stored, Cell)
    except msgspec.ValidationError as error:
        raise InputError(f"the plan's cell: {error}") from error
    if fault := next(_faults(cell), None):
        raise InputError(f"the plan's cell: {fault}")
    return cell


def _faults(cell: Cell) -> Iterator[str]:
    poses = {"robot.base": cell.robot.base, "fixture.pose": cell.fixture.pose}
    poses["robot.tcp"] = cell.robot.tcp
    poses |= {f"the pose of camera '{camera.name}'": camera.pose for camera in cell.cameras}
    poses |= {f"the pose of obstacle '{box.name}'": box.pose for box in cell.obstacles}
    for key, pose in poses.items():
        if abs(np.linalg.norm(pose[3:]) - 1) > 0.01:
            yield f"{key} must be [x, y, z, qx, qy, qz, qw] with a quaternion of length 1"
        if np.abs(pose[:3]).max() > _LARGEST:
            yield f"{key} must be in metres"
    for key, area in ("table", cell.table), ("parts_area", cell.parts_area):
        if not np.less(area.low, area.high).all() or np.abs(area.corners).max() > _LARGEST:
            yield f"{key} must be in metres, with `low` below `high` in both x and y"
    if not cell.table.contains(cell.parts_area.corners).all():
        yield "parts_area must lie on the table"
    if np.abs(cell.robot.park).max() > 2 * np.pi:
        yield "robot.park must be in radians"
    yield from _arm_faults(cell)
    yield from _box_faults(cell)
    yield from _camera_faults(cell)


def _name_faults(cell: Cell) -> Iterator[str]:
    for camera in cell.cameras:
        if not re.fullmatch("[A-Za-z][A-Za-z0-9_]*", camera.name):
            yield (
                f"camera {camera.name!r} names ROS topics, so its name must start with a letter "
                "and hold only ASCII letters, digits and underscores"
            )


def _arm_faults(cell: Cell) -> Iterator[str]:
    mount, payload = cell.robot.mount, cell.robot.payload
    if not (-0.012 <= mount.z <= 0.15 and np.hypot(mount.x, mount.y) <= 0.02):
        yield (
            "robot.tcp must be the closed fingertips in tool0, in metres, with the gripper in "
            f"line with the flange: [0, 0, {FINGERTIPS}, 0, 0, 0, 1] on the standard coupling"
        )
    if not _LIGHTEST <= payload.mass < RATED_LOAD:
        yield f"robot.payload.mass must be in kilograms, from {_LIGHTEST} to below {RATED_LOAD:g}"
    if np.linalg.norm(payload.center) > cell.robot.tcp.z:
        yield "robot.payload.center must be in metres, between the flange and the fingertips"
    for name, origin in cell.kinematics.origins.items():
        twist = (NOMINAL.origins[name].pose.inverse() @ origin.pose).log()
        if (np.linalg.norm(twist.reshape(2, 3), axis=1) > _FACTORY).any():
            yield f"kinematics.{name} is not that of a UR5e. Use ur_calibration's output unchanged"


def _box_faults(cell: Cell) -> Iterator[str]:
    sizes = [(f"the size of obstacle '{box.name}'", box.size) for box in cell.obstacles]
    for key, size in ("fixture.size", cell.fixture.size), *sizes:
        if not all(0 < side < _LARGEST for side in size):
            yield f"{key} must be three positive lengths in metres"
    if len({box.name for box in cell.obstacles}) < len(cell.obstacles):
        yield "each obstacle needs a name of its own"


def _camera_faults(cell: Cell) -> Iterator[str]:
    names = [camera.name for camera in cell.cameras]
    if not names or len(set(names)) < len(names):
        yield "cameras must list at least one camera, each with a name of its own"
    serials = [camera.serial for camera in cell.cameras if camera.serial]
    if len(set(serials)) < len(serials):
        yield "each camera needs a serial of its own"
    for camera in cell.cameras:
        if not re.fullmatch("[0-9A-Za-z]*", camera.serial):
            yield f"the serial of camera '{camera.name}' must be as rs-enumerate-devices prints it"
        lens = camera.intrinsics
        if min(lens.width, lens.height, lens.fx, lens.fy) <= 0:
            yield f"camera '{camera.name}' needs a positive width, height, fx and fy"
        column, row, depth = camera.project(cell.parts_area.corners.mean(axis=0))
        if not (depth > 0 and 0 <= column < lens.width and 0 <= row < lens.height):
            yield (
                f"camera '{camera.name}' does not look at the parts area. "
                "Its pose is that of the optical frame: z forward, x right, y down"
            )
