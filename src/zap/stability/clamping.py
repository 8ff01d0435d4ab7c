"""Whether a fixture can get hold of a part, with the rest of the work round it."""

from functools import cache
from typing import NamedTuple

import numpy as np

from zap.arrays import Bools, Floats
from zap.geometry.samples import on_faces
from zap.product.solids import Solids
from zap.stability.supports import flags

_POINTS = 120
_JAW = 0.02  # of the surface, on each of two opposite sides
_OPEN = 0.3  # of the surface: so much lets a nest hold it, whichever way it faces


class _Exposure(NamedTuple):
    normals: Floats
    hidden: Bools  # for each point of the surface and each part, whether that part is over it


class Clamping:
    def __init__(self, solids: Solids) -> None:
        self._solids = solids
        self._exposure = cache(self._find_exposure)
        self.reaches = cache(self._reaches)

    def _reaches(self, part: int, work: int) -> bool:
        """Whether enough of the part shows on the outside of `work`."""
        normals, hidden = self._exposure(part)
        free = normals[~hidden[:, flags(work & ~(1 << part), len(self._solids))[:-1]].any(axis=1)]
        opposite = (free @ free.T < -0.5).sum(axis=1) >= _JAW * len(normals)
        return len(free) >= _OPEN * len(normals) or opposite.sum() >= 2 * _JAW * len(normals)

    def _find_exposure(self, part: int) -> _Exposure:
        solid = self._solids[part]
        points, faces = on_faces(solid.surface, float(np.sqrt(solid.surface.areas.sum() / _POINTS)))
        normals = solid.surface.normals[faces]
        outer = np.isinf(solid.surface.cast(points + solid.tolerance * normals, normals))
        points, normals = (points - solid.tolerance * normals)[outer], normals[outer]
        hidden = [np.isfinite(other.eroded.cast(points, normals)) for other in self._solids.all]
        return _Exposure(normals, np.array(hidden).T)
