"""Times a path at reduced speed."""

import math

import numpy as np
import toppra
from toppra import algorithm, constraint

from zap.arrays import Floats
from zap.robot.devices import Trajectory

JOINT_SPEED = 0.25 * math.pi  # a quarter of the UR5e's limit
_ACCELERATION = 2.0
_PERIOD = 0.01


def timed(joints: Floats, seconds: float = 0.0) -> Trajectory:
    """From rest to rest through `joints`, as quickly as allowed but in no less than `seconds`."""
    along = np.r_[0, np.cumsum(np.abs(np.diff(joints, axis=0)).max(axis=1))]
    along, kept = np.unique(along.round(5), return_index=True)
    if len(along) < 2:
        return Trajectory(np.array([0, _PERIOD]), joints[[0, -1]], np.zeros((2, 6)))
    speed = min(JOINT_SPEED, along[-1] / max(seconds, _PERIOD))
    limits = [
        constraint.JointVelocityConstraint(np.full(6, speed)),
        constraint.JointAccelerationConstraint(np.full(6, _ACCELERATION)),
    ]
    path = toppra.SplineInterpolator(along, joints[kept], bc_type="natural")
    grid = np.linspace(0, along[-1], max(20, 2 * len(along)))
    found = algorithm.TOPPRA(limits, path, grid, parametrizer="ParametrizeConstAccel")
    motion = found.compute_trajectory()
    times = np.linspace(0, motion.duration, math.ceil(motion.duration / _PERIOD) + 1)
    velocities = motion(times, 1)
    velocities[[0, -1]] = 0
    return Trajectory(times, motion(times), velocities)
