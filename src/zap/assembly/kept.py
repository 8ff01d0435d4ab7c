"""Whether a plan's steps keep its rules, judged by replaying them."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from zap.arrays import unit
from zap.assembly.limits import DIRECTION_ERROR, SMALL_KINDS
from zap.assembly.plan import Plan, joins
from zap.assembly.rules import Unmet
from zap.wishes import Wish


class Breach(NamedTuple):
    reason: str
    parts: tuple[str, ...]
    step: int | None


class Replay:
    def __init__(self, plan: Plan) -> None:
        self._assembly, self._joins = plan.assembly, joins(plan.steps, plan.assembly.done)
        self._kinds = {part.name: part.kind for part in plan.assembly.parts}
        self._touches: dict[str, set[str]] = {name: set() for name in self._kinds}
        for first, second in (connection.parts for connection in plan.connections):
            self._touches.setdefault(first, set()).add(second)
            self._touches.setdefault(second, set()).add(first)
        # What each still group grows into, before that moves in its turn.
        self._whole: dict[frozenset[str], frozenset[str]] = {}
        for join in reversed(self._joins):
            joined = join.still | join.moving
            self._whole[join.still] = self._whole.get(joined, joined)

    def breach(self, wish: Wish) -> Breach | None:
        """The first place at which the steps break the wish."""
        parts, rest = set(wish.parts), set(self._kinds).difference(wish.parts)
        match wish.kind:
            case "before":
                found = self._late((part, self._others(wish, part)) for part in wish.parts)
            case "first":
                later = rest - self._may_precede(parts)
                found = self._late((part, later) for part in wish.parts)
            case "last":
                found = self._late((part, parts) for part in sorted(rest))
            case "right_after":
                found = self._not_right_after(wish)
            case "direction":
                found = (each for part in wish.parts for each in self._astray(part, wish))
            case _:
                found = self._not_alone(wish.parts)
        return next(found, None)

    def _others(self, wish: Wish, part: str) -> set[str]:
        others = set(wish.others).difference(wish.parts)
        return others & self._touches[part] if wish.touching else others

    def _may_precede(self, first: set[str]) -> set[str]:
        small = (part for part in first if self._kinds[part] in SMALL_KINDS)
        hosts = {
            n for part in small for n in self._touches[part] if self._kinds[n] not in SMALL_KINDS
        }
        return hosts.union(self._assembly.done, filter(None, [self._assembly.base]))

    def _late(self, wanted: Iterable[tuple[str, set[str]]]) -> Iterator[Breach]:
        for part, later in wanted:
            for index, join in enumerate(self._joins):
                if part in join.moving and (early := later & join.still):
                    yield Breach(
                        f"{min(early)} is in place before {part}", (part, min(early)), index
                    )

    def _not_right_after(self, wish: Wish) -> Iterator[Breach]:
        leaders = {part: found for part in wish.parts if (found := self._others(wish, part))}
        yield from self._late((each, {part}) for part in leaders for each in sorted(leaders[part]))
        for index, join in enumerate(self._joins):
            waiting = self._whole[join.still] - join.still
            for part in (p for p in leaders if p in waiting and leaders[p] <= join.still):
                fellows = {each for each in leaders if leaders[each] & leaders[part]}
                near = {name for each in fellows for name in self._touches[each]}
                if join.moving.isdisjoint(
                    fellows | {n for n in near if self._kinds[n] == "washer"}
                ):
                    reason = f"{join.step.part} comes between {min(leaders[part])} and {part}"
                    yield Breach(reason, (part, join.step.part), index)

    def _astray(self, part: str, wish: Wish) -> Iterator[Breach]:
        if part in self._assembly.done:
            return
        index = next((i for i, join in enumerate(self._joins) if join.moving == {part}), None)
        if index is None:
            yield Breach(f"{part} is built on, and does not go in", (part,), None)
            return
        centre = self._assembly.part(part).placed.vertices.mean(axis=0)
        start, end = (pose.apply(centre) for pose in self._joins[index].step.path[:2])
        angle = math.acos(np.clip(unit(end - start) @ unit(np.array(wish.direction)), -1, 1))
        if angle > 1.01 * DIRECTION_ERROR:
            yield Breach(f"{part} comes in {math.degrees(angle):.0f}° off", (part,), index)

    def _not_alone(self, parts: tuple[str, ...]) -> Iterator[Breach]:
        groups = (join.moving | join.still for join in self._joins)
        if not (set(parts) <= set(self._assembly.done) or frozenset(parts) in groups):
            yield Breach("these parts are never a group of their own", parts, None)


def with_unmet(plan: Plan, known: Iterable[Unmet] = ()) -> Plan:
    """Drop and report the soft wishes that the steps break. `known` has reasons for some."""
    rules, reasons = plan.assembly.rules, {each.wish: each.reason for each in known}
    unmet, replay = [], Replay(plan)
    for wish in (wish for wish in rules.wishes if wish.soft):
        if wish in reasons:
            unmet.append(Unmet(wish, reasons[wish]))
        elif breach := replay.breach(wish):
            unmet.append(Unmet(wish, f"No order was found that keeps it: {breach.reason}."))
    rules = rules.dropping(unmet)
    notes = (*plan.notes, *dict.fromkeys(map(str, rules.unmet)))
    return replace(plan, assembly=replace(plan.assembly, rules=rules), notes=notes)
