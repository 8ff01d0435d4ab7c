"""`zap bench --model`: does a model turn goals into the rules that they mean?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from zap.assembly.kept import Replay
from zap.assembly.model import Assembly
from zap.assembly.read.steered import steered
from zap.bench.goals import Goal
from zap.bench.kits import kit
from zap.confirmation import confirmed
from zap.deadline import Deadline
from zap.options import Options
from zap.pipeline import Listener, solve
from zap.services import LocalServices, Problem
from zap.vlm.goal import with_wishes
from zap.vlm.knowledge import informed
from zap.vlm.manual import Manual
from zap.vlm.mating import Neighbours
from zap.vlm.questions import Asker
from zap.wishes import Wish

HEADER = (
    f"| {'Goal':60} | Understood | {'Outcome':14} | As\n|{'-' * 62}|------------|{'-' * 16}|---"
)


@dataclass(frozen=True)
class Heard:
    goal: Goal
    understood: bool  # the model's rules mean what the known ones do
    outcome: str  # for the known rules: "kept", "reported unmet", "ignored" or "no plan"
    wishes: tuple[Wish, ...]

    def __str__(self) -> str:
        rules, verdict = "; ".join(map(str, self.wishes)), "yes" if self.understood else "no"
        return f"| {self.goal.words:60} | {verdict:10} | {self.outcome:14} | {rules}"


def hear(goal: Goal, options: Options) -> Heard:
    """The model gets one question. Then the kit is planned and checked with its rules."""
    assert options.model
    assembly, deadline = kit(goal.kit), Deadline.after(options.time_limit)
    manual = Manual(goal.words, (), contacts=Neighbours(assembly, deadline).contacts)
    manual = with_wishes(manual, assembly, Asker(options.model, deadline))
    known = steered(assembly, goal.wishes).rules.wishes
    understood = _meaning(manual.wishes, assembly, manual) == _meaning(known, assembly, manual)
    problem = Problem(informed(assembly, manual, robot=False), Options(), None, deadline)
    plan, _ = solve(problem, LocalServices(problem), Listener(), lambda p: confirmed(p, deadline))
    outcome = "no plan"
    if plan.complete:
        broken = [wish for wish in known if Replay(plan).breach(wish)]
        unmet = [each.wish for each in plan.assembly.rules.unmet]
        reported = _meaning(broken, assembly, manual) <= _meaning(unmet, assembly, manual)
        outcome = "kept" if not broken else "reported unmet" if reported else "ignored"
    return Heard(goal, understood, outcome, manual.wishes)


def totals(rows: Sequence[Heard]) -> str:
    understood = sum(row.understood for row in rows)
    answered = sum(row.outcome in ("kept", "reported unmet") for row in rows)
    return (
        f"Goals understood: {understood}/{len(rows)}. "
        f"Kept or reported unmet: {answered}/{len(rows)}."
    )


def _meaning(wishes: Sequence[Wish], assembly: Assembly, manual: Manual) -> set[object]:
    """What rules demand of single parts, so that two ways to say one thing compare equal."""
    rules = steered(assembly, [replace(wish, soft=True) for wish in wishes]).rules
    demands = {each for wish in rules.wishes for each in _demands(wish, assembly, manual)}
    order = {each[1:] for each in demands if each[0] == "before"}
    while implied := {(a, d) for (a, b), (c, d) in product(order, repeat=2) if b == c} - order:
        order |= implied
    return {*demands, *(("before", *pair) for pair in order), *rules.unmet}


def _demands(wish: Wish, assembly: Assembly, manual: Manual) -> Iterator[tuple[object, ...]]:
    rest = [name for name in assembly.names if name not in wish.parts]
    if wish.direction:
        yield from ((part, *np.round(wish.direction, 3)) for part in wish.parts)
    elif wish.kind == "subassembly":
        yield (wish.kind, *wish.parts)
    elif wish.kind in ("first", "last"):
        sides = (wish.parts, rest) if wish.kind == "first" else (rest, wish.parts)
        yield from (("before", *pair) for pair in product(*sides))
    for a, b in product(wish.parts, wish.others):
        if not wish.touching or (a, b) in manual.contacts or (b, a) in manual.contacts:
            yield wish.kind, a, b
