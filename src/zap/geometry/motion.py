"""A way of taking something out of the assembly. Putting it in is the same, backwards."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from zap.arrays import Floats, Vector, as_vector, cross, norm
from zap.assembly.pose import IDENTITY, Pose

Twist = tuple[float, ...]  # linear part, then angular; the angle may be many turns


@dataclass(frozen=True)
class Motion:
    """From the assembled place along each leg, and then straight on along `exit` for ever."""

    exit: Vector
    legs: tuple[Twist, ...] = ()

    @classmethod
    def of(cls, direction: Floats, *legs: Floats) -> "Motion":
        return cls(as_vector(direction), tuple(tuple(leg.tolist()) for leg in legs))

    def __hash__(self) -> int:
        return self._hash  # motions are dictionary keys in the innermost loops

    @cached_property
    def _hash(self) -> int:
        return hash((self.exit, self.legs))

    @cached_property
    def direction(self) -> Floats:
        return np.array(self.exit)

    @property
    def angle(self) -> float:
        """How far it turns in all."""
        return sum(math.hypot(*leg[3:]) for leg in self.legs)

    @cached_property
    def stops(self) -> tuple[Pose, ...]:
        """Where each leg starts, and then where the exit does."""
        poses = [IDENTITY]
        for leg in self.legs:
            poses.append(Pose.exp(np.array(leg)) @ poses[-1])
        return tuple(poses)

    def poses(self, most_angle: float) -> list[Pose]:
        """The stops, with poses between them so that none turns further than `most_angle`."""
        poses = [IDENTITY]
        for start, leg in zip(self.stops, map(np.array, self.legs), strict=False):
            count = max(1, math.ceil(np.linalg.norm(leg[3:]) / most_angle))
            poses += [Pose.exp(leg * (k + 1) / count) @ start for k in range(count)]
        return poses

    def inverse(self) -> "Motion":
        """The same relative motion, for when the other side moves."""
        legs = map(reversed_leg, self.stops, map(np.array, self.legs))
        return Motion.of(-self.direction @ self.stops[-1].rotation, *legs)

    def path(self, travel: float) -> tuple[Pose, ...]:
        """A step's path, which starts `travel` along the exit."""
        poses = self.poses(most_angle=math.radians(120))
        return (poses[-1].shifted(travel * self.direction), *reversed(poses))


def reversed_leg(start: Pose, twist: Floats) -> Floats:
    """The twist of the surroundings, as seen from what moves by `twist` from `start`."""
    linear = twist[:3] + cross(twist[3:], start.position)
    return np.concatenate([-linear @ start.rotation, -twist[3:] @ start.rotation])


def slide(offset: Floats) -> Floats:
    """The twist of a straight move."""
    return np.concatenate([offset, np.zeros(3)])


def turn(axis: Floats, centre: Floats, lead: float = 0.0) -> Floats:
    """The twist of one radian about `axis` through `centre`, advancing `lead` along it."""
    return np.concatenate([cross(centre, axis) + lead * axis, axis])


def screwed(points: Floats, twist: Floats, shares: Floats) -> Floats:
    """The points after each share of `twist`, as (shares, points, 3)."""
    angle, shares = float(norm(twist[3:])), shares[:, None, None]
    velocity = twist[:3] + cross(twist[3:], points)
    if angle < 1e-9:
        return points + shares * velocity
    axis = twist[3:] / angle
    along = np.outer(velocity @ axis, axis)
    arc = np.sin(shares * angle) * (velocity - along)
    arc += (1 - np.cos(shares * angle)) * cross(axis, velocity)
    moved: Floats = points + shares * along + arc / angle
    return moved
