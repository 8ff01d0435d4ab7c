"""Blocking that knows more than collisions, so that every disassembly keeps to it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from zap.disassembly.blocking import Blocking
from zap.geometry.motion import Motion


class Restriction(Protocol):
    """Like a collision, it must never arise from taking an obstacle away."""

    costly: bool  # then it is asked only about motions that are free

    def veto(self, group: int, obstacles: int) -> tuple[int, int] | None:
        """A member and an obstacle that may not part yet, by whatever motion."""
        ...

    def allows(self, group: int, motion: Motion) -> bool: ...


class Restricted(Blocking):
    """A view of a finished `Blocking`, with which it shares all that either has worked out."""

    def __init__(self, blocking: Blocking, restrictions: Sequence[Restriction]) -> None:
        vars(self).update(vars(blocking))
        self.plain = unrestricted(blocking)
        inherited = blocking.restrictions if isinstance(blocking, Restricted) else []
        self.restrictions: list[Restriction] = [*restrictions, *inherited]

    def replacing(self, old: Restriction, new: Restriction) -> "Restricted":
        return Restricted(self.plain, [new if each is old else each for each in self.restrictions])

    def free(self, group: int, obstacles: int, motions: Iterable[Motion]) -> Iterator[Motion]:
        if self._veto(group, obstacles, costly=False):
            return
        allowed = (motion for motion in motions if self._allows(group, motion))
        for motion in self.plain.free(group, obstacles, allowed):
            if self._veto(group, obstacles, costly=True):
                return
            yield motion

    def blocker(self, group: int, obstacles: int, motion: Motion) -> tuple[int, int] | None:
        if obstacles and not self._allows(group, motion):
            part = group.bit_length() - 1
            return part, (self.graph.neighbours[part] & obstacles or obstacles).bit_length() - 1
        return (
            self._veto(group, obstacles, costly=False)
            or self.plain.blocker(group, obstacles, motion)
            or self._veto(group, obstacles, costly=True)
        )

    def culprit(self, group: int, obstacles: int, motion: Motion) -> tuple[int, int] | None:
        found = self.plain.culprit(group, obstacles, motion)
        return found or self.blocker(group, obstacles, motion)

    def _allows(self, group: int, motion: Motion) -> bool:
        return all(each.allows(group, motion) for each in self.restrictions)

    def _veto(self, group: int, obstacles: int, costly: bool) -> tuple[int, int] | None:
        asked = (each for each in self.restrictions if each.costly == costly)
        return next(filter(None, (each.veto(group, obstacles) for each in asked)), None)


def unrestricted(blocking: Blocking) -> Blocking:
    """What only collisions block."""
    return blocking.plain if isinstance(blocking, Restricted) else blocking
