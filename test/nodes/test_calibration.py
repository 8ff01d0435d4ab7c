"""`zap calibrate --real`, as a client of the executor."""

import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
import yaml
from ros_graph import PATIENCE, ZAP, Graph, eventually, private_domain

from zap.cell.load import DEFAULT_CELL, load_cell
from zap.commission.rig import Rig, disturbed
from zap.nodes import drivers
from zap.nodes.bringup.graph import parameter

ABSENT = drivers.missing("mock", load_cell())


@contextmanager
def nodes(file, hardware, simulated, *others):
    """Yields a function that runs the command with some typed lines."""
    domain, settings = private_domain(), ["--ros-args", "-p", "max_frame_age:=20.0"]
    settings += [*parameter("cell", str(file)), *parameter("hardware", hardware)]
    programs = {simulated: [Path(__file__).with_name("calibration_cell.py"), file]}
    programs |= {name: ["-m", "zap.nodes"] for name in others}

    def calibrate(*arguments, typed):
        command, environment = [*ZAP, "calibrate", "--real", *arguments], os.environ | domain
        options = {"capture_output": True, "text": True, "timeout": 6 * PATIENCE}
        return subprocess.run(command, input="\n".join([*typed, ""]), env=environment, **options)

    running = {}
    with ExitStack() as stack:
        for name, program in programs.items():
            (folder := file.with_name(name)).mkdir()
            command = [sys.executable, *program, name, *settings]
            running[name] = stack.enter_context(Graph(command, folder, domain))
        eventually(lambda: "sim_cell" not in running or "in place" in running["sim_cell"].log)
        yield calibrate


def errors(file, stated):
    return Rig(disturbed(stated, 0)).errors(load_cell(file))


def test_the_operator_is_led_through_the_touches_and_the_launched_file_is_written(tmp_path):
    (file := tmp_path / "my cell.yaml").write_bytes(DEFAULT_CELL.read_bytes())
    with nodes(file, "real", "executor") as calibrate:
        # Enter alone moves nothing, and the input's end is a refusal.
        refused = calibrate(typed=["", ""])
        assert refused.returncode == 1 and "cancelled" in refused.stderr
        assert refused.stdout.count("Type yes") == 3 and "1/15" not in refused.stdout
        assert file.read_bytes() == DEFAULT_CELL.read_bytes()

        done = calibrate("--only", "fixture", typed=["yes", *[""] * 15, "yes"])
    assert done.returncode == 0, done.stderr
    assert "fixture: moved by 20." in done.stdout
    assert errors(file, load_cell())["fixture"][0] < 0.0005
    assert not load_cell(file).calibration.fixture.simulated


def test_a_graph_without_drivers_is_not_calibrated(graph, zap):
    done = subprocess.run([*ZAP, "calibrate", "--real"], capture_output=True, text=True, input="")
    assert done.returncode == 2 and "hardware sim" in done.stderr


@pytest.mark.skipif(bool(ABSENT), reason=f"not installed: {', '.join(ABSENT)}")
def test_moveit_and_the_drivers_interfaces_carry_a_cameras_calibration(tmp_path):
    cell, file, out = (
        yaml.safe_load(DEFAULT_CELL.read_text()),
        tmp_path / "a.yaml",
        tmp_path / "b.yaml",
    )
    file.write_text(yaml.safe_dump(cell | {"cameras": cell["cameras"][:1]}))
    with nodes(file, "mock", "sim_cell", "executor", "moveit") as calibrate:
        done = calibrate("--only", "cameras", "--out", out, typed=["", "yes", "yes", "yes"])
    print(done.stdout)
    assert done.returncode == 0, done.stderr
    assert errors(out, load_cell(file))["camera 'front'"][0] < 0.0005
    assert load_cell(out).calibration.cameras.simulated
