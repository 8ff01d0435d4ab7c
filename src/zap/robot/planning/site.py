"""The building site: the fixture in its cell, and the robot's moves for one part."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from zap.arrays import Floats
from zap.assembly.model import Assembly, Part
from zap.assembly.plan import Step
from zap.assembly.pose import Pose
from zap.cell.model import Cell, Solid, block
from zap.cell.resting import body_of
from zap.deadline import Deadline
from zap.robot.collision import NEAR, World, collider_of, furniture, hand_collider
from zap.robot.planning.fixture import fixture_for
from zap.robot.planning.grasps import Pinch
from zap.robot.planning.motion import GripperLoad, Motions, Obstruction, line, screws

FIXTURE = "the fixture"

_UP = np.array([0.0, 0.0, 1.0])
_LIFT = 0.04  # above the start of a path
LEAD = math.ceil(_LIFT / (2 * NEAR))  # the poses of an insertion that come before the step's path
_HOVER = 0.07  # above the table
_BACK_OUT = 0.08
_BACK = 0.03  # from the fingertips to the part, once they have let go


class Visit(NamedTuple):
    """The joint angles of two straight moves, each from free space to the same place."""

    loaded: Floats  # with the part in the gripper
    empty: Floats  # with the fingers open


class Carry(NamedTuple):
    """Takes a part from the table to somewhere else."""

    pinch: Pinch
    pick: Visit
    transfer: Floats  # corners
    place: Visit


class Site:
    def __init__(
        self, cell: Cell, assembly: Assembly, base: str, placement: Pose, deadline: Deadline
    ) -> None:
        self.cell, self.assembly, self.placement = cell, assembly, placement
        self.fixture = fixture_for(cell, assembly, base, placement)
        self._base = base
        self.motions = Motions(cell, deadline)
        self._bare = World({**furniture(cell), FIXTURE: self.fixture})

    def home(self, name: str) -> Solid:
        """A part in its assembled place in the cell."""
        part = self.assembly.part(name)
        return Solid(part.mesh, self.placement @ part.pose)

    def world(self, work: Iterable[str]) -> World:
        return self._bare.plus({name: self.home(name) for name in work})

    def holds_base(self) -> bool:
        """Whether the pocket surrounds the base's centre, after making room for the other parts."""
        base = self.home(self._base)
        center = base.pose.apply(body_of(base.mesh).center)
        points = self.fixture.pose.apply(self.fixture.mesh.vertices)
        walls = (
            points[points[:, 2] > base.pose.apply(base.mesh.vertices)[:, 2].min() + 1e-4] - center
        )
        angles = np.sort(np.arctan2(walls[:, 1], walls[:, 0]))
        return len(angles) > 0 and np.diff(angles, append=angles[0] + math.tau).max() < math.pi

    def way_to_park(
        self, work: list[str], joints: Floats, gap: float
    ) -> tuple[Floats, Floats] | None:
        """A straight move and a transit, which keep above whatever may lie in the parts area."""
        loose = [part for part in self.assembly.parts if part.name not in work]
        height = max((np.ptp(part.mesh.vertices, axis=0).max() for part in loose), default=NEAR)
        area, kinematics, known = self.cell.parts_area, self.motions.kinematics, self.world(work)
        (x, y, _), (width, length) = area.corners.mean(axis=0), np.subtract(area.high, area.low)
        unseen = block(Pose(x, y, height), (width, length, height))
        # The fingers may be round a part, so they first back out and rise.
        tool = kinematics.tool(joints)
        back = line(tool, -_BACK_OUT * tool[:3, 2])
        up = line(back[-1], max(height + _LIFT + _BACK - _lowest(back[-1], gap), 0) * _UP)
        way = self.motions.straight(known, np.r_[back, up[1:]], gap, joints)
        way = joints[None] if isinstance(way, Obstruction) else way
        world = known.plus({"the parts area": unseen})
        corners = self.motions.transit(world, way[-1], kinematics.park, GripperLoad(gap))
        if corners is None or (len(way) == 1 and _lowest(tool, gap) < height):
            return None
        return way, corners

    def path_hit(self, step: Step) -> Obstruction | None:
        """Whether the part itself meets the cell on its path. It may end on the fixture's slab."""
        part = self.assembly.part(step.part)
        shape = collider_of(part.mesh)
        poses = self.placement.matrix @ screws(step.path, part.pose.apply(shape.corners))
        poses[:, 2, 3] += 0.0005
        hit = self._bare.hit(shape, poses @ part.pose.matrix)
        return hit and Obstruction(step.part, hit.other, hit.point)

    def insertion(self, world: World, step: Step, pinch: Pinch) -> Visit | Obstruction:
        part, home = self.assembly.part(step.part), self.home(step.part)
        seated = home.pose.matrix @ pinch.tool
        if obstruction := _cramped(world, seated, pinch):
            return obstruction
        tool = part.pose.matrix @ pinch.tool
        corners = hand_collider(pinch.width, NEAR).corners @ tool[:3, :3].T + tool[:3, 3]
        poses = self.placement.matrix @ screws(step.path, corners) @ tool
        # The part comes to its path from above, or from farther out if the work overhangs it.
        outward = poses[0, :3, 3] - poses[1, :3, 3]
        lift = _UP if outward[2] > -1e-6 else outward / np.linalg.norm(outward)
        lead = line(poses[0], _LIFT * lift)[:0:-1]
        if hit := world.hit(collider_of(part.mesh), lead @ np.linalg.inv(pinch.tool)):
            return Obstruction(step.part, hit.other, hit.point)
        return self._visit(world, np.r_[lead, poses], part, pinch)

    def on_table(self, world: World, part: Part, pose: Floats, pinch: Pinch) -> Visit | Obstruction:
        """Picks the part up from `pose`, or puts it down there. `world` is without it."""
        tool = pose @ pinch.tool
        if obstruction := _cramped(world, tool, pinch):
            return obstruction
        poses = line(tool, _HOVER * _UP)[::-1]
        if hit := world.hit(collider_of(part.mesh), poses @ np.linalg.inv(pinch.tool), table=False):
            return Obstruction(part.name, hit.other, hit.point)
        return self._visit(world, poses, part, pinch)

    def carry(
        self, world: World, part: Part, pinch: Pinch, pick: Visit, place: Visit
    ) -> Carry | None:
        corners = self.motions.transit(
            world, pick.loaded[0], place.loaded[0], payload_of(part, pinch)
        )
        return None if corners is None else Carry(pinch, pick, corners, place)

    def spots(self) -> Iterator[tuple[float, float, float]]:
        """Places and headings in the parts area, from its middle outwards."""
        low, high = np.array(self.cell.parts_area.low), np.array(self.cell.parts_area.high)
        shares = [(x, y) for x in np.linspace(0.2, 0.8, 5) for y in np.linspace(0.14, 0.86, 7)]
        for share in sorted(shares, key=lambda share: math.dist(share, (0.5, 0.5))):
            x, y = low + share * (high - low)
            yield from ((x, y, quarter * math.pi / 2) for quarter in range(4))

    def _visit(self, world: World, poses: Floats, part: Part, pinch: Pinch) -> Visit | Obstruction:
        loaded = self.motions.straight(world, poses, pinch.width)
        if isinstance(loaded, Obstruction):
            return loaded
        if obstruction := self.motions.blocked(world, loaded[:1], payload_of(part, pinch)):
            return obstruction
        tool, inverse = poses[-1], np.linalg.inv(pinch.tool)
        world = world.plus({part.name: Solid(part.mesh, Pose.from_matrix(tool @ inverse))})
        body = body_of(part.mesh)
        nearest = ((body.corners + body.center) @ inverse[2, :3]).min() + inverse[2, 3]
        depth = hand_collider(pinch.opening, NEAR).corners[:, 2].max() - nearest
        back = line(tool, -tool[:3, 2] * (min(depth, 0.08) + _BACK))
        away = np.r_[back, line(back[-1], _LIFT * _UP)[1:]]
        empty = self.motions.straight(world, away, pinch.opening, loaded[-1])
        if isinstance(empty, Obstruction):
            return empty
        return self.motions.blocked(world, empty[-1:], GripperLoad(pinch.opening)) or Visit(
            loaded, empty[::-1]
        )


def payload_of(part: Part, pinch: Pinch) -> GripperLoad:
    return GripperLoad(pinch.width, part.mesh, np.linalg.inv(pinch.tool))


def mass_of(part: Part) -> float:
    return float(body_of(part.mesh).volume * part.density)


def _lowest(tool: Floats, gap: float) -> float:
    return float((hand_collider(gap, NEAR).corners @ tool[2, :3]).min() + tool[2, 3])


def _cramped(world: World, tool: Floats, pinch: Pinch) -> Obstruction | None:
    """The quick test that most grasps fail: room for the fingers, open and closed."""
    for gap in (pinch.opening, pinch.width):
        if hit := world.hit(hand_collider(gap, NEAR), tool[None]):
            return Obstruction("the gripper", hit.other, hit.point)
    return None
