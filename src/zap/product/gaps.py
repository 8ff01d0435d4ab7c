"""How far apart two sets of parts are drawn."""

from typing import NamedTuple

import numpy as np

from zap.bitsets import members
from zap.geometry.contacts import distance_between
from zap.product.solids import Solids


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
