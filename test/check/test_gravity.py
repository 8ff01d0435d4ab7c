from dataclasses import replace

import pytest
from hand_plans import DOWN, FRAMES, box, hand_plan, moves, rod, screw, unscrewing

from zap.assembly.repair import repair
from zap.check import check_plan

BRIDGE = box((-50, -50, 0), (50, 50, 60)) - box((-40, -60, -1), (40, 60, 40))
SIDEWAYS = moves((0, 150, 0))


def stable(solids, steps, **more):
    return hand_plan(solids, steps, "stable", **more)


def pin(radius=5.0, sides=27, path=DOWN, hold=(), **more):
    solids = {"bridge": BRIDGE - rod(5, 0, 70, sides=40), "pin": rod(radius, 35, 70, sides)}
    return stable(solids, [("pin", path, {"hold": hold})], **more)


def square_peg():
    solids = {"bridge": BRIDGE - rod(7, 0, 70, sides=4), "peg": rod(7.4, 35, 70, sides=4)}
    return stable(solids, [("peg", DOWN)], overlaps=[("bridge", "peg", 0.3)])


def shelf(overlap=0.0, ledge=0.0):
    side = box((40, -30, 0), (50, 30, 80)) + box((40 - ledge, -30, 0), (50, 30, 40))
    solids = {
        "left": side.mirror((1, 0, 0)),
        "shelf": box((-40 - overlap, -30, 40), (40 + overlap, 30, 50)),
        "right": side,
    }
    steps = [("shelf", DOWN, {"hold": ("shelf",)}), ("right", SIDEWAYS, {"hold": ("right",)})]
    overlaps = [(name, "shelf", overlap) for name in ("left", "right") if overlap]
    return stable(solids, steps, overlaps=overlaps)


def beam(end, hold=(), weight=False):
    solids = {"post": box((-20, -10, 0), (10, 10, 30)), "beam": box((-20, -10, 30), (end, 10, 35))}
    steps = [("beam", DOWN, {"hold": hold})]
    if weight:
        solids["weight"] = box((-20, -10, 35), (0, 10, 70))
        steps.append(("weight", DOWN))
    return stable(solids, steps)


def legs():
    """Three legs stand in a seat's holes, with clearance all round and below."""
    places = {"a": (-30, -30), "b": (30, -30), "c": (0, 30)}
    seat = box((-50, -50, 0), (50, 50, 20))
    for at in places.values():
        seat -= rod(5.3, 5, 21, at=at)
    solids = {"seat": seat} | {name: rod(5, 5.3, 95, at=at) for name, at in places.items()}
    return stable(solids, [(name, DOWN) for name in places])


def peg_in_a_wall():
    def lying(radius, start, end):
        return rod(radius, start, end).rotate((-90, 0, 0)).translate((0, 0, 50))

    solids = {
        "wall": box((-50, -20, 0), (50, 0, 100)) - lying(5.2, -30, 1),
        "peg": lying(5, -19, 60),
    }
    return stable(solids, [("peg", SIDEWAYS)])


def slope(degrees):
    def tilted(solid):
        return solid.rotate((0, degrees, 0))

    solids = {
        "ramp": tilted(box((-50, -20, -5), (50, 20, 0))),
        "block": tilted(box((-10, -10, 0), (10, 10, 5))),
    }
    return stable(solids, [("block", DOWN)])


def beside(height):
    solids = {
        "block": box((-50, -20, 0), (0, 20, 40)),
        "other": box((0, -20, height), (50, 20, 80)),
    }
    return stable(solids, [("other", DOWN)])


def stack(part, carry=()):
    """Two blocks are stacked on their own, and then carried onto a third."""
    solids = {name: box((0, 0, 10 * n), (50, 50, 10 * n + 10)) for n, name in enumerate("abc")}
    return stable(solids, [("c", DOWN, {"onto": "b"}), (part, DOWN, {"carry": carry})])


STANDS = {
    "stack carried from below": lambda: stack("b"),
    "stack carried by both": lambda: stack("c", carry=("b",)),
    "held pin": lambda: pin(hold=("pin",)),
    "glued pin": lambda: pin(joints=(("pin", "bridge"),)),
    "slight press fit": lambda: pin(5.02),
    "heavy press fit": lambda: pin(5.4, overlaps=[("pin", "bridge", 0.4)]),
    "thread without friction": lambda: slippery(screw(unscrewing(2), level="stable")),
    "shelf on ledges": lambda: shelf(ledge=2),
    "beam just balanced": lambda: beam(39),
    "counterweight": lambda: beam(50, ("beam",), weight=True),
    "legs in holes": legs,
    "peg in a wall": peg_in_a_wall,
    "gentle slope": lambda: slope(24),
    "settles on the table": lambda: beside(0.3),
}
FALLS = {
    "stack carried from above": ("b", lambda: stack("c")),
    "pin of the hole's size": ("pin", pin),
    "pin with the hole's facets": ("pin", lambda: pin(sides=40)),
    "loose pin": ("pin", lambda: pin(4.8)),
    "twirled pin": ("pin", lambda: pin(4.9, path=unscrewing(1))),
    "square peg too large": ("peg", square_peg),
    "shelf between held sides": ("shelf", shelf),
    "shelf sunk into held sides": ("shelf", lambda: shelf(overlap=0.5)),
    "beam just too long": ("beam", lambda: beam(41)),
    "dropped hold": ("beam", lambda: beam(50, weight=True)),
    "steep slope": ("block", lambda: slope(29)),
    "above the table": ("other", lambda: beside(2)),
    "edge to edge": ("other", lambda: beside(40)),
}


def slippery(plan):
    return replace(plan, assembly=replace(plan.assembly, friction=0.01))


@FRAMES
@pytest.mark.parametrize("case", STANDS)
def test_stands(case, frame):
    assert check_plan(frame(STANDS[case]())).faults == ()


@FRAMES
@pytest.mark.parametrize("case", FALLS)
def test_falls(case, frame):
    part, make = FALLS[case]
    faults = check_plan(frame(make())).faults
    assert [(fault.claim, fault.parts) for fault in faults] == [("gravity", (part,))]


def test_a_sheet_with_no_volume_has_weight_too():
    def flattened(plan):
        base, part = plan.assembly.parts
        bottom = part.mesh.faces[(part.mesh.vertices[part.mesh.faces, 2] < 0.031).all(axis=1)]
        parts = (base, replace(part, mesh=repair(part.mesh.vertices, bottom)))
        return replace(plan, assembly=replace(plan.assembly, parts=parts))

    assert check_plan(flattened(beam(30))).ok
    assert [fault.claim for fault in check_plan(flattened(beam(50))).faults] == ["gravity"]


def test_a_sequenced_plan_need_not_stand():
    assert check_plan(replace(pin(), level="sequenced")).ok
