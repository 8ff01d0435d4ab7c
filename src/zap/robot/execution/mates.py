"""What a part may touch while it is inserted."""

from itertools import product

import numpy as np

from zap.arrays import Floats, unit
from zap.assembly.model import Mesh
from zap.robot.collision import World, collider_of

_REACH = 0.004  # the search for a hole, and the press beyond the end of the path
_SHIFTS = _REACH * np.r_[np.eye(3), -np.eye(3), unit(np.array([*product((-1.0, 1.0), repeat=3)]))]


def mates(work: World, mesh: Mesh, poses: Floats) -> frozenset[str]:
    """The solids that the part meets along `poses`, or when it strays as the search may."""
    strayed = np.repeat(poses[::-1], len(_SHIFTS), axis=0)
    strayed[:, :3, 3] += np.tile(_SHIFTS, (len(poses), 1))
    return frozenset(
        name
        for name, solid in work.solids.items()
        if collider_of(mesh).meets(strayed, collider_of(solid.mesh), solid.pose.matrix[None])
    )
