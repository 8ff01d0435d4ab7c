"""Mesh formats as modellers, slicers and data sets write them."""

import json
import zipfile

import numpy as np
import pytest
import trimesh

from zap import InputError
from zap.assembly.read import read_assembly

CORE = "http://schemas.microsoft.com/3dmanufacturing/core/2015/02"
RELATIONS = (
    '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
    '<Relationship Target="/3D/3dmodel.model" Id="r" '
    'Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>'
)


def cube(side=10.0, z=0.0):
    return trimesh.creation.box([side] * 3).apply_translation([0, 0, z])


def volumes(assembly):
    meshes = {part.name: part.mesh for part in assembly.parts}
    return {n: round(trimesh.Trimesh(m.vertices, m.faces).volume * 1e9) for n, m in meshes.items()}


def obj(path, headings):
    """Two cubes, with lines before some of their 24 triangles."""
    mesh = cube() + cube(4, 7)
    lines = [f"v {x} {y} {z}" for x, y, z in mesh.vertices]
    for index, (a, b, c) in enumerate(mesh.faces + 1):
        lines += [headings.get(index, ""), f"f {a} {b} {c}"]
    path.write_bytes("\n".join(lines).encode("latin-1") + b"\n")
    return path


@pytest.mark.parametrize(
    ("headings", "names"),
    [
        ({0: "o big block", 6: "g top", 12: "o cap\ng red", 18: "g blue"}, ("big block", "cap")),
        ({0: "g block", 12: "g cap"}, ("block", "cap")),
        ({0: "o Körper", 12: "o Körper"}, ("K\ufffdrper~1", "K\ufffdrper~2")),
    ],
)
def test_an_obj_alone_is_split_into_its_objects(tmp_path, headings, names):
    assembly = read_assembly(obj(tmp_path / "a.obj", headings), "mm")
    assert volumes(assembly) == dict(zip(names, (1000, 64), strict=True))


def test_groups_of_faces_are_no_parts_and_nor_are_objects_in_a_folder(tmp_path):
    with pytest.raises(InputError, match="a single part"):
        read_assembly(obj(tmp_path / "a.obj", {0: "g top", 6: "g rest"}), "mm")
    obj(tmp_path / "b.obj", {0: "o block", 12: "o cap"})
    assert volumes(read_assembly(tmp_path, "mm")) == {"a": 1064, "b": 1064}


def test_translation_json_places_the_parts(tmp_path):
    for name in "01":
        cube().export(tmp_path / f"{name}.obj")
    (tmp_path / "translation.json").write_text('{"0": [0, 0, 5], "1": [1, 0, 15]}')
    assert read_assembly(tmp_path, "mm").part("1").pose[:3] == pytest.approx((0.001, 0, 0.015))
    (tmp_path / "translation.json").write_text('{"0": [0, 0, 5]}')
    with pytest.raises(InputError, match=r"no translation for 1\.obj"):
        read_assembly(tmp_path, "mm")


def scene(scale=0.001):
    return trimesh.Scene({"block": cube().apply_scale(scale), "cap": cube(4, 7).apply_scale(scale)})


def test_draco(tmp_path):
    content = scene().export(file_type="glb", extension_draco=True)
    assert b"KHR_draco_mesh_compression" in content
    (tmp_path / "a.glb").write_bytes(content)
    assert volumes(read_assembly(tmp_path / "a.glb")) == {"block": 1000, "cap": 64}


@pytest.mark.parametrize(("normalized", "scale"), [(True, 0.005), (False, 0.005 / 32767)])
def test_quantised_positions_in_a_buffer_with_a_percent_encoded_name(tmp_path, normalized, scale):
    mesh, padded = cube(2), np.zeros((8, 4), "<i2")
    padded[:, :3] = 32767 * mesh.vertices
    (tmp_path / "my ü.bin").write_bytes(padded.tobytes() + mesh.faces.astype("<u2").tobytes())
    positions = {"componentType": 5122, "normalized": normalized, "type": "VEC3", "count": 8}
    document = {
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_mesh_quantization"],
        "extensionsRequired": ["KHR_mesh_quantization"],
        "buffers": [{"uri": "my%20%C3%BC.bin", "byteLength": 136}],
        "bufferViews": [
            {"buffer": 0, "byteLength": 64, "byteStride": 8},
            {"buffer": 0, "byteOffset": 64, "byteLength": 72},
        ],
        "accessors": [
            {"bufferView": 0, **positions},
            {"bufferView": 1, "componentType": 5123, "type": "SCALAR", "count": 36},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "nodes": [{"name": name, "mesh": 0, "scale": [scale] * 3} for name in "ab"],
        "scenes": [{"nodes": [0, 1]}],
    }
    (tmp_path / "a.gltf").write_text(json.dumps(document))
    assert volumes(read_assembly(tmp_path / "a.gltf")) == {"a": 1000, "b": 1000}


def test_a_product_above_20_metres_needs_the_users_word(tmp_path):
    scene(2).export(tmp_path / "a.glb")
    with pytest.raises(InputError, match=r"(?s)at 28 m.*--units.*mm: 0.02 × 0.02 × 0.028 m"):
        read_assembly(tmp_path / "a.glb")
    assert read_assembly(tmp_path / "a.glb", "m").size == pytest.approx(28)


def mesh_object(number, mesh):
    vertices = "".join(f'<vertex x="{x}" y="{y}" z="{z}"/>' for x, y, z in mesh.vertices)
    faces = "".join(f'<triangle v1="{a}" v2="{b}" v3="{c}"/>' for a, b, c in mesh.faces)
    content = f"<vertices>{vertices}</vertices><triangles>{faces}</triangles>"
    return f'<object id="{number}"><mesh>{content}</mesh></object>'


def named(name):
    return f'<metadata key="name" value="{name}"/>'


def prusa():
    volumes = "".join(
        f'<volume firstid="{12 * n}" lastid="{12 * n + 11}">'
        f'<metadata key="volume_type" value="{kind}"/></volume>'
        for n, kind in enumerate(["ModelPart", "NegativeVolume", "SupportBlocker"])
    )
    return "Slic3r_PE_model", mesh_object(1, cube() + cube(4, 5) + cube(30)), volumes


def bambu():
    uses = '<component objectid="3"/><component objectid="4" transform="1 0 0 0 1 0 0 0 1 0 0 5"/>'
    objects = mesh_object(3, cube()) + mesh_object(4, cube(4)) + mesh_object(5, cube(30))
    objects += f'<object id="1"><components>{uses}<component objectid="5"/></components></object>'
    kinds = enumerate(["normal_part", "negative_part", "modifier_part"], 3)
    return "model_settings", objects, "".join(f'<part id="{n}" subtype="{k}"/>' for n, k in kinds)


@pytest.mark.parametrize("slicer", [prusa, bambu])
def test_a_slicers_negative_volume_is_cut_and_its_modifier_is_no_material(tmp_path, slicer):
    file, objects, listed = slicer()
    build = '<build><item objectid="1"/><item objectid="2"/></build>'
    resources = f"<resources>{objects}{mesh_object(2, cube(3, 4.5))}</resources>"
    config = (
        f'<object id="1">{named("plate")}{listed}</object><object id="2">{named("peg")}</object>'
    )
    with zipfile.ZipFile(tmp_path / "a.3mf", "w") as archive:
        archive.writestr("_rels/.rels", RELATIONS)
        archive.writestr("3D/3dmodel.model", f'<model xmlns="{CORE}">{resources}{build}</model>')
        archive.writestr(f"Metadata/{file}.config", f"<config>{config}</config>")
    assert volumes(read_assembly(tmp_path / "a.3mf")) == {"plate": 968, "peg": 27}
