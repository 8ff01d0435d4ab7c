"""A program that follows the docs of any release keeps working."""

import re
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name

import pytest

ROOT = Path(__file__).parents[1]
RELEASED = """
    zap.Cancelled zap.InputError zap.Options zap.Plan zap.ZapError
    zap.check_plan zap.plan zap.read_plan
    zap.assembly.folder.read_plan
    zap.assembly.read.read_assembly
    zap.cell.load.load_cell
    zap.check.check_plan
    zap.commission.calibrate.Job zap.commission.calibrate.calibrate
    zap.commission.station.Station.of
    zap.geometry.symmetry
    zap.nodes.client.Client.execute zap.nodes.client.Client.plan
    zap.nodes.client.Client.proceed zap.nodes.client.Client.start
    zap.nodes.convert
    zap.perception.confirm.confirm_placed
    zap.perception.locate.locate_parts
    zap.perception.results.PerceptionError
    zap.robot.devices.Arm zap.robot.devices.Cameras zap.robot.devices.Gripper
    zap.robot.executor.execute
    zap.sim.cameras.SimulatedCameras zap.sim.cameras.photograph
    zap.sim.scatter.scatter
    zap.sim.scene.cell_spec
"""


def shown_today():
    for file in (ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*.py")):
        text = file.read_text()
        yield from re.findall(r"`(zap(?:\.(?!yaml|rviz)\w+)+)", text)
        for module, names in re.findall(r"from (zap(?:\.\w+)*) import (\w+(?:, \w+)*)", text):
            yield from (f"{module}.{name}" for name in names.split(", "))


def test_the_docs_are_searched():
    assert {"zap.plan", "zap.nodes.convert"} <= set(shown_today())


@pytest.mark.parametrize("name", sorted({*RELEASED.split(), *shown_today()}))
def test_it_can_be_imported(name):
    if name.startswith("zap.nodes.") and not find_spec("rclpy"):
        pytest.skip("ROS is not sourced")
    assert resolve_name(name)
