"""The fasteners that no order leaves room for: each is a `tool` assumption."""

from zap.assembly.assumption import Assumption
from zap.bitsets import singles
from zap.disassembly.blocking import Blocking
from zap.disassembly.greedy import disassemble, split
from zap.disassembly.restricted import Restricted
from zap.product.solids import Solids
from zap.steering.feasible import Product, feasible
from zap.steering.steering import Steering
from zap.tools.fastenings import Fastening, Finder
from zap.tools.names import name_of
from zap.tools.toolbox import Toolbox
from zap.words import listing


def equipped(blocking: Blocking, products: list[Product]) -> Toolbox:
    """With so few fastenings excused that each of them has to be."""
    done = blocking.solids.mask(blocking.solids.assembly.done)
    found = [each for each in Finder(blocking).fastenings() if (each.part | each.mate) & ~done]
    # What is done is in the way from the start.
    hopeless = [each for each in found if not each.has_room(each.part | each.mate | done)]

    def suffices(excused: list[Fastening]) -> bool:
        restricted = Restricted(blocking, [Toolbox(found, [*hopeless, *excused])])
        return bool(feasible(restricted, Steering(), products))

    if len(hopeless) == len(found):
        return Toolbox(found, hopeless)
    excused: list[Fastening] = []
    while not suffices(excused):
        if not (cramped := _in_the_way(blocking, Toolbox(found, [*hopeless, *excused]), products)):
            return Toolbox(found, [*hopeless, *excused])
        excused.append(cramped)
    for each in excused[:-1]:
        fewer = [other for other in excused if other is not each]
        excused = fewer if suffices(fewer) else excused
    return Toolbox(found, [*hopeless, *excused])


def assumptions_of(toolbox: Toolbox, solids: Solids) -> tuple[Assumption, ...]:
    found: dict[int, Assumption] = {}
    for each in toolbox.excused:
        room = each.rooms[0]
        ends = tuple(dict.fromkeys((*solids.named(each.part), *(r.tool.part for r in each.rooms))))
        others = solids.named(room.blockers(each.mate) or room.blockers(solids.everything))
        reason = (
            f"No known tool has room at {ends[0]}, in any order: the {name_of(room.tool)} would "
            f"run into {listing(others, 3)}."
        )
        point, radius = room.tool.point, 2 * room.tool.size
        found.setdefault(each.part, Assumption("tool", ends, reason, point=point, radius=radius))
    return tuple(found.values())


def _in_the_way(blocking: Blocking, toolbox: Toolbox, products: list[Product]) -> Fastening | None:
    """One that stops a disassembly which could otherwise go on."""
    restricted = Restricted(blocking, [toolbox])
    for parts, kept in products:
        for linked in (False, True):
            stuck = disassemble(restricted, singles(parts & ~kept), kept, linked=linked).stuck
            left = sum(stuck) | kept
            free = (
                p for p in stuck if next(blocking.free(p, left & ~p, blocking.motions(p)), None)
            )
            if found := next((each for p in free for each in toolbox.cramped(p, left & ~p)), None):
                return found
            removal = split(blocking, left, linked=linked, kept=kept) if stuck else None
            if removal and (
                found := next(toolbox.cramped(removal.group, left & ~removal.group), None)
            ):
                return found
    return None
