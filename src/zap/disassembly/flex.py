"""For parts that cannot be put together rigidly: how far one would have to give, and where."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from zap.arrays import Floats
from zap.bitsets import members
from zap.disassembly.blocking import Blocking
from zap.disassembly.interlocks import movers
from zap.geometry.ball import Ball
from zap.geometry.motion import Motion
from zap.geometry.pair import Intrusion, Pair

_MOST = 0.25  # of the smaller part's diagonal: nothing that flexes gives more
_HALVINGS = 6
_RAMP = 5  # times its height: the longest slope that leads up to a catch


class Squeeze(NamedTuple):
    """A straight motion of `part` that only `other` blocks, by `depth`."""

    part: int
    other: int
    motion: Motion
    depth: float


def least_squeeze(
    blocking: Blocking, parts: int, limits: dict[frozenset[int], float] | None = None
) -> Squeeze | None:
    """For an interlocked set. With `limits`, only those pairs may give, and only so far."""
    solids, best = blocking.solids, None
    for i, j, motion in _singly_blocked(blocking, parts):
        most = _MOST * min(solids[i].diagonal, solids[j].diagonal)
        most = most if limits is None else limits.get(frozenset((i, j)), 0.0)
        most = min(most, 0.9 * best.depth) if best else most
        if most and (depth := squeeze_depth(blocking.graph.pair(i, j), motion, most)):
            best = Squeeze(i, j, motion, depth)
    return best


def _singly_blocked(blocking: Blocking, parts: int) -> Iterator[tuple[int, int, Motion]]:
    for i in movers(blocking, parts):
        slides = [motion for motion in blocking.motions(1 << i) if not motion.legs]
        for j in members(parts & ~(1 << i)):
            rest = parts & ~(1 << i | 1 << j)
            yield from ((i, j, motion) for motion in blocking.free(1 << i, rest, slides))


def squeeze_depth(pair: Pair, motion: Motion, most: float) -> float | None:
    """The least penetration at which the motion passes. None if that is above `most`."""
    intrusions = list(pair.intrusions(motion))

    def passes(depth: float) -> bool:
        deep = (way.too_deep(probes, np.maximum(own, depth)) for way, probes, own in intrusions)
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
    found = [ours, *([hit.point[None]] if not len(ours) and (hit := pair.hit(motion)) else [])]
    # The second part's points pass through the first from where they enter to where they leave.
    far = theirs - 2 * (pair.first.diagonal + pair.second.diagonal) * motion.direction
    for starts, way in ((theirs, -motion.direction), (far, motion.direction)):
        reach = pair.first.surface.cast(starts, np.broadcast_to(way, starts.shape))
        found.append(starts[np.isfinite(reach)] + reach[np.isfinite(reach), None] * way)
    return np.concatenate(found)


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
