"""A mesh as a camera sees it: depths, normals and the silhouette."""

from functools import cached_property, lru_cache

import numpy as np

from zap.arrays import Floats, cross, dot, norm, unit
from zap.assembly.model import Mesh
from zap.geometry.samples import opposite_faces
from zap.geometry.surface import Surface

_OUTLINE_POINTS = 240
_CLEAR = 0.0002  # how far beside an edge a ray must miss the part, for the edge to be outline


class ViewedMesh(Surface):
    """A mesh that cameras look at. Rays are in the mesh's own frame."""

    def hits(self, origins: Floats, rays: Floats) -> tuple[Floats, Floats]:
        """How many ray lengths away each ray meets the surface (or inf), and the normal there."""
        starts = np.empty(rays.shape, np.float32)
        starts[...] = self._local(origins)
        directions = rays.astype(np.float32, order="C")
        found = self._scene.run(starts.reshape(-1, 3), directions.reshape(-1, 3), output=1)
        faces = found["primID"].reshape(rays.shape[:-1])
        lengths = np.where(faces >= 0, found["tfar"].reshape(faces.shape) * self._unit, np.inf)
        return lengths, self.normals.take(faces, axis=0)

    def outline(self, eye: Floats) -> Floats:
        """Points spread evenly along the silhouette, with that of through-holes."""
        starts, steps, inner, faces = self._edges
        facing = self.normals @ eye > self._offsets
        rim = np.flatnonzero((facing[faces[0]] != facing[faces[1]]) | (faces[1] < 0))
        sideways = cross(steps[rim], unit(starts[rim] - eye))
        lengths = np.r_[0, np.cumsum(norm(sideways))]
        marks = (np.arange(_OUTLINE_POINTS) + 0.5) * lengths[-1] / _OUTLINE_POINTS
        edge, along = np.divmod(np.interp(marks, lengths, np.arange(len(lengths))), 1)
        chosen = edge.astype(int)
        points = starts[rim[chosen]] + along[:, None] * steps[rim[chosen]]
        outward = unit(sideways[chosen])
        outward *= np.sign(dot(outward, points - inner[rim[chosen]]))[:, None]
        outline: Floats = points[np.isinf(self.hits(eye, points + _CLEAR * outward - eye)[0])]
        return outline

    @cached_property
    def _offsets(self) -> Floats:
        return dot(self.normals, self.centres)

    @cached_property
    def _edges(self) -> tuple[Floats, Floats, Floats, Floats]:
        """Each edge that is not flat: its start, its vector, a point beside it, and its faces."""
        own, other = np.arange(self.faces.size) // 3, opposite_faces(self.faces).ravel()
        bent = (other < 0) | (
            (own < other) & (dot(self.normals[own], self.normals[other]) < 0.9999)
        )
        starts = self.triangles.reshape(-1, 3)
        steps = np.roll(self.triangles, -1, axis=1).reshape(-1, 3) - starts
        return starts[bent], steps[bent], self.centres[own[bent]], np.array([own, other])[:, bent]


@lru_cache(maxsize=512)
def viewed_mesh(mesh: Mesh) -> ViewedMesh:
    return ViewedMesh(mesh.vertices, mesh.faces, closed=False)
