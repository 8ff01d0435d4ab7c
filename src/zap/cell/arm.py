"""The UR5e and its gripper, as the cell file describes them."""

import math
from dataclasses import dataclass
from typing import Literal

from zap.arrays import Vector
from zap.assembly.pose import Pose

FINGERTIPS = 0.174  # from the back of the 2F-85's coupling to the ends of its closed fingers
RATED_LOAD = 5.0  # kg

_STANDARD_TCP = Pose(z=FINGERTIPS)


@dataclass(frozen=True)
class Origin:
    """Where a joint sits on the link before it, as in a URDF. It turns about its z axis."""

    x: float
    y: float
    z: float
    roll: float
    pitch: float
    yaw: float

    @property
    def pose(self) -> Pose:
        from scipy.spatial.transform import Rotation  # slow to import

        turn = Rotation.from_euler("xyz", (self.roll, self.pitch, self.yaw))
        return Pose(self.x, self.y, self.z, *turn.as_quat(canonical=True).tolist())


@dataclass(frozen=True)
class Dimensions:
    """One arm's factory calibration, in the form that `ur_calibration` writes."""

    shoulder: Origin
    upper_arm: Origin
    forearm: Origin
    wrist_1: Origin
    wrist_2: Origin
    wrist_3: Origin
    hash: str

    @property
    def origins(self) -> dict[str, Origin]:
        """In the order of the chain, which starts at `base_link_inertia`."""
        names = ("shoulder", "upper_arm", "forearm", "wrist_1", "wrist_2", "wrist_3")
        return {name: getattr(self, name) for name in names}


NOMINAL = Dimensions(
    Origin(0, 0, 0.1625, 0, 0, 0),
    Origin(0, 0, 0, math.pi / 2, 0, 0),
    Origin(-0.425, 0, 0, 0, 0, 0),
    Origin(-0.3922, 0, 0.1333, 0, 0, 0),
    Origin(0, -0.0997, 0, math.pi / 2, 0, 0),
    Origin(0, 0.0996, 0, -math.pi / 2, 0, 0),
    "calib_12788084448423163542",
)


@dataclass(frozen=True)
class Payload:
    """All that is bolted to the flange, without a part."""

    mass: float = 0.925
    center: Vector = (0.0, 0.0, 0.06)  # of mass, in `tool0`


@dataclass(frozen=True)
class Robot:
    base: Pose  # of base_link
    park: tuple[float, float, float, float, float, float]  # joint angles, out of the cameras' way
    tcp: Pose = _STANDARD_TCP  # in `tool0`: z out between the fingers, which close along x
    payload: Payload = Payload()

    @property
    def mount(self) -> Pose:
        """The gripper's frame, at the back of its coupling, in `tool0`."""
        return self.tcp @ Pose(z=-FINGERTIPS)

    @property
    def capacity(self) -> float:
        """The mass of the heaviest part that it lifts."""
        return RATED_LOAD - self.payload.mass


@dataclass(frozen=True)
class GripperLink:
    """How the 2F-85 is driven."""

    driver: Literal["robotiq_85_driver", "ros2_control"] = "robotiq_85_driver"
    port: str = "/dev/ttyUSB0"
