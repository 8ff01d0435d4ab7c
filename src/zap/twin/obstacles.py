"""What rules out every order: a clash, a part that floats, or an interlocked set."""

import json
from collections.abc import Iterable

from zap.arrays import as_vector
from zap.assembly.assumption import Assumption
from zap.assembly.plan import Blocked
from zap.bitsets import components
from zap.disassembly.blocking import Blocking
from zap.disassembly.flex import Squeeze, catch_of, least_squeeze
from zap.disassembly.interlocks import learn_threads, learn_way_out, smallest_interlocked
from zap.disassembly.paths import Paths
from zap.errors import InputError
from zap.product.gaps import nearest_gap
from zap.product.liaisons import LiaisonGraph
from zap.twin.explain import Explainer
from zap.words import listing, millimetres

_SEARCHES = 2  # among sets that share two parts or more


def clear_obstacles(blocking: Blocking) -> Blocked | None:
    """Add motions, and the flexing that the user declared, until everything comes apart."""
    if blocked := _floating(blocking.graph) or _clash(blocking):
        return blocked
    learn_threads(blocking)
    searched: list[int] = []
    while parts := smallest_interlocked(blocking, blocking.solids.everything):
        # A way out of a few parts may be blocked by their neighbours, and so on through them all.
        fresh = sum((parts & earlier).bit_count() > 1 for earlier in searched) < _SEARCHES
        searched.append(parts)
        if not (_declared_flex(blocking, parts) or (fresh and learn_way_out(blocking, parts))):
            return Explainer(blocking, Paths(blocking)).interlocked(parts, _advice(blocking, parts))
    return None


def _floating(graph: LiaisonGraph) -> Blocked | None:
    solids = graph.solids
    islands = components(solids.everything, graph.neighbours)
    if len(islands) == 1:
        return None
    main = max(
        islands, key=lambda parts: (parts.bit_count(), solids[solids.largest(parts)[0]].bulk.volume)
    )
    if main.bit_count() == 1 and len(islands) > 2:
        raise InputError(
            f"{solids.assembly.name}: no part touches another. If the parts are not in their "
            "assembled places, pass --loose."
        )
    island = next(parts for parts in islands if parts != main)
    own, other, distance = nearest_gap(solids, island, solids.everything & ~island)
    names = solids.named(island)
    reason = (
        f"{listing(names)} {'floats' if len(names) == 1 else 'float'}: {solids.names[own]} is "
        f"{millimetres(distance)} from {solids.names[other]}, the nearest part, and would have to "
        f"be within {millimetres(solids.gap(own, other))} to touch it."
    )
    return Blocked("connection", names, reason)


def _clash(blocking: Blocking) -> Blocked | None:
    solids = blocking.solids
    for (i, j), liaison in blocking.graph.liaisons.items():
        if not (clash := liaison.clash):
            continue
        names = solids.names[i], solids.names[j]
        if clash.duplicate:
            reason = f"{listing(names)} are one part drawn twice. Say: ignore: {_yaml(names[1:])}"
            return Blocked("path", names, reason)
        if clash.depth > _flex_limits(blocking).get(frozenset((i, j)), 0.0):
            reason = (
                f"{names[0]} and {names[1]} overlap by {millimetres(clash.depth)} at "
                f"{_place(clash.point)}, and no hole is drawn there that would make it a fit."
            )
            return Blocked("path", names, reason)
    return None


def _flex_limits(blocking: Blocking) -> dict[frozenset[int], float]:
    solids = blocking.solids
    return {frozenset(solids.link(pair)): overlap for *pair, overlap in solids.assembly.flex}


def _declared_flex(blocking: Blocking, parts: int) -> bool:
    limits = _flex_limits(blocking)
    if not (limits and (squeeze := least_squeeze(blocking, parts, limits))):
        return False
    graph = blocking.graph.assuming(_flex(blocking, squeeze))
    if graph.pair(squeeze.part, squeeze.other).blocks(squeeze.motion):
        return False
    blocking.amend(graph, squeeze.part, squeeze.other)
    return True


def _flex(blocking: Blocking, squeeze: Squeeze) -> Assumption:
    names = blocking.solids.names[squeeze.part], blocking.solids.names[squeeze.other]
    ball = catch_of(blocking.graph.pair(squeeze.part, squeeze.other), squeeze.motion, squeeze.depth)
    reason = f"{names[0]} gives way by {millimetres(squeeze.depth)} to pass {names[1]}."
    point = as_vector(ball.centre)
    return Assumption("flex", names, reason, True, "user", point, ball.radius, squeeze.depth)


def _advice(blocking: Blocking, parts: int) -> str:
    """Sentences on what `assembly.yaml` could say about an interlocked set."""
    group = _yaml(blocking.solids.named(parts))
    bought = f"If they are bought as one, say: groups: {{bought: {group}}}"
    if not (squeeze := least_squeeze(blocking, parts)):
        return bought
    flex = _flex(blocking, squeeze)
    line = f"flex: [{{parts: {_yaml(flex.parts)}, overlap: {1050 * squeeze.depth:.2g}}}]"
    return (
        f"On the best straight path, {listing(flex.parts)} interfere by about "
        f"{millimetres(squeeze.depth)} at {_place(flex.point or ())}. If one of them gives "
        f"that much, accept it in assembly.yaml with: {line}\n{bought}"
    )


def _place(point: Iterable[float]) -> str:
    return f"({', '.join(f'{1000 * value:.1f}' for value in point)}) mm"


def _yaml(names: tuple[str, ...]) -> str:
    return json.dumps(names, ensure_ascii=False)
