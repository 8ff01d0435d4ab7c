"""The one cost of a plan: roughly how many seconds the work takes by hand."""

import math
from functools import cache

import numpy as np

from zap.arrays import Vector
from zap.assembly.model import Assembly
from zap.assembly.plan import Operation, Plan, Step, Tool, joins

INSERTION = 5.0  # to pick a part up and put it in
TOOL_USE = 8.0  # to tighten or press it
TOOL_CHANGE = 5.0
HOLD = 6.0  # for each part that is held or carried during a step
OPEN_HOLD = 30.0  # for each part that is still held when its group is finished
TURN = 15.0  # to clamp the work, at first and after each turn
SIDEWAYS, FROM_BELOW = 1.0, 6.0
ON_EDGE = 2.0  # for each step during which the clamped part does not lie on a broad face
_SLENDER = 2.0  # times its thickness: a part that stands taller is on edge


class Estimator:
    def __init__(self, assembly: Assembly) -> None:
        self._assembly = assembly
        self.on_edge = cache(self._on_edge)

    def seconds(self, step: Step, turn: bool, in_hand: Tool | None) -> float:
        """For one step. `in_hand` is the tool that was used last."""
        total = INSERTION + HOLD * (len(step.hold) + len(step.carry)) + TURN * turn
        total += awkwardness(step) + ON_EDGE * self.on_edge(step.onto, step.up)
        if step.tool:
            total += TOOL_USE + TOOL_CHANGE * (not _same(step.tool, in_hand))
        return total

    def each(self, steps: tuple[Step, ...]) -> list[float]:
        """For each of the steps, in their order."""
        times, in_hand, replayed = [], None, joins(steps, self._assembly.done)
        continued = {join.still for join in replayed}
        for join in replayed:
            step, last = join.step, join.moving | join.still not in continued
            clamping = join.turn or not join.still_was
            times.append(self.seconds(step, clamping, in_hand) + OPEN_HOLD * last * len(step.hold))
            in_hand = step.tool or in_hand
        return times

    def _on_edge(self, name: str, up: Vector) -> bool:
        mesh = self._assembly.part(name).placed
        corners = mesh.vertices[mesh.faces]
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        areas = np.linalg.norm(normals, axis=1, keepdims=True) + 1e-300
        axes = np.linalg.eigh(normals.T @ (normals / areas))[1]
        thickness = np.ptp(mesh.vertices @ axes, axis=0).min()
        return bool(np.ptp(mesh.vertices @ up) > _SLENDER * thickness)


def step_seconds(plan: Plan) -> list[float]:
    """Their sum is `Plan.estimate`."""
    return Estimator(plan.assembly).each(plan.steps)


def operation_seconds(plan: Plan, operations: tuple[Operation, ...] = ()) -> list[float]:
    """For each of `operations`, or else of the plan's own."""
    times = step_seconds(plan)
    return [sum(times[index] for index in each.steps) for each in operations or plan.operations]


def awkwardness(step: Step) -> float:
    """The seconds that are lost if the part does not come from above."""
    way = [a - b for a, b in zip(step.path[0][:3], step.path[1][:3], strict=True)]
    rise = sum(a * b for a, b in zip(way, step.up, strict=True)) / (math.hypot(*way) or 1.0)
    return 0.0 if rise > 0.7 else SIDEWAYS if rise > -0.3 else FROM_BELOW


def _same(tool: Tool, other: Tool | None) -> bool:
    return bool(other and tool.kind == other.kind and math.isclose(tool.size, other.size))
