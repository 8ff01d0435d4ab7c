"""The commands that start a cell's drivers."""

import re
import tempfile
from collections.abc import Mapping

import msgspec
import yaml

from zap.cell.camera import Camera
from zap.cell.load import load_cell
from zap.cell.model import Cell
from zap.errors import InputError
from zap.nodes import drivers
from zap.nodes.bringup.graph import Command

_RATE = 6  # images a second: a build looks at still scenes, and three cameras share the USB
_DEPTH = "848x480"  # where a D435 is at its best


def driver_commands(given: Mapping[str, str]) -> dict[str, Command]:
    """By name. Raises `InputError` unless all that the launch arguments ask for can be started."""
    hardware, start_gripper = given["hardware"], given["start_gripper"] == "true"
    cell = load_cell(given["cell"])
    if hardware == "real":
        _require_real(given, cell)
    if absent := drivers.missing(hardware, cell, start_gripper):
        lines = "".join(f"\n  {name}: {remedy}" for name, remedy in absent.items())
        raise InputError(f"hardware {hardware} needs packages that are not installed:{lines}")
    if hardware != "real":
        return {}
    commands = {"ur_robot_driver": _arm(given["robot_ip"], cell)}
    commands |= {f"camera_{each.name}": _camera(each) for each in cell.cameras}
    if start_gripper:
        link = {"driver": cell.gripper.driver, "port": cell.gripper.port}
        commands["gripper_driver"] = _launch("zap_bringup", "gripper.launch.py", link)
    return commands


def _require_real(given: Mapping[str, str], cell: Cell) -> None:
    if not given["robot_ip"]:
        raise InputError("hardware real needs robot_ip, the robot's address. There is no default")
    if not re.fullmatch(r"\w[\w.-]*", given["robot_ip"], re.ASCII):
        raise InputError(f"robot_ip {given['robot_ip']!r} is neither an address nor a host's name")
    if not given["cell"]:
        raise InputError("hardware real needs cell, the file that describes your own cell")
    for camera in cell.cameras:
        if not camera.serial:
            raise InputError(f"{given['cell']}: camera '{camera.name}' has no serial")


def _arm(address: str, cell: Cell) -> Command:
    with tempfile.NamedTemporaryFile("w", prefix="zap-ur5e-", suffix=".yaml", delete=False) as file:
        yaml.safe_dump({"kinematics": msgspec.to_builtins(cell.kinematics)}, file)
    arguments = {
        "ur_type": "ur5e",
        "robot_ip": address,
        "kinematics_params_file": file.name,
        "initial_joint_controller": drivers.CONTROLLER,
        "launch_rviz": "false",
    }
    return _launch("ur_robot_driver", "ur_control.launch.py", arguments)


def _camera(camera: Camera) -> Command:
    lens = camera.intrinsics
    arguments = {
        "camera_namespace": drivers.CAMERA_NAMESPACE,
        "camera_name": camera.name,
        "serial_no": f"_{camera.serial}",  # or it is read as a number
        "rgb_camera.color_profile": f"{lens.width}x{lens.height}x{_RATE}",
        "depth_module.depth_profile": f"{_DEPTH}x{_RATE}",
        "align_depth.enable": "true",
        "enable_sync": "true",
    }
    return _launch("realsense2_camera", "rs_launch.py", arguments)


def _launch(package: str, file: str, arguments: Mapping[str, str]) -> Command:
    """Each in a launch of its own, which sees no other's arguments and passes a SIGINT on."""
    pairs = (f"{name}:={value}" for name, value in arguments.items())
    return ("ros2", "launch", "--noninteractive", package, file, *pairs)
