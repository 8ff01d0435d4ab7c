"""What hardware:=real starts and refuses. Stand-ins for the drivers contact nothing."""

import json
import os
import sys
from importlib.util import find_spec
from pathlib import Path

import msgspec
import pytest
import yaml
from ros_graph import PATIENCE, Graph, eventually, launchers, private_domain

from zap.cell.arm import NOMINAL
from zap.cell.load import load_cell
from zap.errors import InputError
from zap.nodes import drivers
from zap.nodes.bringup.commands import driver_commands
from zap.nodes.bringup.graph import describe

ADDRESS = "127.0.0.1"
STAND_IN = """
import json
from launch import LaunchDescription
from launch.actions import ExecuteProcess, LogInfo, OpaqueFunction

def start(context):
    note = json.dumps(dict(context.launch_configurations))
    return [LogInfo(msg=note), ExecuteProcess(cmd=["sleep", "600"])]

def generate_launch_description():
    return LaunchDescription([OpaqueFunction(function=start)])
"""


@pytest.fixture
def given(tmp_path):
    cell = msgspec.to_builtins(load_cell())
    for number, camera in enumerate(cell["cameras"]):
        camera["serial"] = f"01234567890{number}"
    cell["kinematics"] = msgspec.to_builtins(NOMINAL) | {"hash": "calib_1"}
    cell["gripper"] = {"port": "/no such/port"}
    (file := tmp_path / "my cell.yaml").write_text(json.dumps(cell))
    return {"hardware": "real", "robot_ip": ADDRESS, "cell": str(file), "start_gripper": "false"}


def install(prefix, names):
    index = prefix / "share/ament_index/resource_index/packages"
    index.mkdir(parents=True)
    for name in names:
        (index / name).touch()
    return str(prefix)


def arguments(command):
    return dict(word.split(":=") for word in command if ":=" in word)


def test_the_drivers_get_the_cells_values(given, tmp_path, monkeypatch):
    packages = drivers.required("real", load_cell(), start_gripper=True)
    monkeypatch.setenv("AMENT_PREFIX_PATH", install(tmp_path, packages))
    arm, *cameras = map(arguments, driver_commands(given).values())
    assert (arm["ur_type"], arm["robot_ip"]) == ("ur5e", ADDRESS)
    calibration = yaml.safe_load(Path(arm["kinematics_params_file"]).read_text())
    assert calibration["kinematics"]["hash"] == "calib_1"
    assert [camera["serial_no"] for camera in cameras] == [f"_01234567890{n}" for n in range(3)]
    gripper = driver_commands(given | {"start_gripper": "true"})["gripper_driver"]
    assert arguments(gripper) == {"driver": "robotiq_85_driver", "port": "/no such/port"}
    assert describe(given).nodes[-1] == "moveit"
    assert "sim_cell" not in describe(given).nodes


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"robot_ip": ""}, "There is no default"),
        ({"robot_ip": "my robot"}, "neither an address"),
        ({"cell": ""}, "needs cell"),
        ({"hardware": "mock"}, "for hardware real"),
    ],
)
def test_what_is_lacking_is_named(given, change, complaint):
    with pytest.raises(InputError, match=complaint):
        describe(given | change)
        driver_commands(given | change)


@launchers
def test_a_missing_package_is_named_before_anything_starts(launcher, given, tmp_path):
    if not (absent := drivers.missing("real", load_cell(), start_gripper=True)):
        pytest.skip("every driver is installed")
    command = launcher(**given | {"start_gripper": "true"})
    with Graph(command, tmp_path, private_domain()) as graph:
        assert graph.process.wait(PATIENCE) != 0
        assert all(f"{name}: {remedy}" in graph.log for name, remedy in absent.items())
        assert "process started" not in graph.log
        assert "Traceback" not in graph.log


@launchers
@pytest.mark.skipif(not find_spec("moveit"), reason="moveit_py is not installed")
def test_drivers_start_once_and_end_with_the_launch(launcher, given, tmp_path):
    files = {"ur_robot_driver": "ur_control.launch.py", "realsense2_camera": "rs_launch.py"}
    prefix = install(tmp_path, [*files, "robotiq_85_driver"])
    for package, name in files.items():
        (tmp_path / "share" / package).mkdir()
        (tmp_path / "share" / package / name).write_text(STAND_IN)
    gripper = tmp_path / "lib/robotiq_85_driver/robotiq_85_driver"
    gripper.parent.mkdir(parents=True)
    gripper.write_text(f"#!{sys.executable}\nimport sys; sys.exit('The fingers ' + 'have moved')")
    gripper.chmod(0o755)
    environment = {"AMENT_PREFIX_PATH": f"{prefix}:{os.environ['AMENT_PREFIX_PATH']}"}
    command = launcher(**given | {"start_gripper": "true"})
    with Graph(command, tmp_path, private_domain() | environment) as graph:
        eventually(lambda: graph.log.count('"serial_no"') == 3 and '"ur_type"' in graph.log)
        eventually(lambda: "The fingers have moved" in graph.log)
        eventually(lambda: "MoveIt is ready" in graph.log)
        assert graph.interrupt() == 0
        assert graph.log.count("The fingers have moved") == 1
        assert not graph.survivors()
