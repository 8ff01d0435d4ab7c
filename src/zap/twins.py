"""Makes the verifier. It is apart from the other stages so that only its node imports MuJoCo."""

from zap.assembly.model import Assembly
from zap.cell.model import Cell
from zap.deadline import Deadline
from zap.options import Options
from zap.twin.verifier import Twin


def make_twin(assembly: Assembly, options: Options, deadline: Deadline, cell: Cell | None) -> Twin:
    """The verifier. With a cell it also requires a grasp and an arm motion."""
    if cell is None:
        return Twin(assembly, options.tolerance, deadline)
    from zap.robot.handling import RobotHandling  # slow to import

    return Twin(assembly, options.tolerance, deadline, RobotHandling(assembly, cell, deadline))
