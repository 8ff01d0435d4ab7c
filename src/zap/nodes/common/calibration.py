"""The executor's calibrate action. The operator is whoever sent the goal."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from zap.arrays import Floats
from zap.cell.load import DEFAULT_CELL, load_cell
from zap.errors import InputError
from zap.files import user_path
from zap.nodes import drivers
from zap.nodes.common.robot_access import RobotAccess
from zap.robot.stops import Stopped
from zap_interfaces.action import Calibrate

if TYPE_CHECKING:
    from zap.commission.station import Instruction

_READING = 0.01  # seconds


def start_calibrating(client: Any, on_feedback: Any, **goal: Any) -> Any:
    return client.action("executor", Calibrate, "calibrate").send(goal, on_feedback)


def calibrate(access: RobotAccess) -> Calibrate.Result:
    from zap.commission import calibrate as library  # slow to import
    from zap.commission.fits import BadFit
    from zap.commission.station import Station

    def joints() -> Floats:
        time.sleep(_READING)
        return access.joints()

    if access.hardware not in drivers.PATIENCE:
        raise InputError(f"the graph has hardware {access.hardware}; rehearse with calibrate --sim")
    goal, file = access.goal.request, Path(access.node.parameter("cell") or DEFAULT_CELL)
    cell = load_cell(file)  # with what an earlier stage has written since the launch
    if (cell.kinematics, cell.robot.tcp) != (access.cell.kinematics, access.cell.robot.tcp):
        raise InputError(f"{file}: its arm or tool has changed; start the launch again")
    out = user_path(goal.out) if goal.out else None
    job = library.Job(file, out, goal.only, goal.step, simulated=access.hardware != "real")
    try:
        library.calibrate(
            job, Station(Caller(access), access.gripper, joints, access.connect, access.cancel)
        )
    except BadFit as error:
        return Calibrate.Result(error_code=Calibrate.Result.BAD_FIT, error_msg=str(error))
    except Stopped as stop:
        if stop.code == "cancelled":
            raise
        return Calibrate.Result(error_code=Calibrate.Result.STOPPED, error_msg=str(stop))
    return Calibrate.Result()


class Caller:
    """Implements `Operator`. It refuses by cancelling the goal."""

    def __init__(self, access: RobotAccess) -> None:
        self._access = access

    def ask(self, request: "Instruction") -> bool:
        fields = {"text": request.text, "moves": request.moves}
        self._access.ask(lambda question: Calibrate.Feedback(question=question, **fields))
        return True

    def tell(self, news: str) -> None:
        self._access.goal.publish_feedback(Calibrate.Feedback(text=news))
