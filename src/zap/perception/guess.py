"""A mesh lying on the table at some pose."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from zap.arrays import Floats
from zap.assembly.model import Mesh
from zap.cell.resting import body_of
from zap.geometry.symmetry import symmetry_of
from zap.perception.viewed import ViewedMesh, viewed_mesh

SAME_PLACE, SAME_ANGLE = 0.001, math.radians(2)  # poses nearer than this count as one


class Guess(NamedTuple):
    mesh: Mesh
    matrix: Floats

    @property
    def shape(self) -> ViewedMesh:
        return viewed_mesh(self.mesh)

    @property
    def center(self) -> Floats:
        """Of mass."""
        return np.asarray(self.matrix[:3, :3] @ body_of(self.mesh).center + self.matrix[:3, 3])

    def moved(self, turn: Rotation, x: float = 0.0, y: float = 0.0) -> "Guess":
        """Turned about its centre of mass, slid along the table, and touching it again."""
        body, center, matrix = body_of(self.mesh), self.center, np.eye(4)
        matrix[:3, :3] = turn.as_matrix() @ self.matrix[:3, :3]
        height = (body.corners @ -matrix[2, :3]).max()
        matrix[:3, 3] = (center[0] + x, center[1] + y, height) - matrix[:3, :3] @ body.center
        return Guess(self.mesh, matrix)

    def yawed(self, yaw: float, x: float = 0.0, y: float = 0.0) -> "Guess":
        return self.moved(Rotation.from_rotvec((0, 0, yaw)), x, y)

    def is_among(self, others: Iterable["Guess"], scale: float = 1.0) -> bool:
        """Is one of them the same mesh in the same place, up to symmetry?"""
        symmetry = symmetry_of(self.mesh)
        errors = (symmetry.matrix_error(self.matrix, m) for mesh, m in others if mesh is self.mesh)
        return any(d <= scale * SAME_PLACE and a <= scale * SAME_ANGLE for d, a in errors)


def distinct(guesses: Iterable[Guess], scale: float = 1.0, most: float = math.inf) -> list[Guess]:
    """The first of each group of guesses that count as one."""
    kept: list[Guess] = []
    for guess in guesses:
        if len(kept) < most and not guess.is_among(kept, scale):
            kept.append(guess)
    return kept
