"""Every kind of motion beyond a plain straight move, cheapest first."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from zap.arrays import Floats
from zap.geometry.contacts import Points, find_contact
from zap.geometry.directions import both_ways, contact_axes
from zap.geometry.escape import by_legs, by_screw, by_slant
from zap.geometry.feeler import Feeler
from zap.geometry.motion import Motion, slide
from zap.geometry.pair import Pair
from zap.geometry.settle import settle
from zap.geometry.threads import find_threads


class Lock:
    """One part, and the others that hold it in. It is the first part of every pair."""

    def __init__(self, pairs: Sequence[Pair], gap: float) -> None:
        self._pairs, self._gap = pairs, gap
        self.thread: int | None = None  # index of the pair that a screw motion was found for

    def screw(self) -> Motion | None:
        for index, pair in enumerate(self._pairs):
            axes = _axes(pair, contact_axes(self._contacts[index].normals, 1))[::2]
            # Either part's own thread may be the one to follow, if the two are drawn askew.
            twists = find_threads(pair.first, pair.second, axes)
            twists += find_threads(pair.second, pair.first, axes)
            others = [other for other in self._pairs if other is not pair]
            for shared in pair.alternatives() if twists else ():
                feeler = Feeler([shared, *others])
                for twist in twists:
                    if motion := by_screw(feeler, twist):
                        self.thread = index
                        return motion
        return None

    def slant(self) -> Motion | None:
        return by_slant(self._feeler, Points.joined(self._contacts))

    def settled(self) -> Motion | None:
        """Out of an overlap first, and then by a screw or a straight move."""
        if len(self._pairs) > 1 or (offset := settle(pair := self._pairs[0])) is None:
            return None
        apart = Lock(
            [Pair.apart(pair.first.shifted(offset), pair.second, pair.deadline)], self._gap
        )
        motion = apart.screw() or apart.slant()
        self.thread = apart.thread
        return motion and Motion.of(motion.direction, slide(offset), *map(np.array, motion.legs))

    def legs(self) -> Motion | None:
        contacts = Points.joined(self._contacts)
        largest = max(self._pairs, key=lambda pair: pair.second.bulk.volume)
        return by_legs(self._feeler, _axes(largest, contact_axes(contacts.normals, 2)), contacts)

    def sampled(self) -> Motion | None:
        from zap.geometry.sampling import by_sampling  # OMPL is slow to import

        return by_sampling(self._feeler)

    @cached_property
    def _feeler(self) -> Feeler:
        return Feeler(self._pairs)

    @cached_property
    def _contacts(self) -> list[Points]:
        return [find_contact(pair.first, pair.second, self._gap).points for pair in self._pairs]


METHODS = (Lock.screw, Lock.slant, Lock.settled, Lock.legs)


def _axes(pair: Pair, more: Floats) -> Floats:
    return both_ways(np.concatenate([pair.first.box.axes, pair.second.box.axes, more]))
