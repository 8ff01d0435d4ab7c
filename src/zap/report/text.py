"""A plan in plain text."""

from zap.assembly.plan import Join, Plan, joins
from zap.words import counted, listing, millimetres

_INTERFERENCES_SHOWN = 10


def summary(plan: Plan) -> str:
    lines = [_headline(plan)]
    lines += [_step(number, join) for number, join in enumerate(joins(plan.steps), 1)]
    lines += _assumptions(plan)
    if plan.blocked:
        lines += plan.blocked.reason.splitlines()
        lines += dict.fromkeys(f"  {rejection.reason}" for rejection in plan.blocked.rejections)
    deepest = sorted(plan.interferences, key=lambda found: -found.depth)
    for found in deepest[:_INTERFERENCES_SHOWN]:
        lines.append(f"Overlap as drawn: {listing(found.parts)}, by {millimetres(found.depth)}.")
    if more := deepest[_INTERFERENCES_SHOWN:]:
        lines.append(f"The report lists {counted(len(more), 'smaller overlap')}.")
    lines += [f"Note: {note}" for note in plan.notes]
    return "\n".join(map(_printable, lines))


def _headline(plan: Plan) -> str:
    title = f"{plan.assembly.name}, {counted(len(plan.assembly.parts), 'part')}"
    if not plan.complete:
        return f"{title}: {'no plan' if plan.status == 'no_plan' else 'out of time'}."
    holds = sum(len(step.hold) for step in plan.steps)
    turns = sum(join.turn for join in joins(plan.steps))
    verdict = f"{plan.level}, with {counted(holds, 'hold')} and {counted(turns, 'turn')}."
    if plan.status == "conditional":
        waiting = counted(sum(not each.accepted for each in plan.assumptions), "assumption")
        return f"{title}: conditional on {waiting}, and then {verdict}"
    return f"{title}: {verdict}"


def _assumptions(plan: Plan) -> list[str]:
    lines = [
        f"{number:3}. {each.kind}{' (accepted)' * each.accepted}, {listing(each.parts)}: "
        + each.reason
        for number, each in enumerate(plan.assumptions, 1)
    ]
    return ["Assumptions:", *lines] if lines else []


def _step(number: int, join: Join) -> str:
    step, sentences = join.step, []
    if join.turn or len(join.still) == 1:
        up = " ".join(f"{round(value, 3) + 0:g}" for value in step.up)
        sentences.append(f"{'Turn: clamp' if join.turn else 'Clamp'} {step.onto} with ({up}) up.")
    sentences.append(step.rationale)
    if step.carry:
        sentences.append(f"Keep {listing(step.carry)} in place while it moves.")
    if step.hold:
        sentences.append(f"Hold {listing(step.hold)}.")
    return f"{number:3}. {' '.join(sentences)}"


def _printable(line: str) -> str:
    """Names and models' replies must not reach the terminal as control codes."""
    return "".join(character if character.isprintable() else " " for character in line)
