"""What a goal of the plan action asks for, once its zero values have become the defaults."""

import os
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, TypeAlias

from zap.errors import InputError
from zap.files import user_path
from zap.nodes.convert import from_msg
from zap.options import Options
from zap.wishes import Wish
from zap_interfaces.action import PlanAssembly

Goal: TypeAlias = PlanAssembly.Goal
NO_MODEL = "none"


@dataclass(frozen=True)
class PlanGoal:
    source: str
    options: Options
    cameras: bool
    cell: str | None
    folder: Path

    def amended(self, goal: Goal, plan_id: str) -> "PlanGoal":
        """These settings, which are the launch's, with what the goal says."""
        source = goal.source or self.source
        launched = os.path.realpath(user_path(source)) == os.path.realpath(user_path(self.source))
        cameras = _switch(goal, "cameras", launched)
        defaults = replace(self.options, units=self.options.units if launched else None)
        defaults = replace(defaults, robot=cameras)
        if goal.model == NO_MODEL:
            defaults = replace(defaults, parser_model=None)
        given = {f.name: _option(goal, f.name, getattr(defaults, f.name)) for f in fields(Options)}
        cell = goal.cell or self.cell
        given["cell"] = cell if given["robot"] else None
        folder = user_path(goal.out or self.folder / plan_id)
        return PlanGoal(source, Options(**given), cameras, cell, folder.absolute())


def _option(goal: Goal, name: str, default: Any) -> Any:
    value = getattr(goal, name)
    if isinstance(default, bool):
        return _switch(goal, name, default)
    if name == "rules":
        return tuple(from_msg(wish, Wish) for wish in value)
    if name == "up":
        vector = (value.x, value.y, value.z)
        return vector if any(vector) else default
    if name in ("model", "parser_model") and value == NO_MODEL:
        return None
    return value or default


def _switch(goal: Goal, name: str, default: bool) -> bool:
    meanings = {Goal.AUTO: default, Goal.ON: True, Goal.OFF: False}
    if getattr(goal, name) not in meanings:
        raise InputError(f"{name} must be AUTO, ON or OFF, not {getattr(goal, name)}")
    return meanings[getattr(goal, name)]
