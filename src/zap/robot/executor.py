"""The one way to start a build: it checks the plan, and only then moves the robot.

This module stands above `zap.check`, which stands above the rest of `zap.robot`.
"""

import threading
from collections.abc import Callable
from pathlib import Path

from zap.assembly.plan import Plan
from zap.cell.model import Cell
from zap.check import check_plan
from zap.check.structure import structure_faults
from zap.deadline import Deadline
from zap.errors import Cancelled
from zap.robot.devices import Devices
from zap.robot.execution.build import Build
from zap.robot.execution.manipulator import Manipulator
from zap.robot.execution.progress import load_progress
from zap.robot.execution.status import Status
from zap.robot.planning.refusal import refusal_of
from zap.robot.planning.verify import site_of
from zap.robot.stops import Stopped

__all__ = ["Status", "execute", "require_executable"]


def execute(
    plan: Plan,
    cell: Cell,
    devices: Devices,
    progress_file: Path,
    resume: bool = False,
    observer: Callable[[Status], None] = lambda status: None,
    cancel: threading.Event | None = None,
    ask: Callable[[str], None] = lambda motion: None,
) -> None:
    """Verify the plan in `cell`, and build it. Raises `Stopped` unless every step is done.

    Each motion of the arm or the fingers is told to `ask`, and waits until that returns.
    """
    deadline = Deadline(cancel=cancel or threading.Event())
    require_executable(plan)
    done = load_progress(progress_file, plan) if resume else 0
    try:
        observer(Status(0, plan.steps[0].part, "verify", 0))
        if faults := check_plan(plan, deadline, cell).faults:
            raise Stopped("plan_invalid", f"the plan does not hold in this cell: {faults[0]}")
        robot = Manipulator(site_of(plan, cell, deadline), devices, deadline, ask)
        Build(plan, robot, observer, progress_file).run(done, resume)
    except Cancelled:
        raise Stopped("cancelled", "the build was cancelled") from None


def require_executable(plan: Plan) -> None:
    """The quick refusals, which need no geometry."""
    if plan.level != "robot-ready" or not (plan.steps and plan.cell and plan.placement):
        raise Stopped("not_robot_ready", "the plan is not robot-ready; plan with --robot")
    if plan.status == "conditional" or not all(each.accepted for each in plan.assumptions):
        raise Stopped("not_robot_ready", "the plan is conditional: an assumption is not accepted")
    if refusal := refusal_of(plan):
        raise Stopped("not_robot_ready", refusal.reason)
    if plan.inference and not plan.inference.accepted:
        raise Stopped(
            "not_robot_ready",
            "the assembly was inferred and is not accepted: look at the choices in the report, "
            "and plan again with --loose --choice N",
        )
    if fault := next(iter(structure_faults(plan)), None):
        raise Stopped("plan_invalid", f"the plan does not hold: {fault}")
