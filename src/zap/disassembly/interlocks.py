"""Interlocked sets: parts that no known motion separates."""

from zap.bitsets import members, singles
from zap.disassembly import ways
from zap.disassembly.blocking import Blocking
from zap.disassembly.caging import is_caged
from zap.disassembly.greedy import disassemble, split
from zap.disassembly.probe import RayProbe
from zap.disassembly.screwing import by_screw

_MOVERS = 3  # the smallest parts of a set, which are tried as the one that moves


def interlocked(blocking: Blocking, parts: int) -> int:
    """Parts that no known motion of a part or group separates, or nothing if all come apart."""
    stuck = sum(disassemble(blocking, singles(parts)).stuck)
    if not stuck:
        return 0
    removal = split(blocking, stuck, linked=False)
    if not removal:
        return stuck
    return interlocked(blocking, removal.group) or interlocked(blocking, stuck & ~removal.group)


def smallest_interlocked(blocking: Blocking, parts: int) -> int:
    """An interlocked set from which no part can be left out."""
    stuck = sum(disassemble(blocking, singles(parts)).stuck)
    for i in members(stuck):  # most are two parts, which are quick to try
        for j in members(blocking.graph.neighbours[i] & stuck & (1 << i) - 1):
            if disassemble(blocking, [1 << i, 1 << j]).stuck:
                return 1 << i | 1 << j
    stuck = interlocked(blocking, stuck)
    for part in singles(stuck):
        if stuck & part:
            stuck = interlocked(blocking, stuck & ~part) or stuck
    return stuck


def movers(blocking: Blocking, parts: int) -> list[int]:
    """The members worth trying to move. Of two it does not matter which one does."""
    return blocking.solids.largest(parts)[::-1][: _MOVERS if parts.bit_count() > 2 else 1]


def learn_threads(blocking: Blocking) -> None:
    """Give each pair whose modelled threads engage the motion that unscrews it."""
    graph = blocking.graph
    for (i, j), liaison in graph.liaisons.items():
        if fit := next((fit for fit in liaison.fits if fit.screws), None):
            large, small = graph.solids.largest(1 << i | 1 << j)
            if motion := by_screw(RayProbe([graph.pair(small, large)]), fit.twist):
                blocking.learn(1 << small, 1 << large, motion)


def learn_way_out(blocking: Blocking, parts: int) -> bool:
    """Search hard for a motion that takes one part off an interlocked set."""
    graph = blocking.graph
    pairs = {
        i: [graph.pair(i, j) for j in members(parts & ~(1 << i))] for i in movers(blocking, parts)
    }
    searches = {
        1 << i: ways.WaysOut(among, graph.points(1 << i, parts))
        for i, among in pairs.items()
        if not is_caged(among)
    }
    for method in ways.METHODS:
        for part, search in searches.items():
            if motion := method(search):
                blocking.learn(part, parts & ~part, motion)
                return True
    return False
