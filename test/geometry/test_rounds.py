"""Shafts and holes are found, and measured, however the mesh lies."""

import numpy as np
import pytest
from hardware import insert, knurled, nut, ribbed, screw, spring, threaded, wood_screw
from manifold3d import CrossSection, Manifold
from shapes import assemble, box, ring, rod, thread, twisted

from zap.assembly.model import Mesh
from zap.assembly.pose import Pose
from zap.assembly.repair import concatenate
from zap.geometry.rounds import rounds_of

PLATE = box(-20, 20, -20, 20, 0, 6)


def mesh_of(solid):
    """A list of solids is left as shells that overlap."""
    solids = solid if isinstance(solid, list) else [solid]
    return concatenate([part.mesh for part in assemble(dict(enumerate(solids))).parts])


def found_in(mesh, seed):
    """The rounds of a turned, moved, scaled and shuffled copy, in the frame and mm of the first."""
    random = np.random.default_rng(seed)
    pose = Pose.exp(random.normal(size=6) * [0.1, 0.1, 0.1, 2, 2, 2] * bool(seed))
    scale = np.exp(random.uniform(-2, 3))
    vertices = (pose.apply(mesh.vertices) * scale).astype(np.float32).astype(float)
    return [
        type(r)(
            r.hole,
            pose.inverse().apply(r.start / scale) * 1e3,
            r.axis @ pose.rotation,
            *(1e3 / scale * size for size in (r.length, r.radius, r.root, r.lead)),
            r.knurled,
        )
        for r in rounds_of(Mesh(vertices, random.permutation(mesh.faces)))
    ]


def filleted_pin(sides):
    return (CrossSection.square((8, 10), True).offset(1, quality=sides)).revolve(sides)


def teardrop():
    return (CrossSection.circle(4, 48) + CrossSection.square((4, 4))).extrude(6)


def blended_boss():
    outline = CrossSection.circle(5, 64) + CrossSection.square((20, 3)).translate((0, -1.5))
    return outline.offset(2, quality=32).offset(-2, quality=32).extrude(6)


# Whether it is a hole, its radius and its length.
CASES = {
    "box": (PLATE, []),
    "hexagon": (rod(5, 0, 9, 6), []),
    "hexagon with turned corners": (rod(5, 0, 9, 6) ^ rod(4.8, 0, 9, 96), []),
    "heptagon": (rod(5, 0, 9, 7), [(False, 5, 9)]),
    "fine": (rod(5.01, 0, 90, 360), [(False, 5.01, 90)]),
    "tube": (rod(5, 0, 0.5) - rod(3, -1, 9, 11), [(False, 5, 0.5), (True, 3, 0.5)]),
    "half": (rod(5, 0, 9) ^ box(0, 9, -9, 9, 0, 9), []),
    "slot": (PLATE - (rod(3, 0, 6) + rod(3, 0, 6).translate((2, 0, 0))).hull(), []),
    "D": (rod(2.5, 0, 20) - box(2, 9, -9, 9, -1, 30), [(False, 2.5, 20)]),
    "keyway": (PLATE - rod(5, 0, 6) - box(0, 7, -1.5, 1.5, 0, 6), [(True, 5, 6)]),
    "split clamp": (PLATE - rod(5, 0, 6) - box(-15, 30, -1, 1, 0, 6), [(True, 5, 6)]),
    "teardrop": (PLATE - teardrop(), [(True, 4, 6)]),
    "drafted": (Manifold.cylinder(10, 5.2, 4.8, 40), [(False, 5, 10)]),
    "cone": (Manifold.cylinder(10, 7, 4, 40), []),
    "skew triangles": (CrossSection.circle(5, 24).extrude(3, 0, 7.5), [(False, 5, 3)]),
    "slight step": (rod(5, 0, 5) + rod(5.01, 5, 9), [(False, 5.01, 4), (False, 5, 5)]),
    "fillets": (filleted_pin(32), [(False, 5, 10)]),
    "fine fillets": (filleted_pin(128), [(False, 5, 10)]),
    "blended boss": (blended_boss(), [(False, 4.998, 6)]),
    "ball": (CrossSection.circle(5, 30).rotate(90).revolve(32), []),
    "O-ring": (ring(10, 1), []),
    "clevis": (PLATE - rod(2, 0, 6) - box(-9, 9, -9, 9, 2, 4), [(True, 2, 2), (True, 2, 2)]),
    "cross hole": (
        rod(5, -9, 9) - rod(1.5, -9, 9).rotate((90, 0, 10)),
        [(False, 5, 18), (True, 1.5, 9.98)],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_cylinders(name):
    solid, expected = CASES[name]
    for seed in range(4):
        found = found_in(mesh_of(solid), seed)
        assert [r.hole for r in found] == [hole for hole, _, _ in expected]
        assert [r.radius for r in found] == pytest.approx([e[1] for e in expected], rel=3e-4)
        assert [r.length for r in found] == pytest.approx([e[2] for e in expected], rel=1e-2)
        assert not any(r.lead or r.knurled for r in found)


def test_holes_at_any_slant():
    turns = np.random.default_rng(1).uniform(-25, 25, (36, 3))
    solid = box(-10, 110, -10, 110, -3, 3)
    for k, turn in enumerate(turns):
        solid -= rod(2, -9, 9, 20).rotate(turn).translate((k // 6 * 20, k % 6 * 20, 0))
    assert [r.radius for r in found_in(mesh_of(solid), 1)] == pytest.approx([2] * 36, rel=3e-4)


def test_place_and_flats():
    (pin,) = found_in(mesh_of(rod(5, 2, 9, 12).translate((3, 4, 0))), 2)
    ends = sorted([pin.start.tolist(), pin.end.tolist()], key=lambda end: end[2])
    assert np.allclose(ends, [[3, 4, 2], [3, 4, 9]], atol=1e-3)
    assert pin.root == pytest.approx(5 * np.cos(np.pi / 12), rel=1e-4)
    pose = Pose.exp(np.arange(6.0))
    assert np.allclose(pin.moved(pose).end, pose.apply(pin.end))


def test_open_and_sloppy():
    mesh = mesh_of(rod(5, 0, 9))
    walls = mesh.faces[np.ptp(mesh.vertices[mesh.faces][..., 2], axis=1) > 0]
    noise = np.random.default_rng(0).uniform(-5e-6, 5e-6, mesh.vertices.shape)
    for vertices, faces in [(mesh.vertices, walls[2:]), (mesh.vertices + noise, mesh.faces)]:
        (pin,) = found_in(Mesh(vertices, faces), 1)
        assert (pin.radius, pin.length) == pytest.approx((5, 9), rel=2e-3)


def test_a_mesh_is_measured_once():
    mesh = mesh_of(rod(5, 0, 9))
    assert rounds_of(mesh) is rounds_of(mesh)


def square_thread():
    tooth = CrossSection.circle(8, 32) ^ CrossSection.square((9, 18)).translate((0, -9))
    return twisted(CrossSection.circle(6, 32) + tooth, 0, 20, 4)


# Whether it is a hole, its crest and root radii, its length, and how far a turn takes it.
THREADS = {
    "M3 screw": (lambda: screw(3, 8, thread=True), (False, 1.5, 1.229, 8, 0.5)),
    "M8 nut": (lambda: nut(8, thread=True), (True, 3.323, 4, 6.4, 1.25)),
    "long": (lambda: threaded(4, 0, 50, sides=16, per_turn=16), (False, 2, 1.621, 50, 0.7)),
    "with a keyway": (
        lambda: threaded(6, 0, 5) - box(1.5, 9, -1, 1, -1, 9),
        (False, 3, 2.459, 5, 1),
    ),
    "fine": (lambda: threaded(30, 0, 4, 0.75), (False, 15, 14.594, 4, 0.75)),
    "left-handed": (lambda: threaded(10, 0, 9, -1.5), (False, 5, 4.188, 9, -1.5)),
    "four starts": (lambda: threaded(8, 0, 20, 2, 4, 16, 16), (False, 4, 2.917, 20, 8)),
    "no helical edges": (lambda: threaded(6, 0, 8, per_turn=23), (False, 3, 2.459, 8, 1)),
    "round": (lambda: thread(8, 0, 12, 6), (False, 9, 7, 12, 6)),
    "round, in a block": (lambda: PLATE - thread(8, -1, 7, 4), (True, 7, 9, 6, 4)),
    "pleated, in a block": (lambda: PLATE - thread(8, -1, 7, -3), (True, 7, 9, 6, -3)),
    "square": (square_thread, (False, 8, 6, 20, 4)),
    "sunk coil": (
        lambda: [rod(6, 0, 18), spring(15, 3, 18, 3)],
        (False, 7.5, 6, 18, 5),
    ),
}


@pytest.mark.parametrize("name", THREADS)
def test_threads(name):
    solid, (hole, crest, root, length, advance) = THREADS[name]
    mesh = mesh_of(solid())
    for seed in range(2):
        (found,) = [r for r in found_in(mesh, seed) if r.lead]
        assert found.hole == hole
        assert found.radius == pytest.approx(crest, rel=5e-3 if hole else 1e-3)
        assert found.root == pytest.approx(root, rel=1e-2)
        assert found.length == pytest.approx(length, abs=0.2 * abs(advance))
        assert abs(2 * np.pi * found.lead / advance - 1) * length < 0.02
        assert np.abs([found.start[:2], found.end[:2]]).max() < 0.015


def test_a_thread_replaces_its_crest_but_not_the_shank():
    found = found_in(mesh_of(threaded(6, 0, 8) + rod(3, 8, 14)), 1)
    assert sorted((round(r.length), bool(r.lead)) for r in found) == [(6, False), (8, True)]


def test_each_tapped_hole_of_a_block():
    tap = threaded(5, -1, 7)
    block = PLATE - tap.translate((9, 0, 0)) - tap.translate((-5, 3, 0)) - rod(1, -1, 7)
    leads = sorted(2 * np.pi * r.lead for r in found_in(mesh_of(block), 1))
    assert leads == pytest.approx([0, 0.8, 0.8], abs=2e-3)


def test_a_short_thread_with_pleated_faces():
    (found,) = found_in(mesh_of(thread(8, 0, 12, -6)), 1)
    assert (found.radius, 2 * np.pi * found.lead) == pytest.approx((9, -6), rel=1e-2)


def test_a_coil_off_its_cylinders_axis():
    mesh = mesh_of([rod(10, 0, 25).translate((1, 0, 0)), spring(24, 4, 22, 2)])
    (found,) = [r for r in found_in(mesh, 1) if r.lead]
    assert (found.radius, 2 * np.pi * found.lead) == pytest.approx((12, 9), rel=1e-3)


def test_a_pointed_thread():
    (found,) = [r for r in found_in(mesh_of(wood_screw(4, 20)), 1) if r.lead]
    assert (found.radius, 2 * np.pi * found.lead) == pytest.approx((2, 1.8), rel=2e-3)


def test_what_only_looks_like_a_thread():
    grooves = sum((ring(5, 0.4).translate((0, 0, z)) for z in range(1, 9)), Manifold())
    elbow = (ring(9, 6) - ring(9, 5)) ^ box(0, 20, 0, 20, -9, 9)
    for solid in (rod(5, 0, 9) - grooves, spring(10, 1, 20, 6), elbow):
        assert not any(r.lead for r in found_in(mesh_of(solid), 1))


def test_knurls():
    bands = [r for r in found_in(mesh_of(insert(3)), 1) if r.knurled]
    assert np.allclose([(r.radius, r.root, r.length) for r in bands], [(2.39, 2.15, 1.2)] * 2, 0.01)
    (ribs,) = found_in(mesh_of(knurled(4, 0, 30, teeth=12)), 2)
    assert ribs.knurled and (ribs.radius, ribs.length) == pytest.approx((4, 30), rel=1e-3)


def test_a_thread_drawn_as_rings_has_an_envelope():
    for solid, expected in [
        (ribbed(6, 0, 6), (False, 3, 2.46, 6)),
        (PLATE - ribbed(6, -1, 7), (True, 2.46, 3, 6)),
    ]:
        (found,) = found_in(mesh_of(solid), 1)
        assert found.knurled and not found.lead
        assert (found.hole, found.radius, found.root, found.length) == pytest.approx(expected, 1e-3)


def test_a_circle_of_holes_is_no_knurl():
    holes = [rod(1, -1, 9).translate((17, 0, 0)).rotate((0, 0, 20 * k)) for k in range(18)]
    found = found_in(mesh_of(rod(20, 0, 5) - sum(holes, Manifold())), 1)
    assert len(found) == 19 and not any(r.knurled for r in found)
