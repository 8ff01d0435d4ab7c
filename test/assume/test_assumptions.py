"""Each kind of assumption on a design that needs it, and none on a sound one."""

from dataclasses import replace

import numpy as np
import pytest
from kits import bolted, captive, doubled, floating, undrilled
from manifold3d import CrossSection, Manifold
from shapes import assemble, box, liaisons, order, rod, solve

from zap.assembly.assumption import Assumption
from zap.assume.collisions import within_its_part
from zap.errors import InputError

poses = pytest.mark.parametrize(("seed", "scale"), [(0, 1), (3, 1.7)])


def assumed(plan):
    assert plan.status == "conditional"
    return [(each.kind, set(each.parts)) for each in plan.assumptions]


def within(assembly, parents):
    parts = (replace(part, parents=parents.get(part.name, ())) for part in assembly.parts)
    return replace(assembly, parts=tuple(parts))


@poses
def test_a_sound_kit_gets_none(seed, scale):
    plan = solve(assemble(bolted(2), seed, scale))
    assert (plan.status, plan.assumptions) == ("planned", ())


@poses
def test_a_missing_hole_is_a_clash_that_just_covers_it_and_the_pin_goes_straight_in(seed, scale):
    solids = {
        "block": box(0, 90, 0, 60, 0, 30),
        "pin": (rod(2, 22, 40) + rod(4, 40, 43)).translate((40, 30, 0)),
    }
    plan = solve(assemble(solids, seed, scale, base="block"))
    assert assumed(plan) == [("clash", {"block", "pin"})]
    assert plan.assumptions[0].depth == pytest.approx(0.008 * scale, rel=0.06)
    assert plan.assumptions[0].radius == pytest.approx(np.hypot(0.002, 0.004) * scale, rel=0.15)
    assert len(plan.steps[0].path) == 2


@poses
def test_a_nail_goes_in_after_both_boards(seed, scale):
    solids = {
        "low": box(-30, 30, -20, 20, 0, 18),
        "high": box(-30, 30, -20, 20, 18, 36),
        "nail": rod(2, 6, 36) + rod(4, 36, 38),
    }
    plan = solve(assemble(solids, seed, scale, base="low"))
    assert assumed(plan) == [("clash", {"low", "nail"}), ("clash", {"high", "nail"})]
    assert order(plan) == ["high", "nail"]


@poses
def test_a_ring_in_a_groove_gives_way_and_not_the_shaft(seed, scale):
    shaft = rod(5, 0, 300) - (rod(6, 20, 21.1) - rod(4.7, 19, 22))
    solids = {"shaft": shaft, "thing": rod(8, 20.05, 21.05) - rod(4.7, 19, 22)}
    (flex,) = solve(assemble(solids, seed, scale)).assumptions
    assert (flex.kind, flex.parts) == ("flex", ("thing", "shaft"))
    assert flex.depth == pytest.approx(0.0003 * scale, rel=0.15)


def test_a_seal_drawn_unsqueezed_is_soft_by_its_name_or_by_a_models_word():
    def kit(name, **settings):
        return assemble(
            {"lid": box(0, 50, 0, 50, 0, 9), name: box(5, 45, 5, 45, 7.5, 14)}, **settings
        )

    hint = Assumption("flex", ("pad",), "It is rubber.", by="model")
    found = [
        solve(each).assumptions[0]
        for each in (kit("gasket"), kit("pad", hints=(hint,)), kit("pad"))
    ]
    assert [(each.kind, each.by, each.accepted) for each in found] == [
        ("flex", "name", False),
        ("flex", "model", False),
        ("clash", "geometry", False),
    ]


@pytest.mark.parametrize(
    ("flaw", "expected"),
    [
        (doubled, ("omit", {"again"})),
        (floating, ("gap", {"cube", "base"})),
        (captive, ("flex", {"ball", "base"})),
        (undrilled, ("clash", {"pin0", "base"})),
    ],
)
def test_a_planted_flaw_is_named(flaw, expected):
    assert assumed(solve(assemble(flaw(bolted(1)), 2, 1)))[0] == expected


def test_no_place_is_larger_than_its_part():
    solids = liaisons(assemble(bolted(1))).solids
    wide = Assumption("flex", ("pin0", "base"), "", point=(0.0, 0.0, 0.0), radius=0.5, depth=1e-3)
    place = within_its_part(solids, wide)
    reach = np.linalg.norm(solids.assembly.part("pin0").placed.vertices - place.point, axis=1).max()
    assert reach <= place.radius < 1.3 * reach


def test_one_of_two_alternatives_is_left_out():
    solids = bolted(1)
    plan = solve(assemble(solids | {"short": solids["plate0"] ^ box(0, 45, 0, 40, 0, 99)}))
    assert [kind for kind, _ in assumed(plan)] == ["omit"]
    assert len(plan.assembly.parts) == len(solids)


def test_a_left_and_a_right_unit_are_built_apart():
    left = bolted(1)
    right = {f"other_{name}": solid.translate((0, 70, 0)) for name, solid in left.items()}
    plan = solve(assemble(left | right))
    assert assumed(plan) == [("separate", set(right))]
    assert len(plan.steps) == 2 * len(left) - 2


def test_parts_laid_out_for_printing_get_the_loose_message():
    with pytest.raises(InputError, match="--loose"):
        solve(assemble({f"p{k}": box(30 * k, 30 * k + 20, 0, 20, 0, 5 + k) for k in range(4)}))


def switch(x):
    """Its lever is drawn through its case."""
    return box(x, x + 12, 0, 6, 5, 12), box(x + 3, x + 6, 1.5, 4.5, 8, 15)


def test_a_subassembly_that_cannot_be_built_is_bought_in_all_its_copies():
    names = "case1", "lever1", "case2", "lever2"
    solids = {
        "plate": box(-5, 95, -5, 30, 0, 5),
        **dict(zip(names, switch(0) + switch(50), strict=True)),
    }
    parents = {name: (f"Component:{name[-1]}",) for name in names}
    plan = solve(within(assemble(solids), parents))
    assert assumed(plan) == [("bought", {"case1", "lever1"}), ("bought", {"case2", "lever2"})]
    first, second = plan.assembly.parts[1:]
    assert (first.name, second.name, first.label) == ("case1", "case2", second.label)


def test_neither_the_whole_product_nor_the_designers_own_subassembly_is_bought():
    solids = dict(zip(("case", "lever"), switch(0), strict=True))
    whole = within(assemble(solids), dict.fromkeys(solids, ("Switch",)))
    plate = assemble({"plate": box(-5, 95, -5, 30, 0, 5), **solids})
    own = within(plate, dict.fromkeys(solids, ("Switch mount",)))
    assert assumed(solve(whole)) == assumed(solve(own)) == [("clash", {"case", "lever"})]


def bearing():
    balls = {
        f"ball{k}": Manifold.sphere(2.5, 16).translate((10, 0, 4)).rotate((0, 0, 45 * k))
        for k in range(8)
    }
    track = CrossSection.circle(2.55, 16).translate((10, 0)).revolve(32)
    rings = {"in": rod(8.5, 0, 8) - rod(5, -1, 9), "out": rod(15, 0, 8) - rod(11.5, -1, 9)}
    return {name: ring - track.translate((0, 0, 4)) for name, ring in rings.items()} | balls


def test_a_ball_bearing_is_bought_by_its_shape_alone():
    plan = solve(assemble(bearing() | {"shaft": rod(4.95, -20, 8) + rod(7, -20, 0)}, 1, 1))
    assert assumed(plan) == [("bought", set(bearing()))]
    assert len(plan.steps) == 1
    alone = solve(assemble(bearing()))
    assert (alone.status, "bearing" in alone.blocked.reason) == ("no_plan", True)
