"""The default proposer: build outward from the work, and from the table up."""

import numpy as np

from zap.arrays import Floats, Vector
from zap.assembly.limits import contact_gap
from zap.assembly.model import Assembly
from zap.search.proposer import Proposal, Situation


class GeometricProposer:
    notes: tuple[str, ...] = ()

    def __init__(self, assembly: Assembly) -> None:
        self._assembly = assembly
        self._index = {name: index for index, name in enumerate(assembly.names)}
        corners = [part.placed.vertices for part in assembly.parts]
        low, high = (
            np.array([end(points, axis=0) for points in corners]) for end in (np.min, np.max)
        )
        self._near = (low[:, None] <= high + contact_gap(assembly.size, assembly.size)).all(axis=2)
        self._near &= self._near.T
        self._bulk = np.round(np.linalg.norm(high - low, axis=1) / assembly.size, 3)
        self._bottoms: dict[Vector, Floats] = {}

    def rank(self, situation: Situation) -> tuple[Proposal, ...]:
        order = np.lexsort((-self._bulk, self._bottom(situation.stance.up)))
        remaining = {self._index[name] for name in situation.remaining}
        left = [int(index) for index in order if index in remaining]
        reached = self._near[[self._index[name] for name in situation.placed]].any(axis=0)
        ranking = []
        while left:
            chosen = next((index for index in left if reached[index]), left[0])
            left.remove(chosen)
            reached |= self._near[chosen]
            ranking.append(Proposal(self._assembly.parts[chosen].name))
        return tuple(ranking)

    def _bottom(self, up: Vector) -> Floats:
        """Each part's lowest point, rounded so that parts on one level tie."""
        if up not in self._bottoms:
            lows = np.array([(part.placed.vertices @ up).min() for part in self._assembly.parts])
            self._bottoms[up] = np.round((lows - lows.min()) / self._assembly.size, 3)
        return self._bottoms[up]
