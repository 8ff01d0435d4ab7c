"""Which settings file belongs to a source."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from zap.assembly.read.formats import READERS
from zap.errors import InputError
from zap.words import listing

PLAIN = "assembly.yaml"
_SPELLINGS = r"assembly\.ya?ml(?:\.txt)?"  # editors add the last, and Windows then hides it


class Located(NamedTuple):
    path: Path  # if there is no file yet, where it would be written
    notes: tuple[str, ...] = ()


def settings_of_folder(folder: Path, files: list[Path]) -> Path:
    owners = [files[0].name, files[0].stem] if len(files) == 1 else []
    found = _first(folder, [*owners, folder.resolve().name, ""])
    return found or folder / PLAIN


def settings_of_file(file: Path, referred: Collection[str]) -> Located:
    """A plain `assembly.yaml` counts only if the folder has no source but this one.

    `referred` are the names of the files that it includes.
    """
    if own := _first(file.parent, [file.name, file.stem]):
        return Located(own)
    own, plain = file.with_name(f"{file.stem}.{PLAIN}"), _first(file.parent, [""])
    if plain is None:
        return Located(own)
    others = (path for path in sorted(file.parent.iterdir()) if path.suffix.lower() in READERS)
    rivals = [p.name for p in others if p.name not in (file.name, *referred) and p.name[0] != "."]
    if not rivals:
        return Located(plain)
    note = (
        f"{plain.name} was not used, because it may be meant for {listing(rivals, 3)}. "
        f"If it is for {file.name}, rename it to {own.name} or pass it with --settings."
    )
    return Located(own, (note,))


def _first(folder: Path, owners: list[str]) -> Path | None:
    """The settings file of the first owner that has one. The owner "" has the plain one."""
    names = sorted(path.name for path in folder.iterdir())
    for owner in owners:
        pattern = re.compile(re.escape(f"{owner}." if owner else "") + _SPELLINGS, re.IGNORECASE)
        found = [name for name in names if pattern.fullmatch(name)]
        if len(found) > 1:
            raise InputError(f"{folder}: {listing(found)} are settings for one source; keep one")
        if found:
            return folder / found[0]
    return None
