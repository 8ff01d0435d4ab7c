"""What is assembled already need not come apart."""

from zap.bitsets import around, singles
from zap.disassembly.blocking import Blocking
from zap.disassembly.greedy import disassemble
from zap.disassembly.interlocks import smallest_interlocked


def interlock_ahead(blocking: Blocking, parts: int) -> int:
    """A smallest interlocked set that is not wholly `done`, or nothing."""
    solids = blocking.solids
    if not (done := parts & solids.mask(solids.assembly.done)):
        return smallest_interlocked(blocking, parts)
    if not (left := sum(disassemble(blocking, singles(parts & ~done), done).stuck)):
        return 0
    near = around(left, blocking.graph.neighbours)
    while (stuck := smallest_interlocked(blocking, left | done)) and not stuck & left:
        done &= ~(1 << solids.largest(stuck & ~near or stuck)[-1])
    return stuck
