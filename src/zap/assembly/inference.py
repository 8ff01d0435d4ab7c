"""The record of how loose parts were put together."""

from dataclasses import dataclass

from zap.assembly.pose import Pose


@dataclass(frozen=True)
class Choice:
    """One way to put the kit together."""

    poses: tuple[Pose, ...]  # of the parts, in their order
    score: float
    rival: bool  # it fits about as well as the first
    differs: tuple[str, ...] = ()  # the parts that are elsewhere than in the first
    turning: tuple[str, ...] = ()  # parts such as bolts, whose angle about their own axis is free


@dataclass(frozen=True)
class Inference:
    """No robot may build an inferred assembly until it is `accepted`."""

    choices: tuple[Choice, ...] = ()  # the best fit first; none if a part could not be placed
    chosen: int = 0  # the one that is planned, counted from 1
    accepted: bool = False  # the user named it with `choice`
    ambiguous: bool = True
    doubts: tuple[str, ...] = ()  # why it is ambiguous, in sentences
