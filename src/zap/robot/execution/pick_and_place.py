"""Takes one part from the table to its place in the work, or to another way of lying."""

from collections.abc import Callable, Iterable

import numpy as np

from zap.assembly.model import Part
from zap.assembly.pose import Pose
from zap.cell.model import Solid
from zap.robot.collision import TABLE, World
from zap.robot.devices import Held
from zap.robot.execution.manipulator import Manipulator
from zap.robot.execution.mates import mates
from zap.robot.execution.status import Phase
from zap.robot.planning.grasps import INSERTION_FORCE
from zap.robot.planning.site import LEAD, Carry, Visit
from zap.robot.stops import Stopped

_SET_DOWN = 0.003  # the highest above the table at which the gripper may let go


class Miss(Stopped):
    """An attempt failed and left the arm parked, so that another can start from a new capture."""


class PickAndPlace:
    """Starts and ends with the arm parked and the gripper empty, unless the build is stopped."""

    def __init__(
        self, robot: Manipulator, part: Part, work: list[str], enter: Callable[[Phase], None]
    ) -> None:
        self._robot, self._site = robot, robot.site
        self._part, self._work, self._enter = part, work, enter

    def run(self, carry: Carry, world: World, lying: Solid, insert: bool) -> None:
        """`world` is without the part, which is `lying` on the table."""
        self._grasp(carry, world.plus({self._part.name: lying}))
        self._expect(world, carry, [TABLE])
        self._robot.drive.straight(carry.pick.loaded[::-1])
        self._enter("transfer")
        self._expect(world, carry)
        self._robot.drive.transit(carry.transfer)
        self._require_held(carry, world)
        if insert:
            self._insert(carry, world, lying)
        else:
            self._put_down(carry.place, carry, world, lying)

    def _grasp(self, carry: Carry, world: World) -> None:
        pinch, part = carry.pinch, self._part.name
        self._enter("approach")
        self._robot.fingers(pinch.opening)
        self._robot.go(carry.pick.empty[0], world)
        self._robot.drive.straight(carry.pick.empty)
        self._enter("grasp")
        self._robot.fingers(0.0)
        self._enter("confirm")
        if not self._robot.holds(carry.pinch.width):
            self._let_go(carry.pick, carry, world)
            raise Miss("grasp_failed", f"the gripper keeps missing {part}")

    def _insert(self, carry: Carry, world: World, lying: Solid) -> None:
        self._enter("insert")
        lead, path = carry.place.loaded[: LEAD + 1], carry.place.loaded[LEAD:]
        poses = self._site.motions.kinematics.tool(path) @ np.linalg.inv(carry.pinch.tool)
        self._expect(world, carry, mates(self._site.world(self._work), lying.mesh, poses))
        self._robot.drive.straight(lead)
        if not self._robot.drive.insert(path):
            self._robot.drive.straight(lead[::-1])
            self._require_held(carry, world)
            self._expect(world, carry)
            self._robot.drive.transit(carry.transfer[::-1])
            self._put_down(carry.pick, carry, world, lying)
            raise Miss("insertion_failed", f"{self._part.name} does not go into its place")
        self._let_go(
            carry.place, carry, world.plus({self._part.name: self._site.home(self._part.name)})
        )
        self._enter("inspect")
        verdict = self._robot.vision.verdict(self._part.name, self._work)
        if verdict == "absent":
            raise Miss("inspection_failed", f"{self._part.name} is not in its place")
        if verdict == "misplaced":
            raise Stopped("inspection_failed", f"{self._part.name} is not seated properly")

    def _put_down(self, visit: Visit, carry: Carry, world: World, lying: Solid) -> None:
        kinematics = self._site.motions.kinematics
        self._expect(world, carry, [TABLE])
        self._robot.drive.straight(visit.loaded[:-2], INSERTION_FORCE)
        self._robot.drive.lower(visit.loaded[-1])
        tool = kinematics.tool(self._robot.drive.state().joints)
        if tool[2, 3] - kinematics.tool(visit.loaded[-1])[2, 3] > _SET_DOWN:
            raise Stopped("force_limit", "the part met something above the table")
        pose = Pose.from_matrix(tool @ np.linalg.inv(carry.pinch.tool))
        name = self._part.name
        self._let_go(visit, carry, world.plus({name: lying._replace(pose=pose)}))

    def _let_go(self, visit: Visit, carry: Carry, world: World) -> None:
        self._enter("release")
        self._robot.fingers(carry.pinch.opening)
        self._enter("retreat")
        self._robot.expect(world)
        here = self._robot.drive.state().joints
        self._robot.drive.straight(
            visit.empty[::-1] + np.linspace(here - visit.empty[-1], 0, len(visit.empty))
        )
        self._robot.park(world)

    def _require_held(self, carry: Carry, world: World) -> None:
        if self._robot.holds(carry.pinch.width):
            return
        if self._robot.holding:
            raise Stopped("grasp_failed", f"{self._part.name} has slipped in the gripper")
        self._robot.park(world)
        raise Miss("grasp_failed", f"the gripper keeps dropping {self._part.name}")

    def _expect(self, world: World, carry: Carry, touching: Iterable[str] = ()) -> None:
        held = Held(self._part.name, self._part.mesh, Pose.from_matrix(carry.pinch.tool).inverse())
        self._robot.expect(world, held, touching)
