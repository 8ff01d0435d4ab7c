"""Sources as people export them, and the settings beside them."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation
from trimesh.transformations import translation_matrix

from zap.assembly.read import read_assembly
from zap.cli.main import main
from zap.errors import InputError

STEP = Path(__file__).parent / "pinned_plates.step"


def cube(z=0.0):
    return trimesh.creation.box([10, 10, 10]).apply_translation([0, 0, z])


def volume(part):
    return trimesh.Trimesh(part.placed.vertices, part.placed.faces).volume


def settings(folder, text):
    (folder / "assembly.yaml").write_bytes(text.encode())
    return read_assembly(folder)


@pytest.fixture
def stack(tmp_path):
    for level, name in enumerate(["007.stl", "no.obj", "ねじ 1.PLY", "ねじ 2.stl"]):
        kind = "stl_ascii" if level == 3 else name[-3:].lower()
        cube(10 * level).export(tmp_path / name, kind)
    (tmp_path / "._007.stl").write_bytes(b"left by macOS")
    return tmp_path


def test_a_folder_of_meshes(stack):
    assembly = read_assembly(stack, "cm")
    assert assembly.names == ("007", "no", "ねじ 1", "ねじ 2")
    assert assembly.size == pytest.approx(0.4)
    assert [volume(part) for part in assembly.parts] == pytest.approx([1e-3] * 4)


def test_units_are_never_guessed(stack):
    with pytest.raises(InputError, match=r"(?s)--units.*mm: 0.01 × 0.01 × 0.04 m.*in: 0.254"):
        read_assembly(stack)


def test_obj_with_a_concave_face_and_relative_indices(stack):
    corners = "".join(f"v {x} {y} 0\n" for x, y in [(2, 0), (2, 1), (1, 1), (1, 2), (0, 2), (0, 0)])
    text = f"\ufeff{corners}f -6 -5 -4 \\\n-3 -2 -1\nv 0 0 1\nv 1 0 1\nv 0 2 1\nf -3 -2 -1\n"
    (stack / "no.obj").write_bytes(text.replace("\n", "\r\n").encode())
    mesh = read_assembly(stack, "m").part("no").mesh
    assert trimesh.Trimesh(mesh.vertices, mesh.faces).area == pytest.approx(4)


def test_settings_as_people_save_them(stack):
    text = """\ufeffunits: mm
up: [0, 0, 2.]
base: 007
goal:
friction: 1e-1
densities: {"*": 1000, ねじ 1: 3e3}
ignore: broken.stl
groups: {screw: [ねじ*]}
joints: [[007, no]]
flex:
  - {parts: [no, ねじ 2], overlap: .4}
"""
    (stack / "broken.stl").touch()
    assembly = settings(stack, text.replace("\n", "\r\n"))
    assert assembly.names == ("007", "no", "screw")
    assert (assembly.up, assembly.base, assembly.friction) == ((0, 0, 1), "007", 0.1)
    assert assembly.part("screw").density == pytest.approx(2000)
    assert volume(assembly.part("screw")) == pytest.approx(2e-6)
    assert assembly.joints == (("007", "no"),)
    assert assembly.flex == (("no", "screw", 0.0004),)
    assert read_assembly(stack, "m").size == pytest.approx(40)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("frictoin: 1", "unknown key 'frictoin'. Did you mean 'friction'"),
        ("flex: [{parts: [007, no], overlp: 1}]", "Did you mean 'overlap'"),
        ("units: cm", "'units' is given twice"),
        ("base: 0077", "Did you mean '007'"),
        ("base: ねじ*", "must be one part"),
        ("friction: 0,5", "`friction` must be a number"),
        ("friction: -1", "friction"),
        ("up: [0, 0, 0]", "`up` must be a direction"),
        ("ignore: [*.stl]", "line 2.*in quotes"),
        ("joints: [007, no]", "two parts or more"),
        ("goal: " + "[" * 2000, "nested too deeply"),
    ],
    ids=lambda text: text[:20],
)
def test_mistakes_in_settings(stack, line, message):
    with pytest.raises(InputError, match=f"assembly.yaml: .*{message}"):
        settings(stack, f"units: mm\n{line}\n")


def test_asap_folder(tmp_path):
    state = [10, 0, 1e-3, 0.1, 0.2, 0.3]
    for name in "01":
        cube().export(tmp_path / f"{name}.obj")
    config = {"0": {"final_state": [0] * 6, "initial_state": None}, "1": {"final_state": state}}
    (tmp_path / "config.json").write_text(json.dumps(config, indent="\t"), "utf-8-sig")
    first, second = read_assembly(tmp_path, "cm").parts
    assert first.mesh is second.mesh
    assert second.pose.position == pytest.approx([0.1, 0, 1e-5])
    assert np.allclose(second.pose.rotation, Rotation.from_euler("xyz", state[3:]).as_matrix())
    cube().export(tmp_path / "2.obj")
    with pytest.raises(InputError, match=r"no `final_state` for 2\.obj"):
        read_assembly(tmp_path, "cm")


def test_gltf_nesting_instances_primitives_and_mirrors(tmp_path):
    for name, content in trimesh.exchange.gltf.export_gltf(trimesh.Scene(cube(1))).items():
        (tmp_path / name).write_bytes(content)
    header = json.loads((tmp_path / "model.gltf").read_text())
    whole = header["meshes"][0]["primitives"][0] | {"material": 0}
    indices = header["accessors"][whole["indices"]]
    header["accessors"].append(indices | {"count": 18, "byteOffset": 72})
    indices["count"] = 18
    halves = [whole, whole | {"indices": len(header["accessors"]) - 1}]
    header["meshes"] = [{"primitives": halves}, {"primitives": [whole | {"mode": 1}]}]
    header["materials"] = [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}}]
    header["nodes"] = [
        {"name": "pair", "children": [1, 2], "translation": [0, 0, 10]},
        {"name": "block", "mesh": 0},
        {"name": "block", "mesh": 0, "translation": [10, 0, 0]},
        {"name": "mirrored", "mesh": 0, "scale": [1, 1, -2]},
        {"name": "sketch", "mesh": 1},
    ]
    header["scenes"] = [{"nodes": [0, 3, 4]}]
    (tmp_path / "model.gltf").write_text(json.dumps(header))
    a, b, mirrored = read_assembly(tmp_path / "model.gltf", "m").parts
    assert (a.name, b.name, a.parents, mirrored.parents) == ("block~1", "block~2", ("pair",), ())
    assert a.mesh is b.mesh and a.color == pytest.approx((1, 0, 0))
    assert b.placed.vertices.mean(axis=0) == pytest.approx([10, 0, 11])
    assert mirrored.placed.vertices.mean(axis=0) == pytest.approx([0, 0, -2])
    assert [volume(a), volume(mirrored)] == pytest.approx([1000, 2000])
    assert settings(tmp_path, "{units: m, groups: [pair]}").names == ("pair", "mirrored")
    assert settings(tmp_path, "{units: m, joints: [block]}").joints == (("block~1", "block~2"),)


def test_3mf_units_and_colours(tmp_path):
    scene = trimesh.Scene()
    scene.add_geometry(cube(), geom_name="low")
    scene.add_geometry(cube(), geom_name="high", transform=translation_matrix([0, 0, 10]))
    scene.export(tmp_path / "plain.3mf")
    with zipfile.ZipFile(tmp_path / "plain.3mf") as archive:
        model = archive.read("3D/3dmodel.model").decode().replace("millimeter", "inch")
    blue = '<resources><basematerials id="99"><base displaycolor="#0000FF"/></basematerials>'
    model = model.replace("<resources>", blue).replace("<object ", '<object pid="99" pindex="0" ')
    with zipfile.ZipFile(tmp_path / "blue.3MF", "w") as archive:
        archive.writestr("3D/3dmodel.model", model)
    assembly = read_assembly(tmp_path / "blue.3MF")
    assert assembly.names == ("low", "high")
    assert assembly.size == pytest.approx(0.508)
    assert assembly.parts[0].color == (0, 0, 1)


def test_step_in_inches_with_a_two_body_part_and_a_curve(caplog):
    assembly = read_assembly(STEP)
    plate, _, first, second = assembly.parts
    assert assembly.names == ("plates body 1", "plates body 2", "pin~1", "pin~2")
    assert assembly.size == pytest.approx(0.0508)
    assert volume(plate) == pytest.approx(50.8 * 20 * 5e-9)
    assert first.mesh is second.mesh and first.parents == ("pins",)
    assert first.color == pytest.approx((1, 0, 0))
    middles = first.mesh.vertices[first.mesh.faces[:, :2]].mean(axis=1)
    wall = middles[np.ptp(first.mesh.vertices[first.mesh.faces][..., 2], axis=1) > 0]
    assert 0.008 - np.hypot(*wall[:, :2].T).min() < 3e-4 * assembly.size
    assert "sketch" in caplog.text
    assert read_assembly(STEP, "cm").size == pytest.approx(0.02)


def test_step_bodies_with_their_own_representations_are_read_alike(tmp_path):
    bodies = "".join(
        f"#9{body}=ADVANCED_BREP_SHAPE_REPRESENTATION('',(#{body}),#344);\n"
        f"#8{body}=SHAPE_REPRESENTATION_RELATIONSHIP('','',#43,#9{body});\n"
        for body in (44, 194)
    )
    text = STEP.read_text()
    assert "(#11,#44,#194),#344);" in text
    path = tmp_path / "部品.STP"
    path.write_text(text.replace("(#11,#44,#194),#344);", f"(#11),#344);\n{bodies}"))
    assembly = read_assembly(path)
    assert assembly.names == ("plates body 1", "plates body 2", "pin~1", "pin~2")
    assert volume(assembly.parts[0]) == pytest.approx(50.8 * 20 * 5e-9)


def test_zap_parts_prints_a_usable_settings_file(stack, capsys):
    assert main(["parts", str(stack)]) == 0
    assert "ねじ 1" in capsys.readouterr().out
    assert main(["parts", str(stack), "--units", "mm"]) == 0
    starter = capsys.readouterr().out
    assert settings(stack, starter).size == pytest.approx(0.04)
    for key in (
        "goal",
        "up",
        "base",
        "friction",
        "densities",
        "ignore",
        "groups",
        "joints",
        "flex",
    ):
        assert f"# {key}:" in starter
        settings(stack, starter.replace(f"# {key}:", f"{key}:"))
