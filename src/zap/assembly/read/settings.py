"""A settings file: what the user knows and the geometry does not say."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from itertools import combinations
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from zap.arrays import Vector, as_vector, unit
from zap.assembly.accepted import Accepted
from zap.assembly.merge import merged
from zap.assembly.model import DEFAULT_FRICTION, Assembly, Part
from zap.assembly.read.flatten import COPY_MARK
from zap.assembly.read.rules import RuleSettings, rules_of
from zap.assembly.read.tree import CadNode, split
from zap.assembly.userfile import suggest
from zap.errors import InputError
from zap.options import Units

Positive = Annotated[float, Meta(gt=0)]
Kind = Literal["screw", "nut", "washer", "insert", "pin", "ring", "bearing", "spring", "other"]
Patterns = tuple[str, ...]


@dataclass(frozen=True)
class Flex:
    """Parts that give way as they are pushed together."""

    parts: Patterns
    overlap: Positive  # mm


@dataclass(frozen=True)
class Pin:
    """A mate that loose parts must have."""

    part: str
    to: str
    at: Vector | None = None  # by the feature of `to`: mm in the file, metres in its mesh once read


@dataclass(frozen=True)
class PartSettings:
    """What the user says of a part. It overrules recognition."""

    kind: Kind | None = None
    label: str | None = None
    number: str | None = None
    note: str | None = None
    torque: Positive | None = None  # N·m


@dataclass(frozen=True)
class Settings(RuleSettings):
    """The file's keys. A pattern is a part's name, a subassembly's name or a glob."""

    units: Units | None = None
    up: Vector | None = None
    base: str | None = None
    goal: str = ""
    friction: Annotated[float, Meta(ge=0)] = DEFAULT_FRICTION
    densities: dict[str, Positive] = field(default_factory=dict)  # kg/m³; later entries win
    parts: dict[str, PartSettings] = field(default_factory=dict)  # later entries win
    ignore: Patterns = ()
    split: Patterns = ()  # components whose bodies are parts, though they touch
    groups: dict[str, Patterns] | tuple[Patterns, ...] = ()
    joints: tuple[Patterns, ...] = ()
    flex: tuple[Flex, ...] = ()
    counts: dict[str, Annotated[int, Meta(ge=1)]] = field(default_factory=dict)  # of loose parts
    mates: tuple[Pin, ...] = ()
    accepted: tuple[Accepted, ...] = ()

    def __post_init__(self) -> None:
        if self.up is not None and not any(self.up):
            raise ValueError("`up` must be a direction such as [0, 0, 1], not zero")


def matches(pattern: str, names: Iterable[str]) -> list[str]:
    """The name itself if it is there, and otherwise its numbered copies and what the glob fits."""
    names = list(names)
    if pattern in names:
        return [pattern]
    copy = re.compile(re.escape(pattern + COPY_MARK) + r"\d+")
    return [name for name in names if copy.fullmatch(name) or fnmatchcase(name, pattern)]


def apply_settings(name: str, parts: Sequence[Part], settings: Settings) -> Assembly:
    selector = Selector(parts)
    kept = {part.name: part for part in parts}
    order = {name: index for index, name in enumerate(kept)}
    for pattern, density in settings.densities.items():
        for found in selector.select([pattern], "densities"):
            kept[found] = replace(kept[found], density=density)
    for found in selector.select(settings.ignore, "ignore"):
        del kept[found]
        selector.forget(found)
    for group, members in _groups(settings, selector):
        if taken := [member for member in members if member not in kept]:
            raise InputError(f"`groups`: {taken[0]!r} is in two groups")
        whole = merged(group, [kept.pop(member) for member in members])
        order[group] = order[members[0]]
        if group in kept:
            raise InputError(f"`groups`: {group!r} is already the name of another part")
        kept[group] = whole
        selector.merge(members, group)
    for pattern, said in settings.parts.items():
        given = {key: value for key, value in vars(said).items() if value is not None}
        for found in _described(pattern, list(kept.values())):
            kept[found] = replace(kept[found], **given)
    return Assembly(
        name,
        tuple(sorted(kept.values(), key=lambda part: order[part.name])),
        settings.goal,
        up=as_vector(unit(np.array(settings.up))) if settings.up else None,
        base=selector.one(settings.base, "base") if settings.base else None,
        friction=settings.friction,
        rules=rules_of(settings, selector.members),
        joints=tuple(
            dict.fromkeys(p for j in settings.joints for p in selector.pairs(j, "joints"))
        ),
        flex=tuple(
            (a, b, flex.overlap / 1000)
            for flex in settings.flex
            for a, b in selector.pairs(flex.parts, "flex")
        ),
    )


def split_as_set(root: CadNode, settings: Settings) -> CadNode:
    """This comes before the names are numbered, so it holds for all copies."""
    names = dict.fromkeys(node.name for node in root.walk() if any(n.bodies for n in node.walk()))
    wanted = set()
    for pattern in settings.split:
        if not (found := matches(re.sub(rf"{COPY_MARK}\d+$", "", pattern), names)):
            hint = suggest(pattern, names) if names else "This source has none."
            raise InputError(f"`split`: no part with several bodies is called {pattern!r}. {hint}")
        wanted.update(found)
    return split(root, lambda node: node.name in wanted) if wanted else root


def of_given_kind(parts: Sequence[Part], settings: Settings) -> frozenset[str]:
    patterns = (pattern for pattern, said in settings.parts.items() if said.kind)
    return frozenset(name for pattern in patterns for name in _described(pattern, parts))


def _described(pattern: str, parts: Sequence[Part]) -> list[str]:
    """`parts` speaks of them as they are after `ignore` and `groups`."""
    return Selector(parts).select([pattern], "parts")


class Selector:
    """Finds the parts that patterns mean."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self.members: dict[str, list[str]] = {}
        for part in parts:
            for name in (*part.parents, part.name):
                self.members.setdefault(name, []).append(part.name)

    def forget(self, part: str) -> None:
        for names in self.members.values():
            if part in names:
                names.remove(part)

    def merge(self, parts: list[str], group: str) -> None:
        """From now on, whatever meant one of `parts` means `group`."""
        for names in self.members.values():
            names[:] = [group if name in parts else name for name in names]
        self.members[group] = [group]

    def names(self, pattern: str, key: str) -> list[str]:
        found = matches(pattern, self.members)
        if not found:
            raise InputError(
                f"`{key}`: no part is called {pattern!r}. {suggest(pattern, self.members)}"
            )
        if not any(self.members[name] for name in found):
            raise InputError(f"`{key}`: {pattern!r} is also under `ignore`")
        return found

    def select(self, patterns: Iterable[str], key: str) -> list[str]:
        found = (name for pattern in patterns for name in self.names(pattern, key))
        return list(dict.fromkeys(part for name in found for part in self.members[name]))

    def one(self, pattern: str, key: str) -> str:
        first, *others = self.select([pattern], key)
        if others:
            raise InputError(
                f"`{key}` must be one part, but {pattern!r} is {first!r} and {others[0]!r}"
            )
        return first

    def pairs(self, patterns: Patterns, key: str) -> list[tuple[str, str]]:
        found = self.select(patterns, key)
        if len(found) < 2:
            raise InputError(f"`{key}`: {list(patterns)} needs two parts or more, as in `- [a, b]`")
        return list(combinations(sorted(found), 2))


def _groups(settings: Settings, selector: Selector) -> list[tuple[str, list[str]]]:
    """Each group's name and parts. A lone pattern makes a group of each subassembly it fits."""
    groups = []
    if isinstance(settings.groups, dict):
        groups = [(name, selector.select(p, "groups")) for name, p in settings.groups.items()]
    else:
        for patterns in settings.groups:
            names = [name for pattern in patterns for name in selector.names(pattern, "groups")]
            nested = [n for n in names if selector.members[n] and n not in selector.members[n]]
            if len(patterns) == 1 and nested:
                groups += [(name, list(selector.members[name])) for name in nested]
            else:
                members = selector.select(patterns, "groups")
                if len(members) < 2:
                    raise InputError(f"`groups`: {list(patterns)} needs two parts or more")
                groups.append(("+".join(members), members))
    if empty := [name for name, members in groups if not members]:
        raise InputError(f"`groups`: {empty[0]!r} has no parts")
    return groups
