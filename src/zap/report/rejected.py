"""The search's rejected candidates, by step, then by clamping, then by reason."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from zap.assembly.plan import Attempt, Join, Plan, Stance
from zap.report.items import Item


class Clamping(NamedTuple):
    """What failed while the work was clamped in one way."""

    stance: Stance
    own: bool  # the plan clamps it so at this step
    reasons: list[list[Attempt]]  # like ones together, the commonest first

    @property
    def tried(self) -> int:
        return sum(map(len, self.reasons))


def rejected_by_step(plan: Plan, items: Mapping[str, Item]) -> list[list[Clamping]]:
    """Each is at the step that would have come next. Without steps there is one list."""
    count = max(len(plan.steps), 1)
    following: dict[int | None, int] = {None: 0}
    found: list[dict[Stance, dict[object, list[Attempt]]]] = [
        defaultdict(lambda: defaultdict(list)) for _ in range(count)
    ]
    for index, attempt in enumerate(plan.attempts):
        step = following.get(attempt.parent, 0)
        following[index] = step if attempt.step is None else min(attempt.step + 1, count - 1)
        if rejection := attempt.rejection:
            likeness = rejection.check, items[rejection.part]
            found[step][attempt.stance][likeness].append(attempt)
    stances: list[Stance | None] = [step.stance for step in plan.steps]
    return [
        sorted(
            (
                Clamping(stance, stance == own, sorted(reasons.values(), key=len, reverse=True))
                for stance, reasons in clampings.items()
            ),
            key=lambda each: (not each.own, -each.tried),
        )
        for clampings, own in zip(found, stances or [None], strict=True)
    ]


def placed_before(attempt: Attempt, plan: Plan, made: list[Join]) -> set[str]:
    """The parts that were in place when it was tried."""
    placed, parent = {attempt.stance.onto}, attempt.parent
    for _ in plan.attempts:  # and no further, should a damaged tree have a loop
        if parent is None:
            break
        node = plan.attempts[parent]
        if node.step is not None and node.step < len(made):
            return placed | made[node.step].moving | made[node.step].still
        placed |= {node.part, node.stance.onto}
        parent = node.parent
    return placed
