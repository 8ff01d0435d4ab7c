"""Every way out beyond a plain straight move, cheapest first. Rays propose; the pairs decide."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from zap.arrays import Floats
from zap.disassembly.directions import both_ways, contact_axes
from zap.disassembly.legs import by_legs
from zap.disassembly.probe import RayProbe
from zap.disassembly.sampling import by_sampling
from zap.disassembly.screwing import by_screw
from zap.disassembly.slants import by_slant
from zap.geometry.contacts import Points
from zap.geometry.helical import helical_twists
from zap.geometry.motion import Motion
from zap.geometry.pair import Pair


class WaysOut:
    """For one part among the others that hold it in. It is the first part of every pair."""

    def __init__(self, pairs: Sequence[Pair], contacts: Points) -> None:
        self._pairs, self._contacts = pairs, contacts

    def slant(self) -> Motion | None:
        return by_slant(self._probe, self._contacts, self._axes)

    def helical(self) -> Motion | None:
        """Along a helical face that is no thread in a hole, such as a gear's tooth."""
        for pair in self._pairs:
            for own, other in ((pair.first, pair.second), (pair.second, pair.first)):
                for twist in helical_twists(own, other, self._axes[::2]):
                    if motion := by_screw(self._probe, twist, steered=True):
                        return motion
        return None

    def legs(self) -> Motion | None:
        return by_legs(self._probe, self._axes, self._contacts)

    def sampled(self) -> Motion | None:
        return by_sampling(self._probe)

    @cached_property
    def _probe(self) -> RayProbe:
        return RayProbe(self._pairs)

    @cached_property
    def _axes(self) -> Floats:
        largest = max(self._pairs, key=lambda pair: pair.second.bulk.volume)
        boxes = largest.first.box.axes, largest.second.box.axes
        return both_ways(np.concatenate([*boxes, contact_axes(self._contacts.normals, 2)]))


METHODS = (WaysOut.helical, WaysOut.slant, WaysOut.legs, WaysOut.sampled)
