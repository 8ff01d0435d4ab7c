"""Whether two parts pass each other along a path.

FCL's distances prove the far end of the path free. On the rest, every probe of either part is
followed through the other as a ray, so no wall can lie between two poses unseen. Paths are walked
backwards, from the assembled pose.
"""

from collections.abc import Hashable, Sequence
from itertools import product

import numpy as np

from zap.arrays import Floats, as_vector
from zap.check.allowance import Allowance
from zap.check.legs import Leg
from zap.check.passage import Passage
from zap.check.piece import Piece
from zap.check.probes import around
from zap.check.result import Fault
from zap.check.scene import Scene

_ADVANCES = 6  # calls to FCL for one pair


class Sweeps:
    """Remembers the motions that were free, for like pairs."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._free: set[Hashable] = set()

    def collisions(self, moving: Piece, still: Sequence[Piece], legs: Sequence[Leg]) -> list[Fault]:
        """What goes wrong when `moving` leaves its place along `legs`."""
        corners = np.array(list(product(*zip(moving.low, moving.high, strict=True))))
        points = moving.hull if any(leg.turns for leg in legs) else corners
        low, high = (
            np.min([[leg.lowest(leg.start.apply(points), d) for d in axes] for leg in legs], axis=0)
            for axes in (np.eye(3), -np.eye(3))
        )
        found = (
            self._collision(moving, piece, legs)
            for piece in still
            if np.maximum(low - piece.high, piece.low + high).max() < -_grazing(moving, piece)
        )
        return [fault for fault in found if fault]

    def _collision(self, moving: Piece, still: Piece, legs: Sequence[Leg]) -> Fault | None:
        scene = self._scene
        scene.deadline.check()
        pair = scene.pair(moving.name, still.name)
        allowance, side = Allowance(scene, pair), pair.pieces.index(moving)
        if allowance.too_deep().any():
            return None  # a fault already, which the path need not repeat
        twists = [(leg.velocities(moving.centre), moving.extent * leg.angular) for leg in legs]
        motion = np.rint(np.array(twists) @ moving.rotation * 200 / scene.tolerance) + 0.0
        key = (pair if allowance.is_assumed else pair.original, side, motion.tobytes())
        if key not in self._free and (found := _close_stretch(moving, still, legs)):
            legs, place = found
            back = [leg.inverse() for leg in legs]
            ways = ((side, legs, back[-1].pose(1).apply(place)), (1 - side, back, place))
            for own, way, entry in ways:
                extra = around(pair.pieces[own], entry[None], 3 * scene.tolerance, 100)
                if hit := Passage(scene, pair, allowance, own, way).hit(extra):
                    reason = f"{moving.name!r} hits {still.name!r} on its path: {hit.what}"
                    names, point = (moving.name, still.name), as_vector(hit.point)
                    return Fault("path", reason, names, point=point, depth=hit.depth)
        self._free.add(key)
        return None


def _grazing(first: Piece, second: Piece) -> float:
    """An overlap of their boxes that is too slight for a fault, or to cross a foil."""
    thinnest = min((piece.high - piece.low).min() for piece in (first, second))
    return float(min(first.tolerance / 2, thinnest / 4 - first.noise))


def _close_stretch(
    moving: Piece, still: Piece, legs: Sequence[Leg]
) -> tuple[list[Leg], Floats] | None:
    """The legs up to where the two are proven apart, and where they are nearest there."""
    travel = np.cumsum([0, *(leg.speeds(leg.start.apply(moving.hull)).max() for leg in legs)])
    left = travel[-1]
    for _ in range(_ADVANCES):
        time = float(np.interp(left, travel, np.arange(len(travel))))
        index = min(int(time), len(legs) - 1)
        gap, place = moving.distance(still, legs[index].pose(time - index))
        if gap > left:
            return None
        if gap < 0.03 * left:
            break
        left -= gap
    return [*legs[:index], legs[index].until(time - index)], place
