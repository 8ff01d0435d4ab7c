"""Where two parts may be in each other, and how deeply."""

from dataclasses import dataclass, replace

import numpy as np

from zap.arrays import Bools, Floats, cross, norm, unit
from zap.geometry.ball import Ball
from zap.geometry.motion import Motion

_IN_LINE = np.sin(np.radians(2.5))


@dataclass(frozen=True, eq=False)
class Allowance:
    """A mating region of a pair, and the penetration allowed there."""

    faces: tuple[Bools, Bools]  # each part's triangles that may run into those of the other
    depth: float
    axis: Floats | None = None  # it holds only for motions that start along or about this
    ball: Ball | None = None  # it holds only for one part's material in here
    side: int = 0  # that part: 0 for the first, 1 for the second

    def flipped(self) -> "Allowance":
        return replace(self, faces=self.faces[::-1], side=1 - self.side)

    def covers(self, motion: Motion) -> bool:
        if self.axis is None:
            return True
        leg = np.array(motion.legs[0] if motion.legs else (*motion.exit, 0, 0, 0))
        heading = unit(leg[3:] if leg[3:].any() else leg[:3])
        return bool(norm(cross(heading, self.axis)) < _IN_LINE)
