"""The user's rules: each is kept, or the conflict is named."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from shapes import assemble, box, order, rod, solve

from zap import Wish
from zap.assembly.assumption import Assumption
from zap.assembly.read.steered import steered
from zap.check import check_plan
from zap.errors import InputError
from zap.product.assumed import assumed


def tray(*wishes, **settings):
    """A ball under a lid, and three pegs that each carry a cap."""
    base = box(0, 100, 0, 40, 0, 20) - box(5, 25, 10, 30, 5, 21)
    solids = {"ball": box(10, 20, 15, 25, 5, 15), "lid": box(0, 30, 5, 35, 20, 23)}
    for k, x in enumerate((45, 65, 85), 1):
        base -= rod(3.1, 10, 21).translate((x, 20, 0))
        solids[f"peg{k}"] = rod(3, 10, 30).translate((x, 20, 0))
        solids[f"cap{k}"] = (rod(6, 25, 34) - rod(3.1, 24, 30)).translate((x, 20, 0))
    kinds = dict.fromkeys(["peg1", "peg2", "peg3"], "pin")
    return steered(assemble({"base": base, **solids}, kinds=kinds, **settings), wishes)


def sequence(plan):
    return [plan.steps[0].onto, *order(plan)]


def test_before():
    steps = sequence(solve(tray(Wish("before", "cap3", "peg1"), Wish("before", "lid", "peg3"))))
    assert steps.index("lid") < steps.index("peg3") < steps.index("cap3") < steps.index("peg1")


def test_first_and_last():
    steps = sequence(solve(tray(Wish("first", "peg2"), Wish("last", ("ball", "lid")), base="base")))
    assert (steps[:2], steps[-2:]) == (["base", "peg2"], ["ball", "lid"])


def test_each_goes_right_after_the_one_that_it_touches():
    steps = sequence(solve(tray(Wish("right_after", "cap*", "kind:pin"))))
    assert [steps[steps.index(f"peg{k}") + 1] for k in (1, 2, 3)] == ["cap1", "cap2", "cap3"]


def test_a_wanted_direction():
    plan = solve(tray(Wish("direction", "lid", direction=(0, 2, 0))))
    start = plan.steps[order(plan).index("lid")].path[0].position
    assert start / np.linalg.norm(start) == pytest.approx([0, -1, 0])


def test_a_subassembly_is_built_first():
    plan = solve(tray(Wish("subassembly", ("peg2", "cap2"))))
    assert {plan.steps[0].part, plan.steps[0].onto} == {"peg2", "cap2"}


def test_done():
    plan = solve(tray(Wish("done", ("base", "peg*")), Wish("last", "cap1")))
    assert (len(plan.steps), order(plan)[-1]) == (5, "cap1")


def test_parts_that_are_interlocked_within_what_is_done_need_no_assumption():
    cage = box(0, 30, 0, 30, 0, 30) - box(5, 25, 5, 25, 5, 25)
    solids = {"cage": cage, "ball": box(10, 20, 10, 20, 5, 15), "lid": box(0, 30, 0, 30, 30, 33)}
    plan = solve(steered(assemble(solids), [Wish("done", ("cage", "ball"))]))
    assert (plan.status, order(plan)) == ("planned", ["lid"])


def test_a_conflict_names_the_fewest_rules_and_parts():
    circle = [Wish("before", "cap1", "peg2"), Wish("before", "peg2", "cap*")]
    plan = solve(tray(Wish("last", "lid"), circle[0], Wish("before", "ball", "peg3"), circle[1]))
    assert (plan.status, plan.blocked.parts) == ("no_plan", ("cap1", "peg2"))
    assert plan.blocked.reason.startswith(
        'The rules "cap1 before peg2" and "peg2 before cap*" cannot be kept together'
    )


def test_a_rule_against_the_geometry_names_the_parts_in_the_way():
    plan = solve(tray(Wish("before", "peg1", "peg2"), Wish("last", "ball")))
    assert plan.blocked.parts == ("base", "ball", "lid")
    assert plan.blocked.reason.startswith('The rule "ball last" cannot be kept')


def test_a_rule_against_what_is_done():
    plan = solve(tray(Wish("done", ("base", "peg1")), Wish("before", "lid", "peg1")))
    assert "peg1 is done already" in plan.blocked.reason


def test_soft_wishes_are_dropped_with_their_reasons():
    wishes = [
        Wish("last", "ball", soft=True),
        Wish("first", "gearbox", soft=True),
        Wish("right_after", "cap*", "lid", touching=True, soft=True),
        Wish("last", "cap1", soft=True),
    ]
    plan = solve(tray(*wishes))
    assert (plan.status, order(plan)[-1]) == ("planned", "cap1")
    unknown, impossible, idle = plan.assembly.rules.unmet
    assert "no part is called 'gearbox'" in unknown.reason
    assert "no way in" in impossible.reason
    assert "binds nothing" in idle.reason
    assert {str(unknown), str(impossible), str(idle)} <= set(plan.notes)


def test_a_soft_wish_that_only_the_table_forbids_is_dropped_too():
    wish = Wish("direction", "peg", direction=(0, 0, 1), soft=True)
    solids = {"base": box(-9, 9, -9, 9, 0, 9) - rod(3.1, -1, 10), "peg": rod(3, 0, 20)}
    plan = solve(steered(assemble(solids, base="base", up=(0, 0, 1)), [wish]))
    assert (plan.status, len(plan.assembly.rules.unmet)) == ("planned", 1)


def test_an_unknown_name_is_refused():
    with pytest.raises(InputError, match=r"no part is called 'lit'\. Did you mean 'lid'"):
        tray(Wish("last", "lit"))


def test_rules_survive_bought_and_omitted_parts():
    wishes = Wish("before", "peg1", "cap1"), Wish("last", "cap1"), Wish("before", "lid", "cap2")
    changes = Assumption("bought", ("peg1", "cap1"), ""), Assumption("omit", ("lid",), "")
    (kept,) = assumed(tray(*wishes), changes).rules.wishes
    assert (kept.kind, kept.parts) == ("last", ("peg1",))


@pytest.fixture(scope="module")
def plain():
    return solve(tray(Wish("before", "peg*", "cap*"), Wish("last", "lid"), base="base"))


@pytest.mark.parametrize(
    "wish",
    [
        Wish("before", "cap1", "peg2"),
        Wish("first", "cap1"),
        Wish("last", "peg1"),
        Wish("right_after", "cap*", "peg*"),
        Wish("direction", "peg1", direction=(0, 0, 1)),
        Wish("direction", "base", direction=(0, 0, 1)),
        Wish("subassembly", ("peg1", "cap1")),
    ],
    ids=str,
)
def test_the_check_finds_a_broken_rule(plain, wish):
    (fault,) = check_plan(replace(plain, assembly=steered(plain.assembly, [wish]))).faults
    assert (fault.claim, wish.parts[0] in fault.reason) == ("rule", True)


TOUCH = [{"base", "ball"}, {"base", "lid"}, {"base", "peg1"}, {"peg1", "cap1"}, {"base", "peg2"}]
NAMES = sorted(set().union(*TOUCH))


def keeps(wish, steps):
    at, other = steps.index(wish.parts[0]), wish.others and steps.index(wish.others[0])
    if wish.others:
        return at < other if wish.kind == "before" else at == other + 1
    return at == (0 if wish.kind == "first" else len(steps) - 1)


def is_possible(steps):
    touching = all(any({a, b} in TOUCH for a in steps[:k]) for k, b in enumerate(steps) if k)
    # Once the lid is on the base, the ball is shut out.
    return touching and steps.index("ball") < max(steps.index("lid"), steps.index("base"))


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_a_plan_is_found_exactly_when_brute_force_finds_one(seed):
    random, wishes = np.random.default_rng(seed), []
    for kind in random.choice(["before", "before", "right_after", "first", "last"], 3).tolist():
        part, other = random.choice(NAMES, 2, replace=False).tolist()
        wishes.append(Wish(kind, part, () if kind in ("first", "last") else other))
    whole = tray()
    kit = replace(whole, parts=tuple(part for part in whole.parts if part.name in NAMES))
    plan = solve(steered(kit, wishes[: 1 + seed % 3]))
    orders = (steps for steps in permutations(NAMES) if is_possible(steps))
    exists = any(all(keeps(wish, steps) for wish in wishes[: 1 + seed % 3]) for steps in orders)
    assert plan.complete == exists
    assert plan.complete or "cannot be kept" in plan.blocked.reason
