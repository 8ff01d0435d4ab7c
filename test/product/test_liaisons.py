"""How each touching pair is classified, at several sizes and orientations."""

import pytest
from shapes import assemble, box, liaisons, rod

poses = pytest.mark.parametrize(("seed", "scale"), [(0, 1), (1, 0.5), (2, 3)])


def pinned(radius, seed, scale, sides=32, **settings):
    plate = box(-20, 20, -20, 20, 0, 12) - rod(5, -1, 13, 40)
    solids = {"plate": plate, "pin": rod(radius, 0, 20, sides) + rod(9, 20, 24)}
    return liaisons(assemble(solids, seed, scale, **settings)).liaisons[0, 1]


@poses
@pytest.mark.parametrize(
    ("radius", "sides", "kind"),
    [(4.9, 32, "sliding"), (5, 27, "sliding"), (5.01, 32, "press"), (5.5, 32, "press")],
)
def test_a_shaft_is_pressed_if_its_circle_is_larger_however_slightly(
    seed, scale, radius, sides, kind
):
    liaison = pinned(radius, seed, scale, sides)
    assert (liaison.kind, liaison.holds, liaison.clash) == (kind, kind == "press", None)


def test_only_a_screw_may_be_much_larger_than_its_hole():
    assert pinned(6.5, 1, 1).clash.depth == pytest.approx(1.5e-3, rel=0.05)
    screw = pinned(6.5, 1, 1, kinds={"pin": "screw"})
    assert (screw.kind, screw.clash) == ("thread", None)
    assert pinned(7.5, 1, 1, kinds={"pin": "screw"}).clash


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize(("depth", "clashes"), [(0.9, False), (1.1, True)])
def test_another_overlap_is_kept_up_to_a_millimetre(seed, depth, clashes):
    solids = {"low": box(0, 900, 0, 50, 0, 10), "high": box(20, 50, 10, 40, 10 - depth, 30)}
    liaison = liaisons(assemble(solids, seed, 1)).liaisons[0, 1]
    assert liaison.overlap.depth == pytest.approx(depth / 1000, rel=0.01)
    assert (liaison.kind, bool(liaison.clash)) == ("contact", clashes)


@poses
def test_bars_that_cross_edge_to_edge_have_their_true_depth(seed, scale):
    solids = {"x": box(-200, 200, -2, 2, 0, 4), "y": box(-2, 2, -200, 200, 3.7, 8)}
    overlap = liaisons(assemble(solids, seed, scale)).liaisons[0, 1].overlap
    assert overlap.depth == pytest.approx(0.3e-3 * scale, rel=0.01)


def test_a_declared_joint_holds_only_where_the_parts_touch():
    solids = {"a": box(0, 9, 0, 9, 0, 9), "b": box(0, 9, 0, 9, 9, 18), "c": box(0, 9, 0, 9, 18, 27)}
    graph = liaisons(assemble(solids, joints=(("a", "b"), ("a", "c"))))
    assert [(each.parts, each.kind) for each in graph.connections()] == [
        (("a", "b"), "declared"),
        (("b", "c"), "contact"),
    ]
