"""Collisions that no motion avoids: a part gives way there, or the drawing is wrong."""

import math
from dataclasses import replace

import numpy as np

from zap.arrays import Floats, as_vector, unit
from zap.assembly.assumption import Assumption, AssumptionKind, Author
from zap.assume.vocabulary import names_soft
from zap.disassembly.squeeze import Squeeze, catch_of, collision_points
from zap.geometry.allowance import Allowance
from zap.geometry.axes import principal_axes
from zap.geometry.ball import Ball
from zap.geometry.motion import Motion
from zap.geometry.pair import Pair
from zap.product.kinds import standard_part
from zap.product.liaison import kept_depth
from zap.product.liaisons import Excuse, LiaisonGraph
from zap.product.solids import Solids
from zap.words import millimetres, rounded_up

# How far a lip or an arm is believed to give, where nothing says that it is soft.
_BEND, _SNAP = 0.04, (0.0015, 0.003)  # as a share of the part's size, and its limits in metres
_GROWTHS = 5
_RIGID = ("screw", "nut", "insert", "bearing", "pin")  # a washer in a groove is a retaining ring


def softness(solids: Solids, part: int) -> Author | None:
    """Who says that the part is soft, if anyone does."""
    own = solids.assembly.parts[part]
    if any(hint.kind == "flex" and hint.parts == (own.name,) for hint in solids.assembly.hints):
        return "model"
    if own.kind in ("ring", "spring"):
        return "geometry"
    return "name" if own.kind == "other" and names_soft(own.name) else None


def declared_flex(solids: Solids) -> dict[frozenset[int], float]:
    return {frozenset(solids.link(pair)): overlap for *pair, overlap in solids.assembly.flex}


def excuse_overlap(graph: LiaisonGraph, i: int, j: int) -> Excuse:
    """For a pair whose liaison has a clash."""
    solids, clash = graph.solids, graph.liaisons[i, j].clash
    assert clash
    overlap = graph.pair(i, j).overlap
    assert overlap
    points = np.concatenate([overlap.rim, clash.point[None], *(b.points for b in overlap.buried)])
    ball = Ball.around(points, 0.02 * float(np.ptp(points, axis=0).max()) + 2 * solids.tolerance)
    depth = rounded_up(kept_depth(max(overlap.depth, clash.depth), solids.tolerance))
    guest, host = sorted(
        (i, j), key=lambda part: (_kind(solids, part) not in _RIGID, solids[part].bulk.volume)
    )
    by = _author(solids, i, j, depth)
    first, second = _giver_first(solids, host, guest) if by else (host, guest)
    faces = overlap.faces if first == i else overlap.faces[::-1]
    kept = Allowance(faces, depth, ball=ball)
    names = solids.names[first], solids.names[second]
    one, other = solids.spoken(*names)
    if by:
        reason = f"{one} is soft, and is drawn {millimetres(depth)} deep in {other}."
        return Excuse(names, (kept,), _placed("flex", names, reason, ball, depth, by))
    depth = rounded_up(clash.depth)
    cause = "its hole is missing, too small or out of line"
    cause = cause if _kind(solids, guest) in _RIGID else "one of the two is drawn wrongly"
    reason = f"{other} runs {millimetres(depth)} deep into {one}: {cause}."
    # The guest may also leave as from a hole of its own shape.
    drilled = [replace(kept, depth=np.inf, axis=axis) for axis in _axes(solids, guest, points)]
    return Excuse(names, (kept, *drilled), _placed("clash", names, reason, ball, depth, "geometry"))


def excuse_squeeze(graph: LiaisonGraph, squeeze: Squeeze) -> Excuse | None:
    """For a straight motion that a pair blocks."""
    solids, mover, other = graph.solids, squeeze.part, squeeze.other
    if (
        squeeze.bounded
        and squeeze.depth <= 1.1 * solids.tolerance
        and (graze := _graze(graph, squeeze))
    ):
        return graze
    by = _author(solids, mover, other, squeeze.depth)
    kinds = [_kind(solids, part) for part in (mover, other)]
    give = np.clip(_BEND * min(solids[mover].diagonal, solids[other].diagonal), *_SNAP)
    snaps = (
        squeeze.depth <= give
        and "screw" not in kinds
        and not all(_is_rigid(solids, k) for k in (mover, other))
    )
    if squeeze.bounded and (by or snaps):
        first, second = _giver_first(solids, *_thinner_first(graph, squeeze))
        if excuse := _flex(graph, first, second, squeeze, by or "geometry"):
            return excuse
    return _clash(graph, squeeze)


def _graze(graph: LiaisonGraph, squeeze: Squeeze) -> Excuse | None:
    """Erosion moves an edge by less than the tolerance, so the sweep may stop what is within it."""
    pair, solids = graph.pair(squeeze.part, squeeze.other), graph.solids
    ball = _place(pair, squeeze.motion, 0.0)
    if not (allowance := _freeing(pair, squeeze.motion, ball, solids.tolerance, 99)):
        return None
    return Excuse((solids.names[squeeze.part], solids.names[squeeze.other]), (allowance,))


def _flex(
    graph: LiaisonGraph, first: int, second: int, squeeze: Squeeze, by: Author
) -> Excuse | None:
    pair, motion = graph.pair(first, second), squeeze.seen_by(first)
    names = graph.solids.names[first], graph.solids.names[second]
    for more in (1.0, 1.15, 1.4):  # the rule follows more points than the measurement did
        depth = rounded_up(more * squeeze.depth)
        ball = catch_of(pair, motion, depth) if by == "user" else _place(pair, motion, depth)
        if allowance := _freeing(pair, motion, ball, depth, 1 if by == "user" else _GROWTHS):
            one, other = graph.solids.spoken(*names)
            reason = f"{one} gives way by {millimetres(depth)} to let {other} pass."
            return Excuse(
                names, (allowance,), _placed("flex", names, reason, allowance.ball, depth, by)
            )
    return None


def _clash(graph: LiaisonGraph, squeeze: Squeeze) -> Excuse | None:
    pair, motion = graph.pair(squeeze.other, squeeze.part), squeeze.seen_by(squeeze.other)
    names = graph.solids.names[squeeze.other], graph.solids.names[squeeze.part]
    depth = rounded_up(squeeze.depth)
    if not (allowance := _freeing(pair, motion, _place(pair, motion, depth), np.inf, 99)):
        return None
    host, guest = graph.solids.spoken(*names)
    reason = (
        f"{guest} has no way in: on its best straight path, {host} is in the way by "
        f"{millimetres(depth)}."
    )
    return Excuse(
        names, (allowance,), _placed("clash", names, reason, allowance.ball, depth, "geometry")
    )


def _place(pair: Pair, motion: Motion, depth: float) -> Ball:
    return Ball.around(collision_points(pair, motion), 2 * pair.first.tolerance + 0.1 * depth)


def _freeing(pair: Pair, motion: Motion, ball: Ball, depth: float, tries: int) -> Allowance | None:
    """Sampled points only outline a collision, so the ball grows until the motion is free."""
    for _ in range(tries):
        allowance = _within(pair, ball, depth, motion.direction)
        if not (hit := replace(pair, allowances=(*pair.allowances, allowance)).hit(motion)):
            return allowance
        if ball.radius > 0.8 * pair.first.diagonal:
            break
        ball = ball.reaching(hit.on_first)
        ball = ball._replace(radius=min(1.1 * ball.radius, 0.9 * pair.first.diagonal))
    return None


def _within(pair: Pair, ball: Ball, depth: float, axis: Floats) -> Allowance:
    everywhere = np.ones(len(pair.second.surface.faces), bool)
    return Allowance((ball.may_reach(pair.first.surface.triangles), everywhere), depth, axis, ball)


def _placed(
    kind: AssumptionKind,
    names: tuple[str, str],
    reason: str,
    ball: Ball | None,
    depth: float,
    by: Author,
) -> Assumption:
    assert ball
    point = as_vector(ball.centre)
    return Assumption(kind, names, reason, by == "user", by, point, ball.radius, depth)


def _author(solids: Solids, i: int, j: int, depth: float) -> Author | None:
    """Who says that one of the two gives way by so much."""
    if depth <= declared_flex(solids).get(frozenset((i, j)), 0.0) + solids.tolerance / 2:
        return "user"
    return softness(solids, i) or softness(solids, j)


def _kind(solids: Solids, part: int) -> str:
    return solids.assembly.parts[part].kind


def _is_rigid(solids: Solids, part: int) -> bool:
    """A standard part, or a plain lump such as a magnet or a ball."""
    sides = solids[part].box.sides
    lump = sides.min() > 0.25 * sides.max() and solids[part].bulk.volume > 0.5 * np.prod(sides)
    if lump:
        points = solids[part].interior[0]
        lump = solids[part].surface.contains((points + points[::-1]) / 2).all()  # it is convex
    return _kind(solids, part) in _RIGID or bool(lump)


def _giver_first(solids: Solids, likely: int, other: int) -> tuple[int, int]:
    """A soft part gives way before any other, and a standard one never."""
    first, second = sorted(
        (likely, other),
        key=lambda part: (not softness(solids, part), _is_rigid(solids, part)),
    )
    return first, second


def _thinner_first(graph: LiaisonGraph, squeeze: Squeeze) -> tuple[int, int]:
    """By the size of the balls that fit into each part, near where they collide."""

    def stoutness(part: int, other: int) -> float:
        motion = squeeze.seen_by(part)
        points, solid = collision_points(graph.pair(part, other), motion), graph.solids[part]
        inner, depths = solid.interior
        nearest = np.linalg.norm(points[:: len(points) // 20 + 1, None] - inner, axis=2).argsort()[
            :, :8
        ]
        return float(depths[nearest].max(axis=1).mean())

    a, b = squeeze.part, squeeze.other
    return (a, b) if stoutness(a, b) <= stoutness(b, a) else (b, a)


def _axes(solids: Solids, guest: int, points: Floats) -> Floats:
    """A standard part's own axis, or else those of the part's box and the overlap's longest."""
    if standard := standard_part(solids.assembly.parts[guest]):
        return np.array([standard.axis])
    longest = principal_axes(points - points.mean(axis=0), np.ones(len(points)))[2:]
    return unit(
        np.concatenate([solids[guest].box.axes[solids[guest].box.sides.argmax()][None], longest])
    )


def one_per_pair(assumptions: tuple[Assumption, ...]) -> tuple[Assumption, ...]:
    """Collisions of one pair whose places run together are one mistake, and so one assumption."""
    kept: list[Assumption] = []
    for each in assumptions:
        index = next((k for k, other in enumerate(kept) if _same_place(each, other)), None)
        if index is None:
            kept.append(each)
        else:
            kept[index] = _covering(kept[index], each)
    return tuple(kept)


def within_its_part(solids: Solids, each: Assumption) -> Assumption:
    """No place is larger than the ball round all of the part whose material it covers."""
    if each.kind not in ("flex", "clash") or not each.radius:
        return each
    own = solids[solids.index[each.parts[0]]]
    radius = own.diagonal / 2 + solids.tolerance
    if each.radius <= radius:
        return each
    return replace(each, point=as_vector(own.box.corners.mean(axis=0)), radius=radius)


def _same_place(a: Assumption, b: Assumption) -> bool:
    if not (a.point and b.point and a.radius and b.radius and a.kind == b.kind != "gap"):
        return False
    same = a.parts == b.parts or (a.kind == "clash" and a.parts == b.parts[::-1])
    return same and a.accepted == b.accepted and math.dist(a.point, b.point) < a.radius + b.radius


def _covering(a: Assumption, b: Assumption) -> Assumption:
    assert a.point and b.point and a.radius and b.radius
    centre, way = np.array(b.point), unit(np.subtract(b.point, a.point))
    ball = Ball(np.array(a.point), a.radius).reaching(centre + b.radius * way)
    ball = ball.reaching(centre - b.radius * way)
    deepest = max(a, b, key=lambda each: each.depth or 0.0)
    return replace(deepest, point=as_vector(ball.centre), radius=max(ball.radius, b.radius))
