"""The URDF, read back by another program, is the robot that planning uses."""

from dataclasses import replace
from urllib.parse import unquote

import mujoco
import numpy as np
import pytest
import yaml

from zap.assembly.pose import Pose
from zap.cell.load import load_cell
from zap.cli.main import main
from zap.nodes import drivers
from zap.nodes.moveit.description import GRIPPER, write_description
from zap.robot.kinematics import JOINTS, Kinematics

_KEEP = '<mujoco><compiler fusestatic="false" strippath="false"/></mujoco></robot>'


def test_the_urdf_has_the_cells_base_calibration_tool_and_payload(tmp_path):
    cell = load_cell()
    forearm = replace(cell.kinematics.forearm, x=-0.4262, pitch=0.002, yaw=-0.001)
    robot = replace(
        cell.robot,
        base=Pose(0.1, -0.05, 0.02, qz=0.6, qw=0.8),
        tcp=Pose(0.002, 0, 0.2, qz=0.28, qw=0.96),
        payload=replace(cell.robot.payload, mass=1.4),
    )
    cell = replace(cell, robot=robot, kinematics=replace(cell.kinematics, forearm=forearm))
    settings = yaml.safe_load(write_description(cell, tmp_path).read_text())
    parameters = settings["/**"]["ros__parameters"]
    urdf = unquote(parameters["robot_description"]).replace("file://", "")
    model = mujoco.MjModel.from_xml_string(urdf.replace("</robot>", _KEEP))
    data, joints = mujoco.MjData(model), np.array([0.3, -1.2, 1.1, -0.7, -1.4, 2.0])
    for name, angle in zip(JOINTS, joints, strict=True):
        data.joint(name).qpos = angle
    mujoco.mj_kinematics(model, data)
    tool = Kinematics(cell).tool(joints)
    assert data.body(GRIPPER).xpos == pytest.approx(tool[:3, 3], abs=1e-7)
    assert data.body(GRIPPER).xmat == pytest.approx(tool[:3, :3].ravel(), abs=1e-7)
    assert data.body("tcp").xpos == pytest.approx(tool[:3] @ (0, 0, 0.174, 1), abs=1e-7)
    assert model.body("payload").mass == 1.4
    assert model.joint(drivers.KNUCKLE).range == pytest.approx((0, 0.81), abs=0.01)
    controller = parameters["moveit_simple_controller_manager"][drivers.CONTROLLER]
    assert tuple(controller["joints"]) == JOINTS


def test_the_command_writes_only_into_an_empty_folder(tmp_path):
    assert main(["urdf", str(tmp_path / "robot")]) == 0
    assert "ur_manipulator" in (tmp_path / "robot/robot.srdf").read_text()
    assert main(["urdf", str(tmp_path / "robot")]) == 2
