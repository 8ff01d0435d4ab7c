"""What slicers add to a 3MF file: names, and volumes that are no material."""

import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from lxml import etree
from manifold3d import Manifold, Mesh64, OpType

from zap.assembly.model import Mesh
from zap.assembly.read.tree import solid
from zap.errors import InputError

Role = Literal["material", "negative", "setting"]

_FILES = ("metadata/slic3r_pe_model.config", "metadata/model_settings.config")
_ROLES: dict[str, Role] = {
    "ModelPart": "material",
    "normal_part": "material",
    "NegativeVolume": "negative",
    "negative_part": "negative",
}


@dataclass(frozen=True)
class Volume:
    name: str
    role: Role
    triangles: slice | None  # PrusaSlicer's volumes share a mesh; Bambu Studio's are components


@dataclass(frozen=True)
class SlicerObject:
    name: str = ""
    volumes: tuple[Volume, ...] = ()


def slicer_objects(archive: zipfile.ZipFile) -> dict[str, SlicerObject]:
    """By the objects' ids in the main model."""
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True)
    files = [name for name in archive.namelist() if name.lower() in _FILES]
    return {
        item.get("id"): SlicerObject(
            _value(item, "name"), tuple(map(_volume, item.iterchildren("volume", "part")))
        )
        for file in files
        for item in etree.parse(archive.open(file), parser).iterfind("object")
    }


def cut(mesh: Mesh, negatives: Sequence[Mesh], name: str) -> Mesh | None:
    """What the slicer would print."""
    if not negatives:
        return mesh
    solids = [
        Manifold(Mesh64(each.vertices, each.faces.astype(np.uint64))) for each in (mesh, *negatives)
    ]
    if any(each.is_empty() for each in solids):
        raise InputError(f"a negative volume cannot be cut from {name!r}, since a mesh is open")
    rest = Manifold.batch_boolean(solids, OpType.Subtract).to_mesh64()
    found = rest.vert_properties[:, :3], rest.tri_verts
    return solid([found], name) if len(rest.tri_verts) else None


def _volume(item: etree._Element) -> Volume:
    usual = "ParameterModifier" if _value(item, "modifier") == "1" else "ModelPart"
    role = _ROLES.get(item.get("subtype") or _value(item, "volume_type") or usual, "setting")
    first, last = item.get("firstid"), item.get("lastid")
    return Volume(_value(item, "name"), role, slice(int(first), int(last) + 1) if last else None)


def _value(item: etree._Element, key: str) -> str:
    found = item.find(f"metadata[@key='{key}']")
    return "" if found is None else str(found.get("value", ""))
