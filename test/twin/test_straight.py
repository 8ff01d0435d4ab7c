"""Straight insertions with known answers, as drawn and at a random orientation and scale."""

import numpy as np
import pytest
from manifold3d import Manifold
from shapes import assemble, box, liaisons, order, ring, rod, solve

from zap.assembly.plan import joins
from zap.geometry.motion import Motion
from zap.search.proposer import Proposal

UP = (0.0, 0.0, 1.0)
poses = pytest.mark.parametrize("seed", [0, 1, 2])


class Insisting:
    notes = ()

    def __init__(self, *names):
        self.names = names

    def rank(self, situation):
        return tuple(map(Proposal, self.names))


def lidded():
    return {
        "tub": box(0, 60, 0, 60, 0, 30) - box(4, 56, 4, 56, 4, 31),
        "lid": box(0, 60, 0, 60, 30, 34),
        "contents": box(20, 40, 20, 40, 4, 20),
    }


@poses
def test_contents_go_in_before_the_lid(seed):
    plan = solve(assemble(lidded(), seed, base="tub", up=UP), Insisting("lid", "contents"))
    assert (plan.level, order(plan)) == ("stable", ["contents", "lid"])
    (rejection,) = [attempt.rejection for attempt in plan.attempts if attempt.rejection]
    assert (rejection.check, rejection.part, rejection.others) == (
        "look-ahead",
        "lid",
        ("contents",),
    )
    assert rejection.point is not None


def test_greedy_mode_walks_into_the_dead_end():
    assembly = assemble(lidded(), base="tub", up=UP)
    plan = solve(assembly, Insisting("lid", "contents"), greedy=True)
    assert plan.status == "no_plan"
    assert [(r.check, r.part, r.others) for r in plan.blocked.rejections] == [
        ("path", "contents", ("lid",))
    ]


@poses
def test_splayed_legs_go_in_along_their_own_axes(seed):
    legs = {
        f"leg{k}": rod(5, 4, 70).rotate((0, 17, 0)).translate((25, 0, 0)).rotate((0, 0, 120 * k))
        for k in range(3)
    }
    seat = rod(45, 0, 20) - legs["leg0"] - legs["leg1"] - legs["leg2"]
    plan = solve(assemble({"seat": seat, **legs}, seed, base="seat", up=UP))
    assert plan.level == "stable"
    for step in plan.steps:
        direction = step.path[0].position / np.linalg.norm(step.path[0].position)
        assert np.degrees(np.arccos(direction @ step.up)) == pytest.approx(17, abs=0.5)
        assert step.hold == ()


def hanging(radius, sides=32):
    """A pin in a vertical hole, high above the table."""
    frame = box(-20, 20, -20, 20, 40, 60) + box(15, 20, -20, 20, 0, 41) - rod(5, 30, 70, 40)
    return {"frame": frame, "pin": rod(radius, 35, 65, sides)}


@poses
def test_a_press_fit_goes_in_and_holds(seed):
    plan = solve(assemble(hanging(5.3), seed, base="frame", up=UP))
    assert (plan.level, plan.steps[0].hold) == ("stable", ())
    assert [found.parts for found in plan.interferences] == [("frame", "pin")]
    assert plan.interferences[0].depth > plan.tolerance


@poses
@pytest.mark.parametrize(("radius", "sides"), [(4.95, 32), (5, 40), (5, 27)])
def test_a_loose_pin_slides_out_of_a_vertical_hole(seed, radius, sides):
    plan = solve(assemble(hanging(radius, sides), seed, base="frame", up=UP))
    assert plan.steps[0].hold == ("pin",)


def test_a_thin_washer_drawn_too_tight_slides_onto_its_bolt():
    washer = rod(8, 10, 10.5) - rod(3.7, 9, 11)
    plan = solve(assemble({"bolt": rod(4, 0, 30) + rod(7, 0, 10), "washer": washer}, 1))
    assert (plan.status, len(plan.steps[0].path)) == ("planned", 2)


def test_a_sunk_tip_keeps_its_depth_and_gets_no_deeper():
    solids = {"bar": box(0, 14, -100, 100, 0, 14), "post": box(3, 12, -15, 15, -40, 0.6)}
    pair = liaisons(assemble(solids)).pair(1, 0)
    ways = [(0, 0, -1), (1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 0.9998, 0.02)]
    assert [pair.blocks(Motion(way)) for way in ways] == [False, False, False, True, True]


def test_an_overlap_is_kept_between_its_own_faces_only():
    bar = box(0, 14, -100, 100, 0, 14) + box(0, 14, 60, 70, -0.3, 1)
    pair = liaisons(assemble({"bar": bar, "post": box(3, 12, -15, 15, -40, 0.6)})).pair(1, 0)
    assert [pair.blocks(Motion((0, way, 0))) for way in (-1, 1)] == [False, True]


def test_sheets_that_overlap_by_most_of_their_thickness_do_not_pass_through_each_other():
    solids = {"low": box(0, 90, 0, 90, 0, 0.8), "high": box(20, 70, 20, 70, 0.2, 1.0)}
    pair = liaisons(assemble(solids)).pair(1, 0)
    assert [pair.blocks(Motion((0, 0, way))) for way in (1, -1)] == [False, True]


def test_a_declared_joint_holds_a_loose_pin():
    plan = solve(assemble(hanging(4.95), base="frame", up=UP, joints=(("pin", "frame"),)))
    assert plan.steps[0].hold == ()


def test_left_to_choose_it_finds_a_stance_that_needs_no_hold():
    plan = solve(assemble(hanging(4.95), 3))
    assert (plan.level, plan.steps[0].hold) == ("stable", ())


@poses
def test_the_counterweight_goes_on_before_the_load(seed):
    solids = {
        "pier": box(-15, 15, -10, 10, 0, 30),
        "beam": box(-30, 50, -10, 10, 30, 34),
        "load": box(36, 50, -10, 10, 34, 54),
        "counterweight": box(-20, 0, -10, 10, 34, 64),
    }
    proposer = Insisting("beam", "load", "counterweight")
    plan = solve(assemble(solids, seed, base="pier", up=UP), proposer)
    assert order(plan) == ["beam", "counterweight", "load"]
    assert not any(step.hold for step in plan.steps)
    assert any(a.rejection and a.rejection.check == "stability" for a in plan.attempts)


def test_a_shelf_between_two_walls_is_not_clamped_by_them():
    walls = box(0, 60, 0, 30, 0, 60) - box(5, 55, -1, 31, 5, 61)
    plan = solve(
        assemble({"walls": walls, "shelf": box(5, 55, 0, 30, 30, 35)}, base="walls", up=UP)
    )
    assert plan.steps[0].hold == ("shelf",)


def test_the_work_is_turned_rather_than_a_part_held():
    plate = box(0, 60, 0, 60, 20, 30) - box(10, 20, 10, 20, 19, 26) - box(40, 50, 40, 50, 24, 31)
    solids = {
        "plate": plate,
        "under": box(10, 20, 10, 20, 0, 26),
        "over": box(40, 50, 40, 50, 24, 50),
    }
    plan = solve(assemble(solids, base="plate", up=UP))
    # With up fixed, the peg from below could only come through the table.
    assert plan.status == "no_plan"
    assert plan.blocked.rejections
    plan = solve(assemble(solids, base="plate"))
    assert plan.level == "stable"
    assert not any(step.hold for step in plan.steps)
    assert sum(join.turn for join in joins(plan.steps)) <= 1


def caged():
    cage = box(-30, 30, -30, 30, 0, 60) - box(-27, 27, -27, 27, 3, 57)
    for offset in (-18, -6, 6, 18):
        cage -= box(offset - 4, offset + 4, -31, 31, 10, 50)
    return {"cage": cage, "ball": Manifold.sphere(8, 16).translate((0, 0, 11))}


def linked():
    return {"first": ring(20, 3), "second": ring(20, 3).rotate((90, 0, 0)).translate((34, 0, 0))}


def foiled():
    foil = box(0, 100, 0, 60, 0, 0.07) - box(0.02, 99.98, 0.02, 59.98, 0.02, 0.05)
    return {"foil": foil, "shim": box(10, 90, 10, 50, 0.02, 0.04)}


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("solids", [caged, linked, foiled])
def test_parts_that_touch_but_have_no_path_need_an_assumption(solids, seed):
    plan = solve(assemble(solids(), seed))
    assert plan.status == "conditional"
    assert [set(each.parts) for each in plan.assumptions] == [set(solids())]


def test_only_the_smallest_stuck_group_is_named():
    sealed = box(0, 30, 0, 30, 0, 30) - box(10, 20, 10, 20, 10, 20)
    solids = {
        "floor": box(-10, 40, -10, 40, -5, 0),
        "shell": sealed,
        "top": box(0, 30, 0, 30, 30, 35),
    }
    plan = solve(assemble({**solids, "core": box(10, 20, 10, 20, 10, 20)}))
    assert [(each.kind, each.parts) for each in plan.assumptions] == [("clash", ("shell", "core"))]


def test_the_contact_gap_never_grows():
    def stacked(gap):
        return assemble({"low": box(0, 900, 0, 50, 0, 10), "high": box(0, 50, 0, 50, 10 + gap, 30)})

    assert solve(stacked(0.45)).status == "planned"
    (gap,) = solve(stacked(0.6)).assumptions
    assert (gap.kind, gap.parts, gap.depth) == ("gap", ("high", "low"), 0.0006)
    assert "high floats" in gap.reason


def test_running_out_of_time_is_not_called_no_plan():
    plan = solve(assemble(linked()), seconds=0)
    assert (plan.status, plan.steps) == ("out_of_budget", ())
    assert "time limit" in plan.blocked.reason


@poses
def test_a_sheet_that_stands_only_on_a_perfectly_level_table_is_held(seed):
    solids = {"floor": box(-100, 100, -100, 100, -10, 0), "sheet": box(-1, 1, -50, 50, 0, 200)}
    plan = solve(assemble(solids, seed, base="floor", up=UP))
    assert plan.steps[0].hold == ("sheet",)
