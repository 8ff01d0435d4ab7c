"""A model's titles and cautions, for the operations of a plan that is complete."""

from collections.abc import Sequence
from dataclasses import replace

from zap.assembly.plan import Operation, Step
from zap.vlm.briefing import as_data
from zap.vlm.client import Unusable, one_line
from zap.vlm.manual import Manual
from zap.vlm.questions import Answer, Asker, Question, require_known

_AT_ONCE = 20  # operations in one question


class Wording(Answer):
    id: str
    title: str
    caution: str


class Wordings(Answer):
    operations: list[Wording]


def reworded(
    asker: Asker, manual: Manual, steps: Sequence[Step], operations: Sequence[Operation]
) -> tuple[tuple[Operation, ...], list[Unusable]]:
    """An operation for which the model gave no words keeps its own, and every caution stays."""
    by_id = {str(number): each for number, each in enumerate(operations, 1)}
    items, flaws = list(by_id.items()), []
    batches = [dict(items[at : at + _AT_ONCE]) for at in range(0, len(items), _AT_ONCE)]
    for answer in asker.ask([_about(manual, steps, batch) for batch in batches]):
        if isinstance(answer, Unusable):
            flaws.append(answer)
            continue
        for each in {each.id: each for each in answer.operations}.values():
            own = by_id[each.id]
            caution = f"{own.caution} {one_line(each.caution, 200)}".strip()
            title = one_line(each.title, 100) or own.title
            by_id[each.id] = replace(own, title=title, caution=caution)
    return tuple(by_id.values()), flaws


def _about(
    manual: Manual, steps: Sequence[Step], batch: dict[str, Operation]
) -> Question[Wordings]:
    def check(answer: Wordings) -> None:
        require_known([each.id for each in answer.operations], list(batch), "operation")

    told = [
        {"id": key, "adds": each.title, "steps": [_told(steps[index]) for index in each.steps]}
        for key, each in batch.items()
    ]
    parts = [{"parts": d.parts, **vars(d.sem_sum)} for d in manual.dossiers if d.sem_sum]
    data = as_data(goal=manual.goal, kit=parts, operations=told)
    return Question("words", (data,), Wordings, check, 100 + 70 * len(batch), {"id": list(batch)})


def _told(step: Step) -> dict[str, object]:
    facts = {"part": step.part, "base": step.onto, "hold": step.hold}
    return {key: value for key, value in facts.items() if value} | (
        {"tool": step.tool.kind} if step.tool else {}
    )
