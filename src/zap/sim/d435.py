"""What a RealSense D435 makes of exact images: the faults of active stereo, and sensor noise."""

import cv2
import numpy as np
from numpy.typing import NDArray

from zap.cell.camera import Depth, Image, Intrinsics

Grid = NDArray[np.float32]

FOCAL = 447.0  # pixels, of the stereo pair at 848 × 480
BASELINE = 0.05
MIN_RANGE = 0.195
DISPARITY_NOISE = 0.08  # pixels RMS: 0.9 mm at 0.5 m and 3.6 mm at 1 m
_SUBPIXELS = 32
_GRAZING = np.tan(np.radians(80))  # steeper surfaces give no match
_DROPOUT = 2.05  # standard deviations of a smooth random field: 2 % of the image, in patches
_COLOR_NOISE = 2.0  # grey levels RMS


def noisy_depth(exact: Grid, lens: Intrinsics, random: np.random.Generator) -> Depth:
    """Aligned depth in whole millimetres, from exact depth in metres."""
    size = (round(lens.width * FOCAL / lens.fx), round(lens.height * FOCAL / lens.fy))
    coarse = cv2.resize(1 / exact, size, interpolation=cv2.INTER_NEAREST_EXACT)
    disparity = np.asarray(FOCAL * BASELINE * coarse, np.float32)
    lost = _unmatched(disparity) | (_smooth_noise(disparity.shape, 1.5, random) > _DROPOUT)
    # The matching window rounds edges off, and makes neighbouring errors alike.
    measured = cv2.bilateralFilter(disparity, 5, sigmaColor=0.6, sigmaSpace=1.0)
    measured = measured + DISPARITY_NOISE * _smooth_noise(disparity.shape, 1.0, random)
    measured = np.maximum(np.round(measured * _SUBPIXELS) / _SUBPIXELS, 1)
    millimetres = np.where(lost, 0, np.round(1000 * FOCAL * BASELINE / measured)).astype(np.uint16)
    aligned = cv2.resize(
        millimetres, (lens.width, lens.height), None, 0, 0, cv2.INTER_NEAREST_EXACT
    )
    return np.asarray(aligned, np.uint16)


def noisy_color(exact: Image, random: np.random.Generator) -> Image:
    blurred = cv2.GaussianBlur(exact.astype(np.float32), (5, 5), 0.7)
    grain = _COLOR_NOISE * random.standard_normal(exact.shape, np.float32)
    return np.asarray(np.clip(blurred + grain + 0.5, 0, 255), np.uint8)


def _unmatched(disparity: Grid) -> NDArray[np.bool_]:
    """Pixels out of range, hidden from the right-hand imager, or on a surface seen edge-on."""
    seen_at = np.arange(disparity.shape[1], dtype=np.float32) - disparity
    hidden = seen_at > np.minimum.accumulate(seen_at[:, ::-1], axis=1)[:, ::-1] + 0.5
    slopes = []
    for axis in (0, 1):  # the gentler side, so that the rim of a step is not lost
        step = np.abs(disparity - np.roll(disparity, 1, axis))
        slopes.append(np.minimum(step, np.roll(step, -1, axis)))
    grazing = np.hypot(*slopes) * FOCAL > _GRAZING * disparity
    out_of_range = (disparity == 0) | (disparity > FOCAL * BASELINE / MIN_RANGE)
    return np.asarray(hidden | grazing | out_of_range)


def _smooth_noise(shape: tuple[int, ...], width: float, random: np.random.Generator) -> Grid:
    field = cv2.GaussianBlur(random.standard_normal(shape, np.float32), (0, 0), width)
    return np.asarray(field / field.std(), np.float32)
