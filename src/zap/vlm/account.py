"""Tells the user what became of a model's wishes, and what rests on its densities."""

from collections.abc import Iterator
from dataclasses import replace

from zap.assembly.model import DEFAULT_DENSITY, Assembly
from zap.assembly.plan import Plan
from zap.check import check_plan
from zap.deadline import Deadline
from zap.errors import OutOfTime
from zap.vlm.knowledge import is_weighed
from zap.vlm.manual import Manual
from zap.words import listing


def accounted(plan: Plan, given: Assembly, manual: Manual, deadline: Deadline) -> Plan:
    """`plan` is complete, and `given` is its assembly before the model added to it."""
    notes = (*_lost_wishes(plan, manual), *_densities(plan, given, manual, deadline))
    return replace(plan, notes=(*plan.notes, *notes))


def _lost_wishes(plan: Plan, manual: Manual) -> Iterator[str]:
    rules = plan.assembly.rules
    heard = {wish.text for wish in (*rules.wishes, *(each.wish for each in rules.unmet))}
    for wish in manual.wishes:
        if wish.text not in heard:
            yield f'The wish "{wish}" is not met. Its parts are bought as one, or left out.'


def _densities(plan: Plan, given: Assembly, manual: Manual, deadline: Deadline) -> Iterator[str]:
    if is_weighed(given) or not is_weighed(plan.assembly):
        return
    materials = sorted({d.sem_sum.material for d in manual.dossiers if d.sem_sum})
    lead = f"The densities are those of the model's materials ({listing(materials)})."
    if _stands_without(plan, deadline):
        yield f"{lead} The plan holds without them too."
    else:
        yield (
            f"{lead} The plan's stability may rest on them: see `density` in plan.json, "
            "and give the true `densities` in the settings."
        )


def _stands_without(plan: Plan, deadline: Deadline) -> bool:
    if len({part.density for part in plan.assembly.parts}) == 1:
        return True
    parts = tuple(replace(part, density=DEFAULT_DENSITY) for part in plan.assembly.parts)
    try:
        result = check_plan(replace(plan, assembly=replace(plan.assembly, parts=parts)), deadline)
    except OutOfTime:
        return False
    return not any(fault.claim == "gravity" for fault in result.faults)
