"""The fewest pieces to take off so that one more comes free."""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

from zap.bitsets import component, components, members, singles
from zap.disassembly.greedy import disassemble
from zap.disassembly.groups import divide
from zap.disassembly.restricted import unrestricted
from zap.twin.model import Model

_EXACT = 400  # sets that are tried smallest first. After that, the newest is followed up.
_MOST = 2000


class Access(NamedTuple):
    parts: int  # all that comes off
    piece: int  # the last of it: the part that is wanted, or its subassembly
    fewest: bool  # False if the search was cut short


def access_to(model: Model, part: int) -> Access | None:
    """Of single parts if that can be done, and else with subassemblies that come off whole."""
    product = component(part, model.solids.everything, model.graph.neighbours)
    for tidy in (True, False):
        if found := _Search(model, singles(product), part, tidy).shortest():
            return found
    pieces = divide(model.blocking, product)[-1].pieces
    found = _Search(model, pieces, part, tidy=False).shortest()
    return found and found._replace(fewest=False)


class _Search:
    """Every set that is tried is a lower bound: it grows only by parts that are in the way.

    With `tidy`, what stays is in one piece, and a part's screws and nuts come off before it.
    """

    def __init__(self, model: Model, pieces: list[int], wanted: int, tidy: bool) -> None:
        self._blocking, self._toolbox = model.blocking, model.toolbox
        self._pieces, self._whole, self._tidy = pieces, sum(pieces), tidy
        self._nuts, screws = model.solids.of_kind("nut"), model.solids.of_kind("screw")
        fastenings = model.toolbox.fastenings
        self._threads = [(each.part, each.mate) for each in fastenings if each.part & screws]
        self._wanted = self._in_pieces(wanted)

    def shortest(self) -> Access | None:
        start = self._closed(self._wanted)
        queue, seen = [((0, 0, 0.0), start)] * (start != self._whole), {start}
        for tried in range(_MOST):
            self._blocking.solids.deadline.check()
            if not queue:
                break
            off = heapq.heappop(queue)[1]
            if (needs := self._needs(off)) is None:
                return Access(off, self._wanted, tried <= _EXACT)
            for more in (self._closed(off | need) for need in needs):
                if more not in seen and more != self._whole:
                    seen.add(more)
                    heapq.heappush(queue, (self._rank(more, tried), more))
        return None

    def _rank(self, off: int, tried: int) -> tuple[int, int, float]:
        """Of as many parts, the smaller ones come off."""
        volume = sum(self._blocking.solids[index].bulk.volume for index in members(off))
        return min(0, _EXACT - tried), off.bit_count(), float(f"{volume:.3g}")

    def _needs(self, off: int) -> list[int] | None:
        """None if `off` will do. Otherwise sets of further parts, of which one has to join it."""
        blocking, stays = self._blocking, self._whole & ~off
        others = [piece for piece in self._pieces if piece & off & ~self._wanted]
        stuck = disassemble(blocking, others, stays | self._wanted).stuck
        if not stuck and not disassemble(blocking, [self._wanted], stays).stuck:
            islands = components(stays, blocking.graph.neighbours)
            return [stays & ~island for island in islands] if self._tidy and islands[1:] else None
        present = sum(stuck) | self._wanted
        ways = [list(self._obstacles(piece, stays, present)) for piece in stuck or [self._wanted]]
        # A piece that no order of these frees must get one of its ways. Else any piece may.
        bound = [_least(each) for each in ways if all(each)]
        return min(bound, key=len) if bound else _least([w for each in ways for w in each if w])

    def _obstacles(self, piece: int, stays: int, present: int) -> Iterator[int]:
        """For each of the piece's motions, some of the parts that stay and are in its way."""
        blocking, plain = self._blocking, unrestricted(self._blocking)
        for motion in blocking.motions(piece):
            known = plain.plain_blockers(piece, motion)
            if piece != self._wanted and known & self._wanted:
                continue
            found = known & stays
            while not known & stays and (met := plain.blocker(piece, stays & ~found, motion)):
                found |= 1 << met[1]
            if found or plain.blocker(piece, present & ~piece, motion):
                yield found
            else:  # only a tool lacks room
                cramped = next(self._toolbox.cramped(piece, stays | present & ~piece), None)
                yield from (room.blockers(stays) for room in (cramped.rooms if cramped else ()))

    def _closed(self, off: int) -> int:
        """With the whole of each piece, and if `tidy`, with the hardware that fastens it."""
        grown = off = self._in_pieces(off)
        for screw, mate in self._threads if self._tidy else ():
            if mate & self._nuts and screw & off:
                grown |= mate if self._comes_off(mate) else 0
            elif mate & off & ~self._nuts:
                grown |= screw
        return off if grown == off else self._closed(grown)

    def _comes_off(self, nut: int) -> bool:
        """One that is shut in stays."""
        return not disassemble(unrestricted(self._blocking), [nut], self._whole & ~nut).stuck

    def _in_pieces(self, parts: int) -> int:
        return sum(piece for piece in self._pieces if piece & parts)


def _least(sets: list[int]) -> list[int]:
    """Those that contain no other."""
    distinct = list(dict.fromkeys(sets))
    return [a for a in distinct if not any(b != a and not b & ~a for b in distinct)]
