"""What a build reports as it goes."""

from typing import Literal, NamedTuple

Phase = Literal[
    "verify",
    "locate",
    "approach",
    "grasp",
    "confirm",
    "transfer",
    "insert",
    "release",
    "retreat",
    "inspect",
]


class Status(NamedTuple):
    step: int  # index in `Plan.steps`
    part: str
    phase: Phase
    retries: int
