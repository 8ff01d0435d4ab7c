"""Each tool with room, and without. A roof stands for whatever is in the way."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hardware import dowel, hexagon, insert, nut, screw
from manifold3d import CrossSection
from shapes import assemble, box, order, rod, solve

from zap.assembly.plan import Tool
from zap.check import check_plan
from zap.product.kinds import recognised
from zap.search.proposer import Proposal
from zap.tools.names import name_of
from zap.tools.shapes import DESIGNS, mesh_of

TAPPED = box(-150, 150, -150, 150, -15, 0) - rod(2.1, -12, 1)
DRILLED = box(-150, 150, -150, 150, -10, 0) - rod(2.7, -11, 1)


def planned(solids, seed=0, **settings):
    return solve(recognised(assemble(solids, seed, 1, **settings)))


def tools(plan):
    return {step.tool.part: name_of(step.tool) for step in plan.steps if step.tool}


def roof(height, hole=0.0):
    """Over the origin, on a wall."""
    solid = box(-150, 150, -150, 150, height, height + 5) + box(-150, -140, -150, 150, 0, height)
    return solid - rod(hole, 0, 400) if hole else solid


def well(radius, height):
    return rod(radius + 5, 0, height) - rod(radius, -1, height + 1)


@pytest.mark.parametrize(
    ("head", "drive", "name"),
    [
        ("socket", "hex socket", "4 mm hex key"),
        ("pan", "cross", "PH2 cross driver"),
        ("pan", "slot", "5 mm flat driver"),
        ("button", "torx", "T25 torx driver"),
        ("hex", "", "8 mm socket"),
    ],
)
def test_a_screw_in_the_open_takes_its_plain_tool(head, drive, name):
    plan = planned({"block": TAPPED, "s": screw(5, 10, head, drive)}, seed=3)
    assert (plan.status, tools(plan)) == ("planned", {"s": name})


def test_a_deep_well_takes_a_long_key():
    assert tools(planned({"block": TAPPED + well(6, 150), "s": screw(5, 10)})) == {
        "s": "4 mm long hex key"
    }


def test_a_part_that_takes_the_room_goes_on_later():
    """The screw could go in under the cover, through its hole, but no key would reach it."""
    solids = {"block": TAPPED, "cover": well(6, 300), "s": screw(5, 10)}
    plan = solve(recognised(assemble(solids, base="block")), InOrder(["cover", "s"]))
    assert (plan.status, order(plan)) == ("planned", ["s", "cover"])
    rejection = next(a.rejection for a in plan.attempts if a.rejection)
    assert (rejection.check, rejection.others, rejection.tool.part) == ("tool", ("cover",), "s")
    swapped = replace(plan, steps=plan.steps[::-1], operations=(), level="sequenced")
    assert "tool" in {fault.claim for fault in check_plan(swapped).faults}


class InOrder:
    notes = ()

    def __init__(self, names):
        self._names = names

    def rank(self, situation):
        return tuple(map(Proposal, self._names))


@pytest.mark.parametrize(
    ("head", "drive", "name"),
    [
        ("socket", "hex socket", "4 mm L-key"),
        ("pan", "cross", "PH2 offset cross driver"),
        ("hex", "", "8 mm spanner"),
    ],
)
@pytest.mark.parametrize("gap", [0, 120, 20])
def test_under_a_roof_a_handle_needs_room_to_swing(head, drive, name, gap):
    """The screw drops through a hole in the roof. A fence round it is open by `gap` degrees."""
    block = TAPPED + roof(90, hole=5.5) + box(-150, 150, -150, 150, 90, 300) - rod(5.5, 0, 400)
    if gap:
        opening = CrossSection([[(0, 0), *(cis(gap * (k / 4 - 0.5)) for k in range(5))]])
        block += well(20, 60) - opening.extrude(70)
    plan = planned({"block": block, "s": screw(5, 10, head, drive)}, seed=2)
    if gap == 20:
        assert [(each.kind, each.parts) for each in plan.assumptions] == [("tool", ("s",))]
        assert plan.status == "conditional"
        assert "tool" in {f.claim for f in check_plan(unassuming(plan)).faults}
    else:
        assert (plan.status, tools(plan)) == ("planned", {"s": name})


def cis(degrees):
    return 50 * math.cos(math.radians(degrees)), 50 * math.sin(math.radians(degrees))


def unassuming(plan):
    return replace(plan, status="planned", assumptions=())


def test_a_hex_head_in_a_narrow_counterbore_has_no_room():
    plan = planned({"block": TAPPED + well(5, 8), "s": screw(5, 10, "hex")})
    (assumption,) = plan.assumptions
    assert (assumption.kind, "8 mm socket would run into block" in assumption.reason) == (
        "tool",
        True,
    )


def bolted(plate):
    return {"plate": plate, "bolt": screw(5, 20), "nut": nut(5).translate((0, 0, -14))}


def test_only_the_step_that_ends_a_bolted_joint_tightens_it():
    plan = planned(bolted(DRILLED))
    assert [bool(step.tool) for step in plan.steps] == [False, True]
    assert tools(plan) in ({"nut": "8 mm socket"}, {"bolt": "4 mm hex key"})


def test_a_captive_nut_needs_no_tool():
    pocket = rod(10, -15, -9) - hexagon(8.3, -16, -10) - rod(2.7, -11, 1)
    assert tools(planned(bolted(DRILLED + pocket))) == {"bolt": "4 mm hex key"}


def test_a_bolt_whose_head_is_out_of_reach_is_tightened_by_its_nut():
    assert tools(planned(bolted(DRILLED + well(5, 300)))) == {"nut": "8 mm socket"}


@pytest.mark.parametrize(
    ("depth", "kind"), [(0, "soldering tip"), (25, "long soldering tip"), (60, None)]
)
def test_an_insert_takes_a_soldering_tip(depth, kind):
    block = box(-20, 20, -20, 20, -5, 4.8 + depth) - rod(2, 0, 5) - rod(3, 4.8, 100)
    plan = planned({"block": block, "insert": insert(3)}, seed=1)
    assert [each.kind for each in plan.assumptions] == ([] if kind else ["tool"])
    assert not kind or tools(plan) == {"insert": f"{kind} for a 3 mm thread"}


def test_a_press_fit_takes_a_press():
    block = box(-20, 20, -20, 20, -5, 10) - rod(2.98, 0, 11)
    assert tools(planned({"block": block, "pin": dowel(6, 20)})) == {
        "pin": "press with a 6 mm punch"
    }


def test_a_press_has_no_room_under_a_roof():
    plan = planned(
        {
            "block": box(-150, 150, -150, 150, -5, 10) - rod(2.98, 0, 11),
            "pin": dowel(6, 20),
            "roof": roof(40).translate((0, 0, 10)),
        },
        base="block",
    )
    assert order(plan) == ["pin", "roof"]
    late = replace(plan, steps=plan.steps[::-1], operations=(), level="sequenced")
    assert any(f.claim == "tool" and "roof" in f.parts for f in check_plan(late).faults)


@pytest.mark.parametrize("kind", DESIGNS)
def test_every_tool_has_a_name_and_a_shape_that_starts_at_its_point(kind):
    tool = Tool(kind, 0.004, (0.1, 0.2, 0.3), (0.0, -1.0, 0.0))
    mesh = mesh_of(tool)
    assert 0.1995 < mesh.vertices[:, 1].max() < 0.2
    assert np.linalg.det((mesh.vertices - tool.point)[mesh.faces]).sum() > 0
    assert kind.split()[0] in name_of(tool)
