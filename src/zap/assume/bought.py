"""Groups that come ready-made: a servo, a switch, a fan, a bearing."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from zap.arrays import norm
from zap.assembly.assumption import Assumption, Author
from zap.assembly.limits import SMALL_KINDS
from zap.assume.vocabulary import names_component, names_internal, names_own_work
from zap.bitsets import around, connected, mask_of, members
from zap.disassembly.blocking import Blocking
from zap.disassembly.interlocks import interlocked
from zap.product.kinds.names import common_name
from zap.product.liaisons import LiaisonGraph
from zap.product.solids import Solids
from zap.words import listing

_SMALL = 0.045  # metres: an unnamed subassembly of this size may be a switch or a plug
_FEWEST_ROLLING = 5


class _Node(NamedTuple):
    """A subassembly of the source."""

    name: str
    parts: int


def bought_subassemblies(solids: Solids) -> list[Assumption]:
    """The outermost subassemblies that look bought. Their copies get the same answer."""
    nodes, taken, found = _nodes(solids), 0, []
    copies = Counter(_content(solids, node) for node in nodes)
    verdicts: dict[object, tuple[str, Author] | None] = {}
    for node in nodes:
        if node.parts & taken:
            continue
        if (content := _content(solids, node)) not in verdicts:
            verdicts[content] = _evidence(solids, node, copies[content])
        if evidence := verdicts[content]:
            taken |= node.parts
            reason = f"{common_name([node.name])} comes ready-made: {evidence[0]}."
            found.append(_bought(solids, node.parts, reason, evidence[1]))
    return found + list(_hinted(solids, taken))


def _nodes(solids: Solids) -> list[_Node]:
    """Outer ones first. One that wraps a single other, or the whole product, does not count."""
    held: dict[tuple[str, ...], int] = defaultdict(int)
    for index, part in enumerate(solids.assembly.parts):
        for depth in range(len(part.parents)):
            held[part.parents[: depth + 1]] |= 1 << index
    nodes = [_Node(path[-1], held[path]) for path in sorted(held, key=len)]
    spared = solids.mask(name for group in solids.assembly.rules.subassemblies for name in group)
    return [
        node
        for node in nodes
        if node.parts.bit_count() > 1
        and node.parts != solids.everything
        and not node.parts & spared
    ]


def _content(solids: Solids, node: _Node) -> object:
    sizes = (f"{solids[index].bulk.volume:.3g}" for index in members(node.parts))
    return common_name([node.name]), tuple(sorted(sizes))


def _evidence(solids: Solids, node: _Node, copies: int) -> tuple[str, Author] | None:
    parts = [solids.assembly.parts[index] for index in members(node.parts)]
    if all(part.kind in SMALL_KINDS or part.kind == "bearing" for part in parts):
        return None  # a bag of hardware
    named = names_component(node.name)
    if named and (inner := next((p.label for p in parts if names_internal(p.name)), None)):
        return f"it is a component by its name, and its {inner} is not sold apart", "name"
    fastened = any(part.kind in SMALL_KINDS for part in parts)
    corners = np.concatenate([solids[index].box.corners for index in members(node.parts)])
    small = (
        np.ptp(corners @ solids[solids.largest(node.parts)[0]].box.axes.T, axis=0).max() < _SMALL
    )
    if not named and (names_own_work(node.name) or not (small or copies > 1)):
        return None
    graph = LiaisonGraph.of(solids.only(node.parts))
    trouble, clashes = _trouble(graph)
    # A designer's own subassembly may have a mistake too, but seldom several.
    believable = named or (small and not fastened) or clashes > 2
    if (
        not trouble
        or not believable
        or not (named or connected(graph.solids.everything, graph.neighbours))
    ):
        return None
    return f"it is a subassembly of the CAD, in which {trouble}", "geometry"


def _trouble(graph: LiaisonGraph) -> tuple[str, int]:
    """Why nobody could put it together as drawn, if that is so, and its number of clashes."""

    def labels(parts: int) -> str:
        named = (graph.solids.assembly.parts[index] for index in members(parts))
        return listing(list(dict.fromkeys(part.label or part.name for part in named)), 3)

    if clashes := [link for link, liaison in graph.liaisons.items() if liaison.clash]:
        return f"{labels(mask_of(clashes[0]))} run through each other", len(clashes)
    stuck = interlocked(Blocking(graph), graph.solids.everything)
    return f"{labels(stuck)} do not come apart" if stuck else "", 0


def _hinted(solids: Solids, taken: int) -> Iterator[Assumption]:
    for hint in solids.assembly.hints:
        parts = solids.mask(name for name in hint.parts if name in solids.index)
        if hint.kind != "bought" or parts & taken or not 1 < parts.bit_count() < len(solids):
            continue
        graph = LiaisonGraph.of(solids.only(parts))
        if connected(graph.solids.everything, graph.neighbours):
            taken |= parts
            yield _bought(solids, parts, hint.reason, hint.by)


def bearings(graph: LiaisonGraph) -> list[Assumption]:
    """Like balls or rollers on a circle between two rings, with the cage and seals among them."""
    solids, found, taken = graph.solids, [], 0
    rows: dict[tuple[str, int, int], int] = defaultdict(int)
    for part in members(solids.everything & ~solids.of_kind(*SMALL_KINDS)):
        if len(rings := solids.largest(graph.neighbours[part])[:2]) == 2:
            rows[f"{solids[part].bulk.volume:.2g}", min(rings), max(rings)] |= 1 << part
    for (_, a, b), rolling in rows.items():
        if rolling & taken or not _rolls_between(solids, rolling, a, b):
            continue
        outer = max(a, b, key=lambda ring: solids[ring].diagonal)
        unit = rolling | 1 << a | 1 << b
        for part in members(around(unit, graph.neighbours) & ~unit & ~taken):
            within = (
                solids[outer].box.distance(solids[part].surface.vertices).max() < solids.gaps[outer]
            )
            unit |= int(within) << part
        taken |= unit
        reason = (
            f"{solids.names[a]}, {solids.names[b]} and the {rolling.bit_count()} balls or rollers "
            "between them are a bearing, which comes ready-made."
        )
        found.append(_bought(solids, unit, reason, "geometry"))
    return found


def _rolls_between(solids: Solids, rolling: int, a: int, b: int) -> bool:
    if rolling.bit_count() < _FEWEST_ROLLING:
        return False
    one, centre = solids[next(members(rolling))], solids[a].bulk.centre
    radii = norm(np.array([solids[index].bulk.centre for index in members(rolling)]) - centre)
    concentric = norm(solids[b].bulk.centre - centre) < 0.25 * one.box.sides.min()
    plump = one.bulk.volume > 0.45 * np.prod(one.box.sides)
    rings = all(solids[ring].diagonal < 6 * radii.mean() for ring in (a, b))
    return bool(concentric and plump and rings and np.ptp(radii) < 0.05 * radii.mean())


def _bought(solids: Solids, parts: int, reason: str, by: Author) -> Assumption:
    """The largest member comes first, and gives the unit its name."""
    names = tuple(solids.names[index] for index in solids.largest(parts))
    return Assumption("bought", names, reason, by=by)
