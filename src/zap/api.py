"""Planning in one process."""

import threading
from dataclasses import replace
from pathlib import Path

from zap import stages
from zap.assembly.folder import require_writable
from zap.assembly.model import Assembly
from zap.assembly.plan import Plan
from zap.cell.model import Cell
from zap.deadline import Deadline
from zap.errors import InputError, OutOfTime
from zap.options import Options
from zap.search.planner import out_of_budget, search
from zap.search.tree import Observer
from zap.twins import make_twin
from zap.vlm.manual import Manual
from zap.vlm.parser import parse


def plan(
    source: str | Path,
    options: Options | None = None,
    *,
    out: str | Path | None = None,
    observer: Observer = lambda progress: None,
    cancel: threading.Event | None = None,
) -> Plan:
    """Plan the assembly in a file, a folder or `example:NAME`, and save the plan to `out`.

    Finding no plan is an answer: see `Plan.status`. Bad input raises `InputError`, and setting
    `cancel` raises `Cancelled`; `out` is then untouched.
    """
    options = options or Options()
    deadline = Deadline.after(options.time_limit, cancel)
    if out is not None:
        require_writable(Path(out))
    cell = stages.read_cell(options)
    try:
        inferred = stages.infer(source, options, deadline) if options.loose else None
        assembly = inferred.assembly if inferred else stages.read(source, options, deadline)
    except OutOfTime:
        limit = f"the time limit of {options.time_limit:g} s"
        raise InputError(f"{source}: could not be read within {limit}") from None
    if inferred and inferred.refusal:
        result, manual = inferred.refusal, None
    else:
        result, manual = _solve(assembly, options, deadline, observer, cell)
        result = inferred.mark(result) if inferred else result
    if out is not None:
        stages.save(result, Path(out), manual)
    return result


def _solve(
    assembly: Assembly, options: Options, deadline: Deadline, observer: Observer, cell: Cell | None
) -> tuple[Plan, Manual | None]:
    manual = None
    try:
        manual = parse(assembly, options, deadline)
        proposer = stages.make_proposer(assembly, manual, options, deadline)
        twin = make_twin(assembly, options, deadline, cell)
        result = search(assembly, proposer, twin, options, observer, cell)
        result = replace(result, notes=(*manual.notes, *proposer.notes, *result.notes))
    except OutOfTime:
        result = out_of_budget(assembly, options)
    return result, manual
