"""From a source to a saved plan. The command, the Python API and the ida node all run this."""

import contextlib
import math
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING

from zap.assembly.accepted import accepting, with_saved
from zap.assembly.folder import require_writable, write_plan
from zap.assembly.model import Assembly
from zap.assembly.plan import Effort, Plan
from zap.assembly.read import Reading, read
from zap.assembly.read.steered import steered
from zap.assembly.userfile import suggest
from zap.cell.load import load_cell
from zap.confirmation import confirmed
from zap.deadline import Deadline
from zap.errors import InputError, OutOfTime
from zap.geometry.piled import is_piled
from zap.options import Options
from zap.product.kinds import recognised
from zap.report.page import render_report
from zap.search.planner import out_of_budget, search, surveyed
from zap.search.proposer import Proposer
from zap.search.tree import Progress
from zap.services import LocalServices, Narrator, Problem, Services
from zap.twin.verdict import Verifier
from zap.vlm.manual import Manual

if TYPE_CHECKING:
    from zap.loose.stage import Inferred

_SEARCH_SHARE = 0.7  # of the time that is left after reading; the rest is kept for the check


class Phase(Enum):
    READING = auto()
    CAPTURING = auto()
    PARSING = auto()
    SEARCHING = auto()
    CHECKING = auto()
    SAVING = auto()


class Listener:
    """Hears how a run goes. What a method raises ends the run."""

    def on_phase(self, phase: Phase) -> None:
        """A phase starts. From `SAVING` on, the run cannot be cancelled."""

    def on_problem(self, problem: Problem) -> None:
        """The source has been read. If the problem is provisional, the final one follows."""

    def on_manual(self, manual: Manual) -> None:
        """The parts have their dossiers."""

    def on_progress(self, progress: Progress) -> None:
        """A candidate has been judged."""


class Errand:
    """A plan for less than the whole product. This one is for all of it."""

    def narrowed(self, assembly: Assembly, deadline: Deadline) -> Assembly:
        return assembly

    def finished(self, plan: Plan) -> Plan:
        return plan


class SlowSource(InputError, OutOfTime):
    """The time limit passed before there was an assembly to answer about."""


def run(
    source: str | Path,
    options: Options,
    out: Path | None,
    listener: Listener,
    cancel: threading.Event | None = None,
    connect: Callable[[Problem], Services] = LocalServices,
    errand: Errand = Errand(),  # noqa: B008 (it has no state)
) -> Plan:
    """Finding no plan is an answer, and is saved too. After an error `out` is untouched."""
    deadline = Deadline.after(options.time_limit, cancel)
    if out is not None:
        require_writable(out)
    cell = load_cell(options.cell) if options.robot else None
    listener.on_phase(Phase.READING)
    reading, assembly, inferred = _read(str(source), options, deadline)
    assembly = errand.narrowed(assembly, deadline)
    search_by = Deadline.after(_SEARCH_SHARE * deadline.remaining, deadline.cancel)
    provisional = bool(options.model or options.parser_model)
    problem = Problem(assembly, options, cell, search_by, provisional)
    listener.on_problem(problem)

    def accepted(plan: Plan) -> Plan:
        plan = accepting(plan, plan.assumptions if options.accept else ())
        return with_saved(plan, reading.accepted, reading.kit.assembly if inferred else assembly)

    def checked(plan: Plan) -> Plan:
        plan = accepted(inferred.assuming(plan) if inferred else plan)
        if plan.complete:
            listener.on_phase(Phase.CHECKING)
        answer = confirmed(plan, deadline, cell)
        if answer.assumptions == plan.assumptions:
            return answer
        return replace(accepted(answer), notes=answer.notes)  # the check has added one

    if inferred and inferred.refusal:
        plan, manual = inferred.refusal, None
    else:
        plan, manual = solve(problem, connect(problem), listener, checked)
        plan = inferred.mark(plan) if inferred else plan
    plan = errand.finished(replace(plan, notes=(*reading.notes, *plan.notes)))
    Deadline(cancel=deadline.cancel).check()
    if out is not None:
        listener.on_phase(Phase.SAVING)
        plan = replace(plan, notes=(*plan.notes, *_save(plan, out, manual)))
    return plan


def _read(
    source: str, options: Options, deadline: Deadline
) -> tuple[Reading, Assembly, "Inferred | None"]:
    try:
        reading = read(source, options, deadline)
        inferred = _infer(source, reading, options, deadline) if options.loose else None
    except OutOfTime:
        limit = f"the time limit of {options.time_limit:g} s"
        raise SlowSource(f"{source}: could not be read within {limit}") from None
    assembly = inferred.assembly if inferred else _assembled(source, reading, options)
    return reading, assembly, inferred


def _assembled(source: str, reading: Reading, options: Options) -> Assembly:
    if is_piled(reading.kit.assembly.parts):
        raise InputError(
            f"{source}: the parts lie through one another in a pile, not in their assembled "
            "places. Pass --loose to work out where they go."
        )
    return _prepared(source, reading, options)


def _infer(source: str, reading: Reading, options: Options, deadline: Deadline) -> "Inferred":
    from zap.loose.stage import put_together  # slow to import

    kit = replace(reading.kit, assembly=_prepared(source, reading, options))
    return put_together(kit, options, deadline)


def _prepared(source: str, reading: Reading, options: Options) -> Assembly:
    assembly = _amended(reading.kit.assembly, source, options)
    return steered(recognised(assembly, reading.settled), options.rules)


def _amended(assembly: Assembly, source: str, options: Options) -> Assembly:
    """The assembly, with the options' goal, up and base in place of its own."""
    if options.base is not None and options.base not in assembly.names:
        hint = suggest(options.base, assembly.names)
        raise InputError(f"{source}: the base {options.base!r} is not one of the parts. {hint}")
    if options.tolerance and options.tolerance > assembly.size:
        raise InputError(f"{source}: the tolerance is larger than the whole assembly")
    up = assembly.up
    if options.up:
        x, y, z = (value / math.hypot(*options.up) for value in options.up)
        up = x, y, z
    goal, base = options.goal or assembly.goal, options.base or assembly.base
    return replace(assembly, goal=goal, up=up, base=base)


def solve(
    problem: Problem,
    services: Services,
    listener: Listener,
    checked: Callable[[Plan], Plan] = lambda plan: plan,
) -> tuple[Plan, Manual | None]:
    """A model words the answer once it is `checked`. Its notes stay, even if time runs out."""
    given = problem
    manual, proposer = None, None
    try:
        if services.cameras:
            listener.on_phase(Phase.CAPTURING)
            services.capture()
        listener.on_phase(Phase.PARSING)
        manual = services.parse()
        listener.on_manual(manual)
        if problem.provisional:
            problem = _informed(problem, manual)
            listener.on_problem(problem)
            services = services.amended(problem)
        proposer = services.proposer(manual)
        listener.on_phase(Phase.SEARCHING)
        plan = _search(problem, proposer, services.verifier(), listener)
    except OutOfTime:
        plan = out_of_budget(problem.assembly, problem.options)
    plan = checked(plan)
    if given.provisional and manual and plan.complete:
        from zap.vlm.account import accounted

        plan = accounted(plan, given.assembly, manual, problem.deadline)
        with contextlib.suppress(OutOfTime):
            plan = _narrated(plan, proposer) if isinstance(proposer, Narrator) else plan
    notes = (note for author in (manual, proposer, plan) if author for note in author.notes)
    return replace(plan, notes=tuple(notes)), manual


def _informed(problem: Problem, manual: Manual) -> Problem:
    from zap.vlm.knowledge import informed

    assembly = informed(problem.assembly, manual, problem.options.robot)
    return replace(problem, assembly=assembly, provisional=False)


def _narrated(plan: Plan, narrator: Narrator) -> Plan:
    reasons, operations = narrator.narrate(plan.steps, plan.operations)
    pairs = zip(plan.steps, reasons, strict=True)
    steps = tuple(replace(step, rationale=f"{step.rationale} {why}".strip()) for step, why in pairs)
    return replace(plan, steps=steps, operations=operations)


def _search(problem: Problem, proposer: Proposer, verifier: Verifier, listener: Listener) -> Plan:
    started, survey, obstacle = time.monotonic(), verifier.survey(), None
    plan = surveyed(problem.assembly, survey, problem.options)
    if problem.cell:
        from zap.robot.planning.ready import obstacle_to  # slow to import

        obstacle = None if survey.blocked else obstacle_to(plan, survey)
    if obstacle:
        plan = replace(plan, status="no_plan", blocked=obstacle, effort=Effort(verifier_calls=1))
    else:
        observer = listener.on_progress
        plan = search(problem.assembly, proposer, verifier, problem.options, observer, survey)
    return replace(plan, effort=replace(plan.effort, seconds=time.monotonic() - started))


def _save(plan: Plan, folder: Path, manual: Manual | None) -> tuple[str, ...]:
    """Write the plan folder, with the dossiers and the report. Says where an earlier plan is."""
    extras = manual.files() if manual else {}
    if plan.inference:
        from zap.loose.stage import files

        extras |= files(plan.assembly, plan.inference)
    return write_plan(plan, folder, {**extras, "report.html": render_report(plan, extras).encode()})
