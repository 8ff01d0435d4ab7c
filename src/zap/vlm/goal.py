"""From the user's words to typed rules. A model names kinds of part, and ZAP finds the parts."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from zap.arrays import Vector, as_vector
from zap.assembly.model import Assembly
from zap.errors import InputError
from zap.vlm.briefing import as_data
from zap.vlm.client import Unusable, one_line
from zap.vlm.manual import Manual
from zap.vlm.questions import Answer, Asker, Question
from zap.wishes import Wish, WishKind

_KINDS: tuple[WishKind, ...] = (
    "before",
    "right_after",
    "first",
    "last",
    "subassembly",
    "direction",
)
_OF_TWO = _KINDS[:2]


class StatedRule(Answer):
    parts: list[str]
    kind: str
    others: list[str]
    touching: bool
    side: str


class Understanding(Answer):
    rules: list[StatedRule]
    beyond: list[str]


def with_wishes(manual: Manual, assembly: Assembly, asker: Asker) -> Manual:
    """The goal's wishes, all soft, and notes that show how each was understood."""
    (answer,) = asker.ask([_about_goal(manual, assembly)])
    if isinstance(answer, Unusable):
        note = f"No wish in the goal is kept as a rule: the answer of {asker.model} {answer}."
        return replace(manual, notes=(*manual.notes, note))
    wishes, notes = list[Wish](), list[str]()
    for rule in answer.rules:
        try:
            wishes.append(_wish(rule, assembly))
        except InputError as error:
            notes.append(f"A wish in the goal is not met. The model misstated it: {error}.")
    wishes = list(dict.fromkeys(wishes))
    beyond = filter(None, map(one_line, answer.beyond))
    notes += (f'The wish "{words}" is not met. No kind of rule says that.' for words in beyond)
    shown = "; ".join(map(str, wishes)) or "no rule"
    notes = [f"{asker.model} understood the goal as: {shown}.", *dict.fromkeys(notes)]
    return replace(manual, wishes=tuple(wishes), notes=(*manual.notes, *notes))


def _about_goal(manual: Manual, assembly: Assembly) -> Question[Understanding]:
    kit = list(_kit(manual, assembly))
    names = [*_patterns(assembly), *assembly.names]
    choices = dict.fromkeys(("parts", "others"), tuple(dict.fromkeys(names)))
    choices |= {"kind": _KINDS, "side": ("any", *_travels(assembly))}
    content = as_data(kit=kit), as_data(goal=manual.goal)
    return Question("goal", content, Understanding, lambda _: None, 300 + len(manual.goal), choices)


def _kit(manual: Manual, assembly: Assembly) -> Iterator[dict[str, object]]:
    said = {part: d.sem_sum.name for d in manual.dossiers if d.sem_sum for part in d.parts}
    for label in dict.fromkeys(part.label for part in assembly.parts):
        parts = [part for part in assembly.parts if part.label == label]
        words = {"label": label, "kind": parts[0].kind, "is": said.get(parts[0].name)}
        told = {key: value for key, value in words.items() if value and value != "other"}
        yield {**told, "names": [part.name for part in parts]}


def _patterns(assembly: Assembly) -> dict[str, str]:
    """By the word that a model uses. A part's name is its own pattern."""
    kinds = {part.kind: f"kind:{part.kind}" for part in assembly.parts if part.kind != "other"}
    labels = {part.label: f"label:{part.label}" for part in assembly.parts if part.label}
    return {word: found for word, found in (labels | kinds).items() if word not in assembly.names}


def _travels(assembly: Assembly) -> dict[str, Vector]:
    """The way that a part goes, by the side that it comes from."""
    axes = {"above": np.array(assembly.up or (0.0, 0.0, 1.0))}
    axes["below"] = -axes["above"]
    for name, axis in zip("xyz", np.eye(3), strict=True):
        axes |= {f"+{name}": axis, f"-{name}": -axis}
    return {side: as_vector(0.0 - axis) for side, axis in axes.items()}


def _wish(rule: StatedRule, assembly: Assembly) -> Wish:
    kind = next((kind for kind in _KINDS if kind == rule.kind), None)
    if kind is None:
        raise InputError(f"there is no kind of rule {one_line(rule.kind, 40)!r}")
    parts, others = tuple(dict.fromkeys(rule.parts)), tuple(dict.fromkeys(rule.others))
    if kind == "subassembly":
        parts = tuple(dict.fromkeys(parts + others))
    paired, patterns = kind in _OF_TWO, _patterns(assembly)
    travel = _travels(assembly).get(rule.side) if kind == "direction" else None
    said = Wish(kind, parts, others if paired else (), rule.touching and paired, travel, soft=True)
    own, rest = (tuple(patterns.get(w, w) for w in words) for words in (said.parts, said.others))
    return replace(said, parts=own, others=rest, text=one_line(str(said)))
