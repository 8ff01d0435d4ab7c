"""Gives a complete plan to the independent check, and lets out only what has passed it."""

import math
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from zap.arrays import norm
from zap.assembly.assumption import Assumption
from zap.assembly.folder import read_plan, write_plan
from zap.assembly.model import Assembly
from zap.assembly.operations import organised
from zap.assembly.plan import (
    Blocked,
    Check,
    Connection,
    Interference,
    Plan,
    Rejection,
    Status,
    joins,
)
from zap.cell.model import Cell
from zap.deadline import Deadline
from zap.errors import OutOfTime

if TYPE_CHECKING:
    from zap.check import Fault, Result

_REPAIRS = 4  # rounds: holding one part may show that the next falls
_MENDABLE = ("gravity", "interference", "connections", "structure")  # the last: too many holds
_FOUND = "The independent check found that"
_FIRST_RADIUS = 0.003  # metres
_LATE = "The time limit passed before the plan that was found had been checked."
_CHECKS: dict[str, Check] = {
    "connection": "connection",
    "gravity": "gravity",
    "robot": "grasp",
    "rule": "rule",
    "table": "table",
    "tool": "tool",
}


def confirmed(plan: Plan, deadline: Deadline, cell: Cell | None = None) -> Plan:
    """The plan, repaired or at a lower level if it must be, or else the reason against it.

    With a cell, it is robot-ready or no plan.
    """
    if not plan.complete:
        return _claimed(plan, cell)
    try:
        return _confirmed(plan, deadline, cell)
    except OutOfTime:
        return _withdrawn(plan, "out_of_budget", Blocked("path", plan.assembly.names, _LATE))


def _confirmed(plan: Plan, deadline: Deadline, cell: Cell | None) -> Plan:
    from zap.check import check_plan  # it imports MuJoCo, which ida does not need to start

    stored, repairs = _as_stored(plan), 0
    while (claimed := _claimed(plan, cell)).complete:
        deadline.check()
        result = check_plan(replace(claimed, assembly=stored), deadline)
        if result.ok:
            break
        if fatal := [fault for fault in result.faults if not _is_mendable(plan, fault)]:
            plan = _refused(plan, fatal[0])
        elif repairs < _REPAIRS and (repaired := _repaired(plan, result)) != plan:
            plan, repairs = organised(repaired), repairs + 1
        elif plan.level == "stable" and not cell:
            plan = _lowered(plan, result.faults[0])
        else:
            plan = _refused(plan, result.faults[0])
    return claimed


def _is_mendable(plan: Plan, fault: "Fault") -> bool:
    """Where two parts overlap as drawn, both methods sample, and the check may find more."""
    overlapping = any({*each.parts} == {*fault.parts} for each in plan.interferences)
    return fault.claim in _MENDABLE or bool(fault.claim == "path" and overlapping and fault.point)


def _as_stored(plan: Plan) -> Assembly:
    """As `zap check` will see it: a plan folder has its meshes in single precision."""
    with tempfile.TemporaryDirectory(prefix="zap-") as folder:
        write_plan(replace(plan, attempts=()), Path(folder))
        return read_plan(folder).assembly


def _claimed(plan: Plan, cell: Cell | None) -> Plan:
    if cell is None:
        return plan
    from zap.robot.planning.ready import for_robot  # slow to import

    return for_robot(plan, cell)


def _repaired(plan: Plan, result: "Result") -> Plan:
    """The plan says what the check has found. Its order and its paths stay."""
    repairs = {
        "gravity": _supported,
        "interference": _remeasured,
        "connections": _reconnected,
        "path": _clashing,
    }
    for fault in result.faults:
        plan = repairs[fault.claim](plan, fault) if fault.claim in repairs else plan
    return plan


def _supported(plan: Plan, fault: "Fault") -> Plan:
    """Members of the moving group are carried first, and held only if they still fall."""
    assert fault.step is not None
    join, steps = joins(plan.steps, plan.assembly.done)[fault.step], list(plan.steps)
    step = join.step
    if (join.moving - {step.part, *step.carry}).issuperset(fault.parts):
        steps[fault.step] = replace(step, carry=(*step.carry, *fault.parts))
    else:
        steps[fault.step] = replace(step, hold=tuple(dict.fromkeys((*step.hold, *fault.parts))))
    return replace(plan, steps=tuple(steps))


def _remeasured(plan: Plan, fault: "Fault") -> Plan:
    first, second = fault.parts
    listed = [each for each in plan.interferences if {*each.parts} != {first, second}]
    if fault.depth and fault.depth > plan.tolerance:
        listed.append(Interference((first, second), fault.depth, fault.point))
    return replace(plan, interferences=tuple(listed))


def _reconnected(plan: Plan, fault: "Fault") -> Plan:
    """A missing connection is added. A disputed one first stops holding, and then goes."""
    first, second = fault.parts
    disputed = [each for each in plan.connections if {*each.parts} == {first, second}]
    listed = [each for each in plan.connections if each not in disputed]
    if all(each.holds for each in disputed):
        listed.append(Connection((first, second), "contact", holds=False))
    return replace(plan, connections=tuple(listed))


def _clashing(plan: Plan, fault: "Fault") -> Plan:
    """The collision becomes an assumption for the user to judge. A second one there widens it."""
    assert fault.point
    sizes = {
        name: float(norm(np.ptp(plan.assembly.part(name).placed.vertices, axis=0)))
        for name in fault.parts
    }
    guest, host = sorted(sizes, key=sizes.__getitem__)
    earlier = [
        each
        for each in plan.assumptions
        if each.parts == (host, guest) and each.reason.startswith(_FOUND)
    ]
    point, radius = fault.point, min(_FIRST_RADIUS, sizes[guest] / 2)
    for each in earlier:
        assert each.point and each.radius
        point, radius = each.point, max(math.dist(each.point, point) + radius, 1.5 * each.radius)
    reason, depth = f"{_FOUND} {fault.reason}.", fault.depth or plan.tolerance
    clash = Assumption(
        "clash", (host, guest), reason, point=point, radius=min(radius, sizes[host]), depth=depth
    )
    others = (each for each in plan.assumptions if each not in earlier)
    return replace(plan, status="conditional", assumptions=(*others, clash))


def _lowered(plan: Plan, fault: "Fault") -> Plan:
    note = f"The level was lowered from stable to sequenced, because the check found: {fault}."
    return replace(plan, level="sequenced", notes=(*plan.notes, note))


def _refused(plan: Plan, fault: "Fault") -> Plan:
    reason = f"The plan that was found has failed the independent check: {fault}."
    step = None if fault.step is None else plan.steps[fault.step]
    parts = tuple(dict.fromkeys((*([step.part] if step else []), *fault.parts)))
    part, *others = parts = parts or plan.assembly.names
    check, path = _CHECKS.get(fault.claim, "path"), step.path if step else ()
    rejection = Rejection(check, part, tuple(others), reason, fault.point, path)
    blocked = Blocked(
        "connection" if check == "connection" else "path", parts, reason, (rejection,)
    )
    return _withdrawn(plan, "no_plan", blocked)


def _withdrawn(plan: Plan, status: Status, blocked: Blocked) -> Plan:
    attempts = tuple(replace(attempt, step=None) for attempt in plan.attempts)
    plan = replace(plan, status=status, level=None, steps=(), attempts=attempts, blocked=blocked)
    return organised(plan)
