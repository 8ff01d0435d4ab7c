"""The assemblies of a benchmark folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec

from zap.assembly.model import EXAMPLE
from zap.errors import InputError
from zap.examples import KITS
from zap.options import Units


@dataclass(frozen=True)
class Case:
    name: str
    source: Path
    category: str = "all"
    units: Units | None = None
    parts: int = 0  # if known, so that a crash still counts in its tier


@dataclass(frozen=True)
class _Entry:
    name: str
    file: str = ""
    category: str = "all"
    units: Literal[Units, ""] = ""
    parts: int = 0


def find_cases(folder: Path) -> list[Case]:
    """The entries of `manifest.json`, or else every file and folder within.

    `example:` stands for the examples.
    """
    if str(folder) == EXAMPLE:
        return [Case(name, Path(EXAMPLE + name)) for name in KITS]
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    manifest = folder / "manifest.json"
    cases = _listed(manifest) if manifest.exists() else _present(folder)
    if not cases:
        raise InputError(f"{folder}: holds no assemblies")
    return cases


def _present(folder: Path) -> list[Case]:
    suffixes = (".step", ".stp", ".glb", ".gltf", ".3mf")
    paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    return [Case(p.name, p) for p in paths if p.is_dir() or p.suffix.lower() in suffixes]


def _listed(manifest: Path) -> list[Case]:
    try:
        entries = msgspec.json.decode(manifest.read_text(encoding="utf-8-sig"), type=list[_Entry])
    except (OSError, ValueError, msgspec.MsgspecError) as error:
        raise InputError(f"{manifest}: {error}") from error
    return [
        Case(e.name, manifest.parent / e.name / e.file, e.category, e.units or None, e.parts)
        for e in entries
    ]
