"""Small assemblies for the robot, in millimetres."""

from functools import cache

from zap.assembly.model import Assembly, Part
from zap.cell.load import load_cell
from zap.deadline import Deadline
from zap.examples.shapes import TIP, mesh, prism, rectangle, socket
from zap.options import Options
from zap.pipeline import Listener, solve
from zap.robot.planning.ready import for_robot
from zap.services import LocalServices, Problem


def block(length, width, low, high, x=0, y=0):
    return prism(rectangle(length, width).translate((x, y)), low, high)


def kit(**solids):
    parts = tuple(Part(name, mesh(solid), color=(0.8, 0.5, 0.2)) for name, solid in solids.items())
    return Assembly("kit", parts, up=(0.0, 0.0, 1.0), base=parts[0].name)


def pegboard(*pegs, chamfer=TIP, lead_in=1.5):
    """Each peg is (x, y, width, height)."""
    solids = {"board": block(160, 160, 0, 20)}
    for number, (x, y, width, height) in enumerate(pegs, 1):
        section = rectangle(width, width).translate((x, y))
        solids["board"] -= socket(section, 20, 5, lead_in)
        solids[f"peg_{number}"] = prism(section, 5, 5 + height, chamfer, chamfer)
    return kit(**solids)


def planned(assembly, cell=None):
    problem = Problem(assembly, Options(robot=True), cell or load_cell(), Deadline.after(60))
    return for_robot(solve(problem, LocalServices(problem), Listener())[0], problem.cell)


@cache
def two_pegs():
    return planned(pegboard((-45, 0, 20, 60), (45, 0, 24, 70)))
