"""Which files of a plan folder are ZAP's."""

import os
from pathlib import Path
from typing import Any

import msgspec

from zap.errors import InputError

FORMAT = "zap-plan"
INDEX = "plan.json"
REPORT = "report.html"
KIT, KIT_LIST = "kit", "kit.csv"
PROGRESS, SIMULATED_PROGRESS = "progress.json", "progress-sim.json"
SOURCES = ("source", "settings")  # the fields that lead out of the folder


class _Part(msgspec.Struct):
    mesh: str = ""


class Contents(msgspec.Struct):
    """What plan.json says of its folder. The plan need not be sound."""

    format: str
    files: list[str] = []
    parts: list[_Part] = []
    steps: Any = None

    @property
    def needed(self) -> set[str]:
        """Another program's plan may list no `files`."""
        return {REPORT, *self.files, *(part.mesh for part in self.parts)}


def contents_of(folder: Path) -> Contents | None:
    """None if the folder has no plan."""
    try:
        found = msgspec.json.decode((folder / INDEX).read_text(encoding="utf-8-sig"), type=Contents)
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None
    except (UnicodeError, msgspec.DecodeError):
        return None
    return found if found.format == FORMAT else None


def inside(folder: Path, relative: str) -> Path:
    """The path of a plan's file, which may not lead out of its folder, even through a link."""
    if "\0" not in relative and not Path(relative).is_absolute():
        path, root = (Path(os.path.realpath(each)) for each in (folder / relative, folder))
        if root in path.parents:
            return path
    raise InputError(f"{folder}: {relative!r} points outside the plan folder")
