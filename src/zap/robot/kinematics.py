"""The UR5e's kinematics, in one posture: that of the cell's parking place.

Keeping to one posture gives each tool pose one solution, and no motion crosses a singularity.
"""

import math

import numpy as np
from eaik.IK_DH import DhRobot

from zap.arrays import Bools, Floats, cross
from zap.cell.model import Cell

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
_ROUNDS, _EXACT = 8, 1e-8  # of Newton's method; metres and radians


class Kinematics:
    """Poses are 4 × 4 matrices of the gripper's frame in the cell."""

    def __init__(self, cell: Cell) -> None:
        self.park = np.array(cell.robot.park)
        self._base, self._mount = cell.robot.base.matrix @ _HALF_TURN, cell.robot.mount.matrix
        self._origins = np.array([o.pose.matrix for o in cell.kinematics.origins.values()])
        self._to_base, self._to_flange = np.linalg.inv(self._base), np.linalg.inv(self._mount)
        self._posture = np.sign(_singularities(self.park))

    def frames(self, joints: Floats) -> Floats:
        """(..., 8, 4, 4): the base, the link after each joint up to `tool0`, and the gripper."""
        turns = np.tile(np.eye(4), (*joints.shape, 1, 1))
        turns[..., 0, 0] = turns[..., 1, 1] = np.cos(joints)
        turns[..., 1, 0], turns[..., 0, 1] = np.sin(joints), -np.sin(joints)
        steps, frames = self._origins @ turns, np.empty((*joints.shape[:-1], 8, 4, 4))
        frames[..., 0, :, :] = self._base
        for joint in range(6):
            frames[..., joint + 1, :, :] = frames[..., joint, :, :] @ steps[..., joint, :, :]
        frames[..., 7, :, :] = frames[..., 6, :, :] @ self._mount
        return frames

    def tool(self, joints: Floats) -> Floats:
        return self.frames(joints)[..., -1, :, :]

    def allowed(self, joints: Floats) -> Bools:
        """Within the limits, and clear of the shoulder's, elbow's and wrist's singularities."""
        regular = (_singularities(joints) * self._posture >= _LEAST).all(axis=-1)
        return np.asarray(regular & (np.abs(joints) <= LIMITS).all(axis=-1))

    def follow(self, poses: Floats, near: Floats | None = None) -> Floats | None:
        """The joint angles along closely spaced poses, or None if the arm cannot follow them."""
        path = []
        for pose in self._to_base @ poses @ self._to_flange:
            found = _SOLVER.IK(pose)
            solutions = found.Q[~np.asarray(found.is_LS, bool)].reshape(-1, 6)
            solutions = solutions[(_singularities(solutions) * self._posture > 0).all(axis=1)]
            if not len(solutions):
                return None
            path.append(solutions[0])
        exact = self._refined(np.array(path), poses)
        if exact is None:
            return None
        joints = np.unwrap([self.park if near is None else near, *exact], axis=0)[1:]
        if near is None:  # centre a long twist in the last joint's range
            joints[:, 5] -= math.tau * round((joints[0, 5] + joints[-1, 5]) / 2 / math.tau)
        smooth = np.abs(np.diff(joints, axis=0)).max(initial=0) < _JUMP
        return joints if smooth and self.allowed(joints).all() else None

    def _refined(self, joints: Floats, poses: Floats) -> Floats | None:
        """Newton's method, from the nominal arm's closed form to the calibrated arm's answer."""
        for _ in range(_ROUNDS):
            frames = self.frames(joints)
            tools, axes, pivots = frames[:, 7], frames[:, 1:7, :3, 2], frames[:, 1:7, :3, 3]
            turn = poses[:, :3, :3] @ tools[:, :3, :3].transpose(0, 2, 1)
            angles = (turn[:, [2, 0, 1], [1, 2, 0]] - turn[:, [1, 2, 0], [2, 0, 1]]) / 2
            error = np.c_[poses[:, :3, 3] - tools[:, :3, 3], angles]
            if np.abs(error).max() < _EXACT:
                return joints
            rates = np.concatenate([cross(axes, tools[:, None, :3, 3] - pivots), axes], axis=2)
            joints = joints + np.linalg.solve(rates.transpose(0, 2, 1), error[..., None])[..., 0]
        return None


def _singularities(joints: Floats) -> Floats:
    """Three values, each of which is zero at one singularity."""
    lift, forearm, wrist = (joints[..., 1:end].sum(axis=-1) for end in (2, 3, 4))
    shoulder = _A[1] * np.cos(lift) + _A[2] * np.cos(forearm) + _D[4] * np.sin(wrist)
    return np.stack([shoulder, np.sin(joints[..., 2]), np.sin(joints[..., 4])], axis=-1)
