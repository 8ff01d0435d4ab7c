"""Plans as their assembler would want them. In millimetres."""

import numpy as np
import pytest
from hardware import insert, nut, screw, washer
from shapes import assemble, box, liaisons, order, rod, solve

from zap.assembly.estimate import operation_seconds
from zap.assembly.plan import joins
from zap.assembly.rules import Rules
from zap.product.kinds import recognised
from zap.search.shuffled import RandomProposer
from zap.stability.bonds import Bonds
from zap.stability.holds import Load, Stability

CIRCLE = [(30 * np.cos(a), 30 * np.sin(a), 0) for a in np.arange(6) * np.pi / 3]


BOLT, NUT = screw(5, 22, "hex").translate((0, 0, 8)), nut(5).translate((0, 0, -12))


def drilled(solid, places, radius, z0=-99, z1=99):
    for place in places:
        solid -= rod(radius, z0, z1).translate(place)
    return solid


def product(solids, **settings):
    return recognised(assemble(solids, **settings))


def coupling():
    solids = {
        "lower": drilled(rod(42, -8, 0) + rod(15, -40, -8), CIRCLE, 2.75),
        "upper": drilled(rod(42, 0, 8) + rod(15, 8, 38), CIRCLE, 2.75),
    }
    for k, place in enumerate(CIRCLE):
        solids[f"bolt{k}"] = BOLT.translate(place)
        solids[f"nut{k}"] = NUT.translate(place)
    return solids


def test_a_flange_is_bolted_crosswise_with_each_nut_at_its_bolt():
    plan = solve(product(coupling()), RandomProposer(3))
    assert (plan.status, plan.level, plan.steps[-1].hold) == ("planned", "stable", ())
    holes = [int(name[-1]) for name in order(plan)[1:]]
    assert holes[::2] == holes[1::2]
    assert all((a - b) % 6 in (2, 3, 4) for a, b in zip(holes[::2], holes[2::2], strict=False))
    assert not any(join.turn for join in joins(plan.steps))
    assert plan.operations[-1].title.count("6 × ") == 2
    assert [i for each in plan.operations for i in each.steps] == list(range(len(plan.steps)))
    assert sum(operation_seconds(plan)) == pytest.approx(plan.estimate)
    assert next(c.holds for c in plan.connections if {*c.parts} == {"lower", "upper"})


def test_a_bracket_is_held_only_until_its_screw_is_tight():
    """It hangs on a wall, under a washer."""
    along_x = {"wall": drilled(box(-60, 60, -60, 60, -12, 0), [(0, 0, 0)], 2.1)}
    along_x["bracket"] = drilled(box(-10, 10, -10, 10, 0, 4), [(0, 0, 0)], 3.4)
    along_x["washer"] = washer(5).translate((0, 0, 4))
    along_x["screw"] = screw(5, 12).translate((0, 0, 4.9))
    plan = solve(product(along_x, base="wall", up=(1, 0, 0)))
    assert (plan.status, plan.level) == ("planned", "stable")
    assert [len(step.hold) for step in plan.steps] == [1, 2, 0]
    assert [each.title for each in plan.operations] == [
        "bracket with M5×12 socket screw and M5 washer"
    ]
    assert "screws into wall from the side" in plan.steps[-1].rationale


def lidded():
    """Two covers, one on each side of a frame, so that the work must be turned."""
    top, bottom = [(-30, 0, 0), (30, 0, 0)], [(0, -30, 0), (0, 30, 0)]
    solids = {"frame": drilled(box(-60, 60, -60, 60, -20, 0), top + bottom, 2.1)}
    for side, places, flip in (("top", top, 0), ("bottom", bottom, 180)):
        cover = {side: drilled(box(-40, 40, -40, 40, 0, 4), places, 2.75)}
        for k, place in enumerate(places):
            cover[f"{side}{k}"] = screw(5, 12).translate(np.add(place, (0, 0, 4)))
        for name, solid in cover.items():
            solids[name] = solid.rotate((0, flip, 0)).translate((0, 0, -20 * bool(flip)))
    return solids


def test_a_part_is_fastened_before_the_next_is_placed():
    plan = solve(product(lidded()), RandomProposer(1))
    assert plan.steps[0].onto == "frame"
    assert [name.rstrip("01") for name in order(plan)] in (
        ["top"] * 3 + ["bottom"] * 3,
        ["bottom"] * 3 + ["top"] * 3,
    )
    assert (plan.level, plan.steps[-1].hold) == ("stable", ())


def test_inserts_go_into_a_cover_on_the_bench():
    places = [(-15, 0, 0), (15, 0, 0)]
    solids = {
        "frame": drilled(box(-60, 60, -60, 60, -10, 0), places, 1.7),
        "cover": drilled(box(-25, 25, -10, 10, -20, -10), places, 2.2, -14.8),
    }
    for k, place in enumerate(places):
        solids[f"insert{k}"] = insert(3).translate(np.add(place, (0, 0, -14.8)))
        solids[f"screw{k}"] = screw(3, 14).translate(place)
    plan = solve(product(solids))
    assert [(step.part.rstrip("01"), step.onto) for step in plan.steps] == [
        *[("insert", "cover")] * 2,
        ("cover", "frame"),
        *[("screw", "frame")] * 2,
    ]


@pytest.mark.parametrize("base", [None, "top"])
def test_the_users_subassembly_is_built_on_its_own_first(base):
    tower = {name: box(0, 40 - k, 0, 40, 10 * k, 10 * k + 10) for k, name in enumerate("abc")}
    tower["top"] = box(0, 30, 0, 30, 30, 40)
    plan = solve(assemble(tower, base=base, rules=Rules(subassemblies=(("c", "top"),))))
    assert plan.status == "planned"
    assert {plan.steps[0].part, plan.steps[0].onto} == {"c", "top"}


@pytest.mark.parametrize(("magnets", "joints"), [(2, 0), (3, 3)])
def test_joints_are_assumed_only_if_the_level_depends_on_them(magnets, joints):
    """On a wall. Two parts may be held, but not three."""
    solids = {"wall": drilled(box(-60, 60, -60, 60, -12, 0), [(0, 0, 0)], 2.1)}
    solids["screw"] = screw(5, 10)
    solids |= {f"magnet{k}": box(20, 30, 15 * k, 15 * k + 9, 0, 3) for k in range(magnets)}
    plan = solve(product(solids, base="wall", up=(1, 0, 0)))
    assert (plan.status, plan.level) == ("conditional" if joints else "planned", "stable")
    assert [(a.kind, a.parts[1], a.by) for a in plan.assumptions] == [
        ("joint", "wall", "name")
    ] * joints
    assert len(plan.steps[-1].hold) == magnets - joints


def test_a_nut_goes_on_from_below_with_the_work_on_its_base():
    """It comes in beneath the flange, and then up the bolt."""
    solids = {k: v for k, v in coupling().items() if k in ("lower", "upper", "bolt0", "nut0")}
    plan = solve(product(solids, base="lower", up=(0, 0, 1)))
    assert order(plan) == ["upper", "bolt0", "nut0"]
    assert [len(step.path) for step in plan.steps] == [2, 2, 3]
    assert not any(step.hold for step in plan.steps)


def test_a_part_that_falls_in_a_turn_is_held_though_the_step_then_bonds_it(monkeypatch):
    """Under the other load it is one body with a larger part, which is no use to hold."""
    solids = {"base": box(0, 90, 0, 90, 0, 9), "small": box(0, 9, 0, 9, 9, 18)}
    solids["large"] = box(9, 60, 0, 60, 9, 18)
    stability = Stability(Bonds(liaisons(assemble(solids))))
    monkeypatch.setattr(stability, "_simulated", lambda island: 0b010 * (island.work == 0b011))
    joints = frozenset({(1, 2)})
    loads = [Load(work, 0b001, (0, 0, 1), 0.0, joints) for work in (0b111, 0b011)]
    assert stability.holds(loads, None, simulated=True) == 0b010
