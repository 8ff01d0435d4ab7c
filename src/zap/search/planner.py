"""Runs IDA over every task of an assembly, and puts the answer together."""

import time
from dataclasses import replace

from zap.assembly.kept import with_unmet
from zap.assembly.limits import default_tolerance
from zap.assembly.model import Assembly
from zap.assembly.operations import organised, with_joints
from zap.assembly.plan import Blocked, Effort, Level, Plan, Status
from zap.errors import OutOfTime
from zap.options import Options
from zap.product.assumed import assumed
from zap.search import strategy
from zap.search.cost import Costing
from zap.search.ida import Actors, Ida, Node
from zap.search.proposer import Proposer
from zap.search.tree import Observer, Tree
from zap.twin.verdict import Survey, Verifier
from zap.words import listing

_UNFINISHED = "The time limit ended the search, so a plan with fewer holds or turns may exist."
_UNSIMULATED = "The time limit came before the steps were simulated under gravity."


def search(
    assembly: Assembly,
    proposer: Proposer,
    verifier: Verifier,
    options: Options,
    observer: Observer = lambda progress: None,
    survey: Survey | None = None,
) -> Plan:
    """The proposer and the verifier keep the deadline, by raising `OutOfTime`.

    Pass the verifier's `survey` if it has been made already.
    """
    started, tree = time.monotonic(), Tree()
    actors = Actors(proposer, verifier, tree, observer, options.ask_every_step)
    plan = _solve(assembly, actors, options, survey)
    effort = Effort(time.monotonic() - started, tree.verifier_calls, tree.backtracks)
    return replace(plan, attempts=tuple(tree.attempts), effort=effort)


def out_of_budget(assembly: Assembly, options: Options) -> Plan:
    """The answer when time ran out before anything was known."""
    reason = f"The time limit of {options.time_limit:g} s passed before a plan was found."
    tolerance = options.tolerance or default_tolerance(assembly.size)
    blocked = Blocked("path", assembly.names, reason)
    return Plan(assembly, "out_of_budget", tolerance, tolerance, blocked=blocked)


def surveyed(assembly: Assembly, survey: Survey, options: Options) -> Plan:
    """The answer until a step has been tried."""
    return replace(
        out_of_budget(assumed(assembly, survey.assumptions), options),
        tolerance=survey.tolerance,
        contact_gap=survey.contact_gap,
        interferences=survey.interferences,
        connections=survey.connections,
        assumptions=survey.assumptions,
        notes=survey.notes,
    )


def _solve(assembly: Assembly, actors: Actors, options: Options, survey: Survey | None) -> Plan:
    plan = out_of_budget(assembly, options)
    searches: list[Ida] = []
    try:
        actors.tree.verifier_calls += 1
        survey = survey or actors.verifier.survey()
        plan = surveyed(assembly, survey, options)
        if survey.blocked:
            return replace(plan, status="no_plan", blocked=survey.blocked)
        costing = Costing(plan.assembly, survey.connections)
        searches = [Ida(actors, costing, index, task) for index, task in enumerate(survey.tasks)]
        for index, ida in enumerate(searches):
            earlier = [each.best for each in searches[:index] if each.best]
            ida.finished = tuple(order.stance for order in earlier)
            ida.joints = tuple(joint for order in earlier for joint in order.joints)
            _search_task(ida, plan, options)
            if ida.best is None:
                return replace(plan, status="no_plan", blocked=_dead_end(ida, actors.tree, options))
    except OutOfTime:
        if not searches or not all(ida.best for ida in searches):
            return plan
        note = _UNFINISHED if all(ida.confirmed for ida in searches) else _UNSIMULATED
        plan = replace(plan, notes=(*plan.notes, note))
    return with_unmet(_planned(plan, searches, actors.tree), survey.unmet if survey else ())


def _search_task(ida: Ida, plan: Plan, options: Options) -> None:
    if options.greedy:
        strategy.greedy(ida)
    elif options.robot:
        strategy.unaided(ida)
    else:
        fastened = any(part.kind in ("screw", "nut", "insert") for part in plan.assembly.parts)
        conditional = not all(each.accepted for each in (*plan.assumptions, *ida.joints))
        strategy.cheapest(ida, fastened, conditional)


def _planned(plan: Plan, searches: list[Ida], tree: Tree) -> Plan:
    orders: list[Node] = [ida.best for ida in searches if ida.best]
    steps = tuple(step for order in orders for step in order.steps)
    for number, index in enumerate(index for order in orders for index in order.attempts[1:]):
        tree.attempts[index] = replace(tree.attempts[index], step=number)
    joints = tuple(joint for order in orders for joint in order.joints)
    connections = with_joints(plan.connections, joints)
    plan = replace(plan, assumptions=(*plan.assumptions, *joints), connections=connections)
    stands = all(ida.confirmed for ida in searches) and not any(o.cost.unstable for o in orders)
    level: Level = "stable" if stands else "sequenced"
    status: Status = "planned" if all(a.accepted for a in plan.assumptions) else "conditional"
    return organised(replace(plan, status=status, level=level, steps=steps, blocked=None))


def _dead_end(ida: Ida, tree: Tree, options: Options) -> Blocked:
    """Why the search got no further than it did."""
    parent = ida.deepest.attempts[-1] if ida.deepest else None
    latest = {a.part: a.rejection for a in tree.attempts if a.parent == parent and a.rejection}
    rejections = tuple(latest.values())
    involved = {name for r in rejections for name in (r.part, *r.others)}
    parts = tuple(name for name in ida.task.pieces if name in involved) or ida.task.pieces
    telling = next((r for r in rejections if r.check != "connection"), None)
    lead = "The greedy order ends in a dead end" if options.greedy else "No order was found"
    reason = f"{lead} for {listing(parts)}. {telling.reason if telling else ''}".strip()
    return Blocked("path" if telling else "connection", parts, reason, rejections)
