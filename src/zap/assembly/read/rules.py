"""The keys of the settings file that steer the order."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from zap.arrays import Vector
from zap.assembly.rules import Rules, renamed
from zap.errors import InputError
from zap.wishes import Wish, WishKind

Patterns = tuple[str, ...]
_LISTS: tuple[WishKind, ...] = ("first", "last", "done")


@dataclass(frozen=True)
class Touching:
    """Each of some parts, with only those others that it touches."""

    each: Patterns
    touching: Patterns


@dataclass(frozen=True)
class RuleSettings:
    before: tuple[Patterns | Touching, ...] = ()
    right_after: tuple[Patterns | Touching, ...] = ()
    first: Patterns = ()
    last: Patterns = ()
    directions: dict[str, Vector] = field(default_factory=dict)
    subassemblies: tuple[Patterns, ...] = ()
    done: Patterns = ()


def rules_of(settings: RuleSettings, members: Mapping[str, Sequence[str]]) -> Rules:
    """Kinds and labels are not known yet, so the patterns stay until `steered` resolves them.

    `members` gives the parts that each name now stands for: a member of `groups` is its group.
    """
    merged = {name: parts[0] for name, parts in members.items() if len(set(parts)) == 1}
    return Rules(
        tuple(
            replace(
                w, parts=renamed(w.parts, merged), others=renamed(w.others, merged), text=str(w)
            )
            for w in _wishes(settings)
        )
    )


def _wishes(settings: RuleSettings) -> Iterator[Wish]:
    for entry in settings.before:
        yield from _ordered("before", entry)
    for entry in settings.right_after:
        yield from _ordered("right_after", entry)
    yield from (Wish(key, found) for key in _LISTS if (found := getattr(settings, key)))
    for pattern, direction in settings.directions.items():
        yield Wish("direction", (pattern,), direction=direction)
    yield from (Wish("subassembly", patterns) for patterns in settings.subassemblies)


def _ordered(kind: WishKind, entry: Patterns | Touching) -> list[Wish]:
    if isinstance(entry, Touching):
        return [Wish(kind, entry.each, entry.touching, touching=True)]
    if len(entry) < 2:
        raise InputError(f"`{kind}`: {list(entry)} needs two parts, as in `{kind}: [[a, b]]`")
    return [Wish(kind, (part,), (other,)) for part, other in pairwise(entry)]
