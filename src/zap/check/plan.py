"""Goes through every claim of a plan."""

from collections.abc import Iterator

from zap.assembly.limits import default_tolerance
from zap.assembly.plan import Plan
from zap.cell.model import Cell
from zap.check.assembled import connection_faults, gap_faults, interference_faults, overlap_faults
from zap.check.assumptions import false_assumptions
from zap.check.holds import Holds
from zap.check.result import Fault, Result
from zap.check.rules import rule_faults
from zap.check.scene import Scene, judged_tolerance
from zap.check.steps import step_faults
from zap.check.structure import structure_faults
from zap.check.sweep import Sweeps
from zap.deadline import Deadline
from zap.words import millimetres as mm


def check_plan(plan: Plan, deadline: Deadline | None = None, cell: Cell | None = None) -> Result:
    """Verify all that `plan` claims, from its meshes alone. `cell` replaces the plan's own."""
    if faults := tuple(structure_faults(plan)):
        return Result(faults)
    deadline = deadline or Deadline()
    faults = (*rule_faults(plan), *_faults(Scene(plan, deadline)))
    if plan.level == "robot-ready" and plan.steps:
        from zap.robot.planning.verify import robot_faults  # slow to import

        for index, reason in robot_faults(plan, cell, deadline):
            parts = () if index is None else (plan.steps[index].part,)
            faults += (Fault("robot", reason, parts, index),)
    return Result(faults, tuple(_notes(plan)))


def _faults(scene: Scene) -> Iterator[Fault]:
    for check in (gap_faults, false_assumptions, interference_faults, overlap_faults):
        yield from check(scene)
    sweeps = Sweeps(scene)
    holds = Holds(scene, sweeps)
    yield from step_faults(scene, sweeps, holds)
    yield from connection_faults(scene, holds)


def _notes(plan: Plan) -> Iterator[str]:
    default, judged = default_tolerance(plan.assembly.size), judged_tolerance(plan)
    if judged > default * 1.001:
        yield f"The tolerance is {mm(judged)}, above the default of {mm(default)}."
    if plan.tolerance > judged * 1.001:
        yield f"This version 1 plan is judged at {mm(judged)}, not its own {mm(plan.tolerance)}."
    for first, second, overlap in plan.assembly.flex:
        yield f"{first!r} and {second!r} are declared to flex by {mm(overlap)}."
    for first, second in plan.assembly.joints:
        yield f"{first!r} and {second!r} are declared to hold once joined."
    for entry in plan.interferences:
        yield f"{entry.parts[0]!r} and {entry.parts[1]!r} overlap by {mm(entry.depth)} in place."
