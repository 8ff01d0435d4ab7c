"""The last resort for a way out: OMPL's RRT-Connect over all six degrees of freedom."""

import itertools
from typing import Any

import numpy as np

from zap.arrays import Floats, norm
from zap.assembly.pose import IDENTITY, Pose
from zap.geometry.escape import is_free
from zap.geometry.feeler import Feeler
from zap.geometry.motion import Motion

_ROUNDS = 1500  # counted instead of seconds, so that the answer repeats
_STRIDES = (1.5, 0.3)  # of the moving part's diagonal, for one search each
_REPAIRS = 3  # searches again after the exact test has refused a path


def by_sampling(feeler: Feeler) -> Motion | None:
    for stride in _STRIDES:
        for _ in range(_REPAIRS):
            poses = _search(feeler, stride)
            if not poses:
                break
            if is_free(feeler, motion := _shortened(feeler, poses)):
                return motion
    return None


def _twist(start: Pose, end: Pose) -> Floats:
    return (end @ start.inverse()).log()


def _clear(feeler: Feeler, start: Pose, end: Pose) -> bool:
    twist = _twist(start, end)
    return bool(norm(twist[3:]) < 3.0) and feeler.reach(start, twist) == 1


def _shortened(feeler: Feeler, poses: list[Pose]) -> Motion:
    """Skips every pose that it can, and leaves in a straight line as soon as it can."""
    axes = np.concatenate([feeler.solid.box.axes, -feeler.solid.box.axes])
    legs, here = [], 0
    while not (free := np.isinf(feeler.slides(poses[here], axes))).any() and here + 1 < len(poses):
        later = range(len(poses) - 1, here + 1, -1)
        there = next((k for k in later if _clear(feeler, poses[here], poses[k])), here + 1)
        legs.append(_twist(poses[here], poses[there]))
        here = there
    return Motion.of(axes[free.argmax()], *legs)


def _search(feeler: Feeler, stride: float) -> list[Pose]:
    """Poses from the assembled place to one outside. A state is a shift and a scaled rotation."""
    from ompl import base, geometric, util  # slow to import

    solid = feeler.solid
    centre, radius = solid.box.corners.mean(axis=0), solid.diagonal / 2
    others = np.concatenate([pair.second.box.corners for pair in feeler.pairs]) - centre
    outside = solid.box.axes[0] * (float(norm(others).max()) + 1.1 * radius)
    reach = float(norm(outside))

    def pose(state: Any) -> Pose:
        values = np.array([state[k] for k in range(6)])
        turned = Pose.exp(np.concatenate([np.zeros(3), values[3:] / radius]))
        return turned.shifted(centre + values[:3] - turned.apply(centre))

    class Validator(base.MotionValidator):  # type: ignore[misc]
        def checkMotion(self, a: Any, b: Any) -> bool:
            return _clear(feeler, pose(a), pose(b))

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
    rounds = itertools.count()
    setup.solve(base.PlannerTerminationCondition(lambda: next(rounds) > _ROUNDS))
    del validator  # OMPL holds no reference of its own, so it had to live until here
    if not setup.haveExactSolutionPath():
        return []
    return [IDENTITY, *map(pose, setup.getSolutionPath().getStates()[1:])]
