"""GLB and glTF assemblies. trimesh decodes the triangles; its scene would rename the nodes."""

import io
import json
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from trimesh.exchange.gltf import load_glb, load_gltf
from trimesh.resolvers import FilePathResolver

from zap.arrays import Floats, Vector, as_vector
from zap.assembly.model import Mesh
from zap.assembly.pose import Pose
from zap.assembly.read import limits
from zap.assembly.read.tree import CadNode, Document, NodeCounter, solid
from zap.errors import InputError

Json = dict[str, Any]

_POINTS, _LINES, _TRIANGLES, _STRIP, _FAN = 0, 1, 4, 5, 6
_FULL_SCALE = {5120: 127, 5121: 255, 5122: 32767, 5123: 65535}  # by `componentType`
_UNREADABLE = re.compile("meshopt|gpu_instancing")
# What CAD programs call an instance that nobody named.
_ANONYMOUS = re.compile(r"|NAUO\d+")


class _Beside(FilePathResolver):  # type: ignore[misc]
    """A buffer's name is a URI, so a space in it is `%20`."""

    def get(self, name: str) -> bytes:
        return bytes(super().get(name if Path(self.parent, name).is_file() else unquote(name)))


def read_gltf(path: Path) -> Document:
    return Document(_tree(path.read_bytes(), path), unit=1.0)


def _tree(content: bytes, path: Path) -> CadNode:
    """The default scene. All the primitives of a mesh are one part."""
    binary = content.startswith(b"glTF")
    if binary and int.from_bytes(content[8:12], "little") > len(content):
        raise InputError("the file is cut off")
    text = content[20 : 20 + int.from_bytes(content[12:16], "little")] if binary else content
    header = json.loads(text)
    _check(header)
    load = load_glb if binary else load_gltf
    loaded = load(io.BytesIO(content), resolver=_Beside(path), skip_materials=True)
    shapes = _shapes(header, list(loaded["geometry"].values()))
    counter = NodeCounter()

    def node(index: int, depth: int) -> CadNode:
        counter.visit(depth)
        entry = header["nodes"][index]
        name, mesh, color = entry.get("name", ""), None, None
        if "mesh" in entry:
            mesh, color = shapes[entry["mesh"]]
        if _ANONYMOUS.fullmatch(name) and "mesh" in entry:
            name = header["meshes"][entry["mesh"]].get("name", name)
        children = tuple(node(child, depth + 1) for child in entry.get("children", ()))
        return CadNode(name, _matrix(entry), mesh, color, children)

    roots = header.get("scenes", [{}])[header.get("scene", 0)].get("nodes", ())
    return CadNode(path.stem, children=tuple(node(index, 1) for index in roots))


def _check(header: Json) -> None:
    """Refuse what would be read wrongly, or would not fit in memory."""
    for extension in header.get("extensionsUsed", ()):
        if _UNREADABLE.search(extension):
            raise InputError(f"the extension {extension} is not supported; export without it")
    accessors = header.get("accessors", [])
    limits.TRIANGLES.check(sum(accessor["count"] for accessor in accessors) / 12)
    for primitive in (p for mesh in header.get("meshes", ()) for p in mesh["primitives"]):
        if (
            primitive.get("mode") == _FAN
            or "sparse" in accessors[primitive["attributes"]["POSITION"]]
        ):
            raise InputError("triangle fans and sparse positions are not supported")


def _shapes(header: Json, decoded: list[Json]) -> list[tuple[Mesh | None, Vector | None]]:
    """Each mesh and its main colour. `decoded` has the primitives that trimesh knows, in order."""
    remaining = iter(decoded)
    shapes: list[tuple[Mesh | None, Vector | None]] = []
    solids: dict[tuple[bytes, ...], Mesh] = {}  # some exporters repeat a mesh for each instance
    for index, entry in enumerate(header.get("meshes", ())):
        known = (_POINTS, _LINES, _TRIANGLES, _STRIP)
        pieces = [(p, next(remaining)) for p in entry["primitives"] if p.get("mode", 4) in known]
        pieces = [(primitive, data) for primitive, data in pieces if len(data.get("faces", ()))]
        if not pieces:
            shapes.append((None, None))
            continue
        arrays = [(_positions(header, *piece), piece[1]["faces"]) for piece in pieces]
        main = max(pieces, key=lambda piece: np.ptp(piece[1]["vertices"], axis=0).sum())
        key = tuple(array.tobytes() for pair in arrays for array in pair)
        if key not in solids:
            solids[key] = solid(arrays, entry.get("name", str(index)))
        shapes.append((solids[key], _color(header, *main)))
    return shapes


def _positions(header: Json, primitive: Json, data: Json) -> Floats:
    """Quantised ones may be normalised: whole numbers that stand for -1 or 0 to 1."""
    accessor = header["accessors"][primitive["attributes"]["POSITION"]]
    full = _FULL_SCALE.get(accessor["componentType"]) if accessor.get("normalized") else None
    positions = np.asarray(data["vertices"], float)
    return np.maximum(positions / full, -1.0) if full else positions


def _color(header: Json, primitive: Json, data: Json) -> Vector | None:
    material = header["materials"][primitive["material"]] if "material" in primitive else {}
    linear = material.get("pbrMetallicRoughness", {}).get("baseColorFactor")
    if (colors := data.get("vertex_colors")) is not None:
        full = np.iinfo(colors.dtype).max if colors.dtype.kind == "u" else 1.0
        linear = np.median(colors, axis=0) / full
    if linear is None:
        return None
    rgb = np.clip(linear[:3], 0.0, 1.0)
    return as_vector(np.where(rgb < 0.0031308, 12.92 * rgb, 1.055 * rgb ** (1 / 2.4) - 0.055))


def _matrix(entry: Json) -> Floats:
    if "matrix" in entry:
        return np.array(entry["matrix"], float).reshape(4, 4).T
    pose = Pose(*entry.get("translation", (0, 0, 0)), *entry.get("rotation", (0, 0, 0, 1)))
    matrix: Floats = pose.matrix @ np.diag([*entry.get("scale", (1, 1, 1)), 1.0])
    return matrix
