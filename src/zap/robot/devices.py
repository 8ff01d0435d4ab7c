"""What the executor needs from the hardware, or from a simulation of it."""

from typing import NamedTuple, Protocol

from zap.arrays import Floats
from zap.cell.camera import Frame


class Trajectory(NamedTuple):
    """From rest to rest. The joints are in the order of `zap.robot.kinematics.JOINTS`."""

    times: Floats  # (n,): seconds from the start
    joints: Floats  # (n, 6)
    velocities: Floats  # (n, 6)


class ArmState(NamedTuple):
    joints: Floats
    force: Floats  # newtons on the tool, in `tool0`; the executor removes a constant load itself
    age: float  # seconds since the older of those two was measured
    moving: bool  # a trajectory is running


class GripperState(NamedTuple):
    gap: float  # metres
    holding: bool  # the fingers have closed on something


class Arm(Protocol):
    def start(self, trajectory: Trajectory) -> None:
        """Begin to move, and return at once."""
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
