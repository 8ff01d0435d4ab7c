"""The points at which parts bear on each other and on the table."""

import math
from dataclasses import dataclass

import numpy as np

from zap.arrays import Bools, Floats, Ints
from zap.geometry.contacts import Points, floor_contact
from zap.product.liaisons import LiaisonGraph
from zap.product.solids import Solids

TABLE = -1


@dataclass(frozen=True, eq=False)
class Supports:
    """Row by row, part `second` or the table pushes part `first` at one of the `points`."""

    first: Ints
    second: Ints
    points: Points
    grips: Bools  # friction counts here
    reach: Floats  # the contact gap of the row's pair

    def active(self, present: Bools, fixed: Bools, table: float) -> Bools:
        """The rows that matter. Both masks have one more entry, for the table."""
        touching = (self.second != TABLE) | (self.points.gaps - table <= self.reach)
        both_fixed = fixed[self.first] & fixed[self.second]
        active: Bools = touching & present[self.first] & present[self.second] & ~both_fixed
        return active


def find_supports(graph: LiaisonGraph, up: Floats) -> Supports:
    """On the table, a point's gap is its height along `up`, whatever the table's height."""
    solids = graph.solids
    links = [*graph.liaisons, *((index, TABLE) for index in range(len(solids)))]
    sets = [liaison.contact.outline for liaison in graph.liaisons.values()]
    sets += [
        floor_contact(solid, up, gap / 2)
        for solid, gap in zip(solids.all, solids.gaps, strict=True)
    ]
    first, second = np.repeat(np.array(links), [len(points) for points in sets], axis=0).T
    gaps = np.append(solids.gaps, np.inf)
    points = Points.joined(sets)
    # Friction counts only on slopes where it would hold a part that just lies there. On steeper
    # ones it needs a clamping force, which a solver would invent: a loose pin would wedge itself.
    level = np.abs(points.normals @ up) >= math.cos(math.atan(solids.assembly.friction))
    return Supports(first, second, points, level, np.minimum(gaps[first], gaps[second]))


def flags(parts: int, count: int) -> Bools:
    """A mask as an array, with a last entry that is true for the table."""
    packed = np.frombuffer((parts | 1 << count).to_bytes(count // 8 + 1, "little"), np.uint8)
    return np.unpackbits(packed, count=count + 1, bitorder="little").astype(bool)


def masses(solids: Solids) -> Floats:
    pairs = zip(solids.assembly.parts, solids.all, strict=True)
    return np.array([part.density * solid.bulk.volume for part, solid in pairs])
