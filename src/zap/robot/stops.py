"""Why a build ends early."""

from typing import Literal

from zap.errors import ZapError

Code = Literal[
    "not_robot_ready",
    "plan_invalid",  # it does not hold in the current cell
    "not_ready",  # the cell is not in a state to start or resume
    "cancelled",
    "force_limit",
    "stale_state",
    "arm_fault",
    "gripper_fault",
    "emergency_stop",
    "protective_stop",  # or any other state of the safety system
    "program_stopped",
    "paused",  # the speed scaling is zero
    "moveit_failed",
    "perception",
    "no_motion",
    "grasp_failed",
    "insertion_failed",
    "inspection_failed",
]


class Stopped(ZapError):
    """The arm stands still, the gripper keeps what it holds, and nothing resumes by itself."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.code: Code = code
