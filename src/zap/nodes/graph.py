"""What makes up the graph, for `ros2 launch` and `zap up` alike. Needs no other package."""

import json
import os
import shutil
import signal
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from zap.errors import InputError

NAMESPACE = "/zap"
NODES = ("sim_cell", "capture", "ida", "verifier", "planner", "parser", "executor", "viewer")
MISCONFIGURED = 2  # a node's exit status when starting it again would not help
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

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
    "hardware": Argument("none leaves the cameras' drivers to you", "sim", ("sim", "none")),
    "discovery": Argument(
        "how far the nodes are seen", "auto", ("auto", "localhost", "subnet", "system_default")
    ),
}


@dataclass(frozen=True)
class Graph:
    nodes: tuple[str, ...]
    ros_arguments: tuple[str, ...]  # for each node
    environment: dict[str, str]
    rviz: tuple[str, ...]  # its command, or nothing
    notes: tuple[str, ...]


def describe(arguments: Mapping[str, str]) -> Graph:
    """The graph for these values of `ARGUMENTS`."""
    given = {name: argument.default for name, argument in ARGUMENTS.items()} | dict(arguments)
    ros_arguments, notes = [], []
    if file := given["params_file"]:
        if not Path(file).is_file():
            raise InputError(f"{file}: no such parameter file")
        ros_arguments += ["--params-file", file]
    for name in filter(given.get, PARAMETERS):
        ros_arguments += parameter(name, given[name])
    variables = environment(given["discovery"])
    if given["discovery"] == "auto" and os.environ.get(_RANGE) not in (None, variables[_RANGE]):
        notes.append("The nodes are seen only on this machine. Set discovery to subnet for more.")
    rviz: tuple[str, ...] = ()
    if given["rviz"] == "true":
        if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
            notes.append("RViz is skipped: there is no display.")
        elif program := shutil.which("rviz2"):
            rviz = (program, "-d", str(_HERE / "zap.rviz"))
        else:
            notes.append("RViz is skipped: rviz2 is not installed.")
    nodes = tuple(name for name in NODES if name != "sim_cell" or given["hardware"] == "sim")
    return Graph(nodes, tuple(ros_arguments), variables, rviz, tuple(notes))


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
