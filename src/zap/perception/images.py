"""Small operations on images and masks. A radius is that of a square, in pixels."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from zap.arrays import Bools, Floats


def highest(image: NDArray[Any], radius: int) -> NDArray[Any]:
    return cv2.dilate(image, np.ones((2 * radius + 1, 2 * radius + 1), np.uint8))


def lowest(image: NDArray[Any], radius: int) -> NDArray[Any]:
    return np.asarray(-highest(-image.astype(np.float32), radius))


def grow(mask: Bools, radius: int) -> Bools:
    return highest(mask.astype(np.uint8), radius) > 0


def shrink(mask: Bools, radius: int) -> Bools:
    return ~grow(~mask, radius)


def opened(mask: Bools, radius: int) -> Bools:
    """Without specks and threads."""
    return grow(shrink(mask, radius), radius)


def signed_distance(mask: Bools) -> Floats:
    """To the mask's edge: negative inside."""
    inside, outside = (
        cv2.distanceTransform(side.astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
        for side in (mask, ~mask)
    )
    return np.where(mask, 0.5 - inside, outside - 0.5).clip(-1e3, 1e3).astype(float)


def spread(errors: Floats) -> float:
    """A standard deviation about zero that ignores outliers."""
    return 1.4826 * float(np.median(np.abs(errors)))
