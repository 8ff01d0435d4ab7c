"""What a plan takes for granted where the CAD cannot be put together exactly as drawn."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from zap.arrays import Vector

if TYPE_CHECKING:
    from zap.assembly.plan import Plan

AssumptionKind = Literal["bought", "flex", "clash", "gap", "joint", "tool", "omit", "separate"]
Author = Literal["geometry", "name", "model", "user"]

_INSTANCE = re.compile(r"(?<=.)(?:[:~]\d+)+$")


@dataclass(frozen=True)
class Assumption:
    """`flex`, `clash`, `gap` and `joint` each name one pair.

    The place of a `flex` or a `clash` is a ball round the first part's material, with that part
    where it is when assembled.
    """

    kind: AssumptionKind
    parts: tuple[str, ...]
    reason: str  # a sentence with the evidence
    accepted: bool = False
    by: Author = "geometry"
    point: Vector | None = None
    radius: float | None = None
    depth: float | None = None


@dataclass(frozen=True)
class Alike:
    """Assumptions that are shown once, and accepted together."""

    number: int  # as printed, and as `zap accept` takes it; accepting does not change it
    members: tuple[Assumption, ...]
    labels: tuple[str, ...]  # of the parts of each member

    @property
    def kind(self) -> AssumptionKind:
        return self.members[0].kind

    @property
    def accepted(self) -> bool:
        return all(each.accepted for each in self.members)

    @property
    def deepest(self) -> Assumption:
        """The one to show. Its reason and its depth agree, and cover the others."""
        return max(self.members, key=lambda each: each.depth or 0.0)


def alike(plan: "Plan") -> tuple[Alike, ...]:
    """The plan's assumptions, by kind, by their parts' labels and by about the same depth."""
    known = {part.name: part.label or part.name for part in plan.assembly.parts}
    groups: list[tuple[tuple[str, ...], list[Assumption]]] = []
    for each in plan.assumptions:
        labels = _labels(each, known)
        same = (found for key, found in groups if key == labels and _is_like(found[0], each))
        if members := next(same, None):
            members.append(each)
        else:
            groups.append((labels, [each]))
    return tuple(Alike(n, tuple(found), labels) for n, (labels, found) in enumerate(groups, 1))


def _labels(assumption: Assumption, known: Mapping[str, str]) -> tuple[str, ...]:
    """A bought unit has one. An omitted part has none, so its name stands in, less its numbers."""
    present = [name for name in assumption.parts if name in known]
    names = present if assumption.kind == "bought" and present else assumption.parts
    return tuple(known.get(name) or _INSTANCE.sub("", name) for name in names)


def _is_like(a: Assumption, b: Assumption) -> bool:
    near = math.isclose(a.depth or 0.0, b.depth or 0.0, rel_tol=0.1, abs_tol=2e-5)
    return a.kind == b.kind and near
