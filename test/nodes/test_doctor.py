"""`zap doctor`, against real graphs with faults that are put in on purpose."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from ros_graph import PATIENCE, ZAP, Graph, eventually, private_domain, simulate, zap_up

from zap.cell.load import DEFAULT_CELL, load_cell
from zap.nodes import drivers
from zap.nodes.bringup.graph import PROGRAMS
from zap.nodes.client import Client
from zap.nodes.common.base import Peer
from zap.nodes.drivers.ur import Readings

KINEMATICS = (Path(__file__).parents[1] / "cell/ur5e_calibration.yaml").read_text()
ABSENT = drivers.missing("mock", load_cell())


def doctor(*arguments, listen=3, domain=()):
    """The lines that are ok, and each fault with its fix."""
    command = [*ZAP, "doctor", f"--listen={listen}", *arguments]
    options = {"capture_output": True, "text": True, "timeout": PATIENCE}
    done = subprocess.run(command, env=os.environ | dict(domain), **options)
    print(done.stdout, done.stderr)
    faults = re.findall(r"^FAULT +(.*\n +Fix: .+)", done.stdout, re.MULTILINE)
    assert len(faults) == done.stdout.count("FAULT") and done.returncode == bool(faults)
    assert "Traceback" not in done.stderr
    return "\n".join(re.findall("^ok.*", done.stdout, re.MULTILINE)), faults


def has(faults, *words):
    return any(all(word in fault for word in words) for fault in faults)


def test_a_healthy_graph_has_no_fault(zap):
    fine, faults = doctor()
    assert faults == []
    assert "hardware sim" in fine and fine.count("Hz") == 6 and fine.count("sees the table") == 3


def test_a_stopped_camera_a_moved_one_and_slow_ones_are_named(zap, tmp_path):
    file = tmp_path / "cell.yaml"
    file.write_text(DEFAULT_CELL.read_text().replace("0.03, 0.72", "0.03, 0.732"))
    assert simulate(zap, "stopped_cameras", ["side"]).successful
    try:
        _, faults = doctor("--cell", file, "--hardware", "real")
    finally:
        simulate(zap, "stopped_cameras", [""])
    assert has(faults, "'side' sends no color images", "rs-enumerate-devices")
    assert has(faults, "'front' sends colour at", "too slow")
    assert has(faults, "top_link", "start the launch again")
    assert has(faults, "'top' sees the table 12 mm off", "zap calibrate")
    assert not has(faults, "front_link") and not has(faults, "'front' sees")
    assert has(faults, "not running: moveit")


def test_a_fresh_install_is_told_what_it_lacks(tmp_path):
    _, faults = doctor(listen=0.3, domain=private_domain())
    assert has(faults, "none is running", "hardware:=real robot_ip:=")
    assert has(faults, "/joint_states", "robot_ip")
    assert has(faults, "robotiq_85_driver is not running", "start_gripper")
    assert has(faults, "nominal dimensions", "ur_calibration")
    for package in drivers.missing("real", load_cell()):
        assert has(faults, f"{package} is not installed")


@pytest.mark.skipif(bool(ABSENT), reason=f"not installed: {', '.join(ABSENT)}")
def test_the_robots_state_and_kinematics_are_checked_without_moving_it(tmp_path, monkeypatch):
    for name, value in private_domain().items():
        monkeypatch.setenv(name, value)
    (file := tmp_path / "cell.yaml").write_text(DEFAULT_CELL.read_text() + KINEMATICS)
    with Graph(zap_up(hardware="mock", cell=file), tmp_path, {}), Client() as zap:
        peers, readings = [Peer(zap.node, name) for name in PROGRAMS], Readings(zap.node)
        eventually(lambda: all(peer.instance for peer in peers) and readings.joints()[1] < 1)
        fine, faults = doctor()
        assert faults == [] and "place the tool 0.0 mm apart" in fine and "85 mm apart" in fine

        simulate(zap, "robot_state", "protective_stop")
        _, faults = doctor("--cell", DEFAULT_CELL)
        assert has(faults, "PROTECTIVE_STOP", "pendant") and len(faults) == 2
        assert has(faults, "place the tool", "ur_calibration")
        assert np.abs(readings.joints()[0] - load_cell().robot.park).max() < 0.001
