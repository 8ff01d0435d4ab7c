from dataclasses import replace

import pytest
from loose_kits import pegboard, recovered
from manifold3d import CrossSection
from shapes import assemble, box, rod, twisted

from zap.assembly.pose import Pose
from zap.assembly.read.kit import Kit
from zap.bench.recovery import GroundTruth, thrown
from zap.deadline import Deadline
from zap.examples import example
from zap.loose.infer import infer
from zap.options import Options


@pytest.mark.parametrize("name", ["lamp", "stool", "car"])
def test_examples_are_recovered_without_doubt(name):
    inference, rank = recovered(example(name), seed=3)
    assert (rank, inference.doubts, inference.ambiguous) == (1, (), False)
    assert not inference.accepted


def test_the_judge_refuses_a_part_that_is_two_percent_off():
    _, truth = thrown(example("lamp"), 0)
    judge = GroundTruth(truth, 0.01 * truth.size)
    inference, _ = infer(Kit(truth), Options(), Deadline())
    right = inference.choices[0]
    wrong = replace(right, poses=(Pose(0.02 * truth.size) @ right.poses[0], *right.poses[1:]))
    assert judge.rank([judge.posed(truth, choice) for choice in (wrong, right)]) == 2


def test_a_tenon_of_any_section_is_keyed_and_seated():
    section = CrossSection([[(0, 0), (20, 0), (16, 9), (3, 14)]]).translate((10, 10))
    block = box(0, 70, 0, 40, 0, 20) - section.offset(0.2).extrude(20).translate((0, 0, 8))
    post = section.extrude(10).translate((0, 0, 10)) + box(5, 40, 5, 30, 20, 60)
    inference, rank = recovered(assemble({"block": block, "post": post}))
    assert (rank, inference.ambiguous) == (1, False)


def test_a_hole_pattern_places_a_plate_and_its_bolts():
    places = [(10, 10, 0), (50, 12, 0), (25, 33, 0)]
    base, cover, bolts = box(0, 80, 0, 45, 0, 20), box(0, 60, 0, 45, 20, 26), {}
    for number, place in enumerate(places):
        hole = rod(3.2, 5, 27).translate(place)
        base, cover = base - hole, cover - hole
        bolts[f"bolt{number}"] = (rod(3, 8, 26) + rod(5.5, 26, 30, sides=6)).translate(place)
    inference, rank = recovered(assemble({"base": base, "cover": cover, **bolts}))
    assert (rank, inference.ambiguous) == (1, False)


def test_a_thread_is_screwed_home():
    def ridge(inner, outer, degrees, z0, z1):
        wedge = CrossSection([[(0, 0), (30, 0), (30, 30)]]).rotate(degrees)
        band = CrossSection.circle(outer, 32) - CrossSection.circle(inner, 32)
        return twisted(band ^ wedge, z0, z1, pitch=10)

    block = box(-25, 45, -20, 30, 0, 30) - rod(12.3, 4, 31) + ridge(10.3, 12.6, 180, 6, 28)
    screw = rod(10, 6, 30) + ridge(9.7, 12, 0, 8, 28) + rod(16, 30, 40)
    assert recovered(assemble({"block": block, "screw": screw}))[1] == 1


def test_two_holes_for_one_peg_are_both_offered():
    inference, rank = recovered(assemble(pegboard([20, 65])))
    assert inference.ambiguous
    assert [choice.rival for choice in inference.choices] == [True, True]
    assert rank in (1, 2)
    assert len(inference.choices[1].differs) == 1


def test_equivalent_answers_are_one():
    board = box(0, 100, 0, 30, 0, 15)
    for x in (20, 80):
        board -= rod(5.2, 5, 16).translate((x, 15, 0))
    inference, rank = recovered(assemble(pegboard([20]) | {"board": board}))
    assert (rank, len(inference.choices), inference.ambiguous) == (1, 1, False)


def test_an_arm_on_a_round_pin_has_no_known_angle():
    kit = pegboard([20])
    kit["peg"] += box(15, 70, 10, 20, 25, 30)
    inference, _ = recovered(assemble(kit))
    assert any("angle" in doubt for doubt in inference.doubts)


def test_a_board_in_an_open_groove_may_slide():
    base = box(0, 100, 0, 40, 0, 20) - box(-1, 101, 10, 16.3, 8, 21)
    inference, rank = recovered(assemble({"base": base, "board": box(0, 100, 10.15, 16.15, 8, 70)}))
    assert rank > 0
    assert any("sliding" in doubt for doubt in inference.doubts)


def test_a_plain_board_gets_no_invented_place():
    kit = assemble(pegboard([20]) | {"shelf": box(0, 70, 0, 50, -7, 0)})
    inference, (best, *_) = infer(Kit(kit), Options(), Deadline())
    assert best.assembly.names == ("board", "peg")
    assert "Cannot tell where shelf goes" in inference.doubts[0]
