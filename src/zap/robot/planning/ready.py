"""What turns a stable plan with grasps into a robot-ready one, or says why there is none."""

from dataclasses import replace

import msgspec

from zap.assembly.plan import Blocked, Plan, Status
from zap.cell.model import Cell
from zap.robot.planning.fixture import placement_in
from zap.robot.planning.refusal import refusal_of
from zap.twin.verdict import Survey
from zap.words import listing

_NONE = "There is no robot-ready plan."
_LATE = "The time limit came before the steps were simulated under gravity."
_CAUSES = {
    "grasp": "",
    "reach": "",
    "stability": "That needs a second hand.",
    "gravity": "That needs a second hand.",
    "table": "The work would have to be turned, which needs a second hand.",
}


def obstacle_to(plan: Plan, survey: Survey) -> Blocked | None:
    """What rules one arm out before any search."""
    if refusal := refusal_of(plan):
        return refusal
    if len(survey.tasks) > 1:
        parts = survey.tasks[0].pieces
        reason = (
            f"{listing(parts)} must be joined first and go in together, which needs a second hand."
        )
        return Blocked("robot", parts, reason)
    return None


def for_robot(plan: Plan, cell: Cell) -> Plan:
    """The search's answer, as a robot-ready plan or as the reason that there is none."""
    if not plan.complete:
        return _explained(plan)
    if refusal := refusal_of(plan):
        return _withdrawn(plan, "no_plan", replace(refusal, reason=f"{_NONE} {refusal.reason}"))
    if not _unaided(plan):
        reason = f"{_NONE} The order that was found needs a second hand."
        return _withdrawn(plan, "no_plan", Blocked("robot", plan.assembly.names, reason))
    if plan.level != "stable":
        return _withdrawn(plan, "out_of_budget", Blocked("robot", plan.assembly.names, _LATE))
    return _ready(plan, cell)


def _withdrawn(plan: Plan, status: Status, blocked: Blocked) -> Plan:
    attempts = tuple(replace(attempt, step=None) for attempt in plan.attempts)
    return replace(plan, status=status, level=None, steps=(), attempts=attempts, blocked=blocked)


def _explained(plan: Plan) -> Plan:
    """A search that failed, with the rejection that says most about the robot."""
    assert plan.blocked
    if plan.status != "no_plan":
        return plan
    # A complete order has none if only the simulation under gravity overruled it.
    fallen = [a.rejection for a in plan.attempts if a.rejection and a.rejection.check == "gravity"]
    rejections = plan.blocked.rejections or tuple(fallen[:1])
    telling = next((r for check in _CAUSES for r in rejections if r.check == check), None)
    if telling:
        reason = f"{telling.reason} {_CAUSES[telling.check]}".strip()
        parts = tuple(dict.fromkeys((telling.part, *telling.others)))
        return replace(plan, blocked=Blocked("robot", parts, f"{_NONE} {reason}", rejections))
    return replace(plan, blocked=replace(plan.blocked, reason=f"{_NONE} {plan.blocked.reason}"))


def _unaided(plan: Plan) -> bool:
    return all(not step.hold and step.stance == plan.steps[0].stance for step in plan.steps)


def _ready(plan: Plan, cell: Cell) -> Plan:
    stance = plan.steps[0].stance
    note = (
        "Print the fixture (zap kit), bolt it down with its arrow along the plate's x axis, "
        f"and press {stance.onto} into its pocket. Spread the other parts out in the parts area."
    )
    return replace(
        plan,
        level="robot-ready",
        cell=msgspec.to_builtins(cell),
        placement=placement_in(cell, plan.assembly, stance),
        notes=(*plan.notes, note),
    )
