"""Where the arm shows the board to a camera, and how it gets there safely.

The cell file is still only roughly right, so everything in it is given a wide berth.
"""

import math
from itertools import product

import numpy as np
from scipy.spatial.transform import Rotation

from zap.arrays import Floats, frame, norm, unit
from zap.assembly.pose import Pose
from zap.cell.camera import Camera
from zap.cell.model import Area, Cell, Solid, block
from zap.commission.board import SHEET
from zap.commission.tools import HANDLE, HELD, paddle, paddle_load
from zap.deadline import Deadline
from zap.robot.collision import World, furniture
from zap.robot.devices import Held, Scene
from zap.robot.planning.motion import Motions, Obstruction

BERTH = 0.04  # beyond the margin of every motion

_HEIGHTS = (0.12, 0.4)  # of the board's middle
_NEAREST = 0.3  # to the camera
_TILT = np.radians((10, 35))  # from facing the camera
_TRIES = 1500
_OUTLINE = np.array(list(product((-0.5, 0.5), (-0.5, 0.5), (0,)))) * (*SHEET, 0)


class Tour:
    def __init__(self, cell: Cell, deadline: Deadline) -> None:
        self._motions, self._random = Motions(cell, deadline), np.random.default_rng(0)
        self.kinematics = self._motions.kinematics
        # The board stays over the places where the robot works anyway.
        plate = cell.fixture.plate
        corners = np.r_[cell.parts_area.corners, plate.pose.apply(plate.mesh.vertices)][:, :2]
        self._area = Area(tuple(corners.min(axis=0)), tuple(corners.max(axis=0)))
        held = Held("the paddle", paddle(), HELD)
        self.scene = Scene(furniture(cell), HANDLE, held)
        solids = {name: _padded(solid) for name, solid in self.scene.solids.items()}
        x, y, _ = cell.table.corners.mean(axis=0)
        width, length = np.subtract(cell.table.high, cell.table.low)
        solids["the table"] = block(Pose(x, y, BERTH), (width, length, BERTH))
        self._world = World(solids)

    def obstacle(self, joints: Floats) -> Obstruction | None:
        return self._motions.blocked(self._world, joints[None], paddle_load())

    def way(self, start: Floats, end: Floats) -> Floats | None:
        return self._motions.transit(self._world, start, end, paddle_load())

    def way_to_view(self, start: Floats, camera: Camera, grip: Pose) -> Floats | None:
        """To a new place where `camera` sees the board, which sits at `grip` in the gripper."""
        for _ in range(_TRIES):
            board = self._board_before(camera)
            gripper = (board @ grip.inverse()).matrix
            # A gripper that points up would put the arm between the board and the table.
            if gripper[2, 2] > 0.1 or not _in_picture(camera, board):
                continue
            joints = self.kinematics.follow(gripper[None], self.kinematics.park)
            if joints is not None and (corners := self.way(start, joints[0])) is not None:
                return corners
        return None

    def _board_before(self, camera: Camera) -> Pose:
        random = self._random
        middle = random.uniform((*self._area.low, _HEIGHTS[0]), (*self._area.high, _HEIGHTS[1]))
        square = Rotation.from_matrix(frame(unit(middle - camera.pose.position)).T)
        spin, roll = random.uniform(0, math.tau, 2)
        turn = square * Rotation.from_euler("ZXZ", (spin, random.uniform(*_TILT), roll))
        return Pose(*middle, *turn.as_quat())


def _in_picture(camera: Camera, board: Pose) -> bool:
    pixels, lens = camera.project(board.apply(_OUTLINE)), camera.intrinsics
    inside = (pixels > (0, 0, 0)).all() and (pixels[:, :2] < (lens.width, lens.height)).all()
    return bool(inside and norm(board.position - camera.pose.position) > _NEAREST)


def _padded(solid: Solid) -> Solid:
    low, high = solid.mesh.vertices.min(axis=0), solid.mesh.vertices.max(axis=0)
    (x, y, _), (width, length, height) = (low + high) / 2, high - low + 2 * BERTH
    return block(solid.pose @ Pose(x, y, high[2] + BERTH), (width, length, height))
