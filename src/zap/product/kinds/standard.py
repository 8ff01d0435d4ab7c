"""The measurements of a standard part."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from zap.arrays import Vector, as_vector
from zap.assembly.pose import Pose

Drive = Literal["hex socket", "external hex", "cross", "slot", "torx", "square", "none"]
MM = 1e-3


@dataclass(frozen=True)
class StandardPart:
    kind: str
    label: str
    axis: Vector  # unit, from `tip` to `head`
    tip: Vector  # the two ends, on the axis; only a headed part has a right way round
    head: Vector
    diameter: float  # a thread's nominal one, a pin's own, a spring's outside, or else the bore
    length: float  # of a screw, as it is sold: below the head, unless that is countersunk
    outside: float  # the greatest diameter
    thread: str = ""  # such as M3 or #6; empty if the size is no standard one
    head_diameter: float = 0.0
    head_height: float = 0.0
    drive: Drive = "none"
    # Across a hexagon's or square's flats, a torx's points or a cross's arms; a slot's width.
    drive_size: float = 0.0

    def moved(self, pose: Pose) -> "StandardPart":
        tip, head = map(as_vector, pose.apply(np.array([self.tip, self.head])))
        return replace(self, axis=as_vector(pose.rotation @ self.axis), tip=tip, head=head)


class Reading(NamedTuple):
    """What a shape may be. Unless it is `sure`, a name or the user must say so too."""

    part: StandardPart
    sure: bool


def millimetres(*lengths: float) -> str:
    """As on a packet: 3×12."""
    return "×".join(f"{round(length / MM, 1 if length > MM else 2):g}" for length in lengths)


def about(value: float, wanted: float, share: float = 0.023) -> bool:
    return abs(value - wanted) <= share * wanted
