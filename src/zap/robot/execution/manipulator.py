"""The arm, the gripper and the cameras, moved as one."""

from collections.abc import Callable, Iterable

import numpy as np

from zap.arrays import Floats
from zap.deadline import Deadline
from zap.robot.collision import World
from zap.robot.devices import Devices, Held, Scene
from zap.robot.execution.drive import Drive
from zap.robot.execution.vision import Vision
from zap.robot.planning.grasps import GRIP_FORCE
from zap.robot.planning.motion import GripperLoad
from zap.robot.planning.site import Site
from zap.robot.stops import Stopped

_WIDTH_ERROR = 0.003  # between the fingers' gap and the part
_PARKED = 0.005  # radians


class Manipulator:
    """Each motion is told to `ask` first, and the arm is told what is round it."""

    def __init__(
        self, site: Site, devices: Devices, deadline: Deadline, ask: Callable[[str], None]
    ) -> None:
        self.site, self._motions = site, site.motions
        self.drive = Drive(devices.arm, site.motions.kinematics, deadline.cancel, ask)
        self.vision = Vision(site, devices.cameras, deadline)
        self._arm, self._gripper, self._ask = devices.arm, devices.gripper, ask

    def leave_start(self, work: list[str]) -> None:
        """Get to the parking place from wherever the arm was left, without knowing the table."""
        joints, (gap, holding) = self.drive.state().joints, self._gripper.state()
        if holding:
            raise Stopped("not_ready", "the gripper holds something; take it out first")
        if np.abs(joints - self._motions.kinematics.park).max() > _PARKED:
            found = self.site.way_to_park(work, joints, gap)
            if found is None:
                raise Stopped("not_ready", "the arm has no safe way to park; jog it clear")
            self.expect(self.site.world(work))
            self.drive.straight(found[0])
            self.drive.transit(found[1])
        self.vision.look(self.drive.state().joints, gap)

    def park(self, world: World) -> None:
        self.go(self._motions.kinematics.park, world)
        self.vision.look(self.drive.state().joints, self._gripper.state().gap)

    def go(self, joints: Floats, world: World) -> None:
        load = GripperLoad(self._gripper.state().gap)
        corners = self._motions.transit(world, self.drive.state().joints, joints, load)
        if corners is None:
            raise Stopped("no_motion", "the arm has no free way to its next place")
        self.expect(world)
        self.drive.transit(corners)

    def fingers(self, gap: float) -> None:
        self._ask(f"set the fingers {gap * 1000:.0f} mm apart" if gap else "close the fingers")
        self.drive.state()  # nothing moves after a cancel
        self._gripper.move(gap, GRIP_FORCE)

    def expect(self, world: World, held: Held | None = None, touching: Iterable[str] = ()) -> None:
        self._arm.expect(Scene(world.solids, self._gripper.state().gap, held, frozenset(touching)))

    def holds(self, width: float) -> bool:
        gap, holding = self._gripper.state()
        return holding and abs(gap - width) < _WIDTH_ERROR

    @property
    def holding(self) -> bool:
        """Whether anything at all is between the fingers."""
        return self._gripper.state().holding
