"""What is worked out once about a mesh, so that it can be compared with images at any pose."""

import math
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from zap.arrays import Floats, cross, dot, frame, norm, unit
from zap.assembly.model import Mesh
from zap.cell.resting import body_of, resting_directions
from zap.geometry.samples import opposite_faces
from zap.geometry.surface import Surface
from zap.geometry.symmetry import Symmetry, symmetry_of

YAWS = np.radians(np.arange(0, 360, 2))
COMPASS = np.array([np.cos(YAWS), np.sin(YAWS)])
_TIP_SLACK = 0.003
_REST_SPACING = math.radians(9)  # between the tries of a part that can roll
_OUTLINE_POINTS = 240
_CLEAR = 0.0002  # how far beside an edge a ray must miss the part, for the edge to be outline


class Rest(NamedTuple):
    """One way of lying on the table, at yaw zero."""

    down: Floats
    height: float
    reach: Floats  # from the centre of mass, in each direction of the compass
    yaws: int  # how many of YAWS differ, given the part's symmetry


class Shape(Surface):
    """A mesh that cameras look at. Eyes and rays are in the mesh's own frame."""

    def hits(self, eyes: Floats, rays: Floats) -> tuple[Floats, Floats]:
        """How many ray lengths away each ray meets the surface (or inf), and the normal there."""
        origins = np.empty(rays.shape, np.float32)
        origins[...] = self._local(eyes)
        directions = rays.astype(np.float32, order="C")
        found = self._scene.run(origins.reshape(-1, 3), directions.reshape(-1, 3), output=1)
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
def shape_of(mesh: Mesh) -> Shape:
    return Shape(mesh.vertices, mesh.faces, closed=False)


@lru_cache(maxsize=512)
def downs_of(mesh: Mesh) -> Floats:
    return resting_directions(mesh, _TIP_SLACK)


@lru_cache(maxsize=512)
def rests_of(mesh: Mesh) -> list[Rest]:
    """The ways of lying that differ clearly, even after symmetry."""
    symmetry, corners = symmetry_of(mesh), body_of(mesh).corners
    rests, left = [], downs_of(mesh)
    while len(left):
        down = left[0]
        left = left[_angles(symmetry, left, down).min(axis=1) > _REST_SPACING]
        level = corners @ frame(-down).T
        reach = (level[:, :2] @ COMPASS).max(axis=0)
        rests.append(Rest(down, float(np.ptp(level[:, 2])), reach, _distinct_yaws(symmetry, down)))
    return rests


def _angles(symmetry: Symmetry, directions: Floats, other: Floats) -> Floats:
    """From each direction to each of the symmetric images of `other`."""
    images = symmetry.rotations @ other
    if symmetry.spherical:
        return np.zeros((len(directions), 1))
    if symmetry.axis is None:
        return np.asarray(np.arccos(np.clip(directions @ images.T, -1, 1)))
    ours, theirs = (np.arccos(np.clip(v @ symmetry.axis, -1, 1)) for v in (directions, images))
    return np.asarray(np.abs(ours[:, None] - theirs))


def _distinct_yaws(symmetry: Symmetry, down: Floats) -> int:
    if symmetry.spherical or (symmetry.axis is not None and abs(symmetry.axis @ down) > 0.999):
        return 1
    return math.ceil(len(YAWS) / max(1, np.sum(_angles(symmetry, down[None], down) < 0.01)))
