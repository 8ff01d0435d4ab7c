"""Keeps the plan that a new answer displaces, with its kit and its build's progress."""

import contextlib
import os
import shutil
from itertools import count
from pathlib import Path
from typing import NamedTuple

import msgspec

from zap.assembly.contents import (
    INDEX,
    KIT,
    KIT_LIST,
    PROGRESS,
    SIMULATED_PROGRESS,
    SOURCES,
    contents_of,
    inside,
)
from zap.assembly.model import EXAMPLE
from zap.errors import InputError
from zap.words import listing

PREVIOUS = "previous"

Rename = tuple[Path, Path]


class Displacement(NamedTuple):
    renames: tuple[Rename, ...] = ()  # to be made in order, before the new plan takes over
    obsolete: Path | None = None  # to be deleted after that
    notes: tuple[str, ...] = ()


def require_room(folder: Path) -> None:
    """A `previous` that is the user's own is never moved."""
    previous = folder / PREVIOUS
    if _worth_keeping(folder) and os.path.lexists(previous) and not contents_of(previous):
        raise InputError(f"{previous}: in the way, since the earlier plan is kept there; move it")


def prepare(folder: Path, stage: Path, new_has_steps: bool) -> Displacement:
    """Copy the plan in `folder` to `stage`, so that it stays whole until the new one takes over."""
    previous = folder / PREVIOUS
    if not _worth_keeping(folder):
        still_kept = not new_has_steps and _has_steps(previous)
        return Displacement(notes=(f"The earlier plan is still in {previous}.",) * still_kept)
    _copy_plan(folder, stage / PREVIOUS)
    belongings = _belongings(folder)
    renames = ((stage / PREVIOUS, previous), *((folder / n, previous / n) for n in belongings))
    along = f", with its {listing(belongings)}" if belongings else ""
    note = f"The earlier plan is now in {previous}{along}."
    if not previous.exists():
        return Displacement(renames, notes=(note,))
    numbered = (folder / f"{PREVIOUS}-{number}" for number in count(1))
    older = next(path for path in numbered if not os.path.lexists(path))
    renames = ((previous, older), *renames)
    if new_has_steps and _only_a_plan(previous):
        return Displacement(renames, older, (note,))
    return Displacement(renames, notes=(note, f"The one before it is in {older}."))


def _has_steps(folder: Path) -> bool:
    contents = contents_of(folder)
    return bool(contents and contents.steps)


def _worth_keeping(folder: Path) -> bool:
    return _has_steps(folder) or bool(contents_of(folder) and _belongings(folder))


def _belongings(folder: Path) -> list[str]:
    """What later commands have added to the plan. A `kit` that they did not write is the user's."""
    names = [name for name in (PROGRESS, SIMULATED_PROGRESS) if (folder / name).is_file()]
    printed = (folder / KIT / KIT_LIST).exists() or any(folder.glob(f"{KIT}/[0-9]*-x[0-9]*.stl"))
    return names + [KIT] * printed


def _only_a_plan(folder: Path) -> bool:
    """Whether planning again would bring back all that is in it."""
    contents = contents_of(folder)
    ours = {folder / name for name in (INDEX, *(contents.needed if contents else ()))}
    found = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return not folder.is_symlink() and all(path in ours for path in found)


def _copy_plan(folder: Path, copy: Path) -> None:
    contents = contents_of(folder)
    assert contents
    copy.mkdir()
    for name in contents.needed:
        with contextlib.suppress(InputError):  # what lies outside is not the plan's
            original, target = inside(folder, name), inside(copy, name)
            if original.is_file():
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(original, target)
    (copy / INDEX).write_bytes(_one_level_down((folder / INDEX).read_text(encoding="utf-8-sig")))


def _one_level_down(index: str) -> bytes:
    """plan.json, with its paths to the source still true. All else stays as it was written."""
    fields = msgspec.json.decode(index, type=dict[str, msgspec.Raw])
    for key in fields.keys() & SOURCES:
        path = msgspec.json.decode(fields[key])
        if isinstance(path, str) and not path.startswith(EXAMPLE):
            fields[key] = msgspec.Raw(msgspec.json.encode(str(Path("..", path))))
    return msgspec.json.format(msgspec.json.encode(fields), indent=1) + b"\n"
