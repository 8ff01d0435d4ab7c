"""What a check finds."""

from dataclasses import dataclass
from typing import Literal

from zap.arrays import Vector

Claim = Literal[
    "structure",
    "assumption",
    "operations",
    "rule",
    "contact_gap",
    "interference",
    "overlap",
    "connections",
    "onto",
    "start",
    "table",
    "path",
    "connection",
    "gravity",
    "tool",
    "robot",
]


@dataclass(frozen=True)
class Fault:
    """A claim of the plan that does not hold."""

    claim: Claim
    reason: str
    parts: tuple[str, ...] = ()
    step: int | None = None  # index in `Plan.steps`
    point: Vector | None = None  # with the parts in their assembled places
    depth: float | None = None  # of an overlap, as measured

    def __str__(self) -> str:
        return self.reason if self.step is None else f"step {self.step + 1}: {self.reason}"


@dataclass(frozen=True)
class Result:
    """The plan holds if there are no faults. The notes name what it was allowed to rely on."""

    faults: tuple[Fault, ...]
    notes: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        return not self.faults
