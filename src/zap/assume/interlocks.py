"""Frees each interlocked set: by a motion if one is found, and otherwise by an assumption."""

from zap.assume.collisions import declared_flex, excuse_squeeze, softness
from zap.bitsets import mask_of, members
from zap.disassembly.blocking import Blocking
from zap.disassembly.done import interlock_ahead
from zap.disassembly.interlocks import interlocked, learn_way_out
from zap.disassembly.squeeze import least_squeeze
from zap.product.liaisons import Excuse

_SEARCHES = 2  # among sets that share two parts or more


def free_interlocks(blocking: Blocking, parts: int) -> int:
    """Until all of `parts` come apart. Returns an interlocked set that remains, or nothing."""
    searched: list[int] = []
    hopeless: set[tuple[str, ...]] = set()
    made: list[Excuse] = []
    while stuck := interlock_ahead(blocking, parts):
        squeeze = least_squeeze(blocking, stuck, declared_flex(blocking.solids))
        excuse = squeeze and excuse_squeeze(blocking.graph, squeeze)
        if excuse and (not excuse.assumption or excuse.assumption.accepted):
            _make(blocking, excuse, made)
            continue
        squeeze = least_squeeze(blocking, stuck)
        excuse = squeeze and excuse_squeeze(blocking.graph, squeeze)
        # A way out of a few parts may be blocked by their neighbours, and so on through them all.
        fresh = sum((stuck & earlier).bit_count() > 1 for earlier in searched) < _SEARCHES
        shapes = tuple(sorted(f"{blocking.solids[i].bulk.volume:.4g}" for i in members(stuck)))
        doubtful = not excuse or (excuse.assumption and _worth_searching(blocking, stuck))
        if fresh and shapes not in hopeless and doubtful:
            searched.append(stuck)
            if learn_way_out(blocking, stuck):
                continue
            hopeless.add(shapes)
        if not excuse:
            return stuck
        _make(blocking, excuse, made)
    _prune(blocking, parts, made)
    return 0


def _worth_searching(blocking: Blocking, stuck: int) -> bool:
    """Screws and their like go in straight, and soft parts by giving way."""
    solids = blocking.solids
    plain = stuck & solids.of_kind("screw", "insert") or any(
        softness(solids, i) for i in members(stuck)
    )
    return not (stuck.bit_count() == 2 and plain)


def _make(blocking: Blocking, excuse: Excuse, made: list[Excuse]) -> None:
    made.append(excuse)
    blocking.amend(blocking.graph.excusing(excuse), *blocking.solids.link(excuse.parts))


def _prune(blocking: Blocking, parts: int, made: list[Excuse]) -> None:
    """A later assumption may have made an earlier one needless. The boldest go first."""
    assumed = [(each, claim) for each in made[:-1] if (claim := each.assumption)]
    for each, _ in sorted(
        assumed, key=lambda both: (both[1].kind == "flex", -(both[1].depth or 0))
    ):
        graph, link = blocking.graph, blocking.solids.link(each.parts)
        blocking.amend(graph.without(each), *link)
        if interlocked(blocking, mask_of(link)) or interlock_ahead(blocking, parts):
            blocking.amend(graph, *link)
