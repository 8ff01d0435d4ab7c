"""The UR5e's kinematics, in one posture: that of the cell's parking place.

Keeping to one posture gives each tool pose one solution, and no motion crosses a singularity.
"""

import math

import numpy as np
from eaik.IK_DH import DhRobot

from zap.arrays import Bools, Floats
from zap.assembly.pose import Pose
from zap.cell.model import Robot

JOINTS = (
    *("shoulder_pan_joint", "shoulder_lift_joint", "elbow_joint"),
    *("wrist_1_joint", "wrist_2_joint", "wrist_3_joint"),
)
LIMITS = np.array([2, 2, 1, 2, 2, 2]) * math.pi - 0.15  # less the driver's safety margin

_ALPHA = np.array([1, 0, 0, 1, -1, 0]) * math.pi / 2
_A = np.array([0, -0.425, -0.3922, 0, 0, 0])
_D = np.array([0.1625, 0, 0, 0.1333, 0.0997, 0.0996])
_SOLVER = DhRobot(_ALPHA, _A, _D)
_HALF_TURN = np.diag([-1.0, -1, 1, 1])  # from `base_link` to the controller's `base`
_LEAST = np.array([0.08, 0.17, 0.17])  # from each singularity: metres, then two sines
_JUMP = 0.15  # radians between neighbouring poses of a path


def _origin(joint: int) -> Floats:
    alpha, a = (_ALPHA[joint - 1], _A[joint - 1]) if joint else (0.0, 0.0)
    tilt = Pose(a, qx=math.sin(alpha / 2), qw=math.cos(alpha / 2))
    return (tilt @ Pose(z=_D[joint])).matrix


_ORIGINS = [_origin(joint) for joint in range(6)]


def link_frames(base: Floats, joints: Floats) -> Floats:
    """(..., 7, 4, 4): the base, and the link after each joint. The last is `tool0`."""
    turns = np.tile(np.eye(4), (*joints.shape, 1, 1))
    turns[..., 0, 0] = turns[..., 1, 1] = np.cos(joints)
    turns[..., 1, 0], turns[..., 0, 1] = np.sin(joints), -np.sin(joints)
    frames = [np.broadcast_to(base @ _HALF_TURN, (*joints.shape[:-1], 4, 4))]
    for joint, origin in enumerate(_ORIGINS):
        frames.append(frames[-1] @ origin @ turns[..., joint, :, :])
    return np.stack(frames, axis=-3)


class Kinematics:
    """Poses are 4 × 4 matrices of `tool0` in the cell."""

    def __init__(self, robot: Robot) -> None:
        self.base, self.park = robot.base.matrix, np.array(robot.park)
        self._to_base = np.linalg.inv(self.base @ _HALF_TURN)
        self._posture = np.sign(_singularities(self.park))

    def tool(self, joints: Floats) -> Floats:
        return link_frames(self.base, joints)[..., -1, :, :]

    def allowed(self, joints: Floats) -> Bools:
        """Within the limits, and clear of the shoulder's, elbow's and wrist's singularities."""
        regular = (_singularities(joints) * self._posture >= _LEAST).all(axis=-1)
        return np.asarray(regular & (np.abs(joints) <= LIMITS).all(axis=-1))

    def follow(self, poses: Floats, near: Floats | None = None) -> Floats | None:
        """The joint angles along closely spaced poses, or None if the arm cannot follow them."""
        path = []
        for pose in self._to_base @ poses:
            found = _SOLVER.IK(pose)
            solutions = found.Q[~np.asarray(found.is_LS, bool)].reshape(-1, 6)
            solutions = solutions[(_singularities(solutions) * self._posture > 0).all(axis=1)]
            if not len(solutions):
                return None
            path.append(solutions[0])
        joints = np.unwrap([self.park if near is None else near, *path], axis=0)[1:]
        if near is None:  # centre a long twist in the last joint's range
            joints[:, 5] -= math.tau * round((joints[0, 5] + joints[-1, 5]) / 2 / math.tau)
        smooth = np.abs(np.diff(joints, axis=0)).max(initial=0) < _JUMP
        return joints if smooth and self.allowed(joints).all() else None


def _singularities(joints: Floats) -> Floats:
    """Three values, each of which is zero at one singularity."""
    lift, forearm, wrist = (joints[..., 1:end].sum(axis=-1) for end in (2, 3, 4))
    shoulder = _A[1] * np.cos(lift) + _A[2] * np.cos(forearm) + _D[4] * np.sin(wrist)
    return np.stack([shoulder, np.sin(joints[..., 2]), np.sin(joints[..., 4])], axis=-1)
