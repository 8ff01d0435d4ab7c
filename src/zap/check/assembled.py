"""The claims about the finished product: its contact gap, interferences and connections."""

from collections.abc import Iterator

from zap.arrays import Vector, as_vector
from zap.assembly.limits import MAX_OVERLAP, contact_gap
from zap.check.allowance import Allowance
from zap.check.holds import Holds
from zap.check.pair import Pair
from zap.check.result import Fault
from zap.check.scene import Scene
from zap.words import millimetres as mm


def gap_faults(scene: Scene) -> Iterator[Fault]:
    """Each pair is judged by its own gap, so the one that version 1 stored does no harm."""
    plan = scene.plan
    most = contact_gap(max(piece.sides[1] for piece in scene.pieces.values()), scene.size)
    if plan.version > 1 and plan.contact_gap > 1.05 * most:
        yield Fault("contact_gap", f"the contact gap is {mm(plan.contact_gap)}, above {mm(most)}")


def interference_faults(scene: Scene) -> Iterator[Fault]:
    listed = {scene.pair(*entry.parts): entry.depth for entry in scene.plan.interferences}
    for pair in dict.fromkeys([*scene.touching, *listed]):
        scene.deadline.check()
        depth, claimed = pair.overlap.depth, listed.get(pair)
        if claimed is None:
            wrong, said = depth > 1.25 * scene.tolerance, "does not list that"
        else:
            wrong, said = (
                abs(depth - claimed) > scene.tolerance + 0.25 * depth,
                f"says {mm(claimed)}",
            )
        if wrong:
            reason = f"{_both(pair)} overlap by {mm(depth)} in place, but the plan {said}"
            yield Fault("interference", reason, pair.names, point=_deepest(pair), depth=depth)


def overlap_faults(scene: Scene) -> Iterator[Fault]:
    """Overlaps that no list makes good."""
    for pair in scene.touching:
        overlap = pair.overlap
        if (deep := Allowance(scene, pair).too_deep()).any():
            depths, points = overlap.depths[deep], overlap.points[deep]
            depth, point = float(depths.max()), as_vector(points[depths.argmax()])
            reason = (
                f"{_both(pair)} are drawn in the same place, and no assumption omits one"
                if overlap.duplicate
                else f"{_both(pair)} overlap by {mm(depth)} in place. That is more than "
                f"{mm(MAX_OVERLAP)}, and no fit or assumption covers it"
            )
            yield Fault("overlap", reason, pair.names, point=point, depth=depth)


def connection_faults(scene: Scene, holds: Holds) -> Iterator[Fault]:
    """`holds` has been through every step. Version 1 lists no connections."""
    listed = {scene.pair(*entry.parts): entry.holds for entry in scene.plan.connections}
    due = scene.touching if scene.plan.version > 1 else []
    for pair in dict.fromkeys([*due, *listed]):
        if pair not in listed and scene.clearly_touches(pair):
            what = "touch, but the plan lists no connection"
        elif pair in listed and not pair.touches:
            what = f"are listed as a connection, but are {mm(pair.closest[0])} apart"
        elif listed.get(pair) and not holds.confirms(pair.names):
            what = "are said to hold, but have no thread, press fit, joint or clamp"
        else:
            continue
        point = as_vector(pair.closest[1])
        yield Fault("connections", f"{_both(pair)} {what}", pair.names, point=point)


def _both(pair: Pair) -> str:
    return "{!r} and {!r}".format(*pair.names)


def _deepest(pair: Pair) -> Vector | None:
    overlap = pair.overlap
    return as_vector(overlap.points[overlap.depths.argmax()]) if overlap.depth else None
