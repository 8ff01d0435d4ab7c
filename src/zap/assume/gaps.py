"""Parts that touch nothing else: drawn a little apart, or another product in the same file."""

from typing import NamedTuple

import numpy as np

from zap.arrays import as_vector
from zap.assembly.assumption import Assumption
from zap.assembly.limits import SMALL_KINDS
from zap.bitsets import components, members
from zap.errors import InputError
from zap.geometry.ball import Ball
from zap.geometry.contacts import distance_between
from zap.product.liaisons import LiaisonGraph
from zap.product.solids import Solids
from zap.words import listing, millimetres, rounded_up

_SLIP = 0.003  # metres
_SPACED = 0.0015  # metres: closer parts are an assembly with too much play
_LAID_OUT = 0.7  # the share of parts that touch nothing


class Gap(NamedTuple):
    own: int
    other: int
    distance: float


def nearest_gap(solids: Solids, parts: int, others: int) -> Gap:
    """The closest pair."""
    pairs = [(i, j) for i in members(parts) for j in members(others)]
    best = Gap(*pairs[0], np.inf)
    for i, j in sorted(pairs, key=lambda pair: solids.separation[pair]):
        if solids.separation[i, j] >= best.distance:
            break
        solids.deadline.check()
        best = min(
            best, Gap(i, j, distance_between(solids[i], solids[j])), key=lambda g: g.distance
        )
    return best


def islands_of(graph: LiaisonGraph) -> list[int]:
    """The sets of parts that touch, the main one last."""
    solids = graph.solids

    def weight(parts: int) -> tuple[int, float]:
        return parts.bit_count(), float(f"{solids[solids.largest(parts)[0]].bulk.volume:.3g}")

    return sorted(components(solids.everything, graph.neighbours), key=weight, reverse=True)[::-1]


def bridged(graph: LiaisonGraph) -> LiaisonGraph:
    """With each island joined across a narrow gap, or else built on its own."""
    solids, islands = graph.solids, islands_of(graph)
    _refuse_if_laid_out(solids, islands)
    apart: set[int] = set()
    while len(islands) > 1 and (island := next((i for i in islands if i not in apart), 0)):
        gap = nearest_gap(solids, island, solids.everything & ~island)
        partner = next(other for other in islands if other >> gap.other & 1)
        # Without a single join there would be nothing to plan.
        if _belongs(solids, island, partner, gap) or len(islands) == len(solids) == len(apart) + 2:
            graph = graph.assuming(_gap(solids, gap))
            islands = islands_of(graph)
        else:
            apart.add(island)
    for island in islands[:-1]:
        graph = graph.assuming(_separate(solids, island))
    return graph


def _belongs(solids: Solids, island: int, partner: int, gap: Gap) -> bool:
    """Whether the gap is a slip of the drawing, rather than the space between two products."""
    sizes = [max(solids[i].box.sides.max() for i in members(each)) for each in (island, partner)]
    if gap.distance < max(_SLIP, min(0.04 * min(sizes), 2 * _SLIP)):
        return not (island.bit_count() > 1 and _alike(solids, island, partner))
    own = solids[gap.own]
    enclosed = solids[gap.other].box.distance(own.bulk.centre[None])[0] < 0
    hardware = not island & ~solids.of_kind(*SMALL_KINDS)
    return bool((enclosed or hardware) and gap.distance < min(own.box.sides.max(), 4 * _SLIP))


def _alike(solids: Solids, a: int, b: int) -> bool:
    """As a left and a right unit are."""
    ours, theirs = [sorted(solids[i].bulk.volume for i in members(each)) for each in (a, b)]
    return a.bit_count() == b.bit_count() and np.allclose(ours, theirs, rtol=0.02, atol=0)


def _gap(solids: Solids, gap: Gap) -> Assumption:
    own, other, depth = solids.names[gap.own], solids.names[gap.other], rounded_up(gap.distance)
    ours = solids[gap.own].samples.points
    nearest = solids[gap.other].surface.nearest(ours)
    close = nearest.distance < nearest.distance.min() + solids.tolerance
    place = Ball.around((ours + nearest.point)[close] / 2, depth)
    loose, partner = solids.spoken(own, other)
    reason = (
        f"{loose} floats: it is drawn {millimetres(depth)} from {partner}, which it should join."
    )
    point = as_vector(place.centre)
    return Assumption("gap", (own, other), reason, point=point, radius=place.radius, depth=depth)


def _separate(solids: Solids, island: int) -> Assumption:
    names, gap = solids.named(island), nearest_gap(solids, island, solids.everything & ~island)
    floats = "floats, and touches" if len(names) == 1 else "touch"
    labels = list(dict.fromkeys(solids.spoken(name)[0] for name in names))
    reason = (
        f"{listing(labels, 4)} {floats} nothing else: the nearest other part is "
        f"{millimetres(gap.distance)} away."
    )
    return Assumption("separate", names, reason)


def _refuse_if_laid_out(solids: Solids, islands: list[int]) -> None:
    alone = [island for island in islands if island.bit_count() == 1]
    if len(islands) == 1 or len(alone) < _LAID_OUT * len(solids):
        return
    beds = [solids.span(part, np.array([0.0, 0.0, 1.0]))[0] for part in alone]
    gaps = [nearest_gap(solids, part, solids.everything & ~part).distance for part in alone[:9]]
    if (len(alone) > 2 or np.ptp(beds) < solids.tolerance) and np.median(gaps) > _SPACED:
        raise InputError(
            f"{solids.assembly.name}: {len(alone)} of the {len(solids)} parts touch nothing, so "
            "they are laid out and not assembled. Pass --loose to work out where they go."
        )
