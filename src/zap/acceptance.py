"""Accepts a saved plan's assumptions, with no new search, and remembers them for later runs."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from zap.assembly.accepted import Accepted, accepting, entry_for
from zap.assembly.assumption import Alike, alike
from zap.assembly.contents import REPORT
from zap.assembly.folder import amend_plan, read_extras, read_plan, require_writable
from zap.assembly.model import EXAMPLE, Assembly, Part
from zap.assembly.plan import Plan
from zap.assembly.read.settings import Settings
from zap.assembly.read.source import METRES, Source, read_source
from zap.assembly.roundtrip import edited, inline
from zap.assembly.userfile import load_user_file
from zap.errors import InputError
from zap.files import user_path
from zap.options import Options
from zap.product.assumed import assumed
from zap.report.page import render_report

_SAME = 1e-5  # of a part's size: a plan folder has its meshes in single precision


@dataclass(frozen=True)
class Acceptance:
    plan: Plan  # as it is now saved
    accepted: tuple[Alike, ...]
    lines: str  # for a settings file
    settings: Path | None = None  # where they were saved
    unsaved: str | None = None  # or why they were not


def accept(folder: str | Path, numbers: Iterable[int] = ()) -> Acceptance:
    """Accept the assumptions with these numbers, as printed, or else all of them."""
    folder = user_path(folder)
    plan = read_plan(folder)
    groups = _chosen(folder, plan, sorted(set(numbers)))
    chosen = [each for group in groups for each in group.members if each.by != "user"]
    if not chosen:
        return Acceptance(plan, (), "")
    require_writable(folder)
    plan, source, settings, unsaved = accepting(plan, chosen), None, None, None
    try:
        source, path = _source_of(plan)
        _save(path, [entry_for(each, plan, source) for each in chosen])
        settings = path
        plan = replace(plan, assembly=replace(plan.assembly, settings=str(path.resolve())))
    except InputError as error:
        unsaved = str(error)
    amend_plan(plan, folder, {REPORT: render_report(plan, read_extras(folder)).encode()})
    lines = edited(b"", partial(_enter, [entry_for(each, plan, source) for each in chosen]))
    return Acceptance(plan, groups, lines.decode(), settings, unsaved)


def _chosen(folder: Path, plan: Plan, numbers: list[int]) -> tuple[Alike, ...]:
    if not plan.complete:
        raise InputError(f"{folder}: there is no complete plan, so there is nothing to accept")
    groups = alike(plan)
    for number in numbers:
        if not 1 <= number <= len(groups):
            has = f"they are numbered from 1 to {len(groups)}" if groups else "the plan has none"
            raise InputError(f"{folder}: there is no assumption {number}; {has}")
    return tuple(group for group in groups if group.number in numbers or not numbers)


def _source_of(plan: Plan) -> tuple[Assembly, Path]:
    """The parts as the plan's source has them, and its settings file."""
    source, settings = plan.assembly.source, plan.assembly.settings
    if source is None:
        raise InputError("the plan does not say where it came from")
    if source.startswith(EXAMPLE):
        raise InputError(f"{source} is an example")
    if plan.inference:
        raise InputError(f"{source} has loose parts, so what is assumed depends on the choice")
    # The run may have had its own units and tolerance, which the plan does not record.
    for tolerance in (None, plan.tolerance):
        content = read_source(Path(source), Options(settings=settings, tolerance=tolerance))
        if found := next(filter(partial(_is_planned, plan), _readings(content)), None):
            return found, content.settings_path
    raise InputError(f"{source} or its settings have changed since the plan was made")


def _readings(content: Source) -> Iterable[Assembly]:
    for units in (None, *METRES):
        try:
            yield content.assembly(units)
        except InputError:
            continue


def _is_planned(plan: Plan, source: Assembly) -> bool:
    named = {name for each in plan.assumptions for name in each.parts}
    if not named.issubset({*source.names, *plan.assembly.names}):
        return False
    expected = assumed(source, plan.assumptions)
    return set(expected.names) == set(plan.assembly.names) and all(
        _is_same(part, plan.assembly.part(part.name)) for part in expected.parts
    )


def _is_same(a: Part, b: Part) -> bool:
    ours, theirs = (part.placed.vertices[part.mesh.faces] for part in (a, b))
    size = np.ptp(a.placed.vertices, axis=0).max()
    return ours.shape == theirs.shape and np.allclose(ours, theirs, 0, _SAME * size)


def _save(path: Path, entries: Sequence[Accepted]) -> None:
    """The file is replaced only once its new text is known to mean what it should."""
    path = path.resolve()
    if not all(os.access(each, os.W_OK) for each in (path.parent, path) if each.exists()):
        raise InputError(f"{path} is read-only")
    old = load_user_file(path, Settings) if path.exists() else Settings()
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".zap-") as stage:
            draft = Path(stage, path.name)
            content = path.read_bytes() if path.exists() else b""
            draft.write_bytes(edited(content, partial(_enter, entries, saved=old.accepted)))
            new = load_user_file(draft, Settings)
            if replace(new, accepted=old.accepted) != old or not {*entries} <= {*new.accepted}:
                raise InputError(f"{path} could not be edited without changing its meaning")
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}") from error


def _enter(entries: Sequence[Accepted], tree: Any, saved: Sequence[Accepted] = ()) -> None:
    """An entry that has lapsed gives its line, and its comment, to the new one."""
    if not saved:
        tree["accepted"] = []
    lines, stale = tree["accepted"], {n: e for n, e in enumerate(saved) if e not in entries}
    for entry in dict.fromkeys(entries):
        if entry in saved:
            continue
        line = inline({k: v for k, v in asdict(entry).items() if v is not None and k != "kind"})
        line.insert(0, "kind", entry.kind)  # with no quotes
        lapsed = (n for n, e in stale.items() if e.is_about(entry) and e.geometry != entry.geometry)
        if (index := next(lapsed, None)) is None:
            lines.append(line)
        else:
            lines[index] = line
            del stale[index]
