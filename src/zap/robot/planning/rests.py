"""How a part can lie on the table, which grasps take it from there, and where to regrasp it."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache

import numpy as np

from zap.arrays import Bools, Floats, Ints, frame, unit
from zap.assembly.model import Mesh
from zap.cell.resting import body_of, resting_directions, toppled
from zap.geometry.symmetry import symmetry_of
from zap.robot.planning.grasps import Grips

_FIRM = math.radians(4)  # a part is put down only where it survives this tilt
_ALIKE = math.cos(math.radians(12))
_MOST = 24


class Rests:
    """The distinct ways to lie, each as the direction in the mesh's frame that points down."""

    def __init__(self, mesh: Mesh) -> None:
        self._body = body_of(mesh)
        self.symmetries = np.array([pose.matrix for pose in symmetry_of(mesh).poses(24)])
        self.downs: list[Floats] = []
        left = resting_directions(mesh)
        while len(left) and len(self.downs) < _MOST:
            self.downs.append(left[0])
            left = left[(left @ self.alike(left[0]).T).max(axis=1) < _ALIKE]
        self.grips = Grips(mesh, self.downs)

    def ease(self, down: Floats) -> Floats:
        """(symmetries, grasps): from 0 for a grasp that the table rules out, to 1 from above."""
        return self.grips.ease(self.alike(down))

    @cached_property
    def eases(self) -> Floats:
        """(rests, grasps): the best over the symmetries."""
        return np.array([self.ease(down).max(axis=0) for down in self.downs])

    @cached_property
    def firm(self) -> Bools:
        angles = np.linspace(0, math.tau, 16, endpoint=False)
        ring = np.c_[np.cos(angles), np.sin(angles), np.full(16, 1 / math.tan(2 * _FIRM))]
        corners = self._body.corners
        tilted = [(corners @ unit(ring @ frame(down)).T).max(axis=0).min() for down in self.downs]
        return np.array(tilted) >= [(corners @ down).max() for down in self.downs]

    def regrasps(self, direct: list[bool], strong: Bools) -> list[float]:
        """How often the part must be put down from each rest, given those that need no regrasp."""
        counts = [0 if flag else math.inf for flag in direct]
        for count in (1, 2):
            goals = [i for i, c in enumerate(counts) if c == count - 1 and self.firm[i]]
            onward = self.eases[goals].max(axis=0, initial=0) * strong
            for rest in np.flatnonzero(np.isinf(counts)):
                if any(True for _ in self.ranked(self.eases[rest] * onward, 1)):
                    counts[rest] = count
        return counts

    def ranked(
        self, ease: Floats, most: int, test: Callable[[int], bool] = lambda index: True
    ) -> Iterator[int]:
        """Up to `most` of the grasps with some ease, that pass `test`, the best first."""
        order: Ints = np.argsort(-(ease + self.grips.quality), kind="stable")
        for index in order[ease[order] > 0].tolist():
            if most and self.grips.clear(index) and test(index):
                most -= 1
                yield index

    def landing(self, down: Floats) -> int:
        """The rest that the part topples into, if it is let go with `down` pointing down."""
        fallen = self.alike(toppled(self.grips.mesh, down))
        return int((np.array(self.downs) @ fallen.T).max(axis=1).argmax())

    def alike(self, down: Floats) -> Floats:
        return np.asarray(down @ self.symmetries[:, :3, :3])


@lru_cache(maxsize=256)
def rests_of(mesh: Mesh) -> Rests:
    return Rests(mesh)
