"""What IDA asks of a proposer. It only orders candidates, so it cannot make a plan wrong."""

from dataclasses import dataclass
from typing import Protocol

from zap.assembly.plan import Rejection, Stance


@dataclass(frozen=True)
class Situation:
    """The work so far, and what may come next."""

    stance: Stance
    placed: tuple[str, ...]  # in the order in which they went in, the base first
    remaining: tuple[str, ...]
    rejections: tuple[Rejection, ...] = ()  # those that contradicted the previous ranking


@dataclass(frozen=True)
class Proposal:
    """A part, and why it deserves its place in the ranking. The reason may be empty."""

    part: str
    reason: str = ""


class Proposer(Protocol):
    @property
    def notes(self) -> tuple[str, ...]:
        """What the user should know about the rankings so far."""
        ...

    def rank(self, situation: Situation) -> tuple[Proposal, ...]:
        """Every remaining part once, in the order in which they should go in.

        IDA asks when it starts on a stance, and again when the verifier has rejected the first
        choice (or, on request, at every step).
        """
        ...
