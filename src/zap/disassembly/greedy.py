"""Greedy disassembly. Removing a part never blocks a path, so no choice here is wrong."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from zap.bitsets import around, component, components, connected, singles
from zap.disassembly.blocking import Blocking
from zap.geometry.motion import Motion

Choices = Callable[[int, int], Iterable[Motion]]  # for a moving group and a still one

_RETRIES = 4
_PLAIN = 14  # each part's first motions, which are tried for whole groups too


class Removal(NamedTuple):
    group: int
    motion: Motion


class Disassembly(NamedTuple):
    removals: list[Removal]
    stuck: list[int]  # the groups that would not come off


def disassemble(
    blocking: Blocking,
    groups: list[int],
    kept: int = 0,
    *,
    linked: bool = False,
    choices: Choices | None = None,
) -> Disassembly:
    """Remove `groups`, the earlier ones first if they can, until only `kept` or one group is left.

    With `linked`, what is left must stay in one piece. Only then can a choice be wrong: a part may
    end up as the last link between others. Such parts then go as early as they can, in a new try.
    """

    def way_out(group: int, rest: int) -> Motion | None:
        motions = choices(group, rest) if choices else blocking.motions(group)
        return next(blocking.free(group, rest, motions), None)

    def linked_way_out(group: int, rest: int) -> Motion | None:
        return None if _bridges(group, rest, blocking.graph.neighbours) else way_out(group, rest)

    if not linked:
        return _greedily(groups, [], kept, way_out)
    urgent: list[int] = []
    for _ in range(_RETRIES):
        taken = _greedily(groups, urgent, kept, linked_way_out)
        left = kept | sum(taken.stuck)
        links = [g for g in taken.stuck if g not in urgent and way_out(g, left & ~g)]
        if not links:
            break
        urgent += links
    return taken


def _greedily(
    groups: list[int], urgent: list[int], kept: int, way_out: Callable[[int, int], Motion | None]
) -> Disassembly:
    """Passes over `groups` until none comes off. The `urgent` ones get a try before each other."""
    removals: list[Removal] = []
    present, before = kept | sum(groups), 0
    while present != before:
        before = present
        for group in (g for turn in groups for g in (*urgent, turn)):
            if (
                group & present
                and group != present
                and (motion := way_out(group, present & ~group))
            ):
                removals.append(Removal(group, motion))
                present &= ~group
    return Disassembly(
        removals, [group for group in groups if group & present and group != present]
    )


def _bridges(group: int, rest: int, neighbours: list[int]) -> bool:
    """Whether `group` is all that links some of `rest`."""
    touched = around(group, neighbours) & rest
    return touched.bit_count() != 1 and not connected(rest, neighbours)


def split(blocking: Blocking, parts: int, *, linked: bool, kept: int = 0) -> Removal | None:
    """The smallest group without `kept` that comes off the rest in one move.

    With `linked`, the group and the rest must each be in one piece.
    """
    neighbours = blocking.graph.neighbours
    plain = (blocking.motions(part)[:_PLAIN] for part in singles(parts))
    slides = list(dict.fromkeys(m for motions in plain for m in motions if not m.legs))
    blocking.screen(parts, slides)
    special = [motion for among, motion in blocking.special if among & parts == among]
    best: Removal | None = None
    for motion in slides + special:
        for seed in singles(parts):
            limit = best.group.bit_count() if best else parts.bit_count()
            group = _dragged(blocking, seed, parts, motion, limit)
            if linked and group:
                group = _with_offcuts(blocking, group, parts, motion, kept, limit)
            if group and not group & kept and (not linked or connected(group, neighbours)):
                best = Removal(group, motion)
        if best and not linked:
            break
    return best


def _dragged(blocking: Blocking, group: int, parts: int, motion: Motion, limit: int) -> int:
    """`group` and all that it would push along, or nothing if that makes `limit` parts."""
    while group.bit_count() < limit:
        collision = blocking.blocker(group, parts & ~group, motion)
        if not collision:
            return group
        group |= 1 << collision[1]
    return 0


def _with_offcuts(
    blocking: Blocking, group: int, parts: int, motion: Motion, kept: int, limit: int
) -> int:
    """`group` and whatever it alone links to the main piece."""
    neighbours = blocking.graph.neighbours
    while group and len(pieces := components(parts & ~group, neighbours)) > 1:
        main = component(kept, parts & ~group, neighbours) or max(pieces, key=int.bit_count)
        if group & kept or parts & ~main == group:  # `kept` may be several parts, not all in touch
            break
        group = _dragged(blocking, parts & ~main, parts, motion, limit)
    return group
