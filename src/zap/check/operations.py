"""Whether the operations are well formed, and how many holds they make of a step's."""

from collections.abc import Iterator

from zap.assembly.limits import MAX_HELD
from zap.assembly.plan import Plan
from zap.check.result import Fault


def operation_faults(plan: Plan) -> Iterator[Fault]:
    listed = [index for operation in plan.operations for index in operation.steps]
    if plan.operations and listed != list(range(len(plan.steps))):
        yield Fault("operations", "the operations do not list each step once, and in order")
        return
    for number, operation in enumerate(plan.operations, 1):
        if not (operation.steps and operation.title.strip()):
            yield Fault("operations", f"operation {number} has no steps or no title")
    ends = {index: each.steps[-1] for each in plan.operations for index in each.steps}
    for index, step in enumerate(plan.steps if plan.level != "sequenced" else ()):
        held = set(step.hold)
        lasting = held.intersection(plan.steps[ends.get(index, index)].hold)
        if len(lasting) + bool(held - lasting) > MAX_HELD:  # those that are released count as one
            reason = f"{len(held)} parts are held, but a {plan.level} plan may hold {MAX_HELD}"
            yield Fault("structure", reason, (step.part, step.onto), index)
