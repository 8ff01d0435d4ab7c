"""The simulated robot, with a plan's fixture and parts."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from zap.arrays import Floats
from zap.assembly.plan import Plan
from zap.cell.model import Cell
from zap.deadline import Deadline
from zap.geometry.symmetry import identical_parts, symmetry_of
from zap.robot.planning.verify import site_of
from zap.sim.physics import cell_model
from zap.sim.robot import SimulatedRobot
from zap.sim.scatter import scatter
from zap.sim.scene import part_pose


class SimulatedCell(SimulatedRobot):
    """The base and the first `done` steps' parts start in place, and the rest scattered."""

    def __init__(self, plan: Plan, cell: Cell, seed: int = 0, done: int = 0) -> None:
        self.site = site_of(plan, cell, Deadline())
        work = [plan.steps[0].onto, *(step.part for step in plan.steps[:done])]
        loose = [part for part in plan.assembly.parts if part.name not in work]
        poses = scatter(loose, cell.parts_area, seed)
        poses |= {name: self.site.home(name).pose for name in work}
        super().__init__(cell_model(self.site, work[0], poses), cell, seed)

    def errors(self) -> dict[str, tuple[float, float]]:
        """How far each place's part truly is from it, in metres and radians, up to symmetry.

        This is for judging a trial. The executor never asks.
        """
        errors = {}
        for kind in identical_parts(self.site.assembly.parts):
            error, names = symmetry_of(kind.mesh).error, list(kind.members)
            poses = [part_pose(self.data, name) @ kind.members[name] for name in names]
            homes = [self.site.home(name).pose @ kind.members[name] for name in names]
            table: Floats = np.array([[error(pose, home) for pose in poses] for home in homes])
            for home, pose in zip(*linear_sum_assignment(table[..., 0]), strict=True):
                errors[names[home]] = (float(table[home, pose, 0]), float(table[home, pose, 1]))
        return errors
