"""The paper's method as written, for comparison: forward search, FCL at sampled poses.

It has no look-ahead, and checks only the path and the connection. So that touching parts can
slide, it gets the same shrunken meshes as the planner.
"""

from itertools import product

import fcl
import numpy as np

from zap.assembly.limits import default_tolerance
from zap.assembly.model import Assembly
from zap.deadline import Deadline
from zap.geometry.solid import Solid

GAP, STEP = 0.01, 0.005  # of size


def _object(surface):
    model = fcl.BVHModel()
    model.beginModel(len(surface.vertices), len(surface.faces))
    model.addSubModel(surface.vertices, surface.faces)
    model.endModel()
    return fcl.CollisionObject(model, fcl.Transform())


class ForwardSearch:
    def __init__(self, assembly: Assembly, deadline: Deadline) -> None:
        self.size, self.deadline = assembly.size, deadline
        solids = [Solid(p.placed, default_tolerance(self.size)) for p in assembly.parts]
        self.solids = sorted(solids, key=lambda solid: -solid.bulk.volume)
        self.objects = [_object(solid.eroded) for solid in self.solids]
        self.dead: set[frozenset[int]] = set()

    def order(self) -> list[int] | None:
        """Largest part first, which stands in for the model's ranking."""
        return next(filter(None, (self._extend([base]) for base in range(len(self.solids)))), None)

    def _extend(self, work: list[int]) -> list[int] | None:
        if len(work) == len(self.solids):
            return work
        if frozenset(work) in self.dead:
            return None
        for part in (part for part in range(len(self.solids)) if part not in work):
            fits = self._touches(part, work) and self._has_path(part, work)
            if fits and (found := self._extend([*work, part])):
                return found
        self.dead.add(frozenset(work))
        return None

    def _touches(self, part: int, work: list[int]) -> bool:
        distances = (fcl.distance(self.objects[part], self.objects[other]) for other in work)
        return any(distance <= GAP * self.size for distance in distances)

    def _has_path(self, part: int, work: list[int]) -> bool:
        axes = np.concatenate([np.eye(3)[::-1], self.solids[part].box.axes])
        return any(self._free(part, work, sign * axis) for axis, sign in product(axes, (1, -1)))

    def _free(self, part: int, work: list[int], direction) -> bool:
        self.deadline.check()
        top = max((self.solids[other].box.corners @ direction).max() for other in work)
        travel = top - (self.solids[part].box.corners @ direction).min()
        moving = self.objects[part]
        try:
            for distance in np.arange(STEP * self.size, travel, STEP * self.size):
                moving.setTranslation(distance * direction)
                if any(fcl.collide(moving, self.objects[other]) for other in work):
                    return False
            return True
        finally:
            moving.setTranslation(np.zeros(3))
