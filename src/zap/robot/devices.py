"""What the executor needs from the hardware, or from a simulation of it."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

from zap.arrays import Floats
from zap.assembly.model import Mesh
from zap.assembly.pose import Pose
from zap.cell.camera import Frame
from zap.cell.model import Solid


class Trajectory(NamedTuple):
    """From rest to rest. The joints are in the order of `zap.robot.kinematics.JOINTS`."""

    times: Floats  # (n,): seconds from the start
    joints: Floats  # (n, 6)
    velocities: Floats  # (n, 6)


class ArmState(NamedTuple):
    joints: Floats
    force: Floats  # newtons on the gripper, in its frame; the executor removes a constant load
    age: float  # seconds since the older of those two was measured
    moving: bool  # a trajectory is running
    speed: float = 1.0  # the share of their own speed at which the robot runs trajectories


class Held(NamedTuple):
    name: str
    mesh: Mesh
    pose: Pose  # in the gripper's frame


class Scene(NamedTuple):
    """The cell as the executor knows it."""

    solids: Mapping[str, Solid]  # all that stands on the table
    gap: float  # between the fingers
    held: Held | None = None
    touching: frozenset[str] = frozenset()  # what the held part may touch, and nothing else may


class GripperState(NamedTuple):
    gap: float  # metres
    holding: bool  # the fingers have closed on something


class Arm(Protocol):
    def expect(self, scene: Scene) -> None:
        """The motions that follow take place in `scene`."""
        ...

    def start(self, trajectory: Trajectory) -> None:
        """Return without waiting for the motion. Raise `Stopped` to refuse it."""
        ...

    def poll(self) -> ArmState:
        """Wait for about 10 ms, and report. Raise `Stopped` if the controller has failed."""
        ...

    def stop(self) -> None:
        """End any trajectory, and hold still."""
        ...


class Gripper(Protocol):
    def move(self, gap: float, force: float) -> None:
        """Return when the fingers have settled, at `gap` or against something."""
        ...

    def state(self) -> GripperState: ...


class Cameras(Protocol):
    def capture(self) -> tuple[Frame, ...]:
        """A frame from each camera, taken after this call began."""
        ...


class Devices(NamedTuple):
    arm: Arm
    gripper: Gripper
    cameras: Cameras
