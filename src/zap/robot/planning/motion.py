"""The arm's motions: straight moves of the tool, and transits between them."""

import math
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from zap.arrays import Floats, Vector, norm
from zap.assembly.model import Mesh
from zap.assembly.pose import Pose
from zap.cell.model import Cell
from zap.deadline import Deadline
from zap.robot.collision import FAR, NEAR, World, arm_colliders, grown_collider, hand_collider
from zap.robot.kinematics import LIMITS, Kinematics

_LEVERS = np.array([1.1, 1.1, 0.8, 0.45, 0.4, 0.2])  # the farthest moving point from each axis
_SELF = ((0, 1, 2), (0, 1, 2), (0, 1, 2, 3))  # the links that each of the three wrists could meet
_ROUNDS = 400  # of the path planner


class GripperLoad(NamedTuple):
    """The gripper's gap, and the mesh that it carries with that mesh's pose in the gripper."""

    gap: float
    mesh: Mesh | None = None
    pose: Floats = np.eye(4)


class Obstruction(NamedTuple):
    """Why a motion fails. With no `other`, the arm cannot reach."""

    mover: str
    other: str = ""
    point: Vector | None = None
    joints: tuple[float, ...] = ()


def line(start: Floats, shift: Floats) -> Floats:
    """Poses from `start` along `shift`, close enough together for collision tests."""
    poses = np.tile(start, (math.ceil(norm(shift) / (2 * NEAR)) + 1, 1, 1))
    poses[:, :3, 3] += np.linspace(0, 1, len(poses))[:, None] * shift
    return poses


def screws(path: tuple[Pose, ...], points: Floats) -> Floats:
    """Poses along a step's path, close enough together for tests of a shape round `points`."""
    poses = [path[0].matrix]
    for start, end in pairwise(path):
        twist = (end @ start.inverse()).log()
        travel = norm(twist[:3] + np.cross(twist[3:], start.apply(points))).max()
        count = max(1, math.ceil(travel / (2 * NEAR)))
        step = Pose.exp(twist / count).matrix
        for _ in range(count):
            poses.append(step @ poses[-1])
    return np.array(poses)


class Motions:
    def __init__(self, cell: Cell, deadline: Deadline) -> None:
        self.kinematics, self._deadline = Kinematics(cell), deadline
        self._mount = cell.robot.mount

    def straight(
        self, world: World, poses: Floats, gap: float, near: Floats | None = None
    ) -> Floats | Obstruction:
        """The joint angles that take the tool through `poses`."""
        self._deadline.check()
        if hit := world.hit(hand_collider(gap, NEAR), poses):
            return Obstruction("the gripper", hit.other, hit.point)
        joints = self.kinematics.follow(poses, near)
        if joints is None:
            return Obstruction("the arm")
        return self._arm_hit(world, joints[::-2], GripperLoad(gap)) or joints

    def blocked(self, world: World, joints: Floats, load: GripperLoad) -> Obstruction | None:
        """What comes within the transit's margin at any of these joint angles."""
        if not self.kinematics.allowed(joints).all():
            return Obstruction("the arm")
        tools = self.kinematics.tool(joints)
        hit = world.hit(hand_collider(load.gap, FAR), tools)
        if not hit and load.mesh:
            hit = world.hit(grown_collider(load.mesh, FAR), tools @ load.pose)
        if hit:
            return Obstruction(
                "the gripper", hit.other, hit.point, tuple(joints[hit.index].tolist())
            )
        return self._arm_hit(world, joints, load)

    def transit(self, world: World, start: Floats, end: Floats, load: GripperLoad) -> Floats | None:
        """Corners of a free path, straight in joint space from each to the next."""
        if self.blocked(world, np.array([start, end]), load):
            return None
        raised = [self._raised(joints) for joints in (start, end)]
        for via in ([], raised[1:], raised[:1], raised):
            corners = np.array([start, *via, end])
            if all(self._free(world, a, b, load) for a, b in pairwise(corners)):
                return corners
        return self._search(world, start, end, load)

    def _raised(self, joints: Floats) -> Floats:
        higher = self.kinematics.tool(joints)
        higher[2, 3] += 0.15
        found = self.kinematics.follow(higher[None], joints)
        return joints if found is None else np.asarray(found[0])

    def _free(self, world: World, start: Floats, end: Floats, load: GripperLoad) -> bool:
        self._deadline.check()
        count = math.ceil(np.abs(end - start) @ _LEVERS / (2 * FAR)) + 1
        return not self.blocked(world, np.linspace(start, end, count), load)

    def _arm_hit(self, world: World, joints: Floats, load: GripperLoad) -> Obstruction | None:
        frames, shapes = self.kinematics.frames(joints), arm_colliders(self._mount)
        for link in range(2, 7):
            if hit := world.hit(shapes[link], frames[:, link]):
                return Obstruction(
                    "the arm", hit.other, hit.point, tuple(joints[hit.index].tolist())
                )
        ends = [(shapes[4 + i], frames[:, 4 + i], links) for i, links in enumerate(_SELF)]
        ends.append((hand_collider(load.gap, NEAR), frames[:, 7], _SELF[-1]))
        if load.mesh:
            ends.append((grown_collider(load.mesh, FAR), frames[:, 7] @ load.pose, _SELF[-1]))
        for shape, poses, links in ends:
            for link in links:
                if found := shape.meets(poses, shapes[link], frames[:, link]):
                    return Obstruction(
                        "the arm", "itself", found[1], tuple(joints[found[0]].tolist())
                    )
        return None

    def _search(self, world: World, start: Floats, end: Floats, load: GripperLoad) -> Floats | None:
        """RRT-Connect, for the few transits that need a detour."""
        from ompl import base, geometric, util

        def angles(state: Any) -> Floats:
            return np.array([state[joint] for joint in range(6)])

        free = self._free

        class Validator(base.MotionValidator):  # type: ignore[misc]
            def checkMotion(self, a: Any, b: Any) -> bool:
                return free(world, angles(a), angles(b), load)

        util.setLogLevel(util.LOG_NONE)
        space, bounds = base.RealVectorStateSpace(6), base.RealVectorBounds(6)
        ends = space.allocState(), space.allocState()
        for joint, (a, b) in enumerate(zip(start, end, strict=True)):
            bounds.setLow(joint, max(min(a, b) - 0.7, -LIMITS[joint]))
            bounds.setHigh(joint, min(max(a, b) + 0.7, LIMITS[joint]))
            ends[0][joint], ends[1][joint] = a, b
        space.setBounds(bounds)
        setup = geometric.SimpleSetup(space)
        information = setup.getSpaceInformation()
        setup.setStateValidityChecker(lambda s: not self.blocked(world, angles(s)[None], load))
        information.setMotionValidator(validator := Validator(information))
        setup.setStartAndGoalStates(*ends)
        setup.setPlanner(geometric.RRTConnect(information))
        rounds = iter(range(_ROUNDS))
        setup.solve(base.PlannerTerminationCondition(lambda: next(rounds, None) is None))
        if not setup.haveExactSolutionPath():
            return None
        path = setup.getSolutionPath()
        geometric.PathSimplifier(information).reduceVertices(path)
        del validator
        return np.array([angles(state) for state in path.getStates()])
