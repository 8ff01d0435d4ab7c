"""Turns, and what the fixture clamps."""

from dataclasses import replace

import pytest
from hand_plans import DOWN, FRAMES, MM, box, claims, hand_plan, moves, rod
from manifold3d import Manifold

from zap.check import check_plan

UP = moves((0, 0, -120))
FLIPPED = {"up": (0, 0, -1), "table": -30 * MM}


def balls(hold=(), length=40):
    """Turned over, the first ball would lie on the table, so only the turn loses it."""
    top, bottom = (Manifold.sphere(5, 24).translate((0, 0, z)) for z in (25, 5))
    plate = box((-20, -20, 8), (length, 20, 22)) - top - bottom
    steps = [("top", DOWN), ("bottom", UP, FLIPPED | {"hold": hold})]
    return hand_plan({"plate": plate, "top": top, "bottom": bottom}, steps, "stable")


@FRAMES
@pytest.mark.parametrize("length", [40, 2000])
def test_a_loose_part_is_held_in_a_turn(length, frame):
    (fault,) = check_plan(frame(balls(length=length))).faults
    assert (fault.claim, fault.parts, fault.step) == ("gravity", ("top",), 1)
    assert claims(frame(balls(("top",), length))) == set()


@FRAMES
def test_a_subassembly_stays_together_under_its_old_up_too(frame):
    """The cube stands on the table beside its partner, and is on top of it once turned."""
    solids = {
        "base": box((-30, -30, 0), (0, 30, 30)),
        "tray": box((0, -30, 0), (10, 30, 30)),
        "cube": box((10, -10, 0), (30, 10, 20)),
    }
    sideways, on_end = moves((120, 0, 0)), {"up": (1, 0, 0), "table": -30 * MM}

    def plan(carry):
        steps = [("cube", DOWN, {"onto": "tray"}), ("tray", sideways, on_end | {"carry": carry})]
        return frame(hand_plan(solids, steps, "stable"))

    assert claims(plan(())) == {"gravity"}
    assert claims(plan(("cube",))) == set()


def on_a_pin(top, clearance=0.2, bottom=10, **more):
    block = box((-30, -30, 0), (30, 30, 30)) - rod(4 + clearance, bottom, 31)
    solids = {"pin": rod(4, max(bottom, 0), top), "block": block}
    return hand_plan(
        solids, [("block", moves((0, 0, -120)), FLIPPED | {"table": -top * MM})], **more
    )


@FRAMES
def test_what_is_clamped_is_not_buried(frame):
    assert claims(frame(on_a_pin(30))) == {"onto"}
    assert claims(frame(on_a_pin(30, clearance=0))) == {"onto"}
    assert claims(frame(on_a_pin(36))) == set()
    assert claims(frame(on_a_pin(30, bottom=-1))) == set()  # by its two ends
    assert claims(frame(on_a_pin(30, base="pin"))) == set()


def test_a_screw_is_clamped_only_if_chosen_or_alone():
    solids = {
        "screw": rod(8, 0, 5) + rod(3, 0, 60),
        "washer": rod(8, 5, 6) - rod(3.2, 0, 9),
        "plate": box((-20, -20, 6), (20, 20, 9)) - rod(3.2, 0, 10),
        "nut": rod(6, 9, 13, 6) - rod(3, 0, 20),
    }
    steps = [(name, DOWN) for name in ("washer", "plate", "nut")]
    plan = hand_plan(solids, steps, kinds={name: name for name in ("screw", "washer", "nut")})
    assert [(fault.claim, fault.step) for fault in check_plan(plan).faults] == [("onto", 2)]
    assert claims(replace(plan, assembly=replace(plan.assembly, base="screw"))) == set()
