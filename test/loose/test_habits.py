"""Kits that the fits alone leave open, and that designers' habits settle or put in order."""

import pytest
from loose_kits import pegboard, recovered
from manifold3d import Manifold
from shapes import assemble, box, rod


def bolt(x, y, tip, neck):
    return (rod(3, tip, neck) + rod(5.5, neck, neck + 4)).translate((x, y, 0))


def drilled(solid, places, z0=-50, z1=50):
    for x, y in places:
        solid -= rod(3.1, z0, z1).translate((x, y, 0))
    return solid


def settled(solids, seed=0):
    inference, rank = recovered(assemble(solids), seed)
    return rank, inference.doubts


def test_alike_holes_take_the_screws_of_which_there_are_as_many():
    """The long screws would fill the two deep holes better."""
    shallow, deep = [(10, 10), (30, 10), (50, 10)], [(20, 30), (70, 30)]
    block = drilled(drilled(box(0, 90, 0, 45, 0, 30), shallow, 12), deep, 11)
    long = {f"long{x}": bolt(x, y, 14, 30) for x, y in shallow}
    short = {f"short{x}": bolt(x, y, 16, 30) for x, y in deep}
    assert settled({"block": block, **long, **short}) == (1, ())


def test_a_cover_lies_flush_though_its_holes_fit_either_way_round():
    places = [(10, 14), (70, 14)]
    body = box(0, 80, 0, 40, 0, 20) - box(18, 62, 3, 37, 4, 21)
    kit = {"body": drilled(body, places, 6), "cover": drilled(box(0, 80, 0, 40, 20, 23), places)}
    assert settled(kit | {f"bolt{x}": bolt(x, y, 8, 23) for x, y in places}) == (1, ())


def test_a_countersunk_head_goes_on_the_countersunk_side():
    cone = Manifold.cylinder(2, 3, 5, 48).translate((20, 15, 18))
    block = drilled(box(0, 70, 0, 40, 0, 20) + box(50, 70, 0, 40, 20, 30), [(20, 15)]) - cone
    screw = rod(3, 2, 18).translate((20, 15, 0)) + cone
    assert settled({"block": block, "screw": screw}) == (1, ())


def test_a_nut_ends_its_stack_and_the_bolt_goes_in_from_above():
    places = [(15, 12), (45, 20)]
    kit = {
        "plate": drilled(box(0, 120, 0, 70, 0, 10), places),
        "lug": drilled(box(5, 60, 4, 30, 10, 16) + box(5, 60, 26, 30, 16, 40), places),
    }
    for x, y in places:
        kit[f"bolt{x}"] = bolt(x, y, -6, 16)
        kit[f"nut{x}"] = drilled(rod(5.7, -4, 0, sides=6).translate((x, y, 0)), [(x, y)])
    inference, rank = recovered(assemble(kit))
    assert rank > 0
    assert inference.ambiguous  # the bolts could as well go in from below


def test_a_bolt_with_no_nut_comes_out_of_the_underside():
    foot = drilled(box(0, 90, 0, 50, 0, 8) + box(40, 90, 0, 50, 8, 40), [(15, 20)])
    assert settled({"foot": foot, "bolt": bolt(15, 20, -10, 8)}) == (1, ())


def test_a_plain_axle_is_centred_but_a_lopsided_one_may_slide():
    bearing = box(-30, 50, -20, 20, 0, 20) - rod(8.1, -1, 21)
    assert settled({"bearing": bearing, "axle": rod(8, -15, 35)}) == (1, ())
    _, doubts = settled({"bearing": bearing, "axle": rod(8, -15, 35) - rod(4, 20, 36)})
    assert any("sliding" in doubt for doubt in doubts)


@pytest.mark.parametrize("seed", [0, 1])
def test_a_square_leg_is_squared_but_its_angle_stays_a_doubt(seed):
    top = box(0, 100, 0, 70, 0, 15) - rod(5.2, 5, 16).translate((25, 17, 0))
    leg = (rod(5, 5, 15) + box(-10, 10, -10, 10, 15, 60)).translate((25, 17, 0))
    rank, doubts = settled({"top": top, "leg": leg}, seed)
    assert rank == 1
    assert any("angle" in doubt for doubt in doubts)


def test_an_arm_points_outwards():
    kit = pegboard([20])
    kit["peg"] += box(-15, 20, 10, 20, 25, 30)
    rank, doubts = settled(kit)
    assert rank == 1
    assert any("angle" in doubt for doubt in doubts)


def test_a_wheel_with_a_cross_hole_has_no_known_angle():
    base = box(-60, 40, -30, 30, 0, 8) + rod(5, 8, 24)
    wheel = rod(20, 8, 24) - rod(5.2, 7, 25) - box(0, 21, -1.5, 1.5, 14.5, 17.5)
    _, doubts = settled({"base": base, "wheel": wheel})
    assert any("angle" in doubt for doubt in doubts)
