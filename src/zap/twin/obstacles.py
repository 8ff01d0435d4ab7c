"""Goes on past whatever rules out every order, each time with the most believable assumption."""

from dataclasses import replace
from typing import NamedTuple

from zap.assembly.assumption import Assumption
from zap.assembly.model import Assembly
from zap.assembly.plan import Blocked
from zap.assume.bought import bearings, bought_subassemblies
from zap.assume.collisions import excuse_overlap, one_per_pair, within_its_part
from zap.assume.gaps import bridged, islands_of
from zap.assume.interlocks import free_interlocks
from zap.assume.surplus import surplus
from zap.deadline import Deadline
from zap.disassembly.blocking import Blocking
from zap.disassembly.interlocks import learn_threads
from zap.disassembly.paths import Paths
from zap.product.assumed import assumed
from zap.product.liaisons import LiaisonGraph
from zap.product.solids import Solids
from zap.twin.explain import Explainer


class Cleared(NamedTuple):
    """The graph in `blocking` has the assumptions, and its parts are those that they leave."""

    blocking: Blocking
    blocked: Blocked | None = None


def clear_obstacles(assembly: Assembly, tolerance: float | None, deadline: Deadline) -> Cleared:
    solids, made = Solids(assembly, tolerance, deadline), list[Assumption]()

    def assume(found: list[Assumption]) -> Solids:
        made.extend(found)
        return solids.changed(assumed(solids.assembly, found)) if found else solids

    solids = assume(bought_subassemblies(solids))
    solids = assume(surplus(LiaisonGraph.of(solids)))
    units = bearings(graph := LiaisonGraph.of(solids))
    if units and len(units[0].parts) == len(solids):
        reason = f"{units[0].reason} That leaves nothing to assemble."
        return Cleared(Blocking(graph), Blocked("path", solids.names, reason))
    graph = bridged(replace(LiaisonGraph.of(solids := assume(units)), assumptions=tuple(made)))
    for (i, j), liaison in graph.liaisons.items():
        if liaison.clash:
            graph = graph.excusing(excuse_overlap(graph, i, j))
    blocking = Blocking(graph)
    learn_threads(blocking)
    for island in islands_of(graph):
        if stuck := free_interlocks(blocking, island):
            return Cleared(blocking, Explainer(blocking, Paths(blocking)).interlocked(stuck))
    placed = (within_its_part(solids, each) for each in one_per_pair(blocking.graph.assumptions))
    blocking.graph = replace(blocking.graph, assumptions=tuple(placed))
    return Cleared(blocking)
