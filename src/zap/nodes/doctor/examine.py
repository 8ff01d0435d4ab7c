"""Examines a cell. It only listens, and reads parameters: it sends nothing to any driver."""

import os
import secrets
import time
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import numpy as np
import rclpy
from rcl_interfaces.srv import GetParameters
from rclpy.parameter import parameter_value_to_python
from rclpy.signals import SignalHandlerOptions

from zap.cell.load import DEFAULT_CELL, load_cell
from zap.cell.model import Cell
from zap.commission.health import Finding, file_findings, port_findings
from zap.errors import InputError
from zap.nodes import drivers
from zap.nodes.bringup.graph import PROGRAMS, describe, environment
from zap.nodes.common.base import Peer, Spinner, ZapNode, eventually
from zap.nodes.doctor.cameras import CameraWatch
from zap.nodes.doctor.robot import RobotWatch

_LAUNCH = "ros2 launch zap_bringup full.launch.py hardware:={}"
_SETTINGS = {"executor": ("cell", "hardware"), "capture": ("camera_namespace", "max_frame_age")}


def examine(file: str = "", hardware: str = "", seconds: float = 4.0) -> Iterator[Finding]:
    """The cell file and the hardware default to the running graph's, and then to real hardware."""
    os.environ.update(environment() | os.environ)
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    node = ZapNode(f"doctor_{secrets.token_hex(3)}")
    peers = {name: Peer(node, name) for name in PROGRAMS}
    with closing(Spinner(node)):
        launched = _launched(node, list(peers.values()), seconds)
        file, hardware = (
            file or launched.pop("cell", ""),
            hardware or launched.pop("hardware", "real"),
        )
        for name in launched.keys() & _SETTINGS["capture"]:
            node.declare_parameter(name, launched[name])
        try:
            cell = load_cell(file)
        except InputError as error:
            yield Finding("cell", str(error), "correct the file, or name another with --cell")
            return
        yield Finding("cell", f"{file or DEFAULT_CELL}, with hardware {hardware}")
        absent = drivers.missing(hardware, cell)
        cameras, robot = CameraWatch(node, cell), RobotWatch(node, cell, hardware, absent)
        if any(peer.instance for peer in peers.values()):  # discovery is no part of the listening
            eventually(cameras.hears_any, 4 * seconds)
        time.sleep(seconds)
        if hardware == "real":
            yield from file_findings(cell)
        if hardware == "real" and not robot.hears_gripper():
            absent = drivers.missing(hardware, cell, start_gripper=True)
            yield from port_findings(cell)
        yield from _packages(hardware, cell, absent)
        yield _nodes(hardware, peers, seconds)
        yield from robot.findings()
        yield from cameras.findings(hardware == "real")


def _launched(node: ZapNode, peers: list[Peer], seconds: float) -> dict[str, Any]:
    """The parameters of those of the graph's nodes that answer."""
    clients = {
        name: node.create_client(GetParameters, f"{name}/get_parameters") for name in _SETTINGS
    }
    found: dict[str, Any] = {}
    if not eventually(lambda: any(peer.instance for peer in peers), seconds):
        return found
    # A graph is there. On a busy computer it is slow to answer, and a first answer may be lost.
    eventually(lambda: all(client.service_is_ready() for client in clients.values()), 4 * seconds)
    for name, client in clients.items():
        request = GetParameters.Request(names=_SETTINGS[name])
        calls = (client.call(request, timeout_sec=seconds) for _ in range(5))
        if client.service_is_ready() and (answer := next(filter(None, calls), None)):
            found |= zip(request.names, map(parameter_value_to_python, answer.values), strict=False)
    return {name: value for name, value in found.items() if value is not None}


def _packages(hardware: str, cell: Cell, absent: dict[str, str]) -> Iterator[Finding]:
    for name, remedy in absent.items():
        yield Finding("packages", f"{name} is not installed", remedy)
    if not absent:
        yield Finding("packages", f"all that hardware {hardware} needs is installed")
    if "moveit_py" in drivers.required(hardware, cell) and not np.__version__.startswith("1."):
        text = f"NumPy {np.__version__} can crash Jazzy's moveit_py"
        yield Finding("packages", text, "pip install 'numpy<2'")


def _nodes(hardware: str, peers: dict[str, Peer], seconds: float) -> Finding:
    wanted = describe({"hardware": hardware}).nodes
    if any(peer.instance for peer in peers.values()):  # discovery may take a while to finish
        eventually(lambda: all(peers[name].instance for name in wanted), 4 * seconds)
    absent = [name for name in wanted if not peers[name].instance]
    if not absent:
        return Finding("nodes", f"all {len(wanted)} are running")
    if len(absent) < len(wanted):
        return Finding("nodes", f"not running: {', '.join(absent)}", "the launch's output says why")
    launch = _LAUNCH.format(hardware) + " robot_ip:=ADDRESS cell:=FILE" * (hardware == "real")
    return Finding("nodes", "none is running", f"run `{launch}`, with this shell's ROS_DOMAIN_ID")
