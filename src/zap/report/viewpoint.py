"""Chooses the side from which new parts and their seats show best, and what to see through."""

from collections.abc import Iterable, Sequence

import numpy as np

from zap.arrays import Bools, Floats
from zap.report.bench import EYES
from zap.report.sight import SAMPLES, Sight
from zap.report.spread import Move, displacements

_ENOUGH = 0.65  # of a new part's surface: with less in sight, what hides it is ghosted


def best_eye(
    moves: Sequence[Move], work: Iterable[str], sight: Sight, bench: Floats, last: Floats
) -> Floats:
    """In the bench's frame. It stays at `last` unless another side is clearly better."""
    eyes = EYES @ bench
    shown = ~_hiding(moves, work, sight, eyes)[1].any(axis=0)
    parts, seats = shown[..., :SAMPLES].mean(axis=2), shown[..., SAMPLES:].mean(axis=2)
    facing = eyes @ np.array([move.way for move in moves]).T
    long_arrows = np.minimum(1 - facing**2, 0.45)
    each = parts + seats + 2 * long_arrows + 0.4 * (facing > 0.2)
    score = 0.7 * each.mean(axis=1) + 0.3 * each.min(axis=1)
    usual = -0.4 * np.abs(EYES[:, 2] - EYES[0, 2]).clip(max=0.6) - 0.15 * (EYES[:, 2] < 0)
    best: Floats = EYES[(score + usual + 0.22 * EYES @ last).round(6).argmax()]
    return best


def ghosts_for(
    moves: Sequence[Move], work: Iterable[str], sight: Sight, eye: Floats
) -> frozenset[str]:
    """`eye` is in the assembly frame. A new part is ghosted only if it hides another."""
    names, hiding = _hiding(moves, work, sight, eye[None])
    parts, seats = hiding[:, 0, :, :SAMPLES], hiding[:, 0, :, SAMPLES:]
    shown = 1 - parts.any(axis=0).mean(axis=1)
    covers = (parts.mean(axis=2) > 0.15) | (parts.any(axis=2) & (shown < 0.3))
    old = ~np.isin(names, list(displacements(moves)))
    hides_old = (covers & (shown < _ENOUGH)) | seats[:, :, -1]
    hides_new = covers & (shown < 0.3)
    ghosts = np.where(old, hides_old.any(axis=1), hides_new.any(axis=1))
    return frozenset(name for name, ghost in zip(names, ghosts, strict=True) if ghost)


def _hiding(
    moves: Sequence[Move], work: Iterable[str], sight: Sight, eyes: Floats
) -> tuple[list[str], Bools]:
    """The parts, and for each part, eye, move and point of that move whether it is in the way."""
    moved = displacements(moves)
    names = sorted({*work, *moved})
    points = np.array([_telling_points(move, sight) for move in moves])
    hiding = sight.hiding(names, moved, points.reshape(-1, 3), eyes)
    hiding = hiding.reshape(len(names), len(eyes), *points.shape[:2])
    others = np.array([[name not in move.join.moving for move in moves] for name in names])
    return names, hiding & others[:, None, :, None]


def _telling_points(move: Move, sight: Sight) -> Floats:
    """Its surface, and then two points on the way to its seat."""
    before, end = move.arrow[-2:]
    seat = [(before + end) / 2, end + 0.12 * (before - end)]
    return np.vstack([move.pose.apply(sight.samples(sight.largest(move.join.moving))), seat])
