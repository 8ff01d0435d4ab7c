"""What orders wholes that fit equally well. It never makes one of them certain."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from zap.arrays import norm
from zap.loose.board import Board
from zap.loose.ports import moved

SYMMETRY, SPREAD = 0.1, 0.05  # for each part
_MIRRORS = np.array(list(product((1, -1), repeat=3)))[1:]


def taste(board: Board, places: Sequence[int]) -> float:
    """Designers put identical parts in symmetric places, and as far apart as they can."""
    chosen = [board.places[place] for place in places]
    kinds = np.array([place.kind for place in chosen])
    centres = np.array([moved(p.pose, board.pieces[p.kind].centroid) for p in chosen])
    scale, alike = board.pieces[0].scale, kinds[:, None] == kinds
    images = centres * _MIRRORS[:, None]  # in the root's own planes
    misses = np.where(alike, norm(images[:, :, None] - centres), np.inf).min(axis=2)
    symmetry = np.exp(-misses / (0.0137 * scale)).mean()
    spread = (norm(centres[:, None] - centres) * alike).sum() / alike.sum() / scale
    return len(places) * float(SYMMETRY * symmetry + SPREAD * spread)
