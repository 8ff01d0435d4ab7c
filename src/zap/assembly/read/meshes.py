"""STL, OBJ and PLY files, which have no units.

Importing trimesh takes longer than most plans, so the common formats go to lighter libraries.
"""

import codecs
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import igl
import numpy as np
import tinyobjloader

from zap.arrays import Floats, Ints
from zap.assembly.read import limits
from zap.assembly.read.tree import CadNode, Document, solid
from zap.errors import InputError

# tinyobjloader would read a missing coordinate, or one that is no number, as zero.
_BAD_VERTEX = re.compile(rb"\nv[ \t](?!(?:[ \t]*+[-+.\d][-+.\deE]*+(?!\S)){3})[^\r\n]*")
_OBJECT = re.compile(rb"\no[ \t]")


def read_stl(path: Path) -> Document:
    with path.open("rb") as file:
        head = file.read(512)
    expected, size = 84 + 50 * int.from_bytes(head[80:84], "little"), path.stat().st_size
    if size == expected > 84:  # libigl is safe only on whole binary files
        limits.TRIANGLES.check(size // 50 - 1)
        return Document(CadNode(path.stem, mesh=solid([igl.readSTL(str(path))[:2]])))
    if b"\0" in head[80:84] and size != expected:
        raise InputError(f"the file is cut off or damaged: it has {size} bytes, not {expected}")
    if size != expected and b"endsolid" not in path.read_bytes().lower().rpartition(b"vertex")[2]:
        raise InputError("not an STL file, or cut off: it does not end with `endsolid`")
    return read_with_trimesh(path)


def read_obj(path: Path, by_object: bool) -> Document:
    text = re.sub(rb"\\\r?\n", b" ", b"\n" + path.read_bytes().removeprefix(codecs.BOM_UTF8))
    if bad := _BAD_VERTEX.search(text):
        line = bad[0][1:80].decode(errors="replace")
        raise InputError(f"a vertex has NaN or missing coordinates: {line!r}")
    has_objects = len(_OBJECT.findall(text)) > 1
    if has_objects:  # the library would split them further, at each group
        text = re.sub(rb"\ng(?=\s)", b"\n#", text)
    reader = tinyobjloader.ObjReader()
    if not reader.ParseFromString(text[1:], "", tinyobjloader.ObjReaderConfig()):
        raise ValueError(reader.Error())
    # Its `numpy_` methods would be quicker, but return zeros under NumPy 2.
    vertices = np.array(reader.GetAttrib().vertices).reshape(-1, 3)
    shapes = [np.array(s.mesh.vertex_indices(), int).reshape(-1, 3) for s in reader.GetShapes()]
    mesh = solid([(vertices, np.concatenate([np.zeros((0, 3), int), *shapes]))])
    if "Vertex indices out of bounds" in reader.Warning():
        raise InputError("a face has vertices that are missing; is the file cut off?")
    if re.search(rb"\nf(?:[ \t]+\S+){0,2}\s*\Z", text[-200:]):
        raise InputError("the file is cut off in its last face")
    if not by_object or len(shapes) < 2:
        return Document(CadNode(path.stem, mesh=mesh))
    objects = _objects(vertices, zip(_names(reader), shapes, strict=True), has_objects)
    return Document(CadNode(path.stem, mesh=mesh, bodies=objects))


def _names(reader: tinyobjloader.ObjReader) -> Iterator[str]:
    for shape in reader.GetShapes():
        try:
            yield shape.name.strip()
        except UnicodeDecodeError as error:
            yield error.object.decode(errors="replace").strip()


def _objects(
    vertices: Floats, shapes: Iterable[tuple[str, Ints]], are_objects: bool
) -> tuple[CadNode, ...]:
    """A file may have only groups. They are its objects if each is closed, and not just a face."""
    from zap.assembly.read.bodies import is_closed

    pieces: dict[tuple[str, int], list[Ints]] = {}
    for index, (name, faces) in enumerate(shapes):
        if len(faces):
            pieces.setdefault((name, index * are_objects), []).append(faces)
    meshes = [
        (name, solid([(vertices, np.concatenate(f))], name)) for (name, _), f in pieces.items()
    ]
    whole = are_objects or all(is_closed(mesh) for _, mesh in meshes)
    return tuple(CadNode(name, mesh=mesh, is_body=True) for name, mesh in meshes if whole)


def read_with_trimesh(path: Path) -> Document:
    import trimesh

    scene = trimesh.load_scene(path, process=False, skip_materials=True)
    pieces = [(g.vertices, g.faces) for g in scene.geometry.values() if hasattr(g, "faces")]
    return Document(CadNode(path.stem, mesh=solid(pieces)))
