"""The stages of planning round the search, which the Python API and the nodes both put together."""

import math
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from zap.assembly.folder import write_plan
from zap.assembly.model import Assembly
from zap.assembly.plan import Plan
from zap.assembly.read import read_assembly, read_kit
from zap.assembly.userfile import suggest
from zap.cell.load import load_cell
from zap.cell.model import Cell
from zap.deadline import Deadline
from zap.errors import InputError
from zap.geometry.piled import is_piled
from zap.options import Options
from zap.report.page import render_report
from zap.search.geometric import GeometricProposer
from zap.search.proposer import Proposer
from zap.search.shuffled import RandomProposer
from zap.vlm.manual import Manual

if TYPE_CHECKING:
    from zap.loose.stage import Inferred


def read(source: str | Path, options: Options, deadline: Deadline) -> Assembly:
    """The assembly, with the options' goal, up and base in place of its own."""
    assembly = read_assembly(source, options.units, deadline)
    if is_piled(assembly.parts):
        raise InputError(
            f"{source}: the parts lie through one another in a pile, not in their assembled "
            "places. Pass --loose to work out where they go."
        )
    return _amended(assembly, source, options)


def infer(source: str | Path, options: Options, deadline: Deadline) -> "Inferred":
    """In place of `read`, for loose parts."""
    from zap.loose.stage import put_together  # slow to import

    kit = read_kit(source, options.units, deadline)
    kit = replace(kit, assembly=_amended(kit.assembly, source, options))
    return put_together(kit, options, deadline)


def _amended(assembly: Assembly, source: str | Path, options: Options) -> Assembly:
    if options.base is not None and options.base not in assembly.names:
        hint = suggest(options.base, assembly.names)
        raise InputError(f"{source}: the base {options.base!r} is not one of the parts. {hint}")
    up = assembly.up
    if options.up:
        x, y, z = (value / math.hypot(*options.up) for value in options.up)
        up = x, y, z
    goal, base = options.goal or assembly.goal, options.base or assembly.base
    return replace(assembly, goal=goal, up=up, base=base)


def read_cell(options: Options) -> Cell | None:
    """The robot's cell, if the plan is to be robot-ready."""
    return load_cell(options.cell) if options.robot else None


def make_proposer(
    assembly: Assembly, manual: Manual, options: Options, deadline: Deadline
) -> Proposer:
    """A proposer for one search. Read its `notes` afterwards."""
    plain = (
        RandomProposer(options.seed)
        if options.proposer == "random"
        else GeometricProposer(assembly)
    )
    if not options.model:
        return plain
    from zap.vlm.planner import ModelProposer  # pydantic and the SDKs are slow to import

    return ModelProposer(manual, options, plain, deadline)


def save(plan: Plan, folder: Path, manual: Manual | None) -> None:
    """Write the plan folder, with the dossiers and the report."""
    extras = manual.files() if manual else {}
    if plan.inference:
        from zap.loose.stage import files

        extras |= files(plan.assembly, plan.inference)
    write_plan(plan, folder, {**extras, "report.html": render_report(plan, extras).encode()})
