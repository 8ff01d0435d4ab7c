"""STEP assemblies, tessellated by OpenCASCADE. Run this in a child process: it can crash."""

import re
from dataclasses import replace
from pathlib import Path

import cascadio

from zap.assembly.read.flatten import extent
from zap.assembly.read.gltf import gltf_tree
from zap.assembly.read.tree import CadNode, Document, merged_bodies
from zap.errors import InputError

# How far a triangle may lie from the true surface, as a fraction of the assembly's size. The
# planner's tolerance is 1e-3. The size is only known afterwards, so a poor first try is repeated.
_DEFLECTION = 1.5e-4
_ACCEPTED = (0.4e-4, 2.5e-4)
_FIRST_TRY = 3e-5  # metres; suits sizes from 120 to 750 mm

_UNITS = {"INCH": 0.0254, "FOOT": 0.3048, "MILLI": 1e-3, "CENTI": 1e-2, "MICRO": 1e-6}
_TEXT = r"\s*(?:'((?:[^']|'')*)'|\$)\s*,"
_LINK = r"\s*#(\d+)\s*"
_ENTITY = re.compile(rf"#(\d+)\s*=\s*PRODUCT(_DEFINITION\w*)?\s*\({_TEXT}{_TEXT}(?:{_LINK})?")
_INSTANCE = re.compile(
    rf"(NEXT_ASSEMBLY_USAGE_OCCURRENCE\s*\({_TEXT}){_TEXT}{_TEXT}({_LINK},{_LINK})"
)
_BODY = re.compile(r"=>\[[\d:]*\]")  # OpenCASCADE's name for a body that is no product of its own
_UNNAMED = re.compile(r"\s*|NONE|NAUO\d+|=>.*|Next assembly relationship", re.IGNORECASE)


def read_step(path: Path) -> Document:
    content = path.read_bytes()
    if b"ISO-10303-21" not in content[:4096]:
        raise InputError("not a STEP file: it does not begin with ISO-10303-21")
    if b"END-ISO-10303-21" not in content:
        raise InputError("the file is cut off: it does not end with END-ISO-10303-21")
    text = content.decode("latin-1")
    content = _with_instance_names(text).encode("latin-1")
    root = _tessellate(content, path, _FIRST_TRY)
    size = float(extent(root).max())
    if size and not _ACCEPTED[0] <= _FIRST_TRY / size <= _ACCEPTED[1]:
        root = _tessellate(content, path, _DEFLECTION * size)
    return Document(root, unit=1.0, written_unit=_written_unit(text))


def _tessellate(content: bytes, path: Path, deflection: float) -> CadNode:
    glb = cascadio.load(content, tol_linear=deflection * 1000, tol_angular=0.5)
    if not glb:
        raise InputError("the STEP importer found no shapes in it; the file may be damaged")
    return _whole_parts(gltf_tree(glb, path))


def _whole_parts(node: CadNode) -> CadNode:
    return merged_bodies(replace(node, children=tuple(map(_whole_parts, node.children))), _BODY)


def _with_instance_names(text: str) -> str:
    """Name each unnamed instance after its product. SolidWorks would leave NAUO1, NAUO2..."""
    entities = {found[1]: found for found in _ENTITY.finditer(text)}

    def named(instance: re.Match[str]) -> str:
        start, _, name, description, links, _, child = instance.groups("")
        if not (_UNNAMED.fullmatch(name) and _UNNAMED.fullmatch(description)):
            return instance[0]
        for _ in range(2):  # from the definition to its formation, and on to the product
            child = entities[child][5] if child in entities else ""
        if child not in entities:
            return instance[0]
        return f"{start}'{entities[child][4] or entities[child][3] or ''}','',{links}"

    return _INSTANCE.sub(named, text)


def _written_unit(text: str) -> float:
    """The first length unit that the file's geometry refers to."""
    context = re.search(r"GLOBAL_UNIT_ASSIGNED_CONTEXT\s*\(\s*\(([^)]*)", text)
    for reference in re.findall(r"#\d+", context[1] if context else ""):
        entity = re.search(rf"{reference}\s*=([^;]*)", text)
        if entity and "LENGTH_UNIT" in entity[1]:
            return next((size for name, size in _UNITS.items() if name in entity[1].upper()), 1.0)
    return 1e-3
