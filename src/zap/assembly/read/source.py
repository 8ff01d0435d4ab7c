"""Find what a source holds, and give it its units and settings."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from zap.assembly.model import EXAMPLE, Assembly
from zap.assembly.read.flatten import extent, flatten
from zap.assembly.read.folder import part_files, read_parts
from zap.assembly.read.formats import read_file
from zap.assembly.read.kit import Kit, counted_parts, named_pins
from zap.assembly.read.settings import FILE_NAMES, Settings, apply_settings, matches
from zap.assembly.read.tree import CadNode, Document, naming
from zap.assembly.userfile import load_user_file
from zap.deadline import Deadline
from zap.errors import InputError
from zap.files import user_path
from zap.options import Units

METRES: dict[Units, float] = {"mm": 0.001, "cm": 0.01, "m": 1.0, "in": 0.0254}
_NEVER = Deadline()


def read_assembly(
    source: str | Path, units: Units | None = None, deadline: Deadline = _NEVER
) -> Assembly:
    """Read an assembly file, a folder of parts or `example:NAME`, and apply `assembly.yaml`.

    `units` overrides that file, which overrides what the geometry declares.
    """
    return _read(source, units, deadline, loose=False).assembly


def read_kit(source: str | Path, units: Units | None = None, deadline: Deadline = _NEVER) -> Kit:
    """The same for loose parts, for which `assembly.yaml` may also have `counts` and `mates`."""
    return _read(source, units, deadline, loose=True)


def _read(source: str | Path, units: Units | None, deadline: Deadline, loose: bool) -> Kit:
    if str(source).startswith(EXAMPLE):
        from zap.examples import example

        return Kit(replace(example(str(source).removeprefix(EXAMPLE)), source=str(source)))
    content = read_source(user_path(source), deadline)
    settings = content.settings
    if (settings.counts or settings.mates) and not loose:
        raise InputError(
            f"{content.settings_path}: `counts` and `mates` describe loose parts. Pass --loose."
        )
    # No unit would help a single part.
    lone = len(content.documents) == 1 and not (content.documents[0].unit or settings.counts)
    assembly = content.assembly(units or ("m" if lone else None))
    if len(assembly.parts) < 2:
        found = f"a single part, {assembly.names[0]!r}" if assembly.parts else "no parts"
        raise InputError(
            f"{source}: found {found}, and an assembly needs two or more. All the bodies of one "
            "mesh file or one CAD part count as one; export each as its own file or component."
        )
    deadline.check()
    with naming(content.settings_path):
        return Kit(assembly, named_pins(assembly.parts, settings.mates))


@dataclass(frozen=True)
class Source:
    """The files' content, before units and settings are applied."""

    path: Path
    name: str
    documents: list[Document]
    settings: Settings
    settings_path: Path

    @property
    def has_units(self) -> bool:
        return bool(self.settings.units) or all(document.unit for document in self.documents)

    def sizes(self) -> str:
        """The size under each choice of units, a line each."""
        sides = extent(CadNode("", children=tuple(document.root for document in self.documents)))
        return "\n".join(
            f"  {units:>2}: {' × '.join(f'{side:.4g}' for side in sides * metres)} m"
            for units, metres in METRES.items()
        )

    def assembly(self, units: Units | None) -> Assembly:
        units = units or self.settings.units
        if units and units not in METRES:
            raise InputError(f"units must be one of {', '.join(METRES)}, not {units!r}")
        roots = []
        for document in self.documents:
            scale = document.scale(METRES[units] if units else None)
            if scale is None:
                raise InputError(
                    f"{self.path}: the files do not state their units. Pass --units, or set "
                    f"`units` in assembly.yaml. The assembly would measure:\n{self.sizes()}"
                )
            matrix = np.diag([scale, scale, scale, 1.0]) @ document.root.matrix
            roots.append(replace(document.root, matrix=matrix))
        with naming(self.path):
            parts = flatten(CadNode(self.name, children=tuple(roots)))
        with naming(self.settings_path):
            parts = counted_parts(parts, self.settings.counts)
            assembly = apply_settings(self.name, parts, self.settings)
        settings = str(self.settings_path.resolve()) if self.settings_path.exists() else None
        return replace(assembly, source=str(self.path.resolve()), settings=settings)


def read_source(path: Path, deadline: Deadline = _NEVER) -> Source:
    with naming(path):
        path.stat()
    folder = path if path.is_dir() else path.parent
    candidates = [folder / name for name in FILE_NAMES]
    settings_path = next(filter(Path.exists, candidates), candidates[0])
    settings = load_user_file(settings_path, Settings) if settings_path.exists() else Settings()
    if not path.is_dir():
        return Source(path, path.stem, [read_file(path, deadline)], settings, settings_path)
    files = part_files(folder)
    if len(files) == 1:
        documents = [read_file(files[0], deadline)]
    else:
        # Ignored files are never opened, so a broken one can be ignored too.
        hits = {pattern: _files_called(pattern, files) for pattern in settings.ignore}
        ignored = [file for file in files if any(file in found for found in hits.values())]
        settings = replace(settings, ignore=tuple(p for p in hits if not hits[p]))
        documents = read_parts(folder, [f for f in files if f not in ignored], ignored, deadline)
    return Source(path, folder.resolve().name, documents, settings, settings_path)


def _files_called(pattern: str, files: list[Path]) -> set[Path]:
    found = set(matches(pattern, [name for file in files for name in (file.stem, file.name)]))
    return {file for file in files if file.stem in found or file.name in found}
