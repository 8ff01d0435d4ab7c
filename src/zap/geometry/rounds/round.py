"""A shaft or a hole."""

from dataclasses import dataclass, replace

from zap.arrays import Floats
from zap.assembly.pose import Pose


@dataclass(frozen=True, eq=False)
class Round:
    """A shaft or a hole. A drafted one is measured half way along."""

    hole: bool
    start: Floats  # the point of the axis where it begins
    axis: Floats  # unit; it ends at start + length * axis
    length: float
    # Of the circle through the vertices. Of a thread or knurl, the crests: the greatest radius of
    # a shaft, the least of a hole.
    radius: float
    root: float  # across the facets' flats; the root radius of a thread or knurl
    lead: float = 0.0  # advance per radian of a modelled thread, negative if left-handed
    knurled: bool = False

    @property
    def end(self) -> Floats:
        return self.start + self.length * self.axis

    def moved(self, pose: Pose) -> "Round":
        return replace(self, start=pose.apply(self.start), axis=pose.rotation @ self.axis)
