"""The drivers' names on Jazzy, and the packages that each kind of hardware needs."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from zap.cell.model import Cell

_STATUS = "/io_and_status_controller"

JOINT_STATES = "/joint_states"
WRENCH = "/force_torque_sensor_broadcaster/wrench"
TCP_POSE = "/tcp_pose_broadcaster/pose"
SPEED_SCALING = "/speed_scaling_state_broadcaster/speed_scaling"  # in per cent
SAFETY_MODE = f"{_STATUS}/safety_mode"
ROBOT_MODE = f"{_STATUS}/robot_mode"
PROGRAM_RUNNING = f"{_STATUS}/robot_program_running"
SET_PAYLOAD = f"{_STATUS}/set_payload"
ZERO_FORCE = f"{_STATUS}/zero_ftsensor"
CONTROLLER = "scaled_joint_trajectory_controller"
TRAJECTORY = f"/{CONTROLLER}/follow_joint_trajectory"

CAMERA_NAMESPACE = "camera"

GRIPPER_COMMAND, GRIPPER_STATE = "/gripper/cmd", "/gripper/stat"
GRIPPER_ACTION = "/robotiq_gripper_controller/gripper_cmd"
KNUCKLE = "robotiq_85_left_knuckle_joint"

# The kinds of hardware that are driven through these, and what their time limits are multiplied by.
# A simulation stands still while its computer is busy, which a real arm does not.
PATIENCE = {"real": 1.0, "mock": 5.0}
SILENCE = 0.25  # seconds without a word from the executor or MoveIt, until the other stops the arm

_BACK_END = (
    *("moveit_py", "moveit_planners_ompl", "moveit_kinematics", "moveit_simple_controller_manager"),
    *("control_msgs", "ur_dashboard_msgs", "ur_msgs"),
)
_DRIVERS = ("ros2launch", "ur_robot_driver", "realsense2_camera")
_GRIPPER_DRIVERS = {
    "robotiq_85_driver": ("robotiq_85_driver",),
    "ros2_control": ("robotiq_driver", "robotiq_description", "parallel_gripper_controller"),
}
_UNRELEASED = {
    "robotiq_85_msgs": "build PickNikRobotics/robotiq_85_gripper in a workspace, "
    "or set gripper.driver to ros2_control in the cell file",
    "robotiq_85_driver": "build PickNikRobotics/robotiq_85_gripper in a workspace",
    "robotiq_driver": "build PickNikRobotics/ros2_robotiq_gripper in a workspace",
}


def required(hardware: str, cell: "Cell", start_gripper: bool = False) -> dict[str, str]:
    """Each package, and how to get it."""
    if hardware not in PATIENCE:
        return {}
    names = [*_BACK_END, *(_DRIVERS if hardware == "real" else ())]
    if cell.gripper.driver == "robotiq_85_driver":
        names.append("robotiq_85_msgs")
    if start_gripper:
        names += _GRIPPER_DRIVERS[cell.gripper.driver]
    apt = "sudo apt install ros-jazzy-{}".format
    return {name: _UNRELEASED.get(name, apt(name.replace("_", "-"))) for name in names}


def missing(hardware: str, cell: "Cell", start_gripper: bool = False) -> dict[str, str]:
    from ament_index_python import get_packages_with_prefixes

    installed, wanted = get_packages_with_prefixes(), required(hardware, cell, start_gripper)
    return {name: remedy for name, remedy in wanted.items() if name not in installed}
