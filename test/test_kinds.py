"""Standard parts are known by their shape, wherever they lie, and their lookalikes are not."""

import numpy as np
import pytest
from hardware import (
    bearing,
    circlip,
    dowel,
    hexagon,
    insert,
    knurled,
    nut,
    o_ring,
    recess,
    ribbed,
    screw,
    spring,
    threaded,
    turned,
    washer,
    wood_screw,
)
from shapes import assemble, box, ring, rod

import zap
from zap.assembly.model import Assembly, Mesh, Part
from zap.assembly.pose import Pose
from zap.product.kinds import recognised, standard_part
from zap.product.kinds.names import common_name, named_kinds


def part_of(solid, name="x", seed=0, **fields):
    """Any seed but 0 turns and moves the mesh itself, as a folder of STL files has it."""
    mesh = assemble({name: solid}).parts[0].mesh
    random = np.random.default_rng(seed)
    pose = Pose.exp(random.normal(size=6) * [0.1, 0.1, 0.1, 2, 2, 2] * bool(seed))
    return Part(name, Mesh(pose.apply(mesh.vertices), random.permutation(mesh.faces)), **fields)


def known(*parts):
    return [(part.kind, part.label) for part in recognised(Assembly("test", parts)).parts]


def plain_wood_screw():
    outline = (0, -20), (1.75, -15), (1.75, -1.8), (3.5, 0), (0, 0)
    return turned(*outline) - recess("cross", 3.5, 0)


STANDARD = [
    ("screw", "M2×4 socket screw", lambda: screw(2, 4)),
    ("screw", "M3×8 socket screw", lambda: screw(3, 8, thread=True)),
    ("screw", "M20×150 socket screw", lambda: screw(20, 150)),
    ("screw", "M5×6 button screw", lambda: screw(5, 6, "button")),
    ("screw", "M4×12 button screw", lambda: screw(4, 12, "button", "torx")),
    ("screw", "M2.5×10 pan screw", lambda: screw(2.5, 10, "pan", "cross")),
    ("screw", "M6×20 pan screw", lambda: screw(6, 20, "pan", "slot")),
    ("screw", "M3×6 countersunk screw", lambda: screw(3, 6, "countersunk")),
    ("screw", "M4×10 countersunk screw", lambda: screw(4, 10, "countersunk", "cross", True)),
    ("screw", "M8×30 hex screw", lambda: screw(8, 30, "hex")),
    ("screw", "M12×16 hex screw", lambda: screw(12, 16, "hex", thread=True)),
    ("screw", "M3×3 set screw", lambda: screw(3, 3, "set")),
    ("screw", "M6×8 set screw", lambda: screw(6, 8, "set", thread=True)),
    ("screw", "M4×25 countersunk self-tapping screw", lambda: wood_screw(4, 25)),
    ("screw", "M4×10 socket screw", lambda: screw(4, 10) - (rod(3, -11, 0) - rod(1.6, -11, 0))),
    ("screw", "M4×10 thumb screw", lambda: rod(2, -10, 0) + knurled(8, 0, 3.5)),
    ("screw", "#6×12.7 pan screw", lambda: screw(3.505, 12.7, "pan", "cross")),
    ("screw", "M3×9 socket screw", lambda: screw(3, 0.1) + ribbed(3, -9, 0)),
    ("screw", "M3.5×20 countersunk screw", plain_wood_screw),
    ("nut", "M6 nut", lambda: hexagon(10, 0, 5) - ribbed(6, -1, 6)),
    ("nut", "M8 flange nut", lambda: nut(8) + turned((4, 0), (9, 0), (9, 1), (4, 3))),
    ("nut", "M2 nut", lambda: nut(2)),
    ("nut", "M3 nut", lambda: nut(3, thread=True)),
    ("nut", "M20 nut", lambda: nut(20)),
    ("nut", "M5 nut", lambda: hexagon(8, 0, 4) - rod(2.07, -1, 5)),
    ("nut", "M4 square nut", lambda: nut(4, "square")),
    ("nut", "M6 nyloc nut", lambda: nut(6, "nyloc")),
    ("nut", "M4 T-nut", lambda: nut(4, "T")),
    ("nut", "M5 T-nut", lambda: nut(5, "T", thread=True)),
    ("washer", "M3 washer", lambda: washer(3)),
    ("washer", "M12 washer", lambda: washer(12)),
    ("washer", "M5 spring washer", lambda: washer(5) - box(0, 9, -0.2, 0.2, -1, 9)),
    ("insert", "M3 threaded insert", lambda: insert(3)),
    ("insert", "M5 threaded insert", lambda: insert(5, thread=True)),
    ("pin", "3×12 pin", lambda: dowel(3, 12)),
    ("pin", "8×40 pin", lambda: knurled(4, 0, 40, teeth=16)),
    ("pin", "4×20 pin", lambda: rod(2, -20, 0) + rod(3.5, 0, 2)),
    ("ring", "9.6 mm retaining ring", lambda: circlip(10)),
    ("ring", "24 mm retaining ring", lambda: circlip(25)),
    ("ring", "5×1.5 O-ring", lambda: o_ring(5, 1.5)),
    ("ring", "60×3 O-ring", lambda: o_ring(60, 3)),
    ("spring", "6×20 spring", lambda: spring(6, 0.6, 20, 8)),
    ("spring", "20×15 spring", lambda: spring(20, 2, 15, 3)),
    ("bearing", "608 bearing", lambda: bearing(8, 22, 7)),
    ("bearing", "MR105 bearing", lambda: bearing(5, 10, 4)),
    ("bearing", "6204 bearing", lambda: rod(23.5, 0, 14) - rod(10, -1, 15)),
]


@pytest.mark.parametrize(("kind", "label", "solid"), STANDARD, ids=[row[1] for row in STANDARD])
def test_known_by_shape_alone(kind, label, solid):
    solid = solid()
    for seed in (0, len(label)):
        assert known(part_of(solid, "Body1", seed)) == [(kind, label)]


LOOKALIKES = {
    "box": lambda: box(0, 9, 0, 5, 0, 3),
    "magnet": lambda: rod(3, 0, 3),
    "spacer": lambda: rod(4, 0, 10) - rod(2.5, -1, 11),
    "bush": lambda: rod(5, 0, 4) - rod(2.5, -1, 11),
    "flanged bush": lambda: rod(3, -8, 0) + rod(5, 0, 2) - rod(2, -9, 9),
    "standoff": lambda: hexagon(5.5, 0, 15) + rod(1.5, -6, 0) - rod(1.25, 9, 16),
    "nozzle": lambda: screw(6, 7, "hex") - rod(1, -9, 9),
    "leg": lambda: threaded(12, -14, 0) + rod(15, 0, 90),
    "square leg": lambda: threaded(10, -9, 0) + box(-9, 9, -9, 9, 0, 60),
    "knob": lambda: threaded(8, -9, 0) + knurled(20, 0, 15),
    "knob with a socket": lambda: rod(4, -20, 0) + rod(20, 0, 12) - recess("hex socket", 8, 12),
    "wheel on its axle": lambda: rod(2.5, -20, 0) + rod(15, 0, 8),
    "pinion": lambda: knurled(11, 0, 8) - rod(2.5, -1, 9),
    "plate with a hole": lambda: box(-6, 6, -6, 6, 0, 3) - rod(1.5, -1, 9),
    "angle": lambda: box(-6, 6, -6, 6, 0, 2) + box(4, 6, -6, 6, 0, 8) - rod(1.5, -1, 9),
    "flange": lambda: washer(12) - rod(1, -1, 9).translate((9, 0, 0)),
    "tyre": lambda: ring(30, 8),
    "ball": lambda: turned(*[(5 * np.sin(t), -5 * np.cos(t)) for t in np.linspace(0, np.pi, 17)]),
    "long rod": lambda: rod(4, 0, 300),
}


@pytest.mark.parametrize("name", LOOKALIKES)
def test_lookalikes(name):
    solid = LOOKALIKES[name]()
    for seed in range(2):
        assert known(part_of(solid, name, seed)) == [("other", name)]


@pytest.mark.parametrize(
    ("head", "drive", "size", "diameter", "height"),
    [
        ("socket", "hex socket", 4, 8.5, 5),
        ("button", "torx", 4.64, 9.5, 2.75),
        ("pan", "slot", 1.2, 9.5, 3.5),
        ("countersunk", "hex socket", 4, 10, 2.5),
        ("hex", "external hex", 8, 9.24, 3.25),
        ("set", "hex socket", 2.5, 0, 0),
    ],
)
def test_a_screw_is_measured_in_the_assembly_frame(head, drive, size, diameter, height):
    pose = Pose.exp(np.array([0.1, 0.2, 0.3, 1, 2, 3]))
    found = standard_part(part_of(screw(5, 16, head, drive), pose=pose))
    top = 0 if head == "countersunk" else height
    assert (found.kind, found.thread, found.drive) == ("screw", "M5", drive)
    assert found.axis == pytest.approx(pose.rotation[:, 2])
    ends = pose.apply(np.array([[0, 0, -0.016], [0, 0, top / 1000]]))
    assert np.allclose([found.tip, found.head], ends, atol=2e-5)
    sizes = found.diameter, found.length, found.head_diameter, found.head_height, found.drive_size
    assert np.array(sizes) * 1000 == pytest.approx([5, 16, diameter, height, size], rel=0.02)


def test_a_name_decides_only_what_the_shape_leaves_open():
    headed, tube = rod(2, -20, 0) + rod(3.5, 0, 2), rod(5, 0, 4) - rod(2.5, -1, 9)
    assert known(part_of(headed, "M4x20 SHCS")) == [("screw", "M4×20 screw")]
    assert known(part_of(tube, "MR105-2RS")) == [("bearing", "MR105 bearing")]
    assert known(part_of(dowel(3, 12), "axle:1")) == [("pin", "axle")]
    assert known(part_of(box(0, 9, 0, 5, 0, 3), "M3 screw")) == [("other", "M3 screw")]
    assert known(part_of(screw(3, 8), "M5 nut")) == [("screw", "M3×8 socket screw")]
    assert known(part_of(screw(3, 8), "hinge pin")) == [("screw", "M3×8 socket screw")]


def test_the_users_word_is_kept():
    headed = part_of(rod(2, -20, 0) + rod(3.5, 0, 2), kind="screw")
    assert known(headed) == [("screw", "M4×20 screw")]
    assert standard_part(headed).axis == pytest.approx((0, 0, 1))
    odd = part_of(box(0, 9, 0, 5, 0, 3), kind="nut", label="the odd one")
    assert known(odd) == [("nut", "the odd one")] and standard_part(odd) is None


def test_identical_parts_share_a_label_and_mirror_images_do_not():
    solid = box(0, 30, 0, 5, 0, 3) + box(0, 5, 0, 20, 0, 3) + box(25, 30, 0, 5, 0, 9)
    copies = [part_of(solid, f"arm_{k}", seed=k) for k in (1, 2)]
    labels = [label for _, label in known(*copies, part_of(solid.mirror((1, 0, 0)), "left v2:1"))]
    assert labels == ["arm", "arm", "left"]


@pytest.mark.parametrize(
    ("names", "label"),
    [
        (["Fan Cage v3:1~2"], "Fan Cage"),
        (["Wiper (1) (1):1"], "Wiper"),
        (["Lid-1", "Lid-2"], "Lid"),
        (["plate<2>", "plate.001"], "plate"),
        (["left_leg", "right_leg"], "leg"),
        (["Arm 2020"], "Arm 2020"),
        (["7", "12"], "12"),
        (["(1)"], "(1)"),
    ],
)
def test_labels_lose_the_noise(names, label):
    assert common_name(names) == label


@pytest.mark.parametrize(
    ("name", "kinds"),
    [
        ("01_cylinder_DIN912~1", {"screw"}),
        ("M3x8", {"screw"}),
        ("M3_Hexnut:1", {"nut"}),
        ("608-2RS", {"bearing"}),
        ("DIN 9120", set()),
        ("nut_holder", set()),
        ("walnut spindle", set()),
    ],
)
def test_what_names_say(name, kinds):
    assert named_kinds(name) == kinds


def test_a_plan_has_kinds_and_labels():
    parts = zap.plan("example:stool").assembly.parts
    assert all(part.label for part in parts)
    assert len({part.label for part in parts}) < len(parts)
