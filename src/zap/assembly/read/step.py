"""STEP files, as OpenCASCADE imports them. Run this in a child process: it can crash."""

import gzip
import io
import re
import zipfile
from dataclasses import replace
from pathlib import Path

from OCP.IFSelect import IFSelect_RetDone
from OCP.STEPCAFControl import STEPCAFControl_Reader
from OCP.TCollection import TCollection_ExtendedString
from OCP.TDocStd import TDocStd_Document
from OCP.XCAFDoc import XCAFDoc_ShapeTool

from zap.assembly.read import limits
from zap.assembly.read.components import Components
from zap.assembly.read.tree import Document
from zap.errors import InputError

_UNITS = {"INCH": 0.0254, "FOOT": 0.3048, "MILLI": 1e-3, "CENTI": 1e-2, "MICRO": 1e-6}
_SUFFIXES = (".step", ".stp", ".p21")
_INSTANCE_ID = re.compile(rb"(NEXT_ASSEMBLY_USAGE_OCCURRENCE\s*\(\s*)'(?:[^']|'')*'")


def read_step(path: Path, tolerance: float | None = None) -> Document:
    content = _unpacked(path) if path.suffix.lower() == ".stpz" else path.read_bytes()
    if b"ISO-10303-21" not in content[:4096]:
        raise InputError("not a STEP file: it does not begin with ISO-10303-21")
    if b"END-ISO-10303-21" not in content:
        raise InputError("the file is cut off: it does not end with END-ISO-10303-21")
    # An instance with no name would be called by its number, and not after its product.
    content = _INSTANCE_ID.sub(rb"\1''", content[content.index(b"ISO-10303-21") :])
    reader, document = _imported(content, path)
    components = Components(reader, document, tolerance)
    root = replace(components.root(), name=path.stem)
    referred = tuple(Path(file.GetName().ToCString()).name for file in reader.ExternFiles())
    return Document(root, 1e-3, _written_unit(content), components.notes(), referred)


def _imported(content: bytes, path: Path) -> tuple[STEPCAFControl_Reader, TDocStd_Document]:
    """Files that this one refers to are read too, from beside `path`."""
    XCAFDoc_ShapeTool.SetAutoNaming_s(False)  # so only a product has a name
    reader = STEPCAFControl_Reader()
    for unused in (reader.SetGDTMode, reader.SetViewMode, reader.SetPropsMode, reader.SetMatMode):
        unused(False)
    document = TDocStd_Document(TCollection_ExtendedString("XmlXCAF"))
    status = reader.ReadStream(str(path.resolve()), io.BytesIO(content))
    done = status == IFSelect_RetDone and reader.Transfer(document)
    unread = (file for file in reader.ExternFiles() if file.GetLoadStatus() != IFSelect_RetDone)
    if names := sorted(file.GetName().ToCString() for file in unread):
        raise InputError(f"it refers to files that are missing or damaged: {', '.join(names)}")
    if not done:
        raise InputError("the STEP importer found no shapes in it; the file may be damaged")
    return reader, document


def _unpacked(path: Path) -> bytes:
    """CAD programs write `.stpz` either as a zip archive or with gzip."""
    most = limits.UNPACKED_BYTES.most + 1
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            names = [n for n in archive.namelist() if n.lower().endswith(_SUFFIXES)]
            names = [n for n in names if not Path(n).name.startswith(".")]
            if len(names) != 1:
                raise InputError(f"the archive has {len(names)} STEP files, not one; unpack it")
            content = archive.open(names[0]).read(most)
    else:
        with gzip.open(path) as file:
            content = file.read(most)
    limits.UNPACKED_BYTES.check(len(content))
    return content


def _written_unit(content: bytes) -> float:
    """The first length unit that the file's geometry refers to."""
    text = content.decode("latin-1")
    context = re.search(r"GLOBAL_UNIT_ASSIGNED_CONTEXT\s*\(\s*\(([^)]*)", text)
    for reference in re.findall(r"#\d+", context[1] if context else ""):
        entity = re.search(rf"{reference}\s*=([^;]*)", text)
        if entity and "LENGTH_UNIT" in entity[1]:
            return next((size for name, size in _UNITS.items() if name in entity[1].upper()), 1.0)
    return 1e-3
