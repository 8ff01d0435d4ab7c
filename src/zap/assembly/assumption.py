"""What a plan takes for granted where the CAD cannot be put together exactly as drawn."""

from dataclasses import dataclass
from typing import Literal

from zap.arrays import Vector

AssumptionKind = Literal["bought", "flex", "clash", "gap", "joint", "tool", "omit", "separate"]
Author = Literal["geometry", "name", "model", "user"]


@dataclass(frozen=True)
class Assumption:
    """`flex`, `clash`, `gap` and `joint` each name one pair.

    The place of a `flex` or a `clash` is a ball round the first part's material, with that part
    where it is when assembled.
    """

    kind: AssumptionKind
    parts: tuple[str, ...]
    reason: str  # a sentence with the evidence
    accepted: bool = False
    by: Author = "geometry"
    point: Vector | None = None
    radius: float | None = None
    depth: float | None = None
