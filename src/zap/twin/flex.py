"""For parts that cannot be put together rigidly: how much they would have to give, and where."""

import json
from typing import NamedTuple

import numpy as np

from zap.arrays import Floats, as_vector, thinned
from zap.bitsets import members
from zap.geometry.motion import Motion
from zap.geometry.pair import Pair
from zap.twin.blocking import Blocking
from zap.words import millimetres

_GROWTH = 1.6
_MOST = 0.25  # of the smaller part's diagonal: nothing that flexes gives more


class _Squeeze(NamedTuple):
    part: int
    other: int
    motion: Motion
    allowance: float


def advice(blocking: Blocking, knot: int) -> str:
    """Sentences on what `assembly.yaml` could say about a knot."""
    fit = blocking.fit
    bought = f"If they are bought as one, say: groups: {{bought: {_names(fit.named(knot))}}}"
    squeeze = _least_squeeze(blocking, knot)
    if not squeeze:
        return bought
    names = fit.names[squeeze.part], fit.names[squeeze.other]
    depth, point = _worst(fit.pair(squeeze.part, squeeze.other), squeeze.motion)
    where = ", ".join(f"{1000 * value:.1f}" for value in as_vector(point))
    line = f"flex: [{{parts: {_names(names)}, overlap: {1000 * squeeze.allowance:.2g}}}]"
    return (
        f"On the best straight path, {names[0]} and {names[1]} interfere by about "
        f"{millimetres(depth)} at ({where}) mm. If one of them gives that much, accept it in "
        f"assembly.yaml with: {line}\n{bought}"
    )


def _names(names: tuple[str, ...]) -> str:
    """A YAML list."""
    return json.dumps(names, ensure_ascii=False)


def _least_squeeze(blocking: Blocking, knot: int) -> _Squeeze | None:
    """A straight motion that one pair alone blocks, and lets pass at a larger tolerance."""
    fit = blocking.fit
    cases = {
        (i, j): list(blocking.free(1 << i, knot & ~(1 << i | 1 << j), blocking.motions(1 << i)))
        for i in fit.largest(knot)[::-1][: 1 if knot.bit_count() == 2 else 3]
        for j in members(knot & ~(1 << i))
    }
    allowance = fit.tolerance
    while cases:
        allowance = float(f"{allowance * _GROWTH:.2g}")
        for (i, j), motions in list(cases.items()):
            if not motions or allowance > _MOST * min(
                fit.solids[i].diagonal, fit.solids[j].diagonal
            ):
                del cases[i, j]
                continue
            pair = fit.flexed(i, j, allowance)
            refuted = pair.refutes(np.array([motion.exit for motion in motions]))
            for motion, blocked in zip(motions, refuted, strict=True):
                if not blocked and not motion.legs and not pair.hit(motion):
                    return _Squeeze(i, j, motion, allowance)
    return None


def _worst(pair: Pair, motion: Motion) -> tuple[float, Floats]:
    """The greatest sampled depth along a straight motion, and its place on the still part."""
    best = 0.0, pair.second.bulk.centre
    for own, other, sign in ((pair.first, pair.second, 1), (pair.second, pair.first, -1)):
        points = np.concatenate([own.surface.vertices, own.samples.points])
        ahead = np.tile(sign * motion.direction, (len(points), 1))
        entry = other.core.cast(points, ahead)
        chosen = thinned(np.flatnonzero(np.isfinite(entry)), 300)
        starts = points[chosen] + entry[chosen, None] * ahead[0]
        # Each point is deepest somewhere between where it enters and where it leaves.
        lengths = other.surface.cast(starts + 1e-3 * own.tolerance * ahead[0], ahead[chosen])
        steps = np.where(np.isfinite(lengths), lengths, 0)[:, None] * np.linspace(0, 1, 9)
        inside = (starts[:, None] + steps[..., None] * ahead[0]).reshape(-1, 3)
        if len(inside):
            depths = other.surface.nearest(inside).distance * other.surface.contains(inside)
            deepest = int(depths.argmax())
            place = inside[deepest] if sign > 0 else points[chosen[deepest // 9]]
            best = max(best, (float(depths[deepest]), place), key=lambda found: found[0])
    return best
