"""3MF assemblies. trimesh's scene would lose nesting and colours."""

import re
import zipfile
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from lxml import etree
from trimesh.exchange.threemf import root_model_path

from zap.arrays import Floats, Ints, Vector, as_vector
from zap.assembly.model import Mesh
from zap.assembly.read.slicers import SlicerObject, Volume, cut, slicer_objects
from zap.assembly.read.tree import CadNode, Document, NodeCounter, merged_bodies, solid, transformed
from zap.errors import InputError

_UNITS = {
    "micron": 1e-6,
    "millimeter": 1e-3,
    "centimeter": 1e-2,
    "inch": 0.0254,
    "foot": 0.3048,
    "meter": 1.0,
}
_PATH = "{http://schemas.microsoft.com/3dmanufacturing/production/2015/06}path"
_BODY = re.compile(r"body\d+")  # how SolidWorks names the bodies of a part
_DISPLAY_STATE = re.compile(r"\([^()]*\)[^()]*Display State.*")


@dataclass(frozen=True)
class _Model:
    """One XML file of the archive."""

    root: etree._Element
    resources: dict[str, etree._Element]


def read_3mf(path: Path) -> Document:
    with zipfile.ZipFile(path) as archive:
        return _read(archive, path.stem)


def _read(archive: zipfile.ZipFile, name: str) -> Document:
    members = {member.lower(): member for member in archive.namelist()}
    counter, slicer = NodeCounter(), slicer_objects(archive)

    @cache
    def model(file: str) -> _Model:
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True)
        root = etree.parse(archive.open(members[file]), parser).getroot()
        return _Model(root, {item.get("id"): item for item in root.iterfind("{*}resources/*")})

    @cache
    def mesh(item: etree._Element) -> Mesh | None:
        if item.find("{*}mesh/{*}triangles/{*}triangle") is None:
            return None
        return solid([_arrays(item)], item.get("name", item.get("id")))

    def node(use: etree._Element, file: str, depth: int, inherited: Vector | None) -> CadNode:
        counter.visit(depth)
        file = use.get(_PATH, file).strip("/").lower()
        if file not in members or use.get("objectid") not in model(file).resources:
            raise InputError(f"object {use.get('objectid')} is used but missing from {file}")
        item = model(file).resources[use.get("objectid")]
        color = _color(item, model(file)) or inherited
        uses = item.iterfind("{*}components/{*}component")
        children = tuple(node(child, file, depth + 1, color) for child in uses)
        label = _DISPLAY_STATE.sub("", item.get("name") or use.get("partnumber", ""))
        if file == main and (sliced := slicer.get(item.get("id"))):
            label = sliced.name or label
            if volumes := _volumes(item, sliced, children):
                return _printed(CadNode(label, _matrix(use), color=color), volumes)
        found = CadNode(label, _matrix(use), mesh(item), color, children)
        if len(children) == 1 and not children[0].name:
            found = replace(found, children=(replace(children[0], name="body0"),))
        return merged_bodies(found, _BODY)

    main = root_model_path({key: archive.open(members[key]) for key in members if "_rels" in key})
    items = model(main).root.iterfind("{*}build/{*}item")
    root = CadNode(name, children=tuple(node(item, main, 1, None) for item in items))
    return Document(root, _UNITS[model(main).root.get("unit", "millimeter")])


def _volumes(
    item: etree._Element, sliced: SlicerObject, children: tuple[CadNode, ...]
) -> list[tuple[Volume, Mesh]]:
    """In the object's frame. There are none if the slicer's list does not fit the object."""
    if len(children) == len(sliced.volumes) and all(child.mesh for child in children):
        meshes = [transformed(child.mesh, child.matrix) for child in children if child.mesh]
    elif not children and all(volume.triangles for volume in sliced.volumes):
        vertices, faces = _arrays(item)
        meshes = [solid([(vertices, faces[v.triangles])], sliced.name) for v in sliced.volumes]
    else:
        return []
    return list(zip(sliced.volumes, meshes, strict=True))


def _printed(node: CadNode, volumes: list[tuple[Volume, Mesh]]) -> CadNode:
    """An object with several volumes of material is a subassembly of them."""
    negatives = [mesh for volume, mesh in volumes if volume.role == "negative"]
    pieces = tuple(
        CadNode(
            v.name or node.name,
            mesh=cut(mesh, negatives, node.name),
            color=node.color,
            is_body=True,
        )
        for v, mesh in volumes
        if v.role == "material"
    )
    return (
        replace(node, mesh=pieces[0].mesh) if len(pieces) == 1 else replace(node, children=pieces)
    )


def _arrays(item: etree._Element) -> tuple[Floats, Ints]:
    vertices = item.iterfind("{*}mesh/{*}vertices/{*}vertex")
    triangles = item.iterfind("{*}mesh/{*}triangles/{*}triangle")
    return (
        np.array([float(v.attrib[axis]) for v in vertices for axis in "xyz"]).reshape(-1, 3),
        np.array([int(t.attrib[v]) for t in triangles for v in ("v1", "v2", "v3")]).reshape(-1, 3),
    )


def _matrix(use: etree._Element) -> Floats:
    """3MF multiplies row vectors, and leaves out the last column."""
    matrix = np.eye(4)
    if text := use.get("transform"):
        matrix[:3] = np.array(text.split(), float).reshape(4, 3).T
    return matrix


def _color(item: etree._Element, model: _Model) -> Vector | None:
    """The object's colour, or else that of its first triangle."""
    for holder in (item, item.find("{*}mesh/{*}triangles/{*}triangle")):
        if holder is not None and holder.get("pid") in model.resources:
            group = model.resources[holder.get("pid")]
            index = int(holder.get("pindex") or holder.get("p1") or 0)
            for entry in group[index : index + 1]:
                if code := entry.get("displaycolor") or entry.get("color"):
                    return as_vector(np.array(list(bytes.fromhex(code[1:7]))) / 255)
    return None
