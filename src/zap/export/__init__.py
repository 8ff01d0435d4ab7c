"""A plan in formats that other programs read. See docs/export.md."""

from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from zap.errors import InputError
from zap.files import user_path, write_whole
from zap.words import listing

if TYPE_CHECKING:
    from zap.assembly.plan import Plan

__all__ = ["FORMATS", "export_plan", "exported"]

# Each is imported on use: some are slow to.
FORMATS = {
    "glb": "zap.export.glb:to_glb",
    "csv": "zap.export.table:to_csv",
    "pdf": "zap.export.pdf:to_pdf",
    "trajectories": "zap.export.trajectories:to_trajectories",
}


def exported(plan: "Plan", to: str) -> bytes:
    """The content of the file. Raises `InputError` if the plan has no steps, or `to` no sense."""
    from zap.report.items import labelled

    if to not in FORMATS:
        raise InputError(f"cannot export to {to!r}: the formats are {listing(list(FORMATS))}")
    if not plan.steps:
        raise InputError("there is nothing to export: the plan has no steps")
    # The robot's check has to judge the plan as it was saved.
    return bytes(resolve_name(FORMATS[to])(plan if to == "trajectories" else labelled(plan)))


def export_plan(plan: "Plan", to: str, out: str | Path) -> None:
    """Write the file whole or not at all. It never takes the place of a plan or its source."""
    path = user_path(out)
    try:
        if path.is_dir():
            raise InputError(f"{path}: a folder; name the file to write")
        if path.exists() and path.resolve() in _inputs(plan, path.resolve()):
            raise InputError(f"{path}: this file belongs to a plan or its source; choose another")
        content = exported(plan, to)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole({path: content})
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror}") from error


def _inputs(plan: "Plan", path: Path) -> set[Path]:
    """The plan's sources, and the files of a plan folder that `path` is in."""
    from zap.assembly.contents import INDEX, contents_of

    found = {
        Path(each).resolve() for each in (plan.assembly.source, plan.assembly.settings) if each
    }
    for folder in path.parents[:2]:
        if contents := contents_of(folder):
            found |= {folder / name for name in (INDEX, *contents.needed)}
    return found
