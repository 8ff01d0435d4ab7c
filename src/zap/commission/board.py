"""The ChArUco board: its picture, and finding it in a camera's."""

from functools import cache
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from zap.arrays import Floats, norm, unit
from zap.assembly.pose import Pose
from zap.cell.camera import Frame

SQUARE = 0.024
_SQUARES, _MARKER, _BORDER = (7, 5), 0.018, 0.006
SHEET = (_SQUARES[0] * SQUARE + 2 * _BORDER, _SQUARES[1] * SQUARE + 2 * _BORDER)

_FEWEST = 12  # of its 24 inner corners
_STEEPEST = np.cos(np.radians(55))
_UNTIL = (cv2.TERM_CRITERIA_COUNT + cv2.TERM_CRITERIA_EPS, 40, 0.001)


class BoardCorners(NamedTuple):
    points: Floats  # (n, 3): from the board's middle
    pixels: Floats  # (n, 2)
    pose: Pose  # of the board in the camera, from this picture alone


def picture(per_metre: int) -> NDArray[np.uint8]:
    """The sheet in grey levels, with its white border."""
    width, height = (round(side * per_metre) for side in SHEET)
    image = _board().generateImage((width, height), marginSize=round(_BORDER * per_metre))
    return np.asarray(image, np.uint8)


def find(frame: Frame) -> BoardCorners | None:
    """Nothing, unless the camera sees most of the board, and not edge-on."""
    grey, lens = cv2.cvtColor(frame.color, cv2.COLOR_RGB2GRAY), frame.camera.intrinsics
    found, ids, _, _ = cv2.aruco.CharucoDetector(_board()).detectBoard(grey)
    if ids is None or len(ids) < _FEWEST:
        return None
    points = np.array(_board().getChessboardCorners(), float)
    points = (points - points.mean(axis=0))[ids.ravel()]
    # Some versions of the detector are half a pixel off, so the corners are refined here. The
    # window must not reach the markers.
    pixels = found.reshape(-1, 2)
    square = np.median(np.sort(norm(pixels[:, None] - pixels), axis=1)[:, 1])
    reach = max(2, round(0.8 * square * (1 - _MARKER / SQUARE) / 2))
    pixels = cv2.cornerSubPix(grey, pixels, (reach, reach), (-1, -1), _UNTIL)
    matrix = np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]], float)
    _, turn, shift = cv2.solvePnP(points, pixels, matrix, np.zeros(5), flags=cv2.SOLVEPNP_IPPE)
    pose = Pose(*shift.ravel().tolist(), *Rotation.from_rotvec(turn.ravel()).as_quat().tolist())
    facing = pose.rotation[:, 2] @ unit(pose.position) > _STEEPEST
    return BoardCorners(points, np.asarray(pixels, np.float64), pose) if facing else None


@cache
def _board() -> Any:
    markers = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
    return cv2.aruco.CharucoBoard(_SQUARES, SQUARE, _MARKER, markers)
