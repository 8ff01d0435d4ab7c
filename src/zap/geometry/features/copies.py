"""Recognise exact, moved copies of a mesh in far less time than measuring them takes."""

from itertools import islice

import numpy as np
from scipy.spatial import KDTree

from zap.arrays import Floats, cross, norm, unit
from zap.assembly.model import Mesh
from zap.assembly.pose import IDENTITY, Pose
from zap.geometry.axes import frame_towards

_NOISE = 1e-4  # of the radius
_TRIES = 16


class Corners:
    """A mesh's vertices about their mean, in whatever order."""

    def __init__(self, mesh: Mesh) -> None:
        self._mesh = mesh
        self._mean = mesh.vertices.mean(axis=0)
        self._points = mesh.vertices - self._mean
        self._radii = norm(self._points)
        self._profile = np.sort(self._radii)

    def onto(self, other: "Corners") -> Pose | None:
        """The pose that moves these vertices onto the other's, if their surfaces are alike too."""
        if other is self:
            return IDENTITY
        noise = _NOISE * self._profile[-1]
        if (
            self._profile.shape != other._profile.shape
            or np.abs(self._profile - other._profile).max() > noise
            or abs(self._area() / other._area() - 1) > _NOISE
        ):
            return None
        far = self._points[np.argmax(self._radii)]
        wide = self._points[np.argmax(norm(cross(self._points, far)))]
        tree = KDTree(other._points, balanced_tree=False)
        wides = other._at_radius(wide, noise)
        guesses = (
            frame_towards(unit(first), second).T @ frame_towards(unit(far), wide)
            for first in other._at_radius(far, noise)
            for second in wides[np.abs(norm(wides - first) - norm(wide - far)) < noise]
        )
        for turn in islice(guesses, _TRIES):
            if np.isfinite(tree.query(self._points @ turn.T, distance_upper_bound=noise)[0]).all():
                matrix = np.eye(4)
                matrix[:3, :3], matrix[:3, 3] = turn, other._mean - turn @ self._mean
                return Pose.from_matrix(matrix)
        return None

    def _at_radius(self, like: Floats, noise: float) -> Floats:
        """The vertices as far out as `like`, the best match first."""
        miss = np.abs(self._radii - norm(like))
        near = np.flatnonzero(miss < noise)
        points: Floats = self._points[near[np.argsort(miss[near])]]
        return points

    def _area(self) -> float:
        a, b, c = self._points.take(self._mesh.faces.T, axis=0)
        return float(norm(cross(b - a, c - a)).sum())
