"""The options of planning, shared by the command line, the Python API and the plan action."""

from dataclasses import dataclass
from typing import Literal

Units = Literal["mm", "cm", "m", "in"]


@dataclass(frozen=True)
class Options:
    """How to plan. None leaves a value to `assembly.yaml`, and then to the planner."""

    goal: str | None = None
    units: Units | None = None
    up: tuple[float, float, float] | None = None
    base: str | None = None
    tolerance: float | None = None  # metres
    time_limit: float = 120.0  # seconds
    seed: int = 0
    proposer: Literal["geometric", "random"] = "geometric"
    greedy: bool = False  # the paper's ablation: no look-ahead and no backtracking
    ask_every_step: bool = False  # ask the proposer for a new ranking after each step
