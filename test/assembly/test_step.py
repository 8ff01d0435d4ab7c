"""STEP files as CAD programs write them: bodies, hidden ones, sheets and external references."""

import gzip
import math
import zipfile

import numpy as np
import pytest
import trimesh
from OCP.BRep import BRep_Builder
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeFace
from OCP.BRepPrimAPI import BRepPrimAPI_MakeBox, BRepPrimAPI_MakeCylinder
from OCP.gp import gp_Ax2, gp_Dir, gp_Pln, gp_Pnt, gp_Trsf, gp_Vec
from OCP.Quantity import Quantity_Color, Quantity_NOC_RED
from OCP.STEPCAFControl import STEPCAFControl_Writer
from OCP.STEPControl import STEPControl_AsIs
from OCP.TCollection import TCollection_ExtendedString
from OCP.TDataStd import TDataStd_Name
from OCP.TDocStd import TDocStd_Document
from OCP.TopAbs import TopAbs_SHELL
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS_Compound
from OCP.XCAFDoc import XCAFDoc_ColorSurf, XCAFDoc_DocumentTool, XCAFDoc_ShapeTool

from zap import InputError, Options
from zap.assembly.read import formats, read, read_assembly
from zap.assembly.read.brep import within


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch):
    """A child would take seconds to start each time."""
    monkeypatch.setattr(formats, "read_in_child", lambda reader, path, _: reader(path))


def box(x=0.0, z=0.0, side=10.0):
    return BRepPrimAPI_MakeBox(gp_Pnt(x, 0, z), side, side, side).Shape()


def rod(diameter, x=0.0):
    axis = gp_Ax2(gp_Pnt(x, 0, 10), gp_Dir(0, 0, 1))
    return BRepPrimAPI_MakeCylinder(axis, diameter / 2, diameter).Shape()


def sheet():
    return BRepBuilderAPI_MakeFace(gp_Pln(), -30, 30, -30, 30).Shape()


def bodies(*shapes):
    compound, builder = TopoDS_Compound(), BRep_Builder()
    builder.MakeCompound(compound)
    for shape in shapes:
        builder.Add(compound, shape)
    return compound


def write(path, products, twice=(), hidden=(), external=False):
    """An assembly of the products, or the product alone if there is one."""
    XCAFDoc_ShapeTool.SetAutoNaming_s(False)
    document = TDocStd_Document(TCollection_ExtendedString("XmlXCAF"))
    shapes = XCAFDoc_DocumentTool.ShapeTool_s(document.Main())
    colors = XCAFDoc_DocumentTool.ColorTool_s(document.Main())
    top, shift = shapes.NewShape() if len(products) > 1 else None, gp_Trsf()
    shift.SetTranslation(gp_Vec(0, 100, 0))
    for name, shape in products.items():
        label = shapes.AddShape(shape, False)
        TDataStd_Name.Set_s(label, TCollection_ExtendedString(name, True))
        colors.SetColor(label, Quantity_Color(Quantity_NOC_RED), XCAFDoc_ColorSurf)
        colors.SetVisibility(label, name not in hidden)
        for place in [TopLoc_Location(), TopLoc_Location(shift)][: 1 + (name in twice)] * bool(top):
            shapes.AddComponent(top, label, place)
    shapes.UpdateAssemblies()
    writer = STEPCAFControl_Writer()
    writer.Transfer(document, STEPControl_AsIs, *[""] * external)
    writer.Write(str(path))
    return path


def volumes(assembly):
    """In cubic millimetres."""
    return [
        round(trimesh.Trimesh(p.mesh.vertices, p.mesh.faces).volume * 1e9) for p in assembly.parts
    ]


def test_a_lone_product_is_split_into_its_solids_though_they_touch(tmp_path):
    path = write(tmp_path / "a.step", {"stack": bodies(box(), box(z=10, side=5))})
    assembly = read_assembly(path)
    assert assembly.names == ("stack body 1", "stack body 2")
    assert volumes(assembly) == [1000, 125]


def test_a_component_is_split_where_its_bodies_do_not_touch(tmp_path):
    unit = bodies(box(z=10), box(z=20), box(x=10.2, z=10, side=5), box(1, 11, side=2))
    path = write(tmp_path / "a.step", {"plate": box(), "unit": unit}, twice=["unit"])
    assembly = read_assembly(path)
    assert volumes(assembly)[2::2] == [125, 125]
    assert [part.parents for part in assembly.parts[1:]] == [("unit~1",)] * 2 + [("unit~2",)] * 2
    assert assembly.parts[1].mesh is assembly.parts[3].mesh


def test_touching_bodies_are_one_part_unless_the_settings_split_them(tmp_path):
    path = write(tmp_path / "a.step", {"plate": box(), "unit": bodies(box(z=10), box(z=20))})
    assert volumes(read_assembly(path)) == [1000, 2000]
    (tmp_path / "a.assembly.yaml").write_text("split: [unit]")
    assert volumes(read_assembly(path)) == [1000, 1000, 1000]
    (tmp_path / "a.assembly.yaml").write_text("split: [plate]")
    with pytest.raises(InputError, match="no part with several bodies is called 'plate'"):
        read_assembly(path)


def test_in_a_folder_each_file_is_one_part(tmp_path):
    write(tmp_path / "plate.step", {"a": box()})
    write(tmp_path / "pair.step", {"b": bodies(box(z=10), box(x=20))})
    assert volumes(read_assembly(tmp_path)) == [2000, 1000]


def test_hidden_bodies_and_sheets_are_left_out_but_a_closed_surface_is_a_part(tmp_path):
    skin = next(within(box(z=10), TopAbs_SHELL))
    products = {"plate": bodies(box(), sheet()), "skin": skin, "plane": sheet(), "envelope": box()}
    reading = read(write(tmp_path / "a.step", products, hidden=["envelope"]), Options())
    assert reading.kit.assembly.names == ("plate", "skin")
    assert volumes(reading.kit.assembly) == [1000, 1000]
    assert reading.notes == (
        "Left out because the file hides them: envelope.",
        "Left out because they are sheets with no thickness: a surface of plate and plane.",
    )


@pytest.mark.parametrize(
    ("diameter", "neighbour", "x", "tolerance", "error"),
    [
        (3, 10, 0, None, 0.007),
        (40, 3000, 0, None, 0.03),
        (40, 200, 5e6, None, 0.03),
        (40, 200, 0, 1e-5, 0.004),
    ],
)
def test_facets_follow_the_part_and_the_tolerance(
    tmp_path, diameter, neighbour, x, tolerance, error
):
    path = write(tmp_path / "a.step", {"block": box(x, side=neighbour), "rod": rod(diameter, x)})
    mesh = read(path, Options(tolerance=tolerance)).kit.assembly.part("rod").placed
    radii = np.hypot(1000 * mesh.vertices[:, 0] - x, 1000 * mesh.vertices[:, 1])
    assert radii == pytest.approx(diameter / 2, abs=1e-6)
    sagitta = diameter / 2 * (1 - math.cos(math.pi / (len(radii) / 2)))
    assert error / 6 < sagitta < error


def test_external_references_are_read_and_a_missing_one_is_named(tmp_path):
    path = write(tmp_path / "top.stp", {"plate": box(), "cap": box(z=10, side=5)}, external=True)
    (tmp_path / "assembly.yaml").write_text("goal: one source in three files")
    assembly = read_assembly(path)
    assert volumes(assembly) == [1000, 125] and assembly.goal
    (tmp_path / "cap.stp").unlink()
    with pytest.raises(InputError, match=r"missing or damaged: cap\.stp"):
        read_assembly(path)


def test_compressed_files(tmp_path):
    path = write(tmp_path / "a.step", {"plate": box(), "ふた": box(z=10, side=5)})
    (tmp_path / "gzip.stpz").write_bytes(gzip.compress(path.read_bytes()))
    with zipfile.ZipFile(tmp_path / "zip.stpZ", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(path, "a.stp")
    for name in ("gzip.stpz", "zip.stpZ"):
        assembly = read_assembly(tmp_path / name)
        assert volumes(assembly) == [1000, 125] and assembly.names == ("plate", "ふた")
