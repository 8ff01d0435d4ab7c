"""The small search for a hole that a part has missed."""

import math

import numpy as np

from zap.arrays import Floats, frame, norm, unit
from zap.robot.planning.grasps import INSERTION_FORCE

_NUDGE = 0.00025  # one step down a chamfer
_PROGRESS = 0.0001  # the least advance that counts
_STALLS = 3  # nudges without one, before the force is taken for mere friction
_PITCH, _GOLDEN_ANGLE = 0.00025, math.pi * (3 - math.sqrt(5))
_REACH, _TOUCHES = 0.003, 150


class HoleSearch:
    """Gives way to a chamfer while that leads deeper, and otherwise probes in a spiral."""

    def __init__(self) -> None:
        self.offset: Floats = np.zeros(3)  # from the planned path
        self.inside = False  # the part is between walls
        self._anchor = self.offset  # where it last advanced
        self._least = math.inf
        self._stalls = self._touches = 0

    @property
    def push(self) -> float:
        """The force at which to stop. A tilted peg needs more, to be straightened by its hole."""
        return INSERTION_FORCE * (3 if self.inside else 1)

    def correct(self, force: Floats, ahead: Floats, left: float) -> bool:
        """Choose the next offset, after a touch with `left` to go. False to give up."""
        if left < self._least - _PROGRESS:
            self._anchor, self._least, self._stalls = self.offset, left, 0
        self._stalls, self._touches = self._stalls + 1, self._touches + 1
        sideways = force - (force @ ahead) * ahead
        if self.inside:
            self.offset = self.offset + _NUDGE * sideways / norm(force)
            return self._stalls <= 3 * _STALLS and self._touches < _TOUCHES
        if self._stalls <= _STALLS:
            self.offset = self.offset + _NUDGE * unit(sideways)
        else:
            count = self._stalls - _STALLS
            x, y, _ = frame(ahead) * _PITCH * math.sqrt(count)
            angle = _GOLDEN_ANGLE * count
            self.offset = self._anchor + x * math.cos(angle) + y * math.sin(angle)
        return bool(norm(self.offset) <= _REACH) and self._touches < _TOUCHES

    def met_wall(self) -> None:
        """The part could not move to the offset, although it had eased off."""
        if not self.inside:
            self.offset, self.inside, self._stalls = self._anchor, True, 0
