"""From wishes over patterns to rules over the names of parts."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

import numpy as np

from zap.arrays import as_vector, unit
from zap.assembly.model import Assembly, Part
from zap.assembly.read.settings import matches
from zap.assembly.rules import Rules, Unmet
from zap.assembly.userfile import suggest
from zap.errors import InputError
from zap.wishes import Wish


def steered(assembly: Assembly, wishes: Iterable[Wish] = ()) -> Assembly:
    """With these wishes added, and all its wishes resolved. Its kinds and labels must be known.

    A wish that means nothing is an `InputError`, or if it is soft, goes to `rules.unmet`.
    """
    resolved, unmet = [], list(assembly.rules.unmet)
    for wish in (*assembly.rules.wishes, *wishes):
        try:
            resolved += _resolved(wish, assembly.parts)
        except InputError as error:
            if not wish.soft:
                raise InputError(f'the rule "{wish}": {error}') from None
            unmet.append(Unmet(wish, f"It cannot be used: {error}"))
    done = (name for wish in resolved if wish.kind == "done" for name in wish.parts)
    groups = (wish.parts for wish in resolved if wish.kind == "subassembly")
    rules = Rules(
        tuple(dict.fromkeys(wish for wish in resolved if wish.kind != "done")),
        tuple(dict.fromkeys((*assembly.rules.subassemblies, *groups))),
        tuple(unmet),
    )
    assembly = replace(assembly, rules=rules, done=tuple(dict.fromkeys((*assembly.done, *done))))
    _require_a_start(assembly)
    return assembly


def selected(patterns: Iterable[str], parts: Sequence[Part]) -> tuple[str, ...]:
    """The parts that the patterns mean, in the assembly's order."""
    found = {name for pattern in patterns for name in _meant(pattern, parts)}
    return tuple(part.name for part in parts if part.name in found)


def _resolved(wish: Wish, parts: Sequence[Part]) -> list[Wish]:
    if wish.kind == "done" and wish.soft:
        raise InputError("only the user can say what is done.")
    own, others = selected(wish.parts, parts), selected(wish.others, parts)
    if len({*own, *others}) == 1 and others:
        raise InputError(f"both sides are the one part {own[0]!r}.")
    if wish.kind == "right_after" and len(own) > 1 and len(others) > 1:
        wish = replace(wish, touching=True)
    direction = wish.direction and as_vector(unit(np.array(wish.direction, float)))
    groups = _subassemblies(wish.parts, parts) if wish.kind == "subassembly" else [own]
    return [
        replace(wish, parts=g, others=others, direction=direction, text=str(wish)) for g in groups
    ]


def _subassemblies(patterns: tuple[str, ...], parts: Sequence[Part]) -> list[tuple[str, ...]]:
    """A lone pattern makes one of each of the source's subassemblies that it fits."""
    nested = dict.fromkeys(parent for part in parts for parent in part.parents)
    parents = matches(patterns[0], nested) if len(patterns) == 1 else []
    groups = [tuple(p.name for p in parts if parent in p.parents) for parent in parents]
    groups = groups or [selected(patterns, parts)]
    if not all(1 < len(group) < len(parts) for group in groups):
        raise InputError("a subassembly needs two parts or more, and not all of them.")
    return groups


def _meant(pattern: str, parts: Sequence[Part]) -> list[str]:
    """A name wins over a kind, and a kind over a label, unless a prefix says which is meant."""
    if any(part.name == pattern for part in parts):
        return [pattern]
    known = dict.fromkeys(name for part in parts for name in (*part.parents, part.name))
    names = set(matches(pattern, known))
    kind, label = pattern.removeprefix("kind:"), _plain(pattern.removeprefix("label:"))
    found = (
        [part.name for part in parts if names.intersection((*part.parents, part.name))]
        or [part.name for part in parts if part.kind == kind]
        or [part.name for part in parts if _plain(part.label) == label]
        or [part.name for part in parts if part.label and fnmatchcase(_plain(part.label), label)]
    )
    if not found:
        choices = [*known, *(f"kind:{p.kind}" for p in parts), *(p.label for p in parts if p.label)]
        raise InputError(f"no part is called {pattern!r}. {suggest(pattern, choices)}")
    return found


def _plain(label: str) -> str:
    """As it can be typed."""
    return label.casefold().replace("×", "x")


def _require_a_start(assembly: Assembly) -> None:
    if assembly.done and assembly.base and assembly.base not in assembly.done:
        raise InputError(f"the base {assembly.base!r} must be among the parts that are `done`")
    if len(assembly.done) == len(assembly.parts):
        raise InputError("every part is `done`, so there is nothing to plan")
