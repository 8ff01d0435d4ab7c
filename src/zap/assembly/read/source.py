"""Find what a source holds, and give it its units and settings."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from zap.assembly.accepted import Accepted
from zap.assembly.model import EXAMPLE, Assembly
from zap.assembly.read import limits
from zap.assembly.read.flatten import empty_nodes, extent, flatten
from zap.assembly.read.folder import part_files, read_parts, unread_files
from zap.assembly.read.formats import read_file
from zap.assembly.read.kit import Kit, counted_parts, named_pins
from zap.assembly.read.locate import settings_of_file, settings_of_folder
from zap.assembly.read.settings import (
    Settings,
    apply_settings,
    matches,
    of_given_kind,
    split_as_set,
)
from zap.assembly.read.tree import CadNode, Document, naming, split_lone_part
from zap.assembly.userfile import load_user_file
from zap.deadline import Deadline
from zap.errors import InputError
from zap.files import user_path
from zap.options import Options, Units

logger = logging.getLogger(__name__)

METRES: dict[Units, float] = {"mm": 0.001, "cm": 0.01, "m": 1.0, "in": 0.0254}
_NEVER = Deadline()


@dataclass(frozen=True)
class Reading:
    """All that a source and its settings say."""

    kit: Kit
    notes: tuple[str, ...] = ()  # on what was left out
    accepted: tuple[Accepted, ...] = ()
    settled: frozenset[str] = frozenset()  # the parts whose kind the user has given


def read_assembly(
    source: str | Path,
    units: Units | None = None,
    deadline: Deadline = _NEVER,
    settings: str | None = None,
) -> Assembly:
    """Read an assembly file, a folder of parts or `example:NAME`, and apply its settings.

    `units` overrides the settings, which override what the geometry declares.
    """
    return _logged(read(source, Options(units=units, settings=settings), deadline)).assembly


def read_kit(
    source: str | Path,
    units: Units | None = None,
    deadline: Deadline = _NEVER,
    settings: str | None = None,
) -> Kit:
    """The same for loose parts, whose settings may also have `counts` and `mates`."""
    return _logged(read(source, Options(units=units, settings=settings, loose=True), deadline))


def read(source: str | Path, options: Options, deadline: Deadline = _NEVER) -> Reading:
    if str(source).startswith(EXAMPLE):
        return _example(str(source), options)
    content = read_source(user_path(source), options, deadline)
    settings = content.settings
    if (settings.counts or settings.mates) and not options.loose:
        raise InputError(
            f"{content.settings_path}: `counts` and `mates` describe loose parts. Pass --loose."
        )
    # No unit would help a single part.
    meshes = sum(bool(node.mesh) for node in content.root.walk())
    lone = meshes < 2 and not (settings.counts or settings.split)
    assembly = content.assembly(options.units or ("m" if lone else None))
    if len(assembly.parts) < 2:
        found = f"a single part, {assembly.names[0]!r}" if assembly.parts else "no parts"
        advice = "One mesh is one part; export each part as its own file, object or component."
        raise InputError(
            f"{source}: found {found}, and an assembly needs two or more. "
            + " ".join((*content.notes, advice))
        )
    deadline.check()
    with naming(content.settings_path):
        kit = Kit(assembly, named_pins(assembly.parts, settings.mates))
    return Reading(kit, content.notes, settings.accepted, of_given_kind(assembly.parts, settings))


def _logged(reading: Reading) -> Kit:
    for note in reading.notes:
        logger.warning("%s", note)
    return reading.kit


def _example(source: str, options: Options) -> Reading:
    from zap.examples import example

    ours = replace(example(source.removeprefix(EXAMPLE)), source=source)
    if options.settings is None:
        return Reading(Kit(ours))
    path = user_path(options.settings)
    settings = load_user_file(path, Settings)
    with naming(path):
        theirs = apply_settings(ours.name, ours.parts, settings)
    base = theirs.base or (ours.base if ours.base in theirs.names else None)
    theirs = replace(theirs, goal=theirs.goal or ours.goal, up=theirs.up or ours.up, base=base)
    theirs = replace(theirs, source=source, settings=str(path.resolve()))
    return Reading(Kit(theirs), (), settings.accepted, of_given_kind(theirs.parts, settings))


@dataclass(frozen=True)
class Source:
    """The files' content, before units and settings are applied."""

    path: Path
    name: str
    documents: list[Document]
    settings: Settings
    settings_path: Path
    remarks: tuple[str, ...] = ()

    @property
    def root(self) -> CadNode:
        return CadNode(self.name, children=tuple(document.root for document in self.documents))

    @property
    def notes(self) -> tuple[str, ...]:
        of_files = (note for document in self.documents for note in document.notes)
        return (*self.remarks, *of_files, *empty_nodes(self.root))

    @property
    def has_units(self) -> bool:
        return bool(self.settings.units) or all(document.unit for document in self.documents)

    def sizes(self) -> str:
        """The size under each choice of units, a line each."""
        sides = {units: extent(self._scaled(units)) for units in METRES}
        return "\n".join(
            f"  {units:>2}: {' × '.join(f'{side:.4g}' for side in sides[units])} m"
            for units in METRES
        )

    def assembly(self, units: Units | None) -> Assembly:
        units = units or self.settings.units
        root = self._scaled(units)
        with naming(self.settings_path):
            root = split_as_set(root, self.settings)
        with naming(self.path):
            parts = flatten(root)
        with naming(self.settings_path):
            parts = counted_parts(parts, self.settings.counts)
            assembly = apply_settings(self.name, parts, self.settings)
        if assembly.parts and not units and assembly.size > limits.LIKELY_SIZE:
            raise self._needs_units(f"at {assembly.size:.4g} m, the file's units seem wrong")
        settings = str(self.settings_path.resolve()) if self.settings_path.exists() else None
        return replace(assembly, source=str(self.path.resolve()), settings=settings)

    def _scaled(self, units: Units | None) -> CadNode:
        roots = []
        for document in self.documents:
            scale = document.scale(METRES[units] if units else None)
            if scale is None:
                raise self._needs_units("the files do not state their units")
            matrix = np.diag([scale, scale, scale, 1.0]) @ document.root.matrix
            roots.append(replace(document.root, matrix=matrix))
        return CadNode(self.name, children=tuple(roots))

    def _needs_units(self, why: str) -> InputError:
        return InputError(
            f"{self.path}: {why}. Pass --units, or set `units` in {self.settings_path.name}. "
            + " ".join((*self.remarks, f"The assembly would measure:\n{self.sizes()}"))
        )


def read_source(path: Path, options: Options, deadline: Deadline = _NEVER) -> Source:
    with naming(path):
        path.stat()
    given = None if options.settings is None else user_path(options.settings)
    settings = load_user_file(given, Settings) if given else None
    if path.is_dir():
        return _read_folder(path, given, options, deadline)
    document = _read_alone(path, options, deadline)
    found, notes = (given, ()) if given else settings_of_file(path, document.referred)
    return Source(path, path.stem, [document], settings or _settings(found), found, notes)


def _read_folder(folder: Path, given: Path | None, options: Options, deadline: Deadline) -> Source:
    files = part_files(folder)
    found = given or settings_of_folder(folder, files)
    settings = _settings(found)
    if len(files) == 1:
        documents = [_read_alone(files[0], options, deadline)]
    else:
        # Ignored files are never opened, so a broken one can be ignored too.
        hits = {pattern: _files_called(pattern, files) for pattern in settings.ignore}
        ignored = [file for file in files if any(file in each for each in hits.values())]
        settings = replace(settings, ignore=tuple(p for p in hits if not hits[p]))
        wanted = [file for file in files if file not in ignored]
        documents = read_parts(folder, wanted, ignored, deadline, options.tolerance)
    return Source(folder, folder.resolve().name, documents, settings, found, unread_files(folder))


def _read_alone(file: Path, options: Options, deadline: Deadline) -> Document:
    document = read_file(file, deadline, options.tolerance, alone=True)
    return replace(document, root=split_lone_part(document.root))


def _settings(path: Path) -> Settings:
    return load_user_file(path, Settings) if path.exists() else Settings()


def _files_called(pattern: str, files: list[Path]) -> set[Path]:
    found = set(matches(pattern, [name for file in files for name in (file.stem, file.name)]))
    return {file for file in files if file.stem in found or file.name in found}
