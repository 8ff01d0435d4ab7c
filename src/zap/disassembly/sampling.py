"""The last resort for a way out: OMPL's RRT-Connect over all six degrees of freedom."""

from typing import Any

import numpy as np

from zap.arrays import Floats, norm
from zap.assembly.pose import IDENTITY, Pose
from zap.disassembly.probe import RayProbe
from zap.geometry.axes import sphere
from zap.geometry.motion import Motion

_MOST_RAYS = 10_000_000  # in one search; counted instead of seconds, so that the answer repeats
_STRIDES = (1.5, 0.3)  # of the moving part's diagonal, for one search each
_ROOM = 0.05  # of its diagonal
_REPAIRS = 3  # searches again after the exact test has refused a path


def by_sampling(probe: RayProbe) -> Motion | None:
    """It finds roomy passages only, so a part that can barely move is not tried."""
    if probe.slides(IDENTITY, sphere(60)).max() < _ROOM * probe.solid.diagonal:
        return None
    for stride in _STRIDES:
        for _ in range(_REPAIRS):
            poses = _search(probe, stride)
            if not poses:
                break
            if probe.confirms(motion := _shortened(probe, poses)):
                return motion
    return None


def _twist(start: Pose, end: Pose) -> Floats:
    return (end @ start.inverse()).log()


def _clear(probe: RayProbe, start: Pose, end: Pose) -> bool:
    twist = _twist(start, end)
    return bool(norm(twist[3:]) < 3.0) and probe.reach(start, twist) == 1


def _shortened(probe: RayProbe, poses: list[Pose]) -> Motion:
    """Skips every pose that it can, and leaves in a straight line as soon as it can."""
    axes = np.concatenate([probe.solid.box.axes, -probe.solid.box.axes])
    legs, here = [], 0
    while not (free := np.isinf(probe.slides(poses[here], axes))).any() and here + 1 < len(poses):
        later = range(len(poses) - 1, here + 1, -1)
        there = next((k for k in later if _clear(probe, poses[here], poses[k])), here + 1)
        legs.append(_twist(poses[here], poses[there]))
        here = there
    return Motion.of(axes[free.argmax()], *legs)


def _search(probe: RayProbe, stride: float) -> list[Pose]:
    """Poses from the assembled place to one outside. A state is a shift and a scaled rotation."""
    from ompl import base, geometric, util  # slow to import

    solid = probe.solid
    centre, radius = solid.box.corners.mean(axis=0), solid.diagonal / 2
    others = np.concatenate([pair.second.box.corners for pair in probe.pairs]) - centre
    outside = solid.box.axes[0] * (float(norm(others).max()) + 1.1 * radius)
    reach = float(norm(outside))

    def pose(state: Any) -> Pose:
        values = np.array([state[k] for k in range(6)])
        turned = Pose.exp(np.concatenate([np.zeros(3), values[3:] / radius]))
        return turned.shifted(centre + values[:3] - turned.apply(centre))

    class Validator(base.MotionValidator):  # type: ignore[misc]
        def checkMotion(self, a: Any, b: Any) -> bool:
            return _clear(probe, pose(a), pose(b))

    util.setLogLevel(util.LOG_NONE)
    util.RNG.setSeed(1)
    space, bounds = base.RealVectorStateSpace(6), base.RealVectorBounds(6)
    start, goal = space.allocState(), space.allocState()
    for k, (limit, end) in enumerate(
        zip([reach] * 3 + [np.pi * radius] * 3, [*outside, 0, 0, 0], strict=True)
    ):
        bounds.setLow(k, -1.01 * limit)
        bounds.setHigh(k, 1.01 * limit)
        start[k], goal[k] = 0.0, float(end)
    space.setBounds(bounds)
    setup = geometric.SimpleSetup(space)
    information = setup.getSpaceInformation()
    # Both ends are free and so is every accepted move, so no state needs a test of its own.
    setup.setStateValidityChecker(lambda state: True)
    information.setMotionValidator(validator := Validator(information))
    setup.setStartAndGoalStates(start, goal)
    planner = geometric.RRTConnect(information)
    planner.setRange(stride * solid.diagonal)
    setup.setPlanner(planner)
    most_rays = probe.rays + _MOST_RAYS
    setup.solve(base.PlannerTerminationCondition(lambda: probe.rays > most_rays))
    del validator  # OMPL holds no reference of its own, so it had to live until here
    if not setup.haveExactSolutionPath():
        return []
    return [IDENTITY, *map(pose, setup.getSolutionPath().getStates()[1:])]
