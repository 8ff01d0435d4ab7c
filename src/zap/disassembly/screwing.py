"""Ways out by turning about an axis while advancing along it."""

import math

import numpy as np

from zap.arrays import Floats
from zap.assembly.pose import Pose
from zap.disassembly.depenetration import depenetrations
from zap.disassembly.probe import RayProbe
from zap.geometry.motion import Motion

_MOST_TURNS = 150
_STEP = math.pi / 3


def by_screw(probe: RayProbe, twist: Floats, *, steered: bool = False) -> Motion | None:
    """From where the part is, or else once it has been moved into its play.

    `steered` lets rays rule a guessed screw out, though coarse facets can mislead them.
    """
    for first in depenetrations(probe, twist):
        for way in (twist, -twist):
            motion = _unscrewed(probe, way, first, steered)
            if motion and probe.confirms(motion):
                return motion
    return None


def _unscrewed(probe: RayProbe, twist: Floats, first: list[Floats], steered: bool) -> Motion | None:
    """After the `first` legs, turn until the part lifts off."""
    start, lead = Pose.exp(sum(first, np.zeros(6))), float(twist[:3] @ twist[3:])
    length = probe.solid.diagonal + max(pair.second.diagonal for pair in probe.pairs)
    step = min(_STEP, 0.01 * length / abs(lead))
    steps = math.ceil(min(length / abs(lead), 2 * math.pi * _MOST_TURNS) / step)
    exit_ = np.sign(lead) * twist[3:]
    for counts in np.array_split(np.arange(1, steps + 1), math.ceil(steps / 32)):
        if (
            steered
            and probe.reach(Pose.exp(twist * step * (counts[0] - 1)) @ start, twist * step) < 1
        ):
            return None
        stops = [Pose.exp(twist * step * count) @ start for count in counts]
        free = probe.exits(stops, np.tile(exit_, (len(stops), 1, 1)))[:, 0]
        if free.any():
            # Rays lie below the crests, so half a turn more takes the last of those out too.
            return Motion.of(exit_, *first, twist * (step * counts[free.argmax()] + 3 * step))
    return None
