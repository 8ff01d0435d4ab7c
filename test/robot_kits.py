"""Small assemblies for the robot, in millimetres."""

from functools import cache

from zap.assembly.model import Assembly, Part
from zap.cell.load import load_cell
from zap.deadline import Deadline
from zap.examples.shapes import TIP, mesh, prism, rectangle, socket
from zap.options import Options
from zap.search.geometric import GeometricProposer
from zap.search.planner import search
from zap.twins import make_twin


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
    cell, options = cell or load_cell(), Options(robot=True)
    twin = make_twin(assembly, options, Deadline.after(60), cell)
    return search(assembly, GeometricProposer(assembly), twin, options, cell=cell)


@cache
def two_pegs():
    return planned(pegboard((-45, 0, 20, 60), (45, 0, 24, 70)))
