"""The two printed tools that the gripper holds: a paddle for the board, and a ball pointer.

Both have the same handle. Their frame is between the fingertips, with the gripper's axes.
"""

from functools import cache

import numpy as np
from manifold3d import Manifold

from zap.assembly.model import Mesh
from zap.assembly.pose import Pose
from zap.cell.model import block
from zap.commission import board
from zap.robot.model import PAD, pad_reach
from zap.robot.planning.fixture import mesh_of
from zap.robot.planning.motion import GripperLoad

HANDLE = 0.01  # thick, between the pads
BALL = 0.005  # its radius
HELD = Pose(z=float(pad_reach(np.array(HANDLE))) + PAD[1] / 2)  # a tool's frame in the gripper's
POINTER = Pose(z=0.06)  # the ball's centre

_GRIP, _NECK, _RAIL, _BLADE = 0.03, 0.015, 0.003, 0.005
_PLAY = 0.015  # by which a paddle may sit differently in the fingers
# The board's middle. Its x and y run right and down the sheet, and its z into the paddle.
FACE = Pose(0, 0, _NECK + board.SHEET[1] / 2, 0.5, -0.5, -0.5, 0.5)
TURNED = Pose(qz=1, qw=0)  # either side of the paddle may face either finger


@cache
def paddle() -> Mesh:
    width, height = board.SHEET
    blade = _box(-_BLADE, 0, width, _NECK, _NECK + height)
    return mesh_of(_handle(_NECK + 0.001) + blade)


@cache
def pointer() -> Mesh:
    stem = Manifold.cylinder(POINTER.z, HANDLE / 2, 0.6 * BALL, quality=48)
    ball = Manifold.sphere(BALL, quality=96).translate(POINTER[:3])
    return mesh_of(_handle(0.005) + stem + ball)


@cache
def paddle_load() -> GripperLoad:
    """What motions keep clear, wherever in the fingers the paddle sits."""
    length = _NECK + board.SHEET[1] + _PLAY
    room = block(Pose(z=length), (HANDLE + 2 * _PLAY, board.SHEET[0] + 2 * _PLAY, length))
    return GripperLoad(HANDLE, room.mesh, (HELD @ room.pose).matrix)


def _handle(shoulder: float) -> Manifold:
    """One pad lies in a groove and against its end, so that the tool cannot turn or slide."""
    groove = _box(HANDLE / 2, HANDLE, PAD[0] + 0.0006, -2 * _GRIP, 0)
    return _box(-HANDLE / 2, HANDLE / 2 + _RAIL, PAD[0] + 0.01, -_GRIP, shoulder) - groove


def _box(back: float, front: float, width: float, start: float, end: float) -> Manifold:
    return Manifold.cube((front - back, width, end - start)).translate((back, -width / 2, start))
