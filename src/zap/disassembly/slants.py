"""Straight ways out along directions that the usual candidates lack."""

import numpy as np

from zap.arrays import Floats, unit
from zap.assembly.pose import Pose
from zap.disassembly.depenetration import depenetrations
from zap.disassembly.directions import both_ways, contact_axes
from zap.disassembly.probe import RayProbe
from zap.geometry.axes import sphere
from zap.geometry.contacts import Points
from zap.geometry.motion import Motion

_ROUNDS = 6


def by_slant(probe: RayProbe, contacts: Points, axes: Floats) -> Motion | None:
    """From where the part is, or else once it has been moved out of an overlap."""
    directions = np.concatenate([axes, both_ways(contact_axes(contacts.normals, 24)), sphere(150)])
    found = (_straight(probe, directions, first) for first in depenetrations(probe))
    return next(filter(None, found), None)


def _straight(probe: RayProbe, directions: Floats, first: list[Floats]) -> Motion | None:
    start = Pose.exp(sum(first, np.zeros(6)))
    spread, random = 0.2, np.random.default_rng(0)
    for _ in range(_ROUNDS):
        reach = probe.slides(start, directions)
        for direction in directions[np.isinf(reach)][:3]:
            if probe.confirms(motion := Motion.of(direction, *first)):
                return motion
        # Close in on the directions that get furthest.
        best = directions[np.argsort(-reach, kind="stable")[:4]]
        directions = unit((best[:, None] + random.normal(0, spread, (4, 12, 3))).reshape(-1, 3))
        spread /= 2
    return None
