"""Parts that are no part of the product: duplicates, alternatives and printing aids."""

from collections.abc import Iterator

from zap.assembly.assumption import Assumption, Author
from zap.assume.vocabulary import names_printing_aid
from zap.bitsets import members
from zap.product.liaisons import LiaisonGraph

_ALTERNATIVES = 0.45, 0.25  # of the smaller part's bulk and the larger's: the least that is shared


def surplus(graph: LiaisonGraph) -> list[Assumption]:
    """The user's base, and parts that are assembled already, are never left out."""
    solids, found, gone = graph.solids, [], 0
    kept = solids.mask(filter(None, [solids.assembly.base, *solids.assembly.done]))
    for part, rival, reason, by in _candidates(graph, kept):
        if not (gone | kept) >> part & 1 and not gone >> rival & 1:
            gone |= 1 << part
            found.append(Assumption("omit", (solids.names[part],), reason, by=by))
    return found if (solids.everything & ~gone).bit_count() > 1 else []


def _candidates(graph: LiaisonGraph, kept: int) -> Iterator[tuple[int, int, str, Author]]:
    """Each with the part that it is in the way of."""
    names = graph.solids.names
    for (i, j), liaison in graph.liaisons.items():
        if not (clash := liaison.clash):
            continue
        stays, goes = sorted((i, j), key=lambda part: (-(kept >> part & 1), _misfit(graph, part)))
        larger, smaller = sorted(clash.shared)
        if clash.duplicate:
            reason = f"{names[goes]} is a second copy of {names[stays]}, drawn in the same place."
            yield goes, stays, reason, "geometry"
        elif smaller > _ALTERNATIVES[0] and larger > _ALTERNATIVES[1]:
            reason = (
                f"{names[goes]} and {names[stays]} are alternatives: they share {smaller:.0%} "
                "of the smaller one's bulk."
            )
            yield goes, stays, reason, "geometry"
        for aid, other in ((i, j), (j, i)):
            if names_printing_aid(names[aid]) and _is_flimsy(graph, aid, other):
                reason = (
                    f"{names[aid]} is a printing aid by its name, and runs into {names[other]}."
                )
                yield aid, other, reason, "name"


def _misfit(graph: LiaisonGraph, part: int) -> tuple[int, int, int]:
    """Of two alternatives, the one with fewer clashes and more partners belongs."""
    liaisons = [liaison for *_, liaison in graph.between(1 << part, graph.solids.everything)]
    return sum(bool(each.clash) for each in liaisons), -len(liaisons), part


def _is_flimsy(graph: LiaisonGraph, part: int, other: int) -> bool:
    """A real part that is called a support has screws or pins in it."""
    fitted = any(each.fits for *_, each in graph.between(1 << part, graph.solids.everything))
    largest = max(graph.solids[j].bulk.volume for j in members(graph.neighbours[part] | 1 << other))
    return not fitted and graph.solids[part].bulk.volume < 0.2 * largest
