"""Every kind of motion beyond a plain straight move, cheapest first."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from zap.arrays import Floats, cross
from zap.assembly.pose import Pose
from zap.geometry.contacts import Points, find_contact
from zap.geometry.directions import both_ways, contact_axes
from zap.geometry.escape import by_legs, by_screw, by_slant
from zap.geometry.feeler import Feeler
from zap.geometry.motion import Motion, turn
from zap.geometry.pair import Pair
from zap.geometry.sampling import by_sampling
from zap.geometry.settle import SHIFTS, settle
from zap.geometry.threads import find_threads


class Lock:
    """One part, and the others that hold it in. It is the first part of every pair."""

    def __init__(self, pairs: Sequence[Pair], gap: float) -> None:
        self._pairs, self._gap = pairs, gap
        self.thread: int | None = None  # index of the pair that a screw motion was found for

    def screw(self) -> Motion | None:
        for index, (pair, twists) in enumerate(zip(self._pairs, self._threads, strict=True)):
            others = [other for other in self._pairs if other is not pair]
            for shared in chain(pair.alternatives(), pair.widened()) if twists else ():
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
        pair, *others = self._pairs
        # Each thread's axis, without its lead.
        turns = [turn(twist[3:], cross(twist[3:], twist[:3]))[None] for twist in self._threads[0]]
        for moves in () if others else (SHIFTS, *turns[:2]):
            if (leg := settle(pair, moves)) is None:
                continue
            freed = Pair.apart(pair.first.moved(Pose.exp(leg)), pair.second, pair.deadline)
            lock = Lock([freed], self._gap)
            if motion := lock.screw() or lock.slant():
                self.thread = lock.thread
                return Motion.of(motion.direction, leg, *map(np.array, motion.legs))
        return None

    def legs(self) -> Motion | None:
        contacts = Points.joined(self._contacts)
        largest = max(self._pairs, key=lambda pair: pair.second.bulk.volume)
        return by_legs(self._feeler, _axes(largest, contact_axes(contacts.normals, 2)), contacts)

    def sampled(self) -> Motion | None:
        return by_sampling(self._feeler)

    @cached_property
    def _threads(self) -> list[list[Floats]]:
        """For each pair. Either part's own thread may be the one to follow, if they are askew."""
        found = []
        for pair, contacts in zip(self._pairs, self._contacts, strict=True):
            axes, a, b = (
                _axes(pair, contact_axes(contacts.normals, 1))[::2],
                pair.first,
                pair.second,
            )
            found.append([*find_threads(a, b, axes), *find_threads(b, a, axes)])
        return found

    @cached_property
    def _feeler(self) -> Feeler:
        return Feeler(self._pairs)

    @cached_property
    def _contacts(self) -> list[Points]:
        return [find_contact(pair.first, pair.second, self._gap).points for pair in self._pairs]


METHODS = (Lock.screw, Lock.slant, Lock.settled, Lock.legs, Lock.sampled)


def _axes(pair: Pair, more: Floats) -> Floats:
    return both_ways(np.concatenate([pair.first.box.axes, pair.second.box.axes, more]))
