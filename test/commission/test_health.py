from dataclasses import replace

import numpy as np

from zap.assembly.pose import Pose
from zap.cell.arm import NOMINAL
from zap.cell.load import load_cell
from zap.cell.model import Calibration, Measured
from zap.commission.health import arm_findings, file_findings, port_findings
from zap.robot.kinematics import Kinematics

CELL = load_cell()
CAMERAS = tuple(replace(camera, serial=str(n)) for n, camera in enumerate(CELL.cameras))
RECORD = Measured("2030-01-02", 0.0002, "calib_1")
READY = replace(
    CELL,
    cameras=CAMERAS,
    kinematics=replace(NOMINAL, hash="calib_1"),
    calibration=Calibration(RECORD, RECORD),
)


def faults(findings):
    return [finding.text for finding in findings if finding.fix]


def test_a_calibration_counts_only_on_hardware_and_with_the_same_kinematics():
    assert faults(file_findings(READY)) == []
    spoiled = Calibration(replace(RECORD, simulated=True), replace(RECORD, kinematics="calib_2"))
    assert faults(file_findings(replace(READY, calibration=spoiled))) == [
        "fixture: never measured on hardware",
        "cameras: measured with other kinematics",
    ]


def test_the_grippers_port_must_exist(tmp_path):
    cell = replace(CELL, gripper=replace(CELL.gripper, port=str(tmp_path / "tty")))
    assert faults(port_findings(cell)) == [f"{tmp_path / 'tty'} does not exist"]
    (tmp_path / "tty").touch()
    assert faults(port_findings(cell)) == []


def test_the_controller_must_agree_with_the_kinematics_and_the_arm_keep_its_posture():
    def found(joints, tcp):
        flange = Pose.from_matrix(Kinematics(CELL).frames(joints)[6])
        return faults(arm_findings(CELL, joints, flange @ tcp))

    park = np.array(CELL.robot.park)
    assert found(park, Pose()) == found(park, CELL.robot.tcp) == []
    assert "2.0 mm apart" in found(park, Pose(0.002))[0]
    assert "posture" in found(park * (1, 1, -1, 1, 1, 1), Pose())[0]
