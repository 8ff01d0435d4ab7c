"""What no change of pose, names, order or surroundings may alter."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kits import FLAWS, bolted, on_a_bar
from shapes import assemble, box, order, rod, solve

from zap.assembly.plan import joins
from zap.twin.verdict import Query
from zap.twin.verifier import Twin

seeds = st.integers(1, 10**6)


def disguised(solids, seed):
    """Turned, moved, renamed and reordered."""
    random = np.random.default_rng(seed)
    shuffled = random.permutation(list(solids))
    return assemble({f"{random.integers(10**9):x}": solids[name] for name in shuffled}, seed, 1)


@settings(max_examples=8)
@given(seeds, st.sampled_from([dict, dict, *FLAWS]))
def test_status_and_level_ignore_pose_names_and_order(seed, flaw):
    solids = flaw(bolted(seed))
    drawn, other = solve(assemble(solids)), solve(disguised(solids, seed))
    assert (other.status, other.level) == (drawn.status, drawn.level)
    assert (drawn.status == "planned") == (flaw is dict)


@pytest.mark.parametrize("flaw", FLAWS)
@settings(max_examples=3)
@given(seeds, st.sampled_from([dict, on_a_bar]))
def test_a_planted_flaw_is_never_planned_not_even_on_a_long_bar(flaw, seed, mounted):
    assert solve(disguised(mounted(flaw(bolted(seed))), seed)).status != "planned"


@settings(max_examples=4)
@given(seeds)
def test_no_head_passes_through_its_hole_on_a_long_bar(seed):
    plan = solve(assemble(on_a_bar(bolted(seed)), seed, 1))
    assert plan.level == "stable"
    joined = {}
    for index, join in enumerate(joins(plan.steps)):
        joined |= {frozenset((a, b)): index for a in join.moving for b in join.still}
    # A plate can come off neither end of a pin that is in the base already.
    assert joined[frozenset(("pin0", "base"))] >= joined[frozenset(("pin0", "plate0"))]


@pytest.mark.parametrize("length", [60, 2000])
def test_a_closed_ring_does_not_pass_over_a_shoulder_however_long_the_shaft(length):
    shaft = rod(5, 0, length) - (rod(6, 20, 21.1) - rod(4.8, 19, 22))
    plan = solve(assemble({"shaft": shaft, "ring": rod(8, 20.05, 21.05) - rod(4.8, 19, 22)}, 1, 1))
    assert plan.status != "planned"


def test_verdicts_do_not_depend_on_earlier_questions():
    assembly = assemble(bolted(5), 3, 1)
    task = Twin(assembly).survey().tasks[0]
    random, queries = np.random.default_rng(0), []
    for stance in task.stances[:4]:
        others = [name for name in task.pieces if name != stance.onto]
        for count in range(len(others)):
            chosen = random.permutation(others).tolist()
            placed, turn = (stance.onto, *chosen[:count]), bool(random.integers(2))
            for name in chosen[count:]:
                queries.append(Query(0, stance, placed, (name,), int(random.integers(3)), turn))
    first, second = Twin(assembly), Twin(assembly)
    forward = [first.judge(query) for query in queries]
    assert forward == [second.judge(query) for query in reversed(queries)][::-1]
    assert len({verdict.rejection and verdict.rejection.check for (verdict,) in forward}) >= 3


def test_the_search_starts_from_what_is_assembled_already():
    assembly = assemble(bolted(4), done=("base", "plate0"))
    plan = solve(assembly)
    assert sorted(order(plan)) == sorted(set(assembly.names) - {"base", "plate0"})
    assert plan.level == "stable"
    # With a pin in, the plate under its head can no longer go on.
    assert solve(replace(assembly, done=("base", "pin0"))).status == "no_plan"


def test_declared_flex_excuses_no_collision_far_from_the_clip():
    """The sleeve's lip snaps over the post's bead. A second bead meets the sleeve's far end."""
    post = rod(20, 0, 5) + rod(5, 4, 14) + rod(5.4, 10, 12) + rod(2, 13, 90)
    sleeve = rod(10, 5, 50) - rod(5.05, 4, 11) - rod(6, 10, 48) - rod(3, 40, 51)
    flex = (("sleeve", "post", 0.0005),)
    plan = solve(assemble({"post": post, "sleeve": sleeve}, flex=flex))
    (assumed,) = plan.assumptions
    assert (plan.status, assumed.kind, assumed.by) == ("planned", "flex", "user")
    assert assumed.radius < 0.008
    beaded = {"post": post + rod(3.3, 80, 82), "sleeve": sleeve}
    assert solve(assemble(beaded, flex=flex)).status != "planned"


@pytest.mark.parametrize("seed", [0, 1])
def test_a_loose_part_is_held_while_the_work_is_turned_over(seed):
    plate = box(0, 60, 0, 60, 20, 30) - box(10, 20, 10, 20, 19, 24) - box(40, 50, 40, 50, 26, 31)
    solids = {"plate": plate, "a": box(10, 20, 10, 20, 12, 24), "b": box(40, 50, 40, 50, 26, 38)}
    plan = solve(assemble(solids, seed, 1, base="plate"))
    for join in joins(plan.steps):
        if join.turn and np.dot(join.step.up, join.still_was.up) < -0.9:
            assert join.step.hold
    assert plan.level == "stable"


def test_no_fixture_clamps_a_screw_or_a_buried_pin():
    block = box(-20, 20, -20, 20, -20, 20)
    turns = [(0, 0, 0), (180, 0, 0), (90, 0, 0), (-90, 0, 0), (0, 90, 0), (0, -90, 0)]
    pins = {f"pin{k}": rod(3, 8, 20).rotate(turn) for k, turn in enumerate(turns)}
    for turn in turns:
        block -= rod(3.1, 8, 21).rotate(turn)
    assert {step.onto for step in solve(assemble({"block": block, **pins})).steps} == {"block"}
    solids = {
        "bolt": rod(8, 0, 60) + rod(14, 0, 10),
        "tag": box(-11, 11, -11, 11, 10, 12) - rod(8.3, 9, 13),
    }
    assert solve(assemble(solids, kinds={"bolt": "screw"})).steps[0].onto == "tag"
