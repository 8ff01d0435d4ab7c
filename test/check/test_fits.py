"""Overlaps, fits, and what holds."""

from dataclasses import replace

import pytest
from hand_plans import (
    DOWN,
    FRAMES,
    MM,
    box,
    claims,
    hand_plan,
    moves,
    rod,
    thread,
    unscrewing,
)
from manifold3d import CrossSection, JoinType, Manifold

from zap.assembly.plan import Connection
from zap.assembly.pose import Pose
from zap.check import check_plan

BLOCK = box((-40, -40, 0), (40, 40, 20))


def bolt(radius, bottom, top):
    return rod(radius, bottom, top) + rod(1.83 * radius, top, top + 2 * radius)


def bracket_on_a_bar(length, order):
    solids = {
        "bar": box((-10, -10, 0), (length - 10, 10, 20)) - rod(1.5, 10, 21),
        "bracket": box((-8, -8, 20), (8, 8, 23)) - rod(1.7, 0, 30),
        "screw": bolt(1.5, 13, 23),
    }
    return hand_plan(solids, [(name, DOWN) for name in order])


@FRAMES
@pytest.mark.parametrize("length", [60, 2000])
def test_a_head_does_not_pass_its_hole(length, frame):
    assert claims(frame(bracket_on_a_bar(length, ["bracket", "screw"]))) == set()
    assert claims(frame(bracket_on_a_bar(length, ["screw", "bracket"]))) == {"path"}


def test_the_default_tolerance_of_version_1_excuses_nothing():
    plan = replace(bracket_on_a_bar(2000, ["screw", "bracket"]), tolerance=2 * MM)
    assert claims(plan) == set()
    assert claims(replace(plan, version=1, contact_gap=4 * MM, connections=())) == {"path"}


def shaft_in(shaft, hole, depth, kind="other", path=DOWN, **more):
    solids = {"block": BLOCK - hole, "shaft": shaft}
    overlaps = [("block", "shaft", depth)]
    return hand_plan(solids, [("shaft", path)], overlaps=overlaps, kinds={"shaft": kind}, **more)


def knurled(radius):
    ribs = [rod(1.5, 6, 20, 3, (radius - 1.5, 0)).rotate((0, 0, 15 * n)) for n in range(24)]
    return sum(ribs, rod(radius - 1, 6, 20)) - rod(3, 0, 30)


HELD = {"holding": [("block", "shaft")]}
PADDLE = rod(8, 6, 22) + box((-10, -10, 22), (90, 10, 26))
FITS = {
    "screw at the core diameter": lambda: shaft_in(
        bolt(8, 6, 20), rod(6, 2, 21), 2, "screw", **HELD
    ),
    "shaft pressed in": lambda: shaft_in(rod(20, 6, 30, 64), rod(18.5, 2, 21, 64), 1.5, **HELD),
    "knurled insert": lambda: shaft_in(knurled(8), rod(6.5, 2, 21), 1.5, "insert", **HELD),
    "thread in a plain hole": lambda: shaft_in(
        thread(6, 12, 24), rod(5.5, 2, 21), 1.5, "screw", unscrewing(2.5), **HELD
    ),
    "slight overlap of flat faces": lambda: shaft_in(
        box((0, 0, 19.2), (9, 9, 30)), Manifold(), 0.8
    ),
}
NO_FITS = {
    "hole too small for a screw": lambda: shaft_in(bolt(8, 6, 20), rod(5, 2, 21), 3, "screw"),
    "hole too small for a shaft": lambda: shaft_in(rod(8, 6, 30), rod(6, 2, 21), 2),
    "plainly no screw": lambda: shaft_in(PADDLE, rod(6, 2, 21), 2, "screw"),
    "out of line": lambda: shaft_in(bolt(8, 6, 20), rod(8, 2, 21, at=(2, 0)), 2, "screw"),
    "screw too long": lambda: shaft_in(bolt(8, 6, 20), rod(7, 9, 21), 3, "screw"),
    "no hole": lambda: shaft_in(bolt(3, 6, 20), Manifold(), 14, "screw"),
    "deep overlap of flat faces": lambda: shaft_in(box((0, 0, 18.7), (9, 9, 30)), Manifold(), 1.3),
    "drawn twice": lambda: hand_plan(
        {"pin": rod(3, 0, 60), "copy": rod(3, 0, 60)}, [("copy", DOWN)]
    ),
}


@FRAMES
@pytest.mark.parametrize("case", FITS)
def test_an_overlap_that_may_stay(case, frame):
    assert check_plan(frame(FITS[case]())).faults == ()


@FRAMES
@pytest.mark.parametrize("case", NO_FITS)
def test_an_overlap_that_needs_an_assumption(case, frame):
    assert "overlap" in claims(frame(NO_FITS[case]()))


def test_a_fit_leaves_only_along_its_axis():
    open_sided = rod(6, 2, 21) + box((0, -2, 2), (50, 2, 21))
    plan = shaft_in(bolt(8, 6, 20), open_sided, 2, "screw")
    assert claims(plan) == set()
    sideways = replace(plan.steps[0], path=moves((120, 0, 0)))
    assert claims(replace(plan, steps=(sideways,))) == {"path"}


def test_an_unlisted_overlap_comes_with_its_depth_and_place():
    plan = replace(FITS["slight overlap of flat faces"](), interferences=())
    (fault,) = check_plan(plan).faults
    assert (fault.claim, set(fault.parts)) == ("interference", {"block", "shaft"})
    assert fault.depth == pytest.approx(0.8 * MM, rel=0.02)
    assert 0.0192 - 1e-6 <= fault.point[2] <= 0.020 + 1e-6


@pytest.mark.parametrize(("radius", "pressed"), [(5.0, False), (5.004, False), (5.01, True)])
def test_a_press_fit_however_slight_is_not_for_a_robot(radius, pressed):
    solids = {"block": BLOCK - rod(5, 5, 21, 40), "pin": rod(radius, 5, 40, 27)}

    def jams(**declared):
        faults = check_plan(hand_plan(solids, [("pin", DOWN)], "robot-ready", **declared)).faults
        return any("press fit" in fault.reason for fault in faults)

    assert jams() == pressed
    assert not jams(joints=(("pin", "block"),))


@FRAMES
@pytest.mark.parametrize(("radius", "holds"), [(2.97, False), (3.0, True)])
def test_a_pocket_with_a_slit_and_rounded_lips_grips(radius, holds, frame):
    slit = CrossSection.square((40, 1.6)).translate((0, -0.8))
    outline = CrossSection.square((30, 30), True) - CrossSection.circle(2.97, 48) - slit
    rounded = outline.offset(-0.5, JoinType.Round, 2, 48).offset(0.5, JoinType.Round, 2, 48)
    solids = {"mount": rounded.extrude(6), "magnet": rod(radius - 0.01, 2, 5, 40)}
    plan = hand_plan(solids, [("magnet", DOWN)], holding=[solids])
    assert claims(frame(plan)) == (set() if holds else {"connections"})


def hung(hole=1.5, kind="screw", slack=0.0, length=100, holding=()):
    """A bracket is screwed to the underside of a beam."""
    solids = {
        "beam": box((-10, -10, 200), (length, 10, 220)) + box((50, -10, 0), (60, 10, 200)),
        "bracket": box((-8, -8, 197), (8, 8, 200)) - rod(1.7, 190, 210),
        "screw": rod(1.5, 197 - slack, 206) + rod(2.75, 194 - slack, 197 - slack),
    }
    solids["beam"] -= rod(hole, 199, 210)
    path = moves((0, 0, -20), (0, 120, -20))
    steps = [("bracket", path, {"hold": ("bracket",)}), ("screw", path)]
    overlaps = [("beam", "screw", 1.5 - hole)] if hole < 1.4 else []
    return hand_plan(solids, steps, "stable", overlaps, {"screw": kind}, holding)


ALL = [("beam", "screw"), ("bracket", "screw"), ("beam", "bracket")]


@FRAMES
@pytest.mark.parametrize("length", [100, 2000])
@pytest.mark.parametrize("hole", [1.25, 1.5, 1.53])
def test_a_screw_in_a_hole_of_its_size_holds_and_clamps(hole, length, frame):
    assert check_plan(frame(hung(hole, length=length, holding=ALL))).faults == ()


@FRAMES
@pytest.mark.parametrize("length", [100, 2000])
@pytest.mark.parametrize("loose", [{"hole": 1.6}, {"kind": "other"}])
def test_any_other_falls_out_whatever_the_plan_says(loose, length, frame):
    faults = check_plan(frame(hung(length=length, holding=ALL, **loose))).faults
    assert [fault.claim for fault in faults] == ["gravity", *["connections"] * 3]
    assert "screw" in faults[0].parts


def test_a_screw_with_a_declared_joint_clamps_too():
    plan = hung(hole=1.6, holding=ALL)
    assert claims(replace(plan, assembly=replace(plan.assembly, joints=(ALL[0],)))) == set()


def test_a_screw_that_is_not_tightened_clamps_nothing():
    faults = check_plan(hung(slack=3, holding=ALL)).faults
    assert faults[0].claim == "gravity" and faults[0].parts == ("bracket",)
    assert [fault.claim for fault in faults[1:]] == ["connections"] * 2


@FRAMES
def test_a_nut_clamps_the_stack_on_its_bolt(frame):
    solids = {
        "arm": box((-10, -10, 60), (60, 10, 65))
        + box((50, -10, 0), (60, 10, 60))
        - rod(3.3, 0, 70),
        "bolt": bolt(3, 45, 65),
        "plate": box((-30, -10, 56), (10, 10, 60)) - rod(3.3, 0, 70),
        "washer": rod(6, 55, 56) - rod(3.2, 0, 70),
        "nut": rod(5.7, 50, 55, 6) - rod(3.15, 0, 70),
    }
    path = moves((0, 0, -20), (0, 120, -20))
    steps = [
        ("bolt", DOWN),
        ("plate", path, {"hold": ("plate",)}),
        ("washer", path, {"hold": ("plate", "washer")}),
        ("nut", path),
    ]
    plan = hand_plan(solids, steps, "stable", kinds={"bolt": "screw", "nut": "nut"})
    tight = tuple(replace(each, holds=True) for each in plan.connections)
    assert check_plan(frame(replace(plan, connections=tight))).faults == ()
    assert claims(frame(hand_plan(solids, steps, "stable", kinds={"bolt": "screw"}))) == {"gravity"}


def test_a_head_in_its_countersink_is_no_thread():
    head = Manifold.cylinder(3, 3, 6, 32).translate((0, 0, 17))
    solids = {"block": BLOCK - head - rod(3.3, -1, 21), "screw": head + rod(3, 5, 17)}
    plan = hand_plan(solids, [("screw", DOWN)], kinds={"screw": "screw"}, holding=[solids])
    assert claims(plan) == {"connections"}


@pytest.mark.parametrize(
    ("gap", "listed", "right"),
    [
        (0.4, True, True),
        (0.4, False, False),
        (0.49, False, True),
        (0.51, True, True),
        (0.6, True, False),
        (0.6, False, True),
    ],
)
def test_connections_are_worked_out_again(gap, listed, right):
    solids = {
        "block": BLOCK,
        "a": box((0, 0, 20), (9, 9, 29)),
        "b": box((9 + gap, 0, 20), (19, 9, 29)),
    }
    plan = hand_plan(solids, [("a", DOWN), ("b", DOWN)])
    connections = (*plan.connections[:2], *[Connection(("a", "b"), "contact", False)] * listed)
    assert claims(replace(plan, connections=connections)) == (set() if right else {"connections"})


def test_like_pairs_share_their_measures_but_not_their_paths():
    solids = {"block": BLOCK, "cup": rod(9, 20, 30) - rod(5, 22, 31), "pin": rod(5.3, 22, 40)}
    plan = hand_plan(solids, [("cup", DOWN), ("pin", DOWN)], overlaps=[("cup", "pin", 0.3)])
    copies = [replace(p, name=f"{p.name}2", pose=Pose(x=25 * MM)) for p in plan.assembly.parts[1:]]
    steps = [replace(step, part=f"{step.part}2") for step in plan.steps]
    more = [Connection(pair, "contact", False) for pair in (("block", "cup2"), ("cup2", "pin2"))]
    plan = replace(
        plan,
        assembly=replace(plan.assembly, parts=(*plan.assembly.parts, *copies)),
        steps=(*plan.steps, steps[0], replace(steps[1], path=moves((0, 120, 0)))),
        connections=(*plan.connections, *more),
    )
    unlisted, collision = check_plan(plan).faults
    assert unlisted.parts == ("cup2", "pin2") and unlisted.point[0] > 19 * MM
    assert (collision.claim, collision.step) == ("path", 3)
