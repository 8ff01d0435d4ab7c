"""How the work stands before the assembler, and the directions from which it may be drawn."""

from statistics import mode

import numpy as np

from zap.arrays import Floats, Vector, cross, frame, unit
from zap.assembly.plan import Plan
from zap.geometry.axes import frame_towards
from zap.report.sight import Sight


def _eye(heading: float, elevation: float) -> list[float]:
    a, b = np.radians([heading, elevation])
    return [np.sin(a) * np.cos(b), -np.cos(a) * np.cos(b), np.sin(b)]


# In a bench's frame. The first is the usual one.
EYES = np.array([_eye(32 + 90 * side, high) for high in (30, 55, 14, -28) for side in range(4)])


def level(eye: Floats) -> Floats:
    """The eye on the same side, at the usual height."""
    usual: Floats = EYES[(EYES[:4, :2] @ eye[:2]).argmax()]
    return usual


def axes_for(eye: Floats, bench: Floats) -> Floats:
    """A camera's, in the assembly frame, with the bench's up upwards."""
    return frame_towards(eye, cross(np.array([0.0, 0.0, 1.0]), eye)) @ bench


class Benches:
    """A bench is a frame whose rows are right, away and up, square with the work's faces."""

    def __init__(self, plan: Plan, sight: Sight) -> None:
        name = sight.largest(sight.parts)
        self._axes = sight.sketches[name].axes @ sight.parts[name].pose.rotation.T
        self._points = sight.extremes(sight.parts)
        self._known: dict[Vector, Floats] = {}
        for step in plan.steps:  # in order, since each follows from the one before
            self.of(step.up)
        usual = mode([step.up for step in plan.steps] or [(0.0, 0.0, 1.0)])
        self.final = self.of(plan.assembly.up or usual)  # for the finished product

    def of(self, up: Vector) -> Floats:
        if up not in self._known:
            vector = unit(np.array(up, float))
            right = self._turned(vector) if self._known else self._longest(vector)
            self._known[up] = frame_towards(vector, right)
        return self._known[up]

    def _longest(self, up: Floats) -> Floats:
        level = np.vstack([self._axes[np.abs(self._axes @ up) < 0.1], frame(up)[0]])[0]
        both = frame_towards(up, level)[:2]
        longest: Floats = both[np.ptp(self._points @ both.T, axis=0).round(6).argmax()]
        return longest

    def _turned(self, up: Floats) -> Floats:
        """Where right is after the shortest turn from the latest bench."""
        right, _, was = list(self._known.values())[-1]
        if was @ up < -0.999:
            return np.array(right)
        return np.array(right - (right @ up) / (1 + was @ up) * (was + up))
