from dataclasses import replace

import numpy as np
import pytest
from hand_plans import (
    DOWN,
    FRAMES,
    MM,
    box,
    hand_plan,
    lidded_box,
    moves,
    rod,
    scrambled,
    screw,
    unscrewing,
)
from manifold3d import CrossSection, Manifold

from zap.assembly.model import Mesh
from zap.assembly.pose import IDENTITY, Pose
from zap.check import check_plan

PLATE = box((-50, -50, 0), (50, 50, 20))


def with_step(plan, index=0, **changes):
    steps = list(plan.steps)
    steps[index] = replace(steps[index], **changes)
    return replace(plan, steps=tuple(steps))


def pin(path=DOWN, radius=5.0, extra=None, overlaps=(), **declared):
    plate = PLATE - rod(5, 5, 21, sides=40)
    solids = {"plate": plate + extra if extra else plate, "pin": rod(radius, 5, 40, sides=27)}
    return hand_plan(solids, [("pin", path)], overlaps=overlaps, **declared)


def press_fit(path=DOWN, extra=None):
    return pin(path, 5.4, extra, [("plate", "pin", 0.4)])


def collar(radius):
    """A ring above the pin, on a post, that the pin must pass."""
    return box((30, -9, 0), (40, 9, 60)) + box((-9, -9, 50), (40, 9, 60)) - rod(radius, 0, 70)


def over_a_ridge(height, width=10.0):
    plate = PLATE + box((20, -50, 0), (20 + width, 50, 20 + height))
    solids = {"plate": plate, "block": box((-10, -10, 20), (10, 10, 40))}
    return hand_plan(solids, [("block", moves((100, 0, 0)))])


def shim(path, sealed):
    """Shim and foil together are thinner than the tolerance."""
    cavity = box((-40, -20, 0.02), (40 if sealed else 60, 20, 0.04))
    foil = box((-50, -30, 0), (50, 30, 0.06)) - cavity
    solids = {"foil": foil, "shim": box((-40, -20, 0.02), (40, 20, 0.04))}
    return hand_plan(solids, [("shim", path)])


def keyhole(path):
    slot = box((-30, -10, 5), (30, 10, 12)) + box((-30, -4, 5), (30, 4, 21))
    stud = rod(9, 5, 11, at=(-20, 0)) + rod(3.9, 5, 30, at=(-20, 0))
    return hand_plan(
        {"plate": PLATE - slot - rod(10, 5, 21, at=(20, 0)), "stud": stud}, [("stud", path)]
    )


def swing(post):
    """An arm turns a quarter in one leg. Both ends of the leg are clear of the post."""
    turned = Pose.exp(np.array([0, 0, 0, 0, 0, np.pi / 2]))
    solids = {"plate": PLATE + rod(0.5, 0, 40, at=post), "arm": box((0, -0.5, 20), (45, 0.5, 21))}
    return hand_plan(solids, [("arm", (Pose(z=0.1) @ turned, turned, IDENTITY))])


def subassembly(path):
    solids = {
        "plate": PLATE + box((-50, -50, 0), (-40, 50, 60)) + box((-50, -50, 50), (0, 50, 60)),
        "sled": box((-30, -10, 20), (30, 10, 30)) - box((-30, -10, 0), (5, 10, 20)),
        "load": box((-30, -10, 30), (-10, 10, 45)),
    }
    return hand_plan(solids, [("load", DOWN, {"onto": "sled"}), ("sled", path)])


def linked_rings():
    ring = Manifold.revolve(CrossSection.circle(0.2, 12).translate((30, 0)), 48)
    other = ring.rotate((90, 0, 0)).translate((59.6, 0, 0))
    return hand_plan({"ring": ring, "other": other}, [("other", SIDEWAYS)])


def remeshed(plan, name, change):
    parts = tuple(
        replace(part, mesh=change(part.mesh)) if part.name == name else part
        for part in plan.assembly.parts
    )
    return replace(plan, assembly=replace(plan.assembly, parts=parts))


def sheet(mesh):
    """Only the top of a box."""
    top = (mesh.vertices[mesh.faces, 2] == mesh.vertices[:, 2].max()).all(axis=1)
    return Mesh(mesh.vertices, mesh.faces[top])


def doubled(mesh):
    """Two shells that overlap."""
    shifted = mesh.vertices + np.array([5, 5, 0]) * MM
    faces = np.vstack([mesh.faces, mesh.faces + len(shifted)])
    return Mesh(np.vstack([mesh.vertices, shifted]), faces)


def under_a_roof(path):
    solids = {"plate": PLATE, "roof": box((-50, -50, 30), (50, 50, 40))}
    solids |= {"post": box((-50, -50, 20), (-40, 50, 40)), "block": rod(5, 20, 28)}
    plan = hand_plan(solids, [("post", DOWN), ("roof", DOWN), ("block", path)])
    return remeshed(plan, "roof", sheet)


SIDEWAYS = moves((120, 0, 0))
RIGHT = {
    "lid over contents": lidded_box,
    "27 sides in 40": pin,
    "press fit": press_fit,
    "press fit under a wide collar": lambda: press_fit(extra=collar(5.5)),
    "ridge within the tolerance": lambda: over_a_ridge(0.09),
    "fin within the tolerance": lambda: over_a_ridge(0.09, width=0.02),
    "shim in open foil": lambda: shim(SIDEWAYS, sealed=False),
    "keyhole": lambda: keyhole(moves((40, 0, 0), (40, 0, 50))),
    "swing": lambda: swing((40, 40)),
    "subassembly": lambda: subassembly(SIDEWAYS),
    "thread": lambda: screw(unscrewing(2)),
    "thread out of phase": lambda: screw(unscrewing(2), 60, overlaps=[("nut", "bolt", 0.65)]),
    "open mesh": lambda: remeshed(lidded_box(), "box", lambda m: Mesh(m.vertices, m.faces[1:])),
    "inside out": lambda: remeshed(pin(), "plate", lambda m: Mesh(m.vertices, m.faces[:, ::-1])),
    "two shells": lambda: remeshed(lidded_box(), "cube", doubled),
    "beside a sheet": lambda: under_a_roof(SIDEWAYS),
}
WRONG = {
    "swapped steps": ("path", lambda: lidded_box(("lid", "cube"))),
    "bent path": ("path", lambda: pin(moves((0.5, 0, 7), (0, 0, 120)))),
    "slanted path": ("path", lambda: pin(moves((2, 0, 120)))),
    "press fit pulled aslant": ("path", lambda: press_fit(moves((3, 0, 120)))),
    "overlap kept between other faces": ("path", lambda: press_fit(extra=collar(5.15))),
    "undeclared flex": ("path", lambda: pin(extra=collar(4.7))),
    "ridge above the tolerance": ("path", lambda: over_a_ridge(0.14)),
    "linked rings of thin wire": ("path", linked_rings),
    "thin fin": ("path", lambda: over_a_ridge(1.0, width=0.02)),
    "shim through the end of foil": ("path", lambda: shim(SIDEWAYS, sealed=True)),
    "shim through the face of foil": ("path", lambda: shim(DOWN, sealed=False)),
    "keyhole cut short": ("path", lambda: keyhole(moves((38, 0, 0), (38, 0, 50)))),
    "post between two poses": ("path", lambda: swing((30, 30))),
    "subassembly's other part hits": ("path", lambda: subassembly(moves((25, 0, 0), (25, 0, 90)))),
    "thread pulled straight": ("path", lambda: screw(DOWN)),
    "wrong pitch": ("path", lambda: screw(unscrewing(2, pitch=4.6))),
    "through a sheet": ("path", lambda: under_a_roof(DOWN)),
    "starts too near": ("start", lambda: pin(moves((0, 0, 16)))),
    "starts inside the hull": ("start", lambda: with_step(lidded_box(), path=moves((9, 9, 2)))),
    "dips below the table": ("table", lambda: pin(moves((0, 0, 30), (90, 0, 30), (90, 0, -6)))),
    "table too low": ("table", lambda: with_step(pin(), table=-MM)),
    "table too high": ("table", lambda: with_step(pin(), table=MM)),
    "touches nothing": (
        "connection",
        lambda: hand_plan({"plate": PLATE, "pin": rod(5, 20.6, 40)}, [("pin", DOWN)]),
    ),
    "hidden interference": ("interference", lambda: pin(radius=5.4)),
    "invented interference": ("interference", lambda: pin(overlaps=[("pin", "plate", 2)])),
}


@FRAMES
@pytest.mark.parametrize("case", RIGHT)
def test_a_right_plan_holds(case, frame):
    assert check_plan(frame(RIGHT[case]())).faults == ()


@FRAMES
@pytest.mark.parametrize("case", WRONG)
def test_a_wrong_plan_has_its_fault(case, frame):
    claim, make = WRONG[case]
    assert {fault.claim for fault in check_plan(frame(make())).faults} == {claim}


def crossed_bars(sides, depth, seed):
    """The edge of one bar clips that of another, far from any vertex, while a shoe slides."""
    x, y = np.random.default_rng(seed).uniform(-20, 20, 2)
    bar, height = rod(4, -45, 45, sides), 38 - depth / np.cos(np.pi / sides)
    rail = bar.rotate((0, 90, 0)).rotate((0, 0, 40)).translate((0, 0, 30))
    rider = bar.rotate((0, 90, 0)).rotate((0, 0, -50)).translate((x / 4 - 70, y / 4, height))
    solids = {
        "rail": rail + box((-110, -50, 0), (50, 50, 2)),
        "rider": rider + box((-110, 45, 2), (-100, 50, 10)),
    }
    return scrambled(hand_plan(solids, [("rider", moves((200, 0, 0)))]), seed)


@pytest.mark.parametrize("sides", [4, 64])
@pytest.mark.parametrize("seed", range(3))
def test_edges_that_clip_each_other(sides, seed):
    tolerance = 0.1
    assert check_plan(crossed_bars(sides, 0.95 * tolerance, seed)).ok
    assert not check_plan(crossed_bars(sides, 1.5 * tolerance, seed)).ok
