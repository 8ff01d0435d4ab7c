"""Every model of the robot follows the cell file. The calibration here is made up."""

from dataclasses import replace
from pathlib import Path

import msgspec
import mujoco
import numpy as np
import pytest

from zap.assembly.pose import Pose
from zap.cell.arm import NOMINAL
from zap.cell.load import DEFAULT_CELL, cell_from, load_cell
from zap.errors import InputError
from zap.robot.kinematics import Kinematics
from zap.robot.model import HAND, robot_solids
from zap.sim.physics import driven_robot

CALIBRATION = Path(__file__).with_name("ur5e_calibration.yaml").read_text()
TEXT = DEFAULT_CELL.read_text() + CALIBRATION


def loaded(folder, *changes):
    text = TEXT
    for old, new in changes:
        assert old in text
        text = text.replace(old, new, 1)
    (folder / "cell.yaml").write_text(text)
    return load_cell(folder / "cell.yaml")


@pytest.fixture
def cell(tmp_path):
    """With the gripper turned by a quarter, on a 40 mm adapter."""
    tcp = ("0.174, 0, 0, 0, 1]", "0.214, 0, 0, 0.707107, 0.707107]")
    return loaded(tmp_path, tcp, ("0.925, center: [0, 0,", "1.4, center: [0.01, 0,"))


def test_inverse_kinematics_is_exact_for_the_calibrated_arm(cell):
    kinematics, nominal = Kinematics(cell), Kinematics(replace(cell, kinematics=NOMINAL))
    wanted = kinematics.park + np.random.default_rng(0).uniform(-1.1, 1.1, (200, 6))
    wanted = wanted[kinematics.allowed(wanted)]
    for joints in wanted:
        found = kinematics.follow(kinematics.tool(joints[None]), joints)
        assert found[0] == pytest.approx(joints, abs=1e-6)
    assert np.abs(kinematics.tool(wanted) - nominal.tool(wanted))[:, :3, 3].max() > 0.002


def test_mujoco_has_the_cells_dimensions_tool_and_payload(cell):
    model, joints = driven_robot(cell).compile(), np.array([0.3, -1.2, 1.4, -0.9, -1.1, 2.0])
    data = mujoco.MjData(model)
    data.qpos[:6] = joints
    mujoco.mj_forward(model, data)
    *_, flange, gripper = Kinematics(cell).frames(joints)
    tool = data.body(f"{HAND}coupling")
    assert tool.xpos == pytest.approx(gripper[:3, 3], abs=1e-9)
    assert tool.xmat == pytest.approx(gripper[:3, :3].ravel(), abs=1e-9)
    assert model.body_subtreemass[tool.id] == pytest.approx(1.4)
    assert tool.subtree_com == pytest.approx((flange @ [0.01, 0, 0.06, 1])[:3])
    assert cell.robot.capacity == pytest.approx(3.6)


def test_the_shapes_end_at_the_tool_centre_point_and_leave_no_gap(cell):
    *_, wrist, hand = robot_solids(cell, np.array(cell.robot.park), 0.0)
    points = (wrist.pose.inverse() @ hand.pose).apply(hand.mesh.vertices)
    assert points[:, 2].max() == pytest.approx(0.214, abs=0.001)
    assert wrist.mesh.vertices[:, 2].max() == pytest.approx(points[:, 2].min(), abs=1e-6)
    assert np.ptp(points[:, 1]) > np.ptp(points[:, 0])


def test_a_plan_stores_the_whole_cell_and_one_without_the_hardware_keys_opens(cell):
    stored = msgspec.json.decode(msgspec.json.encode(cell))
    assert cell_from(stored) == cell
    del stored["kinematics"], stored["gripper"], stored["robot"]["tcp"], stored["robot"]["payload"]
    for camera in stored["cameras"]:
        del camera["serial"]
    assert cell_from(stored) == load_cell()
    assert cell_from(stored).robot.mount == Pose()


@pytest.mark.parametrize("written", ["012345670123", "'012345670123'", "_012345670123"])
def test_a_serial_stays_as_it_is_printed(tmp_path, written):
    cell = loaded(tmp_path, ('serial: ""', f"serial: {written}"))
    assert cell.cameras[0].serial == "012345670123"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ([("z: 0.1626473", "z: 0.089159")], "kinematics.shoulder is not that of a UR5e"),
        ([("    pitch: -0.0013044\n", "")], "pitch.*wrist_1"),
        ([("[0, 0, 0.174,", "[0, 0, 174,")], "robot.tcp must be in metres"),
        ([("[0, 0, 0.174,", "[0, 0, 0,")], "robot.tcp must be the closed fingertips"),
        ([("mass: 0.925", "mass: 925")], "kilograms"),
        ([("0, 0.06]", "0, 60]")], "payload.center must be in metres"),
        ([("driver: robotiq_85_driver", "driver: ros_control")], "Did you mean 'ros2_control'"),
        ([('serial: ""', "serial: 1")] * 2, "a serial of its own"),
    ],
)
def test_a_faulty_description_names_the_fault(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        loaded(tmp_path, *changes)
