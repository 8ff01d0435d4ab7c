"""For parts that cannot be put together rigidly: how far one would have to give, and where."""

from typing import NamedTuple

import numpy as np

from zap.arrays import Floats
from zap.bitsets import mask_of, members
from zap.disassembly.blocking import Blocking
from zap.disassembly.interlocks import movers
from zap.geometry.ball import Ball
from zap.geometry.motion import Motion
from zap.geometry.pair import Intrusion, Pair
from zap.product.kinds import standard_part

_MOST = 0.25  # of the smaller part's diagonal: nothing that flexes gives more
_HALVINGS, _SLIDES = 6, 18
_RAMP = 5  # times its height: the longest slope that leads up to a catch


class Squeeze(NamedTuple):
    """A straight motion of `part` that `other` blocks, by `depth`."""

    part: int
    other: int
    motion: Motion
    depth: float
    bounded: bool = True  # giving way by `depth` is enough; otherwise it goes right through

    def seen_by(self, part: int) -> Motion:
        """The same motion, for when `part` is the one that moves."""
        return self.motion if part == self.part else self.motion.inverse()


def least_squeeze(
    blocking: Blocking, parts: int, limits: dict[frozenset[int], float] | None = None
) -> Squeeze | None:
    """For an interlocked set. With `limits`, only those pairs may give, and only so far."""
    if limits is not None and not any(mask_of(pair) & ~parts == 0 for pair in limits):
        return None
    solids, best, options = blocking.solids, None, _least_blocked(blocking, parts)
    for i, j, motion in options:
        most = _MOST * min(solids[i].diagonal, solids[j].diagonal)
        most = most if limits is None else limits.get(frozenset((i, j)), 0.0)
        most = min(most, 0.9 * best.depth) if best else most
        if most and (depth := squeeze_depth(blocking.graph.pair(i, j), motion, most)):
            best = Squeeze(i, j, motion, depth)
    if best or limits is not None:
        return best
    return min((_breach(blocking, *option) for option in options), key=lambda each: each[0])[1]


def _least_blocked(blocking: Blocking, parts: int) -> list[tuple[int, int, Motion]]:
    """The movers' straight motions that the fewest members block, with one of those each."""
    found = []
    for i in movers(blocking, parts):
        for motion in _natural(blocking, i):
            blockers = [
                j for j in members(parts & ~(1 << i)) if blocking.blocker(1 << i, 1 << j, motion)
            ]
            found += [(len(blockers), (i, j, motion)) for j in blockers[:2]]
    fewest = min(count for count, _ in found)
    return [option for count, option in found if count == fewest]


def _natural(blocking: Blocking, part: int) -> list[Motion]:
    """A screw comes out head first, and a ring or an insert along its axis."""
    own = blocking.solids.assembly.parts[part]
    standard = standard_part(own) if own.kind in ("screw", "insert", "ring", "pin") else None
    slides = [motion for motion in blocking.motions(1 << part) if not motion.legs]
    if not standard:
        return slides[:_SLIDES]
    along = np.array([motion.exit for motion in slides]) @ standard.axis
    chosen = [slides[along.argmax()], *([] if standard.head_height else [slides[along.argmin()]])]
    return chosen + (slides[:_SLIDES] if own.kind == "ring" else [])


def _breach(blocking: Blocking, i: int, j: int, motion: Motion) -> tuple[float, Squeeze]:
    """The size of the opening that would have to be made, and how thick the wall is there."""
    points = collision_points(blocking.graph.pair(j, i), motion.inverse())
    wall = max(float(np.ptp(points @ motion.direction)), blocking.solids.tolerance)
    return wall + Ball.around(points, 0.0).radius, Squeeze(i, j, motion, wall, bounded=False)


def squeeze_depth(pair: Pair, motion: Motion, most: float) -> float | None:
    """The least penetration at which the motion passes. None if that is above `most`."""
    intrusions = list(pair.intrusions(motion))

    def passes(depth: float) -> bool:
        deep = (
            way.too_deep(probes, np.maximum(own, depth), measure=False)
            for way, probes, own in intrusions
        )
        return all(next(batches, None) is None for batches in deep)

    # A witness that is too far off may land in another wall, so several depths get a try.
    low = pair.first.tolerance
    high = next(
        (depth for depth in (most, most / 2, most / 5) if depth >= low and passes(depth)), 0
    )
    if not high:
        return None
    for _ in range(_HALVINGS):
        middle = float(np.sqrt(low * high))
        low, high = (low, middle) if passes(middle) else (middle, high)
    return high


def collision_points(pair: Pair, motion: Motion) -> Floats:
    """Points of the first part's material that collides along a straight motion."""
    ours, theirs = (_too_deep(intrusion) for intrusion in pair.intrusions(motion))
    found = [ours, *([hit.on_first[None]] if (hit := pair.hit(motion)) else [])]
    # The second part's points pass through the first from where they enter to where they leave.
    far = theirs - 2 * (pair.first.diagonal + pair.second.diagonal) * motion.direction
    for starts, way in ((theirs, -motion.direction), (far, motion.direction)):
        reach = pair.first.surface.cast(starts, np.broadcast_to(way, starts.shape))
        found.append(starts[np.isfinite(reach)] + reach[np.isfinite(reach), None] * way)
    points = np.concatenate(found)
    # Only the quick rays object, which judge a thin part in a mating region too harshly.
    return points if len(points) else pair.first.bulk.centre[None]


def catch_of(pair: Pair, motion: Motion, depth: float) -> Ball:
    """Round the first part's material that holds it in place: what collides first."""
    points = collision_points(pair, motion)
    ways = np.broadcast_to(motion.direction, points.shape)
    meets = np.where(
        pair.second.surface.contains(points), 0.0, pair.second.surface.cast(points, ways)
    )
    meets = np.minimum(meets, pair.first.diagonal + pair.second.diagonal)
    # A ramp behind the catch belongs to it, so measure from the last of the part's own surface.
    ends = points + (meets - pair.first.tolerance)[:, None] * ways
    play = np.minimum(pair.first.surface.cast(ends, -ways), meets)
    catch = play <= play.min() + _RAMP * depth + 5 * pair.first.tolerance
    return Ball.around(points[catch], 2 * pair.first.tolerance)


def _too_deep(intrusion: Intrusion) -> Floats:
    passage, probes, depths = intrusion
    return probes.only(np.concatenate([np.zeros(0, int), *passage.too_deep(probes, depths)])).points
