from dataclasses import replace

import pytest
from hand_plans import DOWN, FRAMES, MM, assume, box, claims, hand_plan, lidded_box, moves, rod

from zap.assembly.folder import write_plan
from zap.check import check_plan
from zap.cli.main import main

PLATE = box((-40, -40, 20), (40, 40, 26)) + box((30, -40, 0), (40, 40, 20))


def circlip(*assumed, collar=False, **declared):
    """A closed ring in a groove that is 0.3 deep. A collar on the way is as high as that."""
    shaft = rod(5, 0, 60) - (rod(6, 40, 41.2) - rod(4.7, 0, 60))
    solids = {"shaft": shaft + rod(5.3, 50, 52) if collar else shaft}
    solids["ring"] = rod(8, 40, 41) - rod(4.7, 0, 60)
    return hand_plan(solids, [("ring", DOWN)], assumed=assumed, **declared)


def flex(*parts, depth=0.3, at=(0, 0, 40.5), radius=5.2):
    return assume("flex", *parts, at=at, radius=radius, depth=depth)


def hook(*assumed, **declared):
    """A lip snaps past a bead of the wall. The tail of the same part hits a second bead."""
    wall = box((-40, -9, 0), (40, 9, 5)) + box((-40, -9, 0), (-30, 9, 40))
    wall += box((-30, -9, 10), (-29.5, 9, 12))
    blocked = declared.pop("blocked", False)
    if blocked:
        wall += box((30, -9, 0), (40, 9, 40)) + box((19.5, -9, 38), (30, 9, 40))
    slider = box((-29, -5, 5), (20, 5, 9)) + box((-30, -5, 7), (-29, 5, 9))
    slider += box((10, -5, 5), (20, 5, 20))
    solids = {"wall": wall, "slider": slider - box((15, -6, 0), (21, 6, 12))}
    return hand_plan(solids, [("slider", DOWN)], assumed=assumed, **declared)


LIP = flex("slider", "wall", depth=0.5, at=(-30, 0, 8), radius=5.2)
DECLARED = (("slider", "wall", 0.5 * MM),)


def no_hole(*assumed, level="sequenced", second=False):
    bolt = rod(3, 10, 26) + rod(5, 26, 30)
    solids = {"plate": PLATE, "bolt": bolt}
    if second:
        solids["bolt"] += box((-25, -2, 28), (0, 2, 30)) + rod(3, 10, 29, at=(-22, 0))
    return hand_plan(solids, [("bolt", DOWN)], level, [("plate", "bolt", 3)], assumed=assumed)


def clash(*parts, radius=4.4):
    return assume("clash", *parts, at=(0, 0, 23), radius=radius)


def floating(*assumed, height=3, steps=(("cube", DOWN),), level="stable"):
    solids = {"plate": PLATE, "cube": box((0, 0, 26 + height), (10, 10, 40))}
    solids["lid"] = box((-30, -30, 26), (-20, -20, 30))
    return hand_plan(solids, [("lid", DOWN), *steps], level, assumed=assumed)


def glued(*assumed):
    solids = {"plate": PLATE, "magnet": rod(4, 17, 20)}
    steps = [("magnet", moves((0, 120, 0)))]
    return hand_plan(solids, steps, "stable", holding=[solids], assumed=assumed)


def boxed(*assumed, **changes):
    return replace(lidded_box(), assumptions=assumed, **{"status": "conditional"} | changes)


def half_built(done, steps):
    plan = lidded_box()
    steps = tuple(plan.steps[index] for index in steps)
    return replace(plan, assembly=replace(plan.assembly, done=done), steps=steps)


RIGHT = {
    "flex": lambda: circlip(flex("ring", "shaft")),
    "flex of a lip": lambda: hook(LIP),
    "declared flex": lambda: hook(flex=DECLARED),
    "two flexes": lambda: hook(
        LIP, flex("slider", "wall", depth=0.5, at=(20, 0, 16), radius=7), blocked=True
    ),
    "clash": lambda: no_hole(clash("plate", "bolt")),
    "clash named the other way": lambda: no_hole(clash("bolt", "plate")),
    "gap": lambda: floating(assume("gap", "cube", "plate", depth=3)),
    "separate": lambda: floating(assume("separate", "cube"), steps=()),
    "joint": lambda: glued(assume("joint", "magnet", "plate")),
    "bought, omit and tool": lambda: boxed(
        assume("bought", "cube", "core"), assume("omit", "copy"), assume("tool", "lid")
    ),
    "accepted": lambda: boxed(assume("omit", "copy", accepted=True), status="planned"),
    "done": lambda: half_built(("box", "cube"), [1]),
}
WRONG = {
    "no flex": ({"path"}, circlip),
    "flex too slight": ({"path"}, lambda: circlip(flex("ring", "shaft", depth=0.2))),
    "flex beyond its depth": ({"path"}, lambda: circlip(flex("ring", "shaft"), collar=True)),
    "flex of the other part": ({"path"}, lambda: circlip(flex("shaft", "ring"))),
    "flex far from the lip": ({"path"}, lambda: hook(LIP, blocked=True)),
    "declared flex far from the lip": ({"path"}, lambda: hook(flex=DECLARED, blocked=True)),
    "no clash": ({"overlap"}, no_hole),
    "clash too small": ({"overlap"}, lambda: no_hole(clash("plate", "bolt", radius=2))),
    "clash everywhere": ({"assumption"}, lambda: no_hole(clash("bolt", "plate", radius=90))),
    "second clash": ({"overlap"}, lambda: no_hole(clash("plate", "bolt"), second=True)),
    "no gap": ({"connection", "gravity"}, floating),
    "gap too small": (
        {"assumption", "connection", "connections", "gravity"},
        lambda: floating(assume("gap", "cube", "plate", depth=1)),
    ),
    "separate but touching": (
        {"assumption"},
        lambda: floating(assume("separate", "cube"), height=0, steps=()),
    ),
    "separate but joined": (
        {"assumption", "structure"},
        lambda: floating(assume("separate", "cube")),
    ),
    "no joint": ({"gravity", "connections"}, glued),
    "bought in pieces": ({"assumption"}, lambda: boxed(assume("bought", "cube", "lid"))),
    "omitted but there": ({"assumption"}, lambda: boxed(assume("omit", "cube"))),
    "no pair": ({"assumption"}, lambda: boxed(assume("joint", "cube", "lid", "box"))),
    "no place": ({"assumption"}, lambda: boxed(assume("clash", "cube", "lid"))),
    "unknown part": ({"assumption"}, lambda: boxed(assume("tool", "ghost"))),
    "planned too soon": ({"assumption"}, lambda: boxed(assume("omit", "copy"), status="planned")),
    "conditional on nothing": ({"assumption"}, boxed),
    "done and in the way": ({"path"}, lambda: half_built(("box", "lid"), [0])),
    "done twice": ({"structure"}, lambda: half_built(("box", "cube"), [0, 1])),
}


@FRAMES
@pytest.mark.parametrize("case", RIGHT)
def test_an_assumption_excuses_its_own_case(case, frame):
    assert check_plan(frame(RIGHT[case]())).faults == ()


@FRAMES
@pytest.mark.parametrize("case", WRONG)
def test_and_nothing_else(case, frame):
    expected, make = WRONG[case]
    assert claims(frame(make())) == expected


def test_a_robot_takes_no_clash_and_no_wide_gap():
    def refused(plan):
        return [fault.step for fault in check_plan(plan).faults if "no robot" in fault.reason]

    def gap(depth):
        return floating(
            assume("gap", "cube", "plate", depth=depth), height=depth, level="robot-ready"
        )

    assert refused(no_hole(clash("plate", "bolt"), level="robot-ready")) == [0]
    assert refused(gap(3)) == [1]
    assert refused(gap(1.5)) == []


def test_a_sound_conditional_plan_passes_and_its_assumptions_are_printed(tmp_path, capsys):
    write_plan(RIGHT["flex"](), tmp_path)
    assert main(["check", str(tmp_path)]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "Assumption 1 (flex, not accepted): ring and shaft: Taken for granted.",
        "The plan holds if its assumptions do: 2 parts, sequenced.",
    ]
