"""The joints that take a tool."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from zap.arrays import Floats
from zap.assembly.limits import SMALL_KINDS
from zap.assembly.plan import Tool
from zap.bitsets import mask_of, members
from zap.disassembly.blocking import Blocking
from zap.product.kinds import standard_part
from zap.product.liaison import Liaison
from zap.tools import choices
from zap.tools.room import Room

_WORKED_ON = {"screw": 0, "nut": 1, "insert": 2, "washer": 3}  # of a pair, the earlier one is


@dataclass(frozen=True, eq=False)
class Fastening:
    """A tool is needed in the step in which two parts meet."""

    part: int  # the screw, nut, insert or pressed part, as a mask
    mate: int  # or none, if it holds in nothing: then it takes its tool when it goes in
    rooms: tuple[Room, ...]  # any will do

    def is_made(self, moving: int, still: int) -> bool:
        if not self.mate:
            return moving == self.part
        return bool((self.part | self.mate) & moving and (self.part | self.mate) & still)

    def has_room(self, parts: int) -> bool:
        return any(not room.blocker(parts) for room in self.rooms)


class Finder:
    def __init__(self, blocking: Blocking) -> None:
        self._blocking, self._graph, self._solids = blocking, blocking.graph, blocking.solids
        parts = self._solids.assembly.parts
        self._kinds = [part.kind for part in parts]
        self._standard = [standard_part(p) if p.kind in SMALL_KINDS else None for p in parts]

    def fastenings(self) -> list[Fastening]:
        found = [
            each
            for link, liaison in self._graph.liaisons.items()
            for each in self._of(link, liaison)
        ]
        for i in members(self._solids.of_kind("screw", "insert")):
            if not any(each.part == 1 << i for each in found):
                found.append(self._fastening(i, None, self._tools(i, None)))
        return [each for each in found if each.rooms]

    def _of(self, link: tuple[int, int], liaison: Liaison) -> Iterator[Fastening]:
        smaller_first = self._solids.largest(mask_of(link))[::-1]
        i, j = sorted(smaller_first, key=lambda index: _WORKED_ON.get(self._kinds[index], 9))
        kind = self._kinds[i]
        if liaison.kind == "thread" and kind in ("screw", "nut"):
            nut = self._tools(j, i) if self._kinds[j] == "nut" else []
            if (turning := self._tools(i, j)) or kind == "nut":  # a thumb screw is turned by hand
                yield self._fastening(i, j, turning + nut)
        elif liaison.kind in ("thread", "press") and kind == "insert":
            yield self._fastening(i, j, self._pushing(self._tools(i, j), i, j))
        elif liaison.kind == "press" and kind not in SMALL_KINDS:
            fit = next(fit for fit in liaison.fits if fit.kind == "press")
            tools = []
            for own, other in ((i, j), (j, i)):
                ends = choices.for_press(self._solids.names[own], fit, self._solids[own])
                tools += self._pushing(list(ends), own, other)
            yield self._fastening(i, j, tools)

    def _tools(self, part: int, mate: int | None) -> list[Tool]:
        if not (found := self._standard[part]):
            return []
        own = self._solids.names[part], found, self._solids[part]
        if found.kind == "nut":
            screw = (
                self._standard[mate] if mate is not None and self._kinds[mate] == "screw" else None
            )
            return choices.for_nut(*own, screw)
        return choices.for_screw(*own) if found.kind == "screw" else choices.for_insert(*own)

    def _pushing(self, tools: list[Tool], part: int, host: int) -> list[Tool]:
        """Those on an end from which the part can be pushed in."""
        slides = (self._blocking.slides(np.array([tool.axis]))[0] for tool in tools)
        stopped = (self._blocking.plain_blockers(1 << part, slide) >> host & 1 for slide in slides)
        return [tool for tool, wrong in zip(tools, stopped, strict=True) if not wrong]

    def _fastening(self, part: int, mate: int | None, tools: list[Tool]) -> Fastening:
        rooms = (Room(tool, self._solids, self._corners) for tool in tools)
        return Fastening(1 << part, 0 if mate is None else 1 << mate, tuple(rooms))

    @cached_property
    def _corners(self) -> Floats:
        return np.stack([solid.box.corners for solid in self._solids.all])
