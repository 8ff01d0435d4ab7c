"""Weaker evidence, for parts that no hole, shaft, tenon or slot has placed."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.spatial import ConvexHull

from zap.geometry.features import Feature
from zap.loose.piece import Piece
from zap.loose.ports import Port, turn


def widen(pieces: list[Piece], strays: set[Piece]) -> None:
    """A stray may lie in a recess or slot by its whole outline, or butt on a face like its own."""
    for piece in pieces:
        piece.slots += [slot for port in piece.prisms for slot in _as_slots(port, piece)]
        if piece in strays:
            piece.stray = True
            piece.prisms += _silhouettes(piece)


def _silhouettes(piece: Piece) -> Iterator[Port]:
    """The part as a tenon, seen along each of its axes. Overlap judges what the hull hides."""
    for x, y, z in (np.roll(np.eye(3), -first, axis=0) for first in range(3)):
        seen = piece.mesh.vertices @ np.column_stack([x, y])
        outline = tuple(map(tuple, seen[ConvexHull(seen).vertices]))
        length, width, depth = 2 * np.array([x, y, z]) @ piece.half
        origin, axis, across = tuple(z * depth / 2), tuple(z), tuple(x)
        whole = Feature(
            "tenon", origin, axis, across, length, width, depth, None, ("", ""), outline
        )
        yield Port.of(whole)


def _as_slots(port: Port, piece: Piece) -> Iterator[Port]:
    """A part may fill a large recess one way only, as each of two drawers does."""
    if port.kind == "pocket" and port.width > 0.37 * piece.half[1]:
        for end in port.ends:
            slot = replace(end, kind="slot", through=False, outline=np.zeros((0, 2)))
            yield slot
            yield replace(
                slot, frame=end.frame @ turn(math.pi / 2), length=end.width, width=end.length
            )
