"""What `zap doctor` concludes from the cell file, the cameras' frames and the arm's readings."""

import os
from collections.abc import Iterator
from dataclasses import astuple
from pathlib import Path
from typing import NamedTuple

import numpy as np

from zap.arrays import Floats, norm
from zap.assembly.pose import Pose
from zap.cell.arm import NOMINAL
from zap.cell.camera import Camera, Frame
from zap.cell.model import Cell
from zap.perception.results import PerceptionError
from zap.perception.view import view_of
from zap.robot.kinematics import Kinematics

AREAS = (  # in the order in which their faults are best fixed
    *("packages", "cell", "nodes", "drivers", "gripper", "robot"),
    *("cameras", "frames", "calibration"),
)

_EXTRACT = (
    "run `ros2 launch ur_calibration calibration_correction.launch.py robot_ip:=ADDRESS "
    "target_filename:=ur5e.yaml`, and put that file at the end of the cell file"
)
_SAME_POINT, _SAME_LENS = 0.0005, 0.5  # metres, and pixels


class Finding(NamedTuple):
    """A fault has a fix, and nothing else does."""

    area: str
    text: str
    fix: str = ""


def file_findings(cell: Cell) -> Iterator[Finding]:
    """What a real cell needs of its file."""
    for camera in cell.cameras:
        if not camera.serial:
            fix = "enter the number that `rs-enumerate-devices -s` prints"
            yield Finding("cell", f"camera '{camera.name}' has no serial", fix)
    if cell.kinematics.hash == NOMINAL.hash:
        text = "the arm has its nominal dimensions, which can be millimetres off"
        yield Finding("calibration", text, _EXTRACT)
    for stage in ("fixture", "cameras"):
        record, fix = getattr(cell.calibration, stage), f"run `zap calibrate --real --only {stage}`"
        if not record or record.simulated:
            yield Finding("calibration", f"{stage}: never measured on hardware", fix)
        elif record.kinematics != cell.kinematics.hash:
            yield Finding("calibration", f"{stage}: measured with other kinematics", fix)
        else:
            residual = f"residual {record.residual * 1000:.2f} mm"
            yield Finding("calibration", f"{stage}: measured on {record.date}, {residual}")


def port_findings(cell: Cell) -> Iterator[Finding]:
    """The port is not opened, since that could reach the gripper."""
    port = cell.gripper.port
    if not Path(port).exists():
        fix = "plug the gripper in, and set gripper.port to its name in /dev/serial/by-id"
        yield Finding("gripper", f"{port} does not exist", fix)
    elif not os.access(port, os.R_OK | os.W_OK):
        fix = "run `sudo usermod -aG dialout $USER`, and log in again"
        yield Finding("gripper", f"{port} may not be used by this account", fix)


def frame_findings(cell: Cell, camera: Camera, frame: Frame) -> Iterator[Finding]:
    """Whether the picture bears out the camera's calibration."""
    name, fix = f"camera '{camera.name}'", "run `zap calibrate --real --only cameras`"
    stated, sent = astuple(camera.intrinsics), astuple(frame.camera.intrinsics)
    if np.abs(np.subtract(stated, sent)).max() > _SAME_LENS:
        yield Finding("calibration", f"{name} has other intrinsics than the cell file's", fix)
    try:
        level = view_of(frame, cell, ()).camera.pose @ camera.pose.inverse()
    except PerceptionError as error:
        yield Finding("calibration", error.problems[0].message, f"clear its view, or {fix}")
    else:
        off = np.abs(level.apply(cell.parts_area.corners)[:, 2]).max()
        yield Finding("calibration", f"{name} sees the table within {off * 1000:.1f} mm")


def arm_findings(cell: Cell, joints: Floats, pendant: Pose) -> Iterator[Finding]:
    """`pendant` is the tool centre point in the cell, as the robot's own controller has it."""
    kinematics = Kinematics(cell)
    point = (Pose.from_matrix(kinematics.frames(joints)[6]).inverse() @ pendant).position
    off = min(norm(point), norm(point - cell.robot.tcp.position))
    text = f"the controller and the cell file place the tool {off * 1000:.1f} mm apart"
    fix = f"set the pendant's TCP to zero or to robot.tcp; if it is, {_EXTRACT}"
    yield Finding("calibration", text, fix if off > _SAME_POINT else "")
    if not kinematics.allowed(joints):
        text = "the arm is near a limit or singularity, or in another posture than robot.park"
        angles = ", ".join(f"{angle:.0f}°" for angle in np.degrees(cell.robot.park))
        yield Finding("robot", text, f"move its joints to {angles} on the pendant")
