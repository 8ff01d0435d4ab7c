"""The points at which parts bear on each other and on the table."""

import math
from dataclasses import dataclass

import numpy as np

from zap.arrays import Bools, Floats, Ints
from zap.geometry.contacts import Points, floor_contact
from zap.twin.fit import Fit

TABLE = -1


@dataclass(frozen=True, eq=False)
class Bearings:
    """Row by row, part `second` or the table pushes part `first` at one of the `points`."""

    first: Ints
    second: Ints
    points: Points
    grips: Bools  # friction counts here

    def active(self, present: Bools, fixed: Bools, table: float, gap: float) -> Bools:
        """The rows that matter. Both masks have one more entry, for the table."""
        touching = (self.second != TABLE) | (self.points.gaps - table <= gap)
        both_fixed = fixed[self.first] & fixed[self.second]
        active: Bools = touching & present[self.first] & present[self.second] & ~both_fixed
        return active


def find_bearings(fit: Fit, up: Floats) -> Bearings:
    """On the table, a point's gap is its height along `up`, whatever the table's height."""
    links = list(fit.contacts)
    sets = [fit.contacts[link].outline for link in links]
    for index, solid in enumerate(fit.solids):
        links.append((index, TABLE))
        sets.append(floor_contact(solid, up, fit.gap / 2))
    first, second = np.repeat(np.array(links), [len(points) for points in sets], axis=0).T
    points = Points.joined(sets)
    # Friction counts only on slopes where it would hold a part that just lies there. On steeper
    # ones it needs a clamping force, which a solver would invent: a loose pin would wedge itself.
    level = np.abs(points.normals @ up) >= math.cos(math.atan(fit.assembly.friction))
    return Bearings(first, second, points, level)


def flags(parts: int, count: int) -> Bools:
    """A mask as an array, with a last entry that is true for the table."""
    packed = np.frombuffer((parts | 1 << count).to_bytes(count // 8 + 1, "little"), np.uint8)
    return np.unpackbits(packed, count=count + 1, bitorder="little").astype(bool)


def masses(fit: Fit) -> Floats:
    pairs = zip(fit.assembly.parts, fit.solids, strict=True)
    return np.array([part.density * solid.bulk.volume for part, solid in pairs])
