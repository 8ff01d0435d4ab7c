"""For a given order, the quickest way to clamp and turn the work: a shortest path over stances."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from zap.assembly.estimate import OPEN_HOLD, TURN
from zap.assembly.limits import MAX_HELD
from zap.assembly.plan import Stance, Step, Tool
from zap.twin.checks import judge_step
from zap.twin.model import Build
from zap.twin.stances import ups
from zap.twin.trial import Trial
from zap.twin.verdict import Query

_UNSTABLE = 1e4  # seconds, for a step that holds more than a stable plan may


class Route(NamedTuple):
    seconds: float = 0.0
    steps: tuple[Step, ...] = ()
    in_hand: Tool | None = None

    @property
    def stable(self) -> bool:
        return self.seconds < _UNSTABLE


class Staging:
    def __init__(self, build: Build, query: Query, base: int, order: tuple[int, ...]) -> None:
        """`order` starts with the piece that has the part `base`."""
        self._build, self._query, self._base, self._order = build, query, base, order
        self._solids, self._works = build.model.solids, list(accumulate(order))

    def best(self, bound: float = math.inf) -> Route | None:
        """None if no route takes less than `bound`."""
        routes = {stance: Route() for stance in self._stances(1, self._build.group.parts)}
        for index in range(1, len(self._order)):
            hopeful = any(route.stable for route in routes.values())
            steady = self._advance(routes, index, self._hands(index)) if hopeful else {}
            routes = steady or self._anyhow(routes, index)
            routes = {stance: route for stance, route in routes.items() if route.seconds < bound}
            if not routes:
                return None
        return min(routes.values(), key=lambda route: route.seconds)

    def _anyhow(self, routes: dict[Stance, Route], index: int) -> dict[Stance, Route]:
        """The plan will not be stable, so the work is turned only for a way in."""
        stance, leader = min(routes.items(), key=lambda item: item[1].seconds)
        route = next(self._ways({stance: leader}, stance, index, None), None)
        return {stance: route} if route else self._advance(routes, index, None)

    def _advance(
        self, routes: dict[Stance, Route], index: int, most_held: int | None
    ) -> dict[Stance, Route]:
        found: dict[Stance, Route] = {}
        for parts in (self._build.group.parts, self._works[index]):
            for stance in dict.fromkeys([*routes, *self._stances(index, parts)]):
                options = () if stance in found else self._ways(routes, stance, index, most_held)
                if route := min(options, key=lambda each: each.seconds, default=None):
                    found[stance] = route
            if any(not route.steps[-1].hold for route in found.values()):
                break  # else the table may have to come up to the work so far
        return found

    def _ways(
        self, routes: dict[Stance, Route], stance: Stance, index: int, most_held: int | None
    ) -> Iterator[Route]:
        """Staying in the stance, and turning into it from the best so far."""
        self._solids.deadline.check()
        was, leader = min(routes.items(), key=lambda item: item[1].seconds)
        staying = routes.get(stance, leader if index == 1 else None)
        query = replace(self._query, most_held=most_held)
        trial = Trial(self._build, query, self._order[:index], self._order[index], stance)
        step = judge_step(trial) if trial.motion and trial.held is not None else None
        if not isinstance(step, Step):
            return
        if staying:
            yield self._extended(staying, step, index, turn=False)
        if index > 1 and not (staying and staying.seconds <= leader.seconds + TURN):
            held = replace(trial, previous=was).held
            if held is not None:
                step = replace(step, hold=self._solids.named(held))
                yield self._extended(leader, step, index, turn=True)

    def _extended(self, route: Route, step: Step, index: int, turn: bool) -> Route:
        seconds = self._build.model.estimator.seconds(step, turn, route.in_hand)
        held = self._solids.mask(step.hold)
        passing = held & self._passing[index]
        seconds += _UNSTABLE * max((held - passing).bit_count() + bool(passing) - MAX_HELD, 0)
        seconds += OPEN_HOLD * len(step.hold) * (index == len(self._order) - 1)
        return Route(route.seconds + seconds, (*route.steps, step), step.tool or route.in_hand)

    def _stances(self, index: int, parts: int) -> list[Stance]:
        """With the table under `parts`. The base is clamped for as long as it can be reached."""
        build, solids = self._build, self._solids
        choices = [self._base, *solids.largest(self._works[index - 1])]
        onto = next((p for p in choices if build.can_clamp(p, self._works[index])), self._base)
        return [
            Stance(solids.names[onto], up, solids.span(parts, np.array(up))[0]) for up in ups(build)
        ]

    def _hands(self, index: int) -> int:
        return MAX_HELD + self._passing[index].bit_count()

    @cached_property
    def _passing(self) -> list[int]:
        """For each step, the parts that the fastening which is under way may release."""
        bonds, order, works = self._build.model.bonds, self._order, self._works
        passing, start = [0] * len(order), 1
        for end in range(1, len(order)):
            if bonds.threaded(order[end], works[end - 1]):
                before, after = (bonds.attached(order[0], works[i]) for i in (start - 1, end))
                for index in range(start, end):
                    passing[index] = (after & ~before | ~works[start - 1]) & works[index]
                start = end + 1
        return passing
