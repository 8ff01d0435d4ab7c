"""Each kind of motion that is not one straight move, on a design with a known answer."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from manifold3d import CrossSection, Manifold
from shapes import assemble, box, liaisons, rod, solve, thread, twisted

from zap.assembly.plan import joins
from zap.check import check_plan
from zap.disassembly.ways import WaysOut

UP = (0.0, 0.0, 1.0)
poses = pytest.mark.parametrize("seed", [0, 4])


def twists(step):
    return [(end @ start.inverse()).log() for start, end in itertools.pairwise(step.path)]


def angle(step):
    return sum(np.linalg.norm(twist[3:]) for twist in twists(step))


def bolted(pitch, clearance=0.15, phase=0):
    bolt = thread(6, 2, 14, pitch).rotate((0, 0, phase)) + rod(10, 14, 20, 6)
    return {
        "block": box(-20, 20, -20, 20, 0, 14) - thread(6 + clearance, -2, 16, pitch),
        "bolt": bolt,
    }


@pytest.mark.parametrize(("seed", "pitch"), [(0, 6), (4, -6)])
def test_a_bolt_screws_in_with_its_own_pitch_and_hand(seed, pitch):
    assembly = assemble(bolted(pitch), seed, base="block")
    (step,) = solve(assembly).steps
    scale = np.ptp(assembly.part("bolt").placed.vertices @ unit_axis(step)) / 18
    last = twists(step)[-1]
    assert 2 * np.pi * (last[:3] @ last[3:]) / (last[3:] @ last[3:]) == pytest.approx(
        pitch * scale, rel=0.02
    )
    assert angle(step) > 2 * np.pi
    assert "screws in" in step.rationale


def unit_axis(step):
    axis = twists(step)[-1][3:]
    return axis / np.linalg.norm(axis)


def test_a_thread_drawn_out_of_phase_screws_in_and_holds():
    assembly = assemble(bolted(6, phase=35), 5, base="block", up=UP)
    plan = solve(assembly)
    assert plan.interferences
    assert angle(plan.steps[0]) > 2 * np.pi
    assert [(each.kind, each.holds) for each in plan.connections] == [("thread", True)]


@poses
def test_a_screw_drawn_as_a_plain_cylinder_goes_straight_in(seed):
    block = box(-20, 20, -20, 20, 0, 20) - rod(2.5, 4, 21)
    solids = {"block": block, "screw": rod(3, 8, 20) + rod(5, 20, 24)}
    plan = solve(assemble(solids, seed, kinds={"screw": "screw"}))
    assert [(each.kind, each.holds) for each in plan.connections] == [("thread", True)]
    assert (len(plan.steps[0].path), len(plan.interferences)) == (2, 1)


@poses
def test_a_stud_enters_a_keyhole_and_slides_home(seed):
    keyhole = rod(8.5, -1, 5).translate((20, 0, 0)) + box(-4.2, 20, -4.2, 4.2, -1, 5)
    stud = rod(8, -3.1, -0.1) + rod(4, -1, 5) + rod(12, 4, 8)
    (step,) = solve(
        assemble({"plate": box(-25, 45, -25, 25, 0, 4) - keyhole, "stud": stud}, seed)
    ).steps
    assert len(step.path) == 3


@poses
def test_a_bayonet_goes_in_and_twists(seed):
    lugs = box(-13, 13, -2, 2, 6, 10)
    groove = Manifold.batch_hull(
        [box(0, 14, -2.3, 2.3, 5.9, 10.2).rotate((0, 0, a)) for a in (0, 20, 40, 60)]
    )
    entry = box(-14, 14, -2.6, 2.6, 5.9, 21).rotate((0, 0, 60))
    socket = rod(18, 0, 20) - rod(10.15, 2, 21) - groove - groove.rotate((0, 0, 180)) - entry
    (step,) = solve(assemble({"socket": socket, "plug": rod(10, 2, 30) + lugs}, seed)).steps
    assert np.degrees(angle(step)) == pytest.approx(60, abs=6)


@poses
def test_a_panel_longer_than_its_opening_tilts_in(seed):
    """Its ends lie under two lips. One recess is deep enough for the other end to clear."""
    frame = (
        box(-45, 40, -20, 20, 0, 16)
        - box(-40, 33.2, -15.2, 15.2, 4, 12)
        - box(-30, 30, -15.2, 15.2, 5, 17)
    )
    (step,) = solve(assemble({"frame": frame, "panel": box(-33, 33, -15, 15, 4, 6)}, seed)).steps
    assert angle(step) > 0.05


def test_sampling_finds_a_way_round_a_bend():
    bent = box(-30, 30, -30, 30, 0, 40) - box(-26, 26, -26, 26, 4, 36) - box(0, 26, 0, 26, 30, 41)
    assembly = assemble({"bottle": bent, "die": box(-20, -10, -20, -10, 4, 14)}, 6)
    graph = liaisons(assembly)
    motions = [WaysOut([graph.pair(1, 0)], graph.points(2, 1)).sampled() for _ in range(2)]
    assert motions[0] == motions[1]
    assert 0 < len(motions[0].legs) <= 4
    plan = solve(assembly)
    step = replace(
        plan.steps[0], part="die", onto="bottle", path=motions[0].path(5 * assembly.size)
    )
    faults = check_plan(replace(plan, steps=(step,), level="sequenced")).faults
    assert {fault.claim for fault in faults} <= {"table"}


@poses
def test_a_subassembly_is_built_when_single_parts_cannot_go_in(seed):
    """Two halves close round a flange, and only together do they fit into the sleeve."""
    spool = rod(4, 10, 30) + rod(8, 17, 23)
    halves = box(-15, 15, -15, 15, 5, 35) - spool
    solids = {
        "sleeve": box(-25, 25, -25, 25, 0, 35) - box(-15, 15, -15, 15, 5, 36),
        "left": (halves ^ box(-16, 0, -16, 16, 0, 40)) + box(-1, 6, -13, -10, 8, 12),
        "right": (halves ^ box(0, 16, -16, 16, 0, 40)) - box(-1, 6, -13, -10, 8, 12),
        "spool": spool,
    }
    plan = solve(assemble(solids, seed, base="sleeve", up=UP))
    assert plan.level == "stable"
    assert [len(join.moving) for join in joins(plan.steps)] == [1, 1, 3]


def test_a_snap_fit_is_assumed_to_flex_until_the_user_declares_it():
    stud = rod(20, 0, 5) + rod(5, 4, 16) + rod(5.5, 10, 13)
    assembly = assemble({"stud": stud, "clip": rod(10, 5, 10) - rod(5.05, 4, 11)})
    plan = solve(assembly)
    (flex,) = plan.assumptions
    assert (plan.status, flex.kind, flex.parts) == ("conditional", "flex", ("clip", "stud"))
    assert flex.depth == pytest.approx(0.00045, abs=0.00006)
    declared = solve(replace(assembly, flex=(("clip", "stud", flex.depth),)))
    assert (declared.status, declared.tolerance) == ("planned", plan.tolerance)


def gear(hand, phase):
    angles = np.linspace(0, 2 * np.pi, 12 * 8, endpoint=False)
    radii = 15 + 1.6 * np.cos(12 * angles)
    teeth = CrossSection([np.stack([radii * np.cos(angles), radii * np.sin(angles)], 1)])
    return twisted(teeth.rotate(phase), 10, 20, hand * 160, per_turn=96)


def test_a_gearbox_with_bearings_keys_a_circlip_and_helical_gears_out_of_phase():
    housing = box(-25, 56, -25, 25, 0, 10)
    solids = {}
    for name, x, hand, phase in (("input", 0, 1, 0), ("output", 30.6, -1, 19)):
        key = box(3, 5.5, -1, 1, 12, 18)
        shaft = rod(4, 2, 26) + rod(5, 8, 10) - key - (rod(5, 20, 21.5) - rod(3.5, 19, 22))
        parts = {
            "bearing": rod(9, 2, 8) - rod(4, 1, 9),
            "shaft": shaft,
            "key": key,
            "gear": gear(hand, phase) - rod(4.05, 9, 21) - box(3, 5.6, -1.05, 1.05, 9, 21),
        }
        housing -= rod(9, 2, 11).translate((x, 0, 0))
        solids |= {f"{name}_{kind}": solid.translate((x, 0, 0)) for kind, solid in parts.items()}
    solids["circlip"] = rod(6.5, 20, 21.4) - rod(3.52, 19, 22) - box(0, 7, -1.5, 1.5, 19, 22)
    assembly = assemble({"housing": housing, **solids}, 7)
    plan = solve(assembly)
    assert [(each.kind, each.parts) for each in plan.assumptions] == [
        ("flex", ("circlip", "input_shaft"))
    ]
    assert ("input_gear", "output_gear") in [found.parts for found in plan.interferences]


def coarse(radius, z0, z1):
    """An M5 thread, with facets as large as the tolerance can bear."""
    angles = np.arange(24) * np.pi / 12
    radii = radius - 0.43 * np.clip(np.abs(angles / np.pi - 1) * 1.3 - 0.15, 0, 1)
    section = CrossSection([np.c_[np.cos(angles), np.sin(angles)] * radii[:, None]])
    return twisted(section, z0, z1, 0.8, 16)


@pytest.mark.parametrize(("tapped", "phase"), [(False, 0), (True, 97)])
def test_a_coarse_thread_goes_through_a_plain_hole_or_out_of_phase(tapped, phase):
    hole = coarse(2.55, -1, 3) if tapped else rod(2.1, -1, 3)
    screw = (coarse(2.5, -1.6, 3) + rod(4, 3, 6)).rotate((0, 0, phase))
    solids = {"plate": box(-50, 50, -10, 10, 0, 2) - hole, "screw": screw}
    plan = solve(assemble(solids, base="plate"))
    assert [(each.kind, each.holds) for each in plan.connections] == [("thread", True)]
    # Only a thread that is drawn in the hole too sets how the screw turns.
    assert (angle(plan.steps[0]) > 4 * np.pi) == tapped
