"""What the calibration's least-squares fits share."""

from dataclasses import dataclass

import numpy as np

from zap.arrays import Floats
from zap.assembly.pose import Pose
from zap.errors import ZapError


class BadFit(ZapError):
    """The measurements disagree, or do not fix the answer. Nothing is taken from them."""


@dataclass(frozen=True)
class Residual:
    """How well one thing's measurements agree with its new pose. Lengths are metres."""

    name: str
    count: int  # of views or touches
    rms: float
    worst: float
    moved: tuple[float, float]  # from where the cell file had it: metres and radians

    def __str__(self) -> str:
        distance, angle = self.moved
        return (
            f"{self.name}: moved by {distance * 1000:.1f} mm and {np.degrees(angle):.2f}°; "
            f"residual {self.rms * 1000:.2f} mm, at most {self.worst * 1000:.2f} mm, "
            f"over {self.count} measurements"
        )


def rms(lengths: Floats) -> float:
    return float(np.sqrt(np.mean(np.square(lengths))))


def apart(first: Pose, second: Pose) -> tuple[float, float]:
    """The distance and the angle between two poses."""
    step = first.inverse() @ second
    return float(np.linalg.norm(step.position)), float(np.linalg.norm(step.log()[3:]))
