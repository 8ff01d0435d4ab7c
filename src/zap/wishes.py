"""What a user or a model asks of the order. docs/rules.md gives each kind's exact meaning."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

from zap.errors import InputError
from zap.words import listing

WishKind = Literal["before", "right_after", "first", "last", "direction", "subassembly", "done"]
_OF_TWO = {"before": "before", "right_after": "right after"}
_OF_ONE = {"first": "first", "last": "last", "subassembly": "as a subassembly", "done": "done"}


@dataclass(frozen=True)
class Wish:
    """A rule. A pattern is a name, a subassembly, a glob, `kind:KIND` or `label:LABEL`."""

    kind: WishKind
    parts: tuple[str, ...]  # patterns
    others: tuple[str, ...] = ()  # those that `parts` go in before, or right after
    touching: bool = False  # each of `parts` is bound only to those `others` that it touches
    direction: tuple[float, float, float] | None = None  # in which `parts` travel as they go in
    soft: bool = False  # it is dropped and reported, if it cannot be kept
    text: str = ""  # how it is shown; by default it is put into words

    def __post_init__(self) -> None:
        for key in ("parts", "others"):
            given = getattr(self, key)
            object.__setattr__(self, key, (given,) if isinstance(given, str) else tuple(given))
        if self.kind not in get_args(WishKind):
            raise InputError(f"a rule is one of {listing(get_args(WishKind), 9)}: {self.kind!r}")
        if not self.parts or bool(self.others) != (self.kind in _OF_TWO):
            needs = "parts and others" if self.kind in _OF_TWO else "parts, and no others"
            raise InputError(f"a `{self.kind}` rule needs {needs}")
        if (self.kind == "direction") != (self.direction is not None):
            raise InputError("a `direction` rule needs a direction, and no other rule takes one")
        if self.direction is not None and not (
            len(self.direction) == 3 and 0 < math.hypot(*self.direction) < math.inf
        ):
            raise InputError("a direction must be three finite numbers, not all zero")

    def __str__(self) -> str:
        parts, others = listing(self.parts), listing(self.others)
        if self.text:
            return self.text
        if self.direction:
            return f"{parts} along ({' '.join(f'{value:.3g}' for value in self.direction)})"
        if self.touching and others:
            return f"each {parts} {_OF_TWO[self.kind]} the {others} that it touches"
        return (
            f"{parts} {_OF_TWO[self.kind]} {others}" if others else f"{parts} {_OF_ONE[self.kind]}"
        )
