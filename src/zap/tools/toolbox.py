"""Which tool each step takes, and the steps that leave one no room."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from zap.assembly.plan import Tool
from zap.bitsets import members
from zap.disassembly.blocking import Blocking
from zap.disassembly.restricted import Restricted
from zap.geometry.motion import Motion
from zap.tools.fastenings import Fastening


class Toolbox:
    """Implements `Restriction`: a fastener comes off only while some tool has room."""

    costly = True

    def __init__(
        self, fastenings: Iterable[Fastening] = (), excused: Iterable[Fastening] = ()
    ) -> None:
        self.fastenings, self.excused = tuple(fastenings), tuple(excused)
        self._at: dict[int, list[Fastening]] = {}
        for each in self.fastenings:
            for index in members(each.part | each.mate):
                self._at.setdefault(index, []).append(each)
        self._fastened = sum(1 << index for index in self._at)

    def restrict(self, blocking: Blocking) -> Blocking:
        return Restricted(blocking, [self]) if self.fastenings else blocking

    def veto(self, group: int, obstacles: int) -> tuple[int, int] | None:
        if not (obstacles and (cramped := next(self.cramped(group, obstacles), None))):
            return None
        both = cramped.part | cramped.mate
        other = both & obstacles or cramped.rooms[0].blocker(obstacles) or obstacles
        return (both & group).bit_length() - 1, other.bit_length() - 1

    def allows(self, group: int, motion: Motion) -> bool:
        return True

    def cramped(self, moving: int, still: int) -> Iterator[Fastening]:
        """Those that the step makes, with no room for any tool."""
        made = (each for each in self._made(moving, still) if each not in self.excused)
        return (each for each in made if not each.has_room(moving | still))

    def crowded_out(self, work: int) -> Iterator[Fastening]:
        """Those that are still to be made, and have no room left."""
        waiting = (each for each in self.fastenings if (each.part | each.mate) & ~work)
        return (each for each in waiting if each not in self.excused and not each.has_room(work))

    def tool(
        self, moving: int, still: int, moving_names: tuple[str, ...], way: Sequence[float]
    ) -> Tool | None:
        """The handiest with room: on a part that moves, and on the side from which that comes."""
        if not (fastening := next(self._made(moving, still), None)):
            return None

        def bother(tool: Tool) -> tuple[bool, bool, bool]:
            moves = tool.part in moving_names
            return bool(tool.handle), not moves, bool(np.dot(tool.axis, way) < 0) == moves

        rooms = sorted(fastening.rooms, key=lambda room: bother(room.tool))
        return next((room for room in rooms if not room.blocker(moving | still)), rooms[0]).tool

    def _made(self, moving: int, still: int) -> Iterator[Fastening]:
        near = (each for index in members(moving & self._fastened) for each in self._at[index])
        return (each for each in near if each.is_made(moving, still))


NO_TOOLS = Toolbox()
