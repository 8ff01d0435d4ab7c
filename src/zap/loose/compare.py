"""How far two assemblies of the same parts differ, up to symmetry and identical parts."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from zap.arrays import Floats, frame, norm
from zap.loose.piece import Piece
from zap.loose.ports import inverse, moved, turn

SAME = 0.01  # of the assembly's size


class Posed(NamedTuple):
    piece: Piece
    pose: Floats
    axis: Floats | None = None  # of the piece, if its angle about that does not count
    lettering: float = 0.0  # by so much more its surface may differ

    @property
    def centre(self) -> Floats:
        return moved(self.pose, self.piece.symmetry.center)


def size_of(parts: Sequence[Posed]) -> float:
    points = np.vstack([moved(part.pose, part.piece.landmarks) for part in parts])
    return float(np.ptp(points, axis=0).max())


def same(first: Sequence[Posed], second: Sequence[Posed], tolerance: float) -> bool:
    """Whether one rigid motion brings every part within `tolerance` of an identical one."""
    return any(all(_near(a, b, tolerance) for a, b in pairs) for pairs in pairings(first, second))


def misplaced(first: Sequence[Posed], second: Sequence[Posed], tolerance: float) -> list[int]:
    """The fewest parts of `first` that have no counterpart in `second`."""
    misses = (
        [index for index, (a, b) in enumerate(pairs) if not _near(a, b, tolerance)]
        for pairs in pairings(first, second)
    )
    return min(misses, key=len)


def _near(a: Posed, b: Posed, tolerance: float) -> bool:
    """Whether no point of either surface is further than `tolerance` from the other."""
    piece, pose, offset = a.piece, inverse(a.pose) @ b.pose, norm(a.centre - b.centre)
    if offset > tolerance:
        return False
    if a.axis is not None:
        tilt = norm(pose[:3, :3] @ piece.symmetry.rotations @ a.axis - a.axis).min()
        return bool(offset + tilt * norm(piece.half) <= tolerance)
    reach = tolerance + a.lettering
    return all(piece.covers(moved(p, piece.landmarks), reach) for p in (pose, inverse(pose)))


def pairings(
    first: Sequence[Posed], second: Sequence[Posed]
) -> Iterator[list[tuple[Posed, Posed]]]:
    """For each way to lay `second` on the first part of `first`, the parts that then correspond."""
    root = first[0]
    centres = np.array([part.centre for part in first])
    others = np.array([part.centre for part in second])
    unlike = np.array([[a.piece is not b.piece for b in second] for a in first])
    for copy in (part for part in second if part.piece is root.piece):
        for symmetry in _symmetries(root, copy, centres, others):
            motion = root.pose @ symmetry @ inverse(copy.pose)
            costs = norm(centres[:, None] - moved(motion, others)) + 1e6 * unlike
            yield [
                (first[i], second[j]._replace(pose=motion @ second[j].pose))
                for i, j in zip(*linear_sum_assignment(costs), strict=True)
            ]


def _symmetries(root: Posed, copy: Posed, centres: Floats, others: Floats) -> Iterator[Floats]:
    """Those of the root. If it is round, also the turns that line up its outermost neighbour."""
    symmetry = root.piece.symmetry
    yield from (pose.matrix for pose in symmetry.poses(24))
    if symmetry.axis is None:
        return
    hub = np.eye(4)
    hub[:3] = np.column_stack([*frame(symmetry.axis), symmetry.center])
    own = moved(inverse(root.pose @ hub), centres)
    x, y, _ = own[norm(own[:, :2]).argmax()]
    for flip in symmetry.poses(1):
        theirs = moved(inverse(hub) @ flip.matrix @ inverse(copy.pose), others)
        for angle in np.arctan2(y, x) - np.arctan2(theirs[:, 1], theirs[:, 0]):
            yield hub @ turn(angle) @ inverse(hub) @ flip.matrix
