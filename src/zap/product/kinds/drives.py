"""What turns a screw."""

import numpy as np

from zap.arrays import Floats
from zap.product.kinds.profile import Profile, flats, lobes
from zap.product.kinds.standard import Drive

NO_DRIVE: tuple[Drive, float] = ("none", 0.0)


def recess(profile: Profile, diameter: float) -> tuple[Drive, float]:
    """The drive that is sunk in the high end, and its size."""
    depth = min(float(profile.depths[1]), 1.5 * diameter)
    if depth < 0.083 * diameter:
        return NO_DRIVE
    # The last is for a recess that is open below, because of a bore or a missing face.
    heights = profile.length - np.array([0.43 * depth, 0.23 * depth, 0.67 * depth, 0.13 * diameter])
    for radii in np.minimum(profile.inside(heights), profile.radius):
        if (drive := _section(radii)) != NO_DRIVE:
            return drive
    return NO_DRIVE


def _section(radii: Floats) -> tuple[Drive, float]:
    least, most, count = float(radii.min()), float(radii.max()), lobes(radii)
    if across := flats(radii, 6):
        return "hex socket", across
    if across := flats(radii, 4):
        return "square", across
    if np.abs(radii - np.roll(radii, len(radii) // 2)).mean() > 0.13 * radii.mean():
        return NO_DRIVE  # every drive is the same after half a turn
    if count == 6 and most > 1.19 * least:
        return "torx", 2 * most
    if (
        most > 1.31 * least
        and np.quantile(np.roll(radii, -radii.argmax())[16:21], 0.8) > 1.31 * least
    ):
        return ("cross", 2 * most) if count in (2, 4, 8) else NO_DRIVE
    return ("slot", 2 * least) if count in (2, 4) and most > 2.3 * least else NO_DRIVE


def external_hex(profile: Profile, under: float) -> tuple[Drive, float]:
    """A hexagon on the head, which begins at the height `under`."""
    heights = under + (profile.length - under) * np.array([0.53, 0.77])
    across = [flats(radii, 6) for radii in profile.outside(heights)]
    return next((("external hex", size) for size in across if size), NO_DRIVE)
