"""Features with known answers, on meshes at random poses and scales, rounded as an STL is."""

import numpy as np
import pytest
from manifold3d import CrossSection, Manifold
from scipy.spatial.transform import Rotation

from zap.assembly.model import Mesh
from zap.geometry.features import measure
from zap.geometry.features.copies import Corners


def box(size, at=(0, 0, 0)):
    return Manifold.cube(size, center=True).translate(at)


def rod(diameter, length, at=(0, 0, 0), turn=(0, 0, 0), sides=40):
    solid = Manifold.cylinder(length, diameter / 2, diameter / 2, sides, center=True)
    return solid.rotate(turn).translate(at)


class Thrown:
    """Measures a solid, and reports in the frame and units that it was drawn in."""

    def __init__(self, solid, seed=0):
        random = np.random.default_rng(seed)
        self.scale = 10 ** random.uniform(-4, -2)
        self.turn, self.shift = Rotation.random(random_state=seed), random.uniform(-50, 50, 3)
        raw = solid.to_mesh64()
        vertices = (self.turn.apply(np.array(raw.vert_properties)) + self.shift) * self.scale
        faces = np.array(raw.tri_verts, dtype=np.int64)
        self.mesh = Mesh(vertices.astype(np.float32).astype(np.float64), faces)
        self.shape = measure(self.mesh)

    def all(self, kind):
        return [feature for feature in self.shape.features if feature.kind == kind]

    def sizes(self, feature):
        sizes = np.array([feature.length, feature.diameter or feature.width, feature.depth])
        return pytest.approx(tuple(sizes / self.scale), abs=2e-3)

    def origin(self, feature):
        point = self.shape.frame.apply(np.array(feature.origin)) / self.scale - self.shift
        return pytest.approx(tuple(self.turn.inv().apply(point)), abs=2e-3)

    def axis(self, feature):
        return self.turn.inv().apply(self.shape.frame.rotation @ feature.axis)


@pytest.fixture(params=range(3))
def throw(request):
    return lambda solid: Thrown(solid, request.param)


def test_a_counterbore_is_a_blind_hole_over_a_through_hole(throw):
    part = throw(box((80, 50, 20)) - rod(12, 16, (10, 5, 10)) - rod(6, 40, (10, 5, 0)))
    wide, narrow = part.all("hole")
    assert (part.sizes(wide), part.origin(wide)) == ((12, 12, 8), (10, 5, 10))
    assert part.axis(wide) == pytest.approx((0, 0, 1), abs=1e-4)
    assert wide.ends == ("+z",)  # the bored side is the lighter one
    assert (part.sizes(narrow), sorted(narrow.ends)) == ((6, 6, 12), ["+z", "-z"])


def test_splayed_holes_have_their_own_axes_and_depths(throw):
    seat = rod(150, 20)
    for angle in (0, 120, 240):
        seat -= rod(16, 60, (45, 0, 0), (0, 25, 0)).rotate((0, 0, angle))
    part = throw(seat)
    holes, cosine = part.all("hole"), np.cos(np.radians(25))
    assert [part.sizes(hole) for hole in holes] == [(16, 16, 20 / cosine)] * 3
    assert [abs(part.axis(hole)[2]) for hole in holes] == pytest.approx([cosine] * 3, 1e-4)


def test_a_stepped_shaft_with_a_chamfer_and_a_cross_hole(throw):
    tip = Manifold.cylinder(1, 4, 3, 40).translate((0, 0, 30))
    shaft = rod(20, 40, (0, 0, -20)) + rod(8, 30, (0, 0, 15)) + tip
    part = throw(shaft - rod(5, 30, (0, 0, -20), (90, 0, 0)))
    body, pin = part.all("shaft")
    assert (part.sizes(body), len(body.ends)) == ((20, 20, 40), 2)
    assert (part.sizes(pin), part.origin(pin), pin.ends) == ((8, 8, 30), (0, 0, 30), ("+x",))
    assert [hole.diameter / part.scale for hole in part.all("hole")] == [pytest.approx(5, 1e-3)]
    assert not part.all("tenon")


def test_a_tenon_flush_with_two_sides_and_pierced_by_a_peg(throw):
    rail = box((100, 40, 24)) + box((30, 40, 8), (65, 0, 0))
    part = throw(rail - rod(6, 40, (65, 0, 0)))
    (tenon,) = (each for each in part.all("tenon") if len(each.ends) == 1)
    assert (part.sizes(tenon), part.origin(tenon)) == ((40, 8, 30), (80, 0, 0))


@pytest.mark.parametrize(
    ("section", "size"),
    [
        (CrossSection.square((14, 6), center=True), (14, 6)),
        (CrossSection.circle(8, 6), (16, 8 * 3**0.5)),
        (CrossSection.square((20, 4), center=True).offset(3), (26, 10)),
        (CrossSection([[(0, 0), (16, 0), (16, 4), (4, 4), (4, 10), (0, 10)]]), (16, 10)),
    ],
)
def test_tilted_pockets_and_tenons_of_any_section(throw, section, size):
    prism = section.extrude(30).rotate((20, 0, 35))
    pocket, peg = throw(box((90, 70, 30)) - prism), throw(box((90, 70, 30)) + prism)
    for part, kind in ((pocket, "pocket"), (peg, "tenon")):
        (found,) = (each for each in part.all(kind) if len(each.ends) == 1)
        assert np.array([found.length, found.width]) / part.scale == pytest.approx(size, 1e-3)
        assert part.axis(found)[2] == pytest.approx(np.cos(np.radians(20)), abs=1e-4)
        area = CrossSection([np.array(found.outline) / part.scale]).area()
        assert area == pytest.approx(section.area(), rel=1e-3)


def test_a_tapered_tenon_is_measured_half_way(throw):
    peg = CrossSection.square((12, 12), center=True).extrude(20, scale_top=(0.75, 0.75))
    part = throw(box((60, 40, 10), (0, 0, -5)) + peg)
    (tenon,) = (each for each in part.all("tenon") if each.taper)
    assert part.sizes(tenon) == (10.5, 10.5, 20)
    assert tenon.taper == pytest.approx(np.arctan(1.5 / 20), abs=1e-3)


def test_a_groove_is_a_slot_but_a_pocket_is_not(throw):
    part = throw(box((100, 60, 20)) - box((6, 80, 16), (20, 0, 10)) - box((9, 9, 9), (-20, 0, 10)))
    (slot,) = part.all("slot")
    assert (part.sizes(slot), part.origin(slot)) == ((60, 6, 8), (20, 0, 10))


def test_a_board_has_six_flats_however_it_is_triangulated(throw):
    part = throw(box((100, 60, 20)).refine(5))
    sizes = [(100, 60, 0), (100, 20, 0), (60, 20, 0)]
    assert [part.sizes(flat) for flat in part.all("flat")] == sorted(sizes * 2, reverse=True)
    assert len({flat.ends for flat in part.all("flat")}) == 6
    assert part.shape.volume == pytest.approx(120_000 * part.scale**3, rel=1e-5)
    assert [part.sizes(tenon) for tenon in part.all("tenon")] == [(60, 20, 100)]


def test_a_ball_and_a_sealed_cavity_offer_nothing(throw):
    assert throw(Manifold.sphere(10, 48)).shape.features == ()
    assert not throw(box((30, 30, 30)) - box((9, 8, 7))).all("pocket")


def test_an_open_mesh_has_no_volume():
    whole = Thrown(box((80, 50, 20)) - rod(6, 40)).mesh
    assert measure(Mesh(whole.vertices, whole.faces[1:])).volume is None
    triangle = measure(Mesh(np.eye(3), np.array([[0, 1, 2]])))
    assert (triangle.volume, triangle.size[2]) == (None, 0)


@pytest.mark.parametrize(
    "solid",
    [
        box((10, 10, 10)),
        rod(10, 50),
        rod(30, 30, sides=6),
        Manifold.sphere(10, 16),
        box((50, 30, 10)) - rod(5, 20, (10, 5, 0)),
        rod(40, 5) + rod(4, 20, (10, 0, 10), (0, 15, 0)),
    ],
)
def test_the_canonical_frame_moves_with_the_part(solid):
    first, *others = (Thrown(solid, seed) for seed in range(5))

    def corners(part):
        return part.shape.frame.inverse().apply(part.mesh.vertices) / part.scale

    for other in others:
        assert corners(other) == pytest.approx(corners(first), abs=2e-3)


def test_copies_are_found_in_any_order_but_mirror_images_are_not():
    mesh = Thrown(box((50, 30, 10)) - rod(5, 8, (10, 5, 4))).mesh
    order = np.random.default_rng(0).permutation(len(mesh.vertices))
    moved = Rotation.random(random_state=1).apply(mesh.vertices) + 0.1
    pose = Corners(mesh).onto(Corners(Mesh(moved[order], np.argsort(order)[mesh.faces])))
    assert pose.apply(mesh.vertices) == pytest.approx(moved)
    assert Corners(mesh).onto(Corners(Mesh(-mesh.vertices, mesh.faces[:, ::-1]))) is None
