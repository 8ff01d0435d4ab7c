"""The numbered pages of the manual, before they have pictures."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

import numpy as np

from zap.assembly.operations import operations_of
from zap.assembly.plan import Join, Operation, Plan, joins
from zap.report.items import Item
from zap.words import listing


@dataclass(frozen=True)
class Page:
    """An operation, or the clamping or turn that comes before the first of `joins`."""

    number: int
    kind: Literal["clamp", "turn", "operation"]
    title: str
    steps: tuple[int, ...]
    joins: tuple[Join, ...]
    origins: Mapping[frozenset[str], int]  # for each group that it takes up, its last page
    caution: str = ""

    @property
    def work(self) -> frozenset[str]:
        """The parts that are on the bench when it begins."""
        return self.joins[0].still

    @property
    def added(self) -> list[str]:
        return [name for join in self.joins for name in sorted(join.moving)]

    @property
    def fetched(self) -> list[frozenset[str]]:
        """The single parts and subassemblies that it needs."""
        if self.kind == "operation":
            return [join.moving for join in self.joins]
        return [self.work] if self.kind == "clamp" else []


def outline(plan: Plan, items: Mapping[str, Item]) -> list[Page]:
    made = joins(plan.steps, plan.assembly.done)
    pages: list[Page] = []
    last_page: dict[frozenset[str], int] = {}
    bench: frozenset[str] = frozenset()
    for operation in _operations(plan, made):
        own = tuple(made[index] for index in operation.steps)
        first = own[0]
        groups = (first.still, *(join.moving for join in own))
        origins = {group: last_page[group] for group in groups if group in last_page}
        if first.still != bench or first.turn:
            kind: Literal["clamp", "turn"] = "turn" if first.still == bench else "clamp"
            title = _turning(first, items) if kind == "turn" else _clamping(first, origins, items)
            pages.append(Page(len(pages) + 1, kind, title, operation.steps[:1], own[:1], origins))
        title = operation.title or _adding(own, items)
        number, bench = len(pages) + 1, own[-1].moving | own[-1].still
        pages.append(
            Page(number, "operation", title, operation.steps, own, origins, operation.caution)
        )
        last_page[bench] = number
    return pages


def quantities(names: Iterable[str], items: Mapping[str, Item]) -> Counter[Item]:
    return Counter(items[name] for name in names)


def times(count: int, label: str) -> str:
    return f"{count} × {label}" if count > 1 else label


def _operations(plan: Plan, made: list[Join]) -> Iterator[Operation]:
    """The plan's own, cut where the work is turned or changed. A plan without any gets them."""
    cuts = np.cumsum(
        [
            index == 0 or join.turn or join.still != made[index - 1].still | made[index - 1].moving
            for index, join in enumerate(made)
        ]
    )
    operations, indices = plan.operations, list(range(len(made)))
    if [index for each in operations for index in each.steps] != indices:
        operations = operations_of(plan.assembly, plan.connections, plan.steps)
    for each in operations:
        pieces = [tuple(run) for _, run in groupby(each.steps, cuts.__getitem__)]
        yield from (Operation(each.title * (len(pieces) == 1), p, each.caution) for p in pieces)


def _adding(own: tuple[Join, ...], items: Mapping[str, Item]) -> str:
    single = quantities((join.step.part for join in own if len(join.moving) == 1), items)
    groups = [f"{items[j.step.part].label} subassembly" for j in own if len(j.moving) > 1]
    return listing([*groups, *(times(count, item.label) for item, count in single.items())], 4)


def _clamping(join: Join, origins: Mapping[frozenset[str], int], items: Mapping[str, Item]) -> str:
    if join.still in origins:
        return f"Go back to the work from step {origins[join.still]}"
    if len(join.still) > 1:
        return "Start with what is already assembled"
    return f"Start with {items[join.step.onto].label}"


def _turning(join: Join, items: Mapping[str, Item]) -> str:
    assert join.still_was
    degrees = round(np.degrees(np.arccos(np.clip(np.dot(join.still_was.up, join.step.up), -1, 1))))
    if degrees == 0:
        return f"Clamp the work by {items[join.step.onto].label}"
    known = {90: "Turn the work onto its side", 180: "Turn the work upside down"}
    return known.get(degrees, f"Turn the work by {degrees}°")
