"""The model's half of the manual. Its answers have no field for a measurement."""

from dataclasses import replace

from zap.deadline import Deadline
from zap.vlm.briefing import as_data, describe, shown_interfaces
from zap.vlm.client import Unusable, one_line
from zap.vlm.manual import Dossier, Manual, Relation, Semantics
from zap.vlm.questions import Answer, Asker, Question, require_known
from zap.words import listing


class InterfaceName(Answer):
    id: str
    name: str


class Description(Answer):
    name: str
    color: str
    material: str
    role: str
    interfaces: list[InterfaceName]


class StatedRelation(Answer):
    part: str
    to: str
    how: str


class Overview(Answer):
    summary: str
    relations: list[StatedRelation]


def name_and_relate(manual: Manual, model: str, deadline: Deadline) -> Manual:
    """One call for each kind of part, and one for the relational summary."""
    asker = Asker(model, deadline)
    answers = asker.ask([_about_part(manual, dossier) for dossier in manual.dossiers])
    dossiers, notes = [], list(manual.notes)
    unnamed: dict[str, list[str]] = {}
    for dossier, answer in zip(manual.dossiers, answers, strict=True):
        if isinstance(answer, Unusable):
            unnamed.setdefault(str(answer), []).append(dossier.parts[0])
        dossiers.append(dossier if isinstance(answer, Unusable) else _named(dossier, answer))
    for why, parts in unnamed.items():
        notes.append(f"Only measurements describe {listing(parts)}: the answer of {model} {why}.")
    manual = replace(manual, dossiers=tuple(dossiers))

    (overview,) = asker.ask([_about_whole(manual)])
    if isinstance(overview, Unusable):
        notes.append(f"There is no relational summary: the answer of {model} {overview}.")
    else:
        relations = tuple(
            Relation(fit.part, fit.to, one_line(fit.how)) for fit in overview.relations
        )
        manual = replace(manual, summary=one_line(overview.summary, 2000), relations=relations)
    notes.append(f"Parser {model}: {asker.usage}.")
    return replace(manual, notes=tuple(notes), usage=asker.usage)


def _about_part(manual: Manual, dossier: Dossier) -> Question[Description]:
    ids = [interface.id for interface in shown_interfaces(dossier)]

    def check(answer: Description) -> None:
        require_known([each.id for each in answer.interfaces], ids, "interface")

    data = as_data(goal=manual.goal, kit=manual.parts, **describe(dossier))
    return Question("part", (*dossier.views, data), Description, check, 200 + 30 * len(ids))


def _about_whole(manual: Manual) -> Question[Overview]:
    def check(answer: Overview) -> None:
        named = [name for fit in answer.relations for name in (fit.part, fit.to)]
        require_known(named, manual.parts, "part")

    data = as_data(goal=manual.goal, dossiers=[describe(each) for each in manual.dossiers])
    return Question("relations", (data,), Overview, check, 300 + 100 * len(manual.parts))


def _named(dossier: Dossier, answer: Description) -> Dossier:
    names = {each.id: one_line(each.name, 80) for each in answer.interfaces}
    words = map(one_line, (answer.name, answer.color, answer.material, answer.role))
    interfaces = tuple(replace(each, name=names.get(each.id)) for each in dossier.interfaces)
    return replace(dossier, sem_sum=Semantics(*words), interfaces=interfaces)
