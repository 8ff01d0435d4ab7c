"""Last touches to the angles of parts that are free to turn."""

from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from zap.arrays import Floats
from zap.loose.board import Board
from zap.loose.coupling import MESHED
from zap.loose.ports import inverse, turn

_NOISE = 0.01  # of a score, from sampling
_PLAY = np.radians(np.arange(0.25, 8, 0.25))


def squared(board: Board, places: Sequence[int]) -> list[int]:
    """Each takes a quarter turn, if it then bears on more."""
    result = list(places)
    for index, place in enumerate(places):
        others = result[:index] + result[index + 1 :]
        for turned in board.nudged(place)[-1:]:
            fits = [(board.fit(turned, other), board.fit(place, other)) for other in others]
            gain = sum(after.score - before.score for after, before in fits)
            if gain > _NOISE and not any(after.overlaps for after, _ in fits):
                result[index] = turned
    return result


def eased(board: Board, places: Sequence[int]) -> list[Floats]:
    """The poses, with each gear in the middle of its backlash."""
    poses = {place: board.places[place].pose for place in places}
    for place in (*places, *places):
        fits = {other: board.fit(place, other) for other in places if other != place}
        if any(fit.score >= MESHED and not fit.links for fit in fits.values()):
            poses[place] = _amid(board, place, poses)
    return list(poses.values())


def _amid(board: Board, place: int, poses: dict[int, Floats]) -> Floats:
    kind, _, _, _, pivot = board.places[place]
    if pivot is None:
        return poses[place]
    others = [
        (board.couplings[board.places[other].kind, kind], inverse(pose))
        for other, pose in poses.items()
        if other != place and board.fit(place, other).score
    ]

    def at(angle: float) -> Floats:
        return poses[place] @ pivot @ turn(angle) @ inverse(pivot)

    def clear(angle: float) -> bool:
        return not any(coupling.judge(back @ at(angle)).overlaps for coupling, back in others)

    ahead, behind = ([0.0, *takewhile(clear, way * _PLAY)][-1] for way in (1, -1))
    return at((ahead + behind) / 2)
