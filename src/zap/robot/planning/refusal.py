"""What rules the robot out, whatever the order and the grasps."""

from collections.abc import Iterator

from zap.assembly.plan import Blocked, Plan
from zap.words import listing

_NOT_AS_DRAWN = {
    "clash": "collide as drawn, so a robot would crash them",
    "gap": "are drawn apart, so a robot would let go in the air",
}


def refusal_of(plan: Plan) -> Blocked | None:
    """The first pair that no robot should join."""
    return next(_refusals(plan), None)


def _refusals(plan: Plan) -> Iterator[Blocked]:
    for assumption in plan.assumptions:
        if words := _NOT_AS_DRAWN.get(assumption.kind):
            yield Blocked("robot", assumption.parts, f"{listing(assumption.parts)} {words}.")
    joints = {frozenset(pair) for pair in plan.assembly.joints} | _assumed(plan, "joint")
    flexing = {frozenset(pair[:2]) for pair in plan.assembly.flex} | _assumed(plan, "flex")
    jam = "with no declared joint, so a robot would jam it."
    for connection in plan.connections:
        if connection.kind == "press" and frozenset(connection.parts) not in joints:
            first, second = connection.parts
            yield Blocked(
                "robot", connection.parts, f"{first} has a press fit with {second}, {jam}"
            )
    for overlap in plan.interferences:
        if frozenset(overlap.parts) not in joints | flexing:
            first, second = overlap.parts
            yield Blocked("robot", overlap.parts, f"{first} overlaps {second} {jam}")


def _assumed(plan: Plan, kind: str) -> set[frozenset[str]]:
    """A plan is built only once these are accepted, and then they count as declared."""
    return {frozenset(each.parts) for each in plan.assumptions if each.kind == kind}
