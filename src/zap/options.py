"""The options of planning, shared by the command line, the Python API and the plan action."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

from zap.errors import InputError
from zap.wishes import Wish

Units = Literal["mm", "cm", "m", "in"]
ProposerName = Literal["geometric", "random"]


@dataclass(frozen=True)
class Options:
    """How to plan. None leaves a value to the settings file, and then to the planner."""

    goal: str | None = None
    units: Units | None = None
    up: tuple[float, float, float] | None = None
    base: str | None = None
    rules: tuple[Wish, ...] = ()  # besides those of the settings file
    tolerance: float | None = None  # metres
    time_limit: float = 120.0  # seconds
    seed: int = 0
    proposer: ProposerName = "geometric"
    greedy: bool = False  # the paper's ablation: no look-ahead and no backtracking
    ask_every_step: bool = False  # ask the proposer for a new ranking after each step
    model: str | None = None  # "openai:NAME" or "gemini:NAME"; None sends nothing anywhere
    parser_model: str | None = None  # for the dossiers, if it differs from `model`
    images: bool = True  # False is the paper's ablation: the models see no pictures
    dossiers: bool = True  # False is the paper's ablation: the planner reads no dossiers
    blind: bool = False  # the paper's setting: the models see nothing of the assembled product
    robot: bool = False  # only a plan that a UR5e with a 2F-85 can carry out will do
    cell: str | None = None  # the robot's cell file; None is the one that ships with ZAP
    loose: bool = False  # the parts are not in their places: infer the assembly first
    choice: int | None = None  # accept this one of the inferred assemblies, counted from 1
    settings: str | None = None  # the settings file; None is the source's own, if it has one
    accept: bool = False  # accept all assumptions for this run, and save none in the settings

    def __post_init__(self) -> None:
        if self.up is not None and not 0 < math.hypot(*self.up) < math.inf:
            raise InputError("up must be a direction: three finite numbers, not all zero")
        if self.tolerance is not None and not 0 < self.tolerance < math.inf:
            raise InputError("the tolerance must be a positive length")
        if self.cell is not None and not self.robot:
            raise InputError("a cell is only used for robot-ready plans: add --robot")
        if self.choice is not None and not (self.loose and self.choice > 0):
            raise InputError("a choice is the number of an assembly that --loose found, from 1")
        if not self.time_limit > 0:
            raise InputError("the time limit must be a positive number of seconds")
        if self.units not in (None, *get_args(Units)):
            raise InputError(f"units must be mm, cm, m or in, not {self.units!r}")
        if self.proposer not in get_args(ProposerName):
            raise InputError(f"the proposer must be geometric or random, not {self.proposer!r}")
