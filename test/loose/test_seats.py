"""Fasteners that are drawn larger than their holes, recesses, and parts that have no place."""

import pytest
from hardware import insert, nut, screw
from loose_kits import pegboard, recovered, write_kit
from manifold3d import Manifold
from shapes import assemble, box, rod

import zap
from zap.cli.main import main

PLACES = [(12, 10, 0), (45, 22, 0)]


def drilled(solid, diameter, low, high):
    for place in PLACES:
        solid -= rod(diameter / 2, low, high).translate(place)
    return solid


def at_places(name, solid, top):
    """With the solid's top at that height."""
    lift = top - solid.bounding_box()[5]
    return {f"{name}{k}": solid.translate((x, y, lift)) for k, (x, y, _) in enumerate(PLACES)}


def bolted(thread=False):
    plate = drilled(box(0, 60, 0, 30, 0, 4), 4.4, -1, 5)
    return {"plate": plate, **at_places("screw", screw(4, 12, thread=thread), 8)}


@pytest.mark.parametrize("thread", [False, True])
def test_a_screw_goes_through_its_clearance_hole_into_a_tapped_one(thread):
    base = drilled(box(0, 60, 0, 30, -15, 0), 3.3, -10, 1)
    assert recovered(assemble({"base": base, **bolted(thread)}))[1] == 1


def test_an_insert_sits_flush_in_a_smaller_and_deeper_hole():
    sleeve = insert(4)
    base = drilled(box(0, 60, 0, 30, -15, 0), 1.77 * sleeve.bounding_box()[3], -13, 1)
    assert recovered(assemble({"base": base, **at_places("insert", sleeve, 0)}))[1] == 1


def test_a_nut_that_is_drawn_at_its_core_size_goes_on_its_bolt():
    tapped = nut(4).hull() - rod(1.65, -9, 9)
    inference, _ = recovered(assemble(bolted() | at_places("nut", tapped, 0)))
    assert len(inference.choices[0].poses) == 5


def test_a_part_with_no_straight_wall_lies_in_the_recess_of_its_outline():
    balls = [Manifold.sphere(r, 32).translate((x, y, r)) for r, x, y in ((8, 20, 20), (5, 52, 27))]
    pebble = Manifold.batch_hull(balls)
    recess = pebble.project().offset(0.25).extrude(12)
    tray = box(0, 80, 0, 45, -5, 10) - recess
    inference, rank = recovered(assemble({"tray": tray, "pebble": pebble}))
    assert rank in (1, 2), inference


def test_faces_of_one_size_place_a_part_but_leave_a_doubt():
    cap = (rod(8, 30, 34) + Manifold.cylinder(6, 8, 2, 32).translate((0, 0, 34))).translate(
        (20, 15, 0)
    )
    inference, rank = recovered(assemble(pegboard([20]) | {"cap": cap}))
    assert rank > 0
    assert any("faces of one size" in doubt for doubt in inference.doubts)


def test_a_part_with_no_place_is_named_and_the_rest_is_planned(tmp_path):
    kit = write_kit(tmp_path / "kit", pegboard([20]) | {"shelf": box(0, 70, 0, 50, -7, 0)})
    out = tmp_path / "plan"
    plan = zap.plan(kit, zap.Options(loose=True, choice=1), out=out)
    assert (plan.status, len(plan.steps)) == ("conditional", 1)
    assert [(each.kind, each.parts) for each in plan.assumptions] == [("omit", ("shelf",))]
    assert main(["check", str(out)]) == main(["accept", str(out)]) == 0
    assert zap.read_plan(out).status == "planned"
