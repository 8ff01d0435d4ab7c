"""Last touches to parts that are free to turn or slide."""

import math
from collections.abc import Sequence
from itertools import product, takewhile

import numpy as np

from zap.arrays import Floats, norm, unit
from zap.bitsets import members
from zap.loose.beam import MARGIN
from zap.loose.coupling import MESHED, NOISE
from zap.loose.freedom import FLATS, hinged, loose_axles
from zap.loose.piece import Piece
from zap.loose.ports import COMPASS, QUARTERS, inverse, moved, shift, turn
from zap.loose.space import SearchSpace

_NEAR = math.cos(math.pi / 8)
_PLAY = np.radians(np.arange(0.25, 8, 0.25))


def centred(space: SearchSpace, places: Sequence[int], tolerance: float) -> list[int]:
    """An axle that nothing holds stands out equally at both ends."""
    result = list(places)
    for index, move in loose_axles(space, places, tolerance):
        there = space.shifted(places[index], shift(*move))
        if _fits_as_well(
            space, [there], [places[index]], result[:index] + result[index + 1 :], MARGIN
        ):
            result[index] = there
    return result


def pointed(space: SearchSpace, places: Sequence[int], tolerance: float, arms: bool) -> list[int]:
    """Parts that are free to turn point outwards, which keeps every symmetry that the root has.

    A bolt or nut points with its longer side. With `arms`, lopsided parts point with their weight.
    """
    result, hinges = list(places), list(hinged(space, places, tolerance))
    for frame, group in (*hinges, *hinges):  # one may have been in another's way
        own, back = [result[index] for index in members(group)], inverse(frame)
        others = [each for each in result if each not in own]
        for angle in _turns(space, own, space.piece(places[0]), back, arms):
            turned = [space.shifted(each, frame @ turn(angle) @ back) for each in own]
            if _fits_as_well(space, turned, own, others, NOISE * len(own)):
                for index, each in zip(members(group), turned, strict=True):
                    result[index] = each
                break
    return result


def _turns(
    space: SearchSpace, own: list[int], root: Piece, back: Floats, arms: bool
) -> list[float]:
    """The turns about a hinge that would look meant, the best first. `back` leads to its frame."""
    piece, pose = space.piece(own[0]), back @ space.places[own[0]].pose
    _, _, axis, point = inverse(pose)[:3].T
    if len(own) == 1 and piece.is_balanced(point, axis):
        reach = (moved(pose, piece.landmarks)[:, :2] @ [np.cos(COMPASS), np.sin(COMPASS)]).max(0)
        boxy = reach.min() < (1 - FLATS) * reach.max()  # so it is squared to the root at any cost
        x, y, _ = pose[:3, int(abs(axis[0]) > 0.71)]
        angle = _outwards(root, back, 0.0 if boxy else _NEAR) - math.atan2(y, x)
        return [angle + QUARTERS[quarter] for quarter in (0, 2, 1, 3)]  # a thread may bar some
    centres = [moved(space.places[each].pose, space.piece(each).centroid) for each in own]
    x, y, _ = moved(back, np.mean(centres, axis=0))
    return [_outwards(root, back, _NEAR) - math.atan2(y, x)] if arms else []


def _outwards(root: Piece, back: Floats, cosine: float) -> float:
    """The angle that leads away from the root's middle, squared to a side if one is that near."""
    way = -back[:2, 3]
    way = unit(way if norm(way) > 4 * root.touch else back[:2, int(abs(back[2, 0]) > 0.71)])
    normals = (back[:2, :3] @ f.frame[:3, 2] for f in root.flats if f.length > 0.93 * root.half[1])
    sides = [normal for normal in normals if norm(normal) > 0.99 and normal @ way > cosine]
    x, y = max(sides, key=lambda side: round(float(side @ way), 2), default=way)
    return math.atan2(y, x)


def _fits_as_well(
    space: SearchSpace, new: list[int], old: list[int], others: list[int], most: float
) -> bool:
    after, before = ([space.scored(a, b) for a, b in product(own, others)] for own in (new, old))
    loss = sum(scored.score for scored in before) - sum(scored.score for scored in after)
    return loss < most and not any(scored.overlaps for scored in after)


def eased(space: SearchSpace, places: Sequence[int]) -> list[Floats]:
    """The poses, with each gear in the middle of its backlash."""
    poses = {place: space.places[place].pose for place in places}
    for place in (*places, *places):
        fits = {other: space.scored(place, other) for other in places if other != place}
        if any(scored.score >= MESHED and not scored.links for scored in fits.values()):
            poses[place] = _amid(space, place, poses)
    return list(poses.values())


def _amid(space: SearchSpace, place: int, poses: dict[int, Floats]) -> Floats:
    kind, _, _, _, pivot = space.places[place]
    if pivot is None:
        return poses[place]
    others = [
        (space.couplings[space.places[other].kind, kind], inverse(pose))
        for other, pose in poses.items()
        if other != place and space.scored(place, other).score
    ]

    def at(angle: float) -> Floats:
        return poses[place] @ pivot @ turn(angle) @ inverse(pivot)

    def clear(angle: float) -> bool:
        return not any(coupling.judge(back @ at(angle)).overlaps for coupling, back in others)

    ahead, behind = ([0.0, *takewhile(clear, way * _PLAY)][-1] for way in (1, -1))
    return at((ahead + behind) / 2)
