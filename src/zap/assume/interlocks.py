"""Frees each interlocked set: by a motion if one is found, and otherwise by an assumption."""

from zap.assembly.assumption import Assumption
from zap.assume.collisions import Excuse, declared_flex, excuse_squeeze
from zap.bitsets import mask_of, members
from zap.disassembly.blocking import Blocking
from zap.disassembly.done import interlock_ahead
from zap.disassembly.interlocks import interlocked, learn_way_out
from zap.disassembly.squeeze import least_squeeze

_SEARCHES = 2  # among sets that share two parts or more


def free_interlocks(blocking: Blocking, parts: int) -> int:
    """Until all of `parts` come apart. Returns an interlocked set that remains, or nothing."""
    searched: list[int] = []
    hopeless: set[tuple[str, ...]] = set()
    made: list[Assumption] = []
    while stuck := interlock_ahead(blocking, parts):
        squeeze = least_squeeze(blocking, stuck, declared_flex(blocking.solids))
        excuse = squeeze and excuse_squeeze(blocking.graph, squeeze)
        if excuse and excuse.assumption.accepted:
            _make(blocking, excuse, made)
            continue
        # A way out of a few parts may be blocked by their neighbours, and so on through them all.
        fresh = sum((stuck & earlier).bit_count() > 1 for earlier in searched) < _SEARCHES
        shapes = tuple(sorted(f"{blocking.solids[i].bulk.volume:.4g}" for i in members(stuck)))
        if fresh and shapes not in hopeless and _worth_searching(blocking, stuck):
            searched.append(stuck)
            if learn_way_out(blocking, stuck):
                continue
            hopeless.add(shapes)
        squeeze = least_squeeze(blocking, stuck)
        if not (excuse := squeeze and excuse_squeeze(blocking.graph, squeeze)):
            return stuck
        _make(blocking, excuse, made)
    _prune(blocking, parts, made)
    return 0


def _worth_searching(blocking: Blocking, stuck: int) -> bool:
    """Screws and their like go in straight, and rings and springs by giving way."""
    solids = blocking.solids
    plain = solids.of_kind("screw", "insert", "ring", "spring")
    return not (stuck.bit_count() == 2 and stuck & plain)


def _make(blocking: Blocking, excuse: Excuse, made: list[Assumption]) -> None:
    made.append(excuse.assumption)
    blocking.amend(blocking.graph.assuming(*excuse), *blocking.solids.link(made[-1].parts))


def _prune(blocking: Blocking, parts: int, made: list[Assumption]) -> None:
    """A later assumption may have made an earlier one needless. The boldest go first."""
    for each in sorted(made[:-1], key=lambda each: (each.kind == "flex", -(each.depth or 0.0))):
        graph, link = blocking.graph, blocking.solids.link(each.parts)
        blocking.amend(graph.without(each), *link)
        if interlocked(blocking, mask_of(link)) or interlock_ahead(blocking, parts):
            blocking.amend(graph, *link)
