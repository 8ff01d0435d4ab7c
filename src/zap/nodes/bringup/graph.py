"""What makes up the graph, for `ros2 launch` and `zap up` alike. Needs no other package."""

import json
import os
import shutil
import signal
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from zap.errors import InputError, ZapError
from zap.nodes.drivers import CAMERA_NAMESPACE, PATIENCE

NAMESPACE = "/zap"
NODES = ("sim_cell", "capture", "ida", "verifier", "planner", "parser", "executor", "viewer")
PROGRAMS = (*NODES, "moveit")  # which only the drivers' back end needs
MISCONFIGURED = 2  # a node's exit status when starting it again would not help
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
DRIVER_GRACE = 15.0  # seconds in which a driver's launch may end by itself

Command = tuple[str, ...]

_HERE = Path(__file__).parent
_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
_DEFAULTS = {
    "FASTRTPS_DEFAULT_PROFILES_FILE": str(_HERE / "fastdds.xml"),
    "MUJOCO_GL": "disable",  # no window, so no GLFW to import; the cameras ask for EGL by name
    "OPENBLAS_NUM_THREADS": "1",  # more would only spin
}


class Argument(NamedTuple):
    description: str
    default: str = ""
    choices: tuple[str, ...] | None = None


PARAMETERS = {  # arguments that set the nodes' parameter of the same name
    "source": Argument("the assembly on the table: a CAD file, a folder or example:NAME"),
    "units": Argument("the source's unit of length: mm, cm, m or in"),
    "cell": Argument("the cell file, if not the default cell"),
    "model": Argument("openai:NAME or gemini:NAME; by default none is asked"),
    "parser_model": Argument("the model for the dossiers, if it is another"),
}
ARGUMENTS = {
    **PARAMETERS,
    "params_file": Argument("parameters to use in place of those in config/zap.yaml"),
    "rviz": Argument("open RViz, if there is a display", "true", ("true", "false")),
    "hardware": Argument(
        "mock drives the simulation as real drives a robot; none has no robot or cameras",
        "sim",
        ("sim", "mock", "real", "none"),
    ),
    "robot_ip": Argument("the UR5e's address, for real hardware"),
    "start_gripper": Argument(
        "start the real gripper's driver, which moves the fingers", "false", ("true", "false")
    ),
    "discovery": Argument(
        "how far the nodes are seen", "auto", ("auto", "localhost", "subnet", "system_default")
    ),
}


@dataclass(frozen=True)
class Graph:
    nodes: tuple[str, ...]
    ros_arguments: tuple[str, ...]  # for each node
    environment: dict[str, str]
    rviz: Command  # or nothing
    notes: tuple[str, ...]


def describe(arguments: Mapping[str, str]) -> Graph:
    """The graph for these values of `ARGUMENTS`."""
    given = {name: argument.default for name, argument in ARGUMENTS.items()} | dict(arguments)
    hardware, ros_arguments, notes = given["hardware"], list[str](), list[str]()
    if hardware != "real" and (given["robot_ip"] or given["start_gripper"] == "true"):
        raise InputError(f"robot_ip and start_gripper are for hardware real, not {hardware}")
    if file := given["params_file"]:
        if not Path(file).is_file():
            raise InputError(f"{file}: no such parameter file")
        ros_arguments += ["--params-file", file]
    if given["cell"]:  # other programs read this parameter, from other folders
        given["cell"] = str(Path(given["cell"]).absolute())
    for name in filter(given.get, PARAMETERS):
        ros_arguments += parameter(name, given[name])
    ros_arguments += parameter("hardware", hardware)
    if hardware == "real":
        ros_arguments += parameter("camera_namespace", CAMERA_NAMESPACE)
        if given["start_gripper"] == "false":
            notes.append(
                "The gripper's driver is not started: it moves the fingers. See start_gripper."
            )
    variables = environment(given["discovery"])
    if given["discovery"] == "auto" and os.environ.get(_RANGE) not in (None, variables[_RANGE]):
        notes.append("The nodes are seen only on this machine. Set discovery to subnet for more.")
    rviz = _rviz(notes) if given["rviz"] == "true" else ()
    wanted = {"sim_cell": hardware in ("sim", "mock"), "moveit": hardware in PATIENCE}
    nodes = tuple(name for name in PROGRAMS if wanted.get(name, True))
    return Graph(nodes, tuple(ros_arguments), variables, rviz, tuple(notes))


def _rviz(notes: list[str]) -> Command:
    if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        notes.append("RViz is skipped: there is no display.")
    elif program := shutil.which("rviz2"):
        return program, "-d", str(_HERE / "zap.rviz")
    else:
        notes.append("RViz is skipped: rviz2 is not installed.")
    return ()


def require_ros() -> None:
    if not find_spec("zap_interfaces.msg" if find_spec("rclpy") else "rclpy"):
        raise ZapError("ROS is not set up: run `make setup`, then `source install/setup.bash`")


def parameter(name: str, text: str) -> tuple[str, str]:
    """Quoted, or ROS would read the text as YAML."""
    return "--param", f"{name}:={json.dumps(text, ensure_ascii=False)}"


def environment(discovery: str = "auto") -> dict[str, str]:
    """The variables that the nodes run with."""
    reach = os.environ.get(_RANGE, "") if discovery == "auto" else discovery.upper()
    # Jazzy's own setup script exports SUBNET, so there it is no sign of the user's wish.
    if not reach or (discovery == "auto" and reach == "SUBNET" and "ROS_DISTRO" in os.environ):
        reach = "LOCALHOST"
    return {name: os.environ.get(name, value) for name, value in _DEFAULTS.items()} | {
        _RANGE: reach
    }
