"""The tree of a STEP file's products, less what is hidden or is only a construction sheet."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from OCP.collections import (
    IndexedDataMap_TopoDS_Shape_XCAFPrs_Style_TopTools_ShapeMapHasher as Styles,
)
from OCP.collections import Sequence_TDF_Label
from OCP.Quantity import Quantity_Color, Quantity_TOC_sRGB
from OCP.STEPCAFControl import STEPCAFControl_Reader
from OCP.TCollection import TCollection_ExtendedString
from OCP.TDataStd import TDataStd_Name
from OCP.TDF import TDF_Label
from OCP.TDocStd import TDocStd_Document
from OCP.TopAbs import TopAbs_FACE, TopAbs_SHELL, TopAbs_SOLID
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS_Shape
from OCP.XCAFDoc import XCAFDoc_ColorSurf, XCAFDoc_ColorTool, XCAFDoc_DocumentTool
from OCP.XCAFDoc import XCAFDoc_ShapeTool as Shapes
from OCP.XCAFPrs import XCAFPrs

from zap.arrays import Vector
from zap.assembly.limits import default_tolerance
from zap.assembly.read import brep
from zap.assembly.read.bodies import Body, component, is_closed, is_sheet
from zap.assembly.read.tree import CadNode, NodeCounter, left_out, solid

_UNNAMED = re.compile(r"\s*|NONE|NAUO\d+|Next assembly relationship", re.IGNORECASE)
_HIDDEN = "Left out because the file hides them"
_SHEETS = "Left out because they are sheets with no thickness"
_FAULTY = "Some faces could not be tessellated, and are missing from"


class Components:
    """Each product is tessellated once, so its instances share their meshes."""

    def __init__(
        self, reader: STEPCAFControl_Reader, document: TDocStd_Document, tolerance: float | None
    ) -> None:
        self._entities = reader.Reader().WS().TransferReader()
        self._roots = _labels(XCAFDoc_DocumentTool.ShapesLabel_s(document.Main()), _free_shapes)
        size = brep.longest_side(Shapes.GetOneShape_s(_sequence(self._roots))) / 1000
        self._tolerance = brep.stepped(1000 * min(default_tolerance(size), tolerance or size))
        self._products: dict[int, CadNode | None] = {}
        self._remarks: dict[str, list[str]] = {_HIDDEN: [], _SHEETS: [], _FAULTY: []}
        self._counter = NodeCounter()

    def root(self) -> CadNode:
        children = (self._instance(label, 1) for label in self._roots)
        return CadNode("", children=tuple(filter(None, children)))

    def notes(self) -> tuple[str, ...]:
        return tuple(note for why, names in self._remarks.items() for note in left_out(why, names))

    def _instance(self, label: TDF_Label, depth: int) -> CadNode | None:
        """None if all of it is left out."""
        product = _referred(label)
        name = _name(label) or ""
        name = (_name(product) or "") if _UNNAMED.fullmatch(name) else name
        if not (XCAFDoc_ColorTool.IsVisible_s(label) and XCAFDoc_ColorTool.IsVisible_s(product)):
            self._remarks[_HIDDEN].append(name)
            return None
        if product.Tag() not in self._products:
            self._products[product.Tag()] = self._product(product, depth)
        if (node := self._products[product.Tag()]) is None:
            return None
        for _ in node.walk() if depth == 1 else ():
            self._counter.visit(depth)
        matrix = brep.matrix_of(Shapes.GetLocation_s(label))
        painted = _own_color(label) if Shapes.IsReference_s(label) else None
        return replace(node, name=name, matrix=matrix, color=painted or node.color)

    def _product(self, label: TDF_Label, depth: int) -> CadNode | None:
        self._counter.visit(depth)
        name, before = _name(label) or "", sum(map(len, self._remarks.values()))
        uses = [use for use in _labels(label, Shapes.GetComponents_s) if _is_product(use)]
        children = tuple(filter(None, (self._instance(use, depth + 1) for use in uses)))
        node = component(name, self._bodies(label, name))
        node = replace(node, children=node.children + children)
        if node.mesh or node.children:
            return node
        return None if uses or sum(map(len, self._remarks.values())) > before else node

    def _bodies(self, label: TDF_Label, name: str) -> list[Body]:
        """The product's own solids, and its surfaces if they make one."""
        own = [use for use in _labels(label, Shapes.GetComponents_s) if not _is_product(use)]
        bodies, sheets, styles = [], [], Styles()
        for holder in own if Shapes.IsAssembly_s(label) else [label]:
            XCAFPrs.CollectStyleSettings_s(holder, TopLoc_Location(), styles)
            shape = Shapes.GetShape_s(holder)
            whole = _style(styles, shape)
            color = _color(whole) or _own_color(label)
            solids = list(brep.within(shape, TopAbs_SOLID))
            surfaces = [
                *brep.within(shape, TopAbs_SHELL, TopAbs_SOLID),
                *brep.within(shape, TopAbs_FACE, TopAbs_SHELL),
            ]
            for index, each in enumerate(solids + surfaces):
                if not all(s.IsVisible() for s in (whole, _style(styles, each)) if s):
                    self._remarks[_HIDDEN].append(f"a body of {name}")
                elif index < len(solids):
                    bodies += self._body([each], name, _main_color(styles, each) or color)
                else:
                    sheets.append((each, _main_color(styles, each) or color))
        for skin in self._body([each for each, _ in sheets], name, sheets[0][1]) if sheets else ():
            if is_closed(skin.mesh) or not (bodies or is_sheet(skin.mesh)):
                bodies.append(skin)
            else:
                self._remarks[_SHEETS].append(f"a surface of {name}" if bodies else name)
        return bodies

    def _body(self, shapes: list[TopoDS_Shape], owner: str, color: Vector | None) -> list[Body]:
        """One, unless the shapes have no area."""
        error = max(brep.deflection(shape, self._tolerance) for shape in shapes)
        faces = [face for shape in shapes for face in brep.triangles(shape, error)]
        if not all(faces):
            self._remarks[_FAULTY].append(owner)
        if not any(faces):
            return []
        entity = self._entities.EntityFromShapeResult(shapes[0].Located(TopLoc_Location()), 1)
        name = entity.Name() if hasattr(entity, "Outer") else None
        mesh = solid([face for face in faces if face], owner)
        return [Body(_text(name) if name else "", mesh, color, error)]


def _free_shapes(shapes: TDF_Label, found: Sequence_TDF_Label) -> None:
    XCAFDoc_DocumentTool.ShapeTool_s(shapes).GetFreeShapes(found)


def _labels(label: TDF_Label, fill: Callable[[Any, Any], Any]) -> list[TDF_Label]:
    found = Sequence_TDF_Label()
    fill(label, found)
    return [found.Value(index) for index in range(1, found.Length() + 1)]


def _sequence(labels: list[TDF_Label]) -> Sequence_TDF_Label:
    sequence = Sequence_TDF_Label()
    for label in labels:
        sequence.Append(label)
    return sequence


def _referred(label: TDF_Label) -> TDF_Label:
    product = TDF_Label()
    return product if Shapes.GetReferredShape_s(label, product) else label


def _is_product(use: TDF_Label) -> bool:
    """OpenCASCADE makes a component of a product's own bodies too, but gives it no name."""
    return _name(use) is not None or _name(_referred(use)) is not None


def _name(label: TDF_Label) -> str | None:
    name = TDataStd_Name()
    if not label.IsAttribute(TDataStd_Name.GetID_s()):
        return None
    label.FindAttribute(TDataStd_Name.GetID_s(), name)
    return str(name.Get().ToExtString())


def _text(name: Any) -> str:
    return str(TCollection_ExtendedString(name.String(), True).ToExtString())


def _style(styles: Styles, shape: TopoDS_Shape) -> Any:
    return styles.FindFromKey(shape) if styles.Contains(shape) else None


def _color(style: Any) -> Vector | None:
    if style is None or not style.IsSetColorSurf():
        return None
    return _rgb(style.GetColorSurf())


def _main_color(styles: Styles, body: TopoDS_Shape) -> Vector | None:
    """That of most faces."""
    usual = _color(_style(styles, body))
    faces = Counter(_color(_style(styles, f)) or usual for f in brep.within(body, TopAbs_FACE))
    return max(faces, key=faces.__getitem__, default=usual)


def _own_color(label: TDF_Label) -> Vector | None:
    color = Quantity_Color()
    found = XCAFDoc_ColorTool.GetColor_s(label, XCAFDoc_ColorSurf, color)
    return _rgb(color) if found else None


def _rgb(color: Quantity_Color) -> Vector:
    red, green, blue = color.Values(Quantity_TOC_sRGB)
    return red, green, blue
