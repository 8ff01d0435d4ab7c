"""The model's half of the manual. Its answers have no field for a measurement."""

from collections import Counter
from dataclasses import replace

from zap.vlm.briefing import as_data, describe, shown_interfaces
from zap.vlm.client import Unusable, one_line
from zap.vlm.knowledge import DENSITIES, KINDS, bought_units, joined_pairs, soft_parts
from zap.vlm.manual import Dossier, Manual, Relation, Semantics
from zap.vlm.questions import Answer, Asker, Question, require_known
from zap.words import listing


class InterfaceName(Answer):
    id: str
    name: str


class Description(Answer):
    name: str
    kind: str
    color: str
    material: str
    soft: bool
    role: str
    interfaces: list[InterfaceName]


class StatedRelation(Answer):
    part: str
    to: str
    how: str


class BoughtUnit(Answer):
    parts: list[str]
    reason: str


class Overview(Answer):
    summary: str
    relations: list[StatedRelation]
    bought: list[BoughtUnit]
    joints: list[StatedRelation]


def name_and_relate(manual: Manual, asker: Asker, blind: bool) -> Manual:
    """One call for each kind of part, and one for the relational summary."""
    model = asker.model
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
    manual = replace(manual, hints=tuple(soft_parts(manual)))

    (overview,) = asker.ask([_about_whole(manual, blind)])
    if isinstance(overview, Unusable):
        notes.append(f"There is no relational summary: the answer of {model} {overview}.")
    else:
        manual = _related(manual, overview)
    return replace(manual, notes=tuple(notes))


def _about_part(manual: Manual, dossier: Dossier) -> Question[Description]:
    ids = [interface.id for interface in shown_interfaces(dossier)]

    def check(answer: Description) -> None:
        require_known([each.id for each in answer.interfaces], ids, "interface")

    data = as_data(goal=manual.goal, kit=manual.parts, **describe(dossier))
    choices = {"id": ids, "kind": list(KINDS), "material": [*DENSITIES, "unknown"]}
    content: tuple[str | bytes, ...] = (*dossier.views, data)
    return Question("part", content, Description, check, 200 + 30 * len(ids), choices)


def _about_whole(manual: Manual, blind: bool) -> Question[Overview]:
    def check(answer: Overview) -> None:
        named = [name for fit in answer.relations + answer.joints for name in (fit.part, fit.to)]
        named += [name for unit in answer.bought for name in unit.parts]
        require_known(named, manual.parts, "part")

    first = {part: dossier.parts[0] for dossier in manual.dossiers for part in dossier.parts}
    pairs = Counter(tuple(sorted((first[a], first[b]))) for a, b in manual.contacts)
    contacts = {} if blind else {"contacts": [[*pair, count] for pair, count in pairs.items()]}
    dossiers = [{"number": n, **describe(each)} for n, each in enumerate(manual.dossiers, 1)]
    data = as_data(goal=manual.goal, dossiers=dossiers, **contacts)
    content = (manual.whole, data) if manual.whole else (data,)
    choices = dict.fromkeys(("part", "to", "parts"), tuple(d.parts[0] for d in manual.dossiers))
    return Question("relations", content, Overview, check, 500 + 150 * len(dossiers), choices)


def _related(manual: Manual, overview: Overview) -> Manual:
    hints = list(manual.hints)
    for unit in overview.bought:
        hints += bought_units(manual, unit.parts, one_line(unit.reason))
    for joint in overview.joints:
        hints += joined_pairs(manual, joint.part, joint.to, one_line(joint.how))
    relations = tuple(Relation(fit.part, fit.to, one_line(fit.how)) for fit in overview.relations)
    summary = one_line(overview.summary, 2000)
    return replace(manual, summary=summary, relations=relations, hints=tuple(hints))


def _named(dossier: Dossier, answer: Description) -> Dossier:
    names = {each.id: one_line(each.name, 80) for each in answer.interfaces}
    said = Semantics(
        one_line(answer.name, 80),
        one_line(answer.color),
        one_line(answer.material).lower(),
        one_line(answer.role),
        answer.kind if answer.kind in KINDS else "other",
        answer.soft,
    )
    interfaces = tuple(replace(each, name=names.get(each.id)) for each in dossier.interfaces)
    return replace(dossier, sem_sum=said, interfaces=interfaces)
