"""Renews what a plan says about its steps, after the user has reordered them by hand."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from zap.arrays import unit
from zap.assembly.contents import REPORT
from zap.assembly.folder import read_extras, read_plan, renew_plan, require_writable
from zap.assembly.limits import START_CLEARANCE
from zap.assembly.operations import organised
from zap.assembly.plan import Plan, Step, joins
from zap.check import Fault, check_plan
from zap.check.structure import structure_faults
from zap.deadline import Deadline
from zap.disassembly.blocking import Blocking
from zap.files import user_path
from zap.geometry.motion import Motion
from zap.product.liaisons import LiaisonGraph
from zap.product.solids import Solids
from zap.report.page import render_report
from zap.tools.fastenings import Finder
from zap.tools.toolbox import Toolbox
from zap.twin.model import Model


class Renewal(NamedTuple):
    plan: Plan  # as it is now saved
    faults: tuple[Fault, ...] = ()  # with any, nothing has been changed


def renew(folder: str | Path) -> Renewal:
    """Write the report again, with the operations, tools and words that suit the present order."""
    folder = user_path(folder)
    saved = read_plan(folder)
    require_writable(folder)
    plan = _unaccounted(saved) if _is_reordered(saved) else saved
    if plan is not saved:
        # Holds are counted by operations, which need sound steps in their turn.
        if faults := tuple(structure_faults(replace(plan, level="sequenced"))):
            return Renewal(saved, faults)
        plan = organised(replace(plan, steps=_retold(plan)))
    faults = check_plan(plan).faults
    if faults and all(fault.claim == "start" for fault in faults):
        plan = _started_clear(plan, {fault.step for fault in faults})
        faults = check_plan(plan).faults
    if faults:
        return Renewal(saved, faults)
    renew_plan(plan, folder, {REPORT: render_report(plan, read_extras(folder)).encode()})
    return Renewal(plan)


def _is_reordered(plan: Plan) -> bool:
    """The record of the search says which part each step had."""
    found = {each.step: (each.part, each.stance) for each in plan.attempts if each.step is not None}
    return found != {index: (step.part, step.stance) for index, step in enumerate(plan.steps)}


def _unaccounted(plan: Plan) -> Plan:
    """Without what was true only of the order that the search found."""
    places = {step.part: index for index, step in enumerate(plan.steps)}
    removal = sorted(plan.removal, key=lambda name: -places.get(name, 0))
    return replace(plan, attempts=(), operations=(), removal=tuple(removal))


def _retold(plan: Plan) -> tuple[Step, ...]:
    graph = LiaisonGraph.of(solids := Solids(plan.assembly, plan.tolerance, Deadline()))
    for each in plan.assumptions:
        if each.kind == "gap":
            graph = graph.assuming(each)
    model = Model(blocking := Blocking(graph), None)
    toolbox, steps = Toolbox(Finder(blocking).fastenings()), []
    for join in joins(plan.steps, plan.assembly.done):
        step, piece, work = join.step, solids.mask(join.moving), solids.mask(join.still)
        motion, later = _motion(step), solids.everything & ~work
        words = model.explain.rationale(piece, work, later, motion, step.up)
        tool = toolbox.tool(piece, work, solids.named(piece), motion.exit)
        steps.append(replace(step, rationale=words, tool=tool))
    return tuple(steps)


def _started_clear(plan: Plan, indices: set[int | None]) -> Plan:
    """The work has grown by these steps, so their paths start further out along the same line."""
    assembly, steps = plan.assembly, list(plan.steps)
    for index, join in enumerate(joins(plan.steps, assembly.done)):
        if index in indices:
            (start, *rest), out = join.step.path, _motion(join.step).direction
            top = max((assembly.part(name).placed.vertices @ out).max() for name in join.still)
            low = min(
                (start.apply(assembly.part(n).placed.vertices) @ out).min() for n in join.moving
            )
            further = top - low + 1.05 * START_CLEARANCE * assembly.size
            steps[index] = replace(join.step, path=(start.shifted(further * out), *rest))
    return replace(plan, steps=tuple(steps))


def _motion(step: Step) -> Motion:
    """The way out. Legs that continue one screw are one."""
    *twists, last = ((b @ a.inverse()).log() for a, b in pairwise(step.path[::-1]))
    legs = twists[:1]
    for twist in twists[1:]:
        same = unit(twist) @ unit(legs[-1]) > 1 - 1e-6
        legs[-1:] = [legs[-1] + twist] if same else [legs[-1], twist]
    return Motion.of(unit(last[:3]), *legs)
