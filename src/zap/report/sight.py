"""Quick answers on where the parts are, and which of them hide a point from the viewer."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import product

import numpy as np

from zap.arrays import Bools, Floats, cross, norm, thinned, unit
from zap.assembly.model import Assembly, Mesh
from zap.assembly.pose import IDENTITY, Pose
from zap.geometry.axes import dominant_axes, natural_frame
from zap.geometry.surface import Surface

SAMPLES = 10  # points on each part
_CLOUD = 1500
_AXES = unit(np.array(list(product((-1.0, 0.0, 1.0), repeat=3)))[14:])


class Sketch:
    """A few points that stand for a mesh, in its own frame."""

    def __init__(self, mesh: Mesh) -> None:
        self._mesh = mesh
        self.surface = Surface(mesh.vertices, mesh.faces, closed=False)
        reach = _AXES @ mesh.vertices.T
        self.extremes: Floats = mesh.vertices[np.r_[reach.argmin(axis=1), reach.argmax(axis=1)]]
        self.centre: Floats = (self.extremes.min(axis=0) + self.extremes.max(axis=0)) / 2
        self.radius = float(norm(self.extremes - self.centre).max())

    @cached_property
    def cloud(self) -> Floats:
        vertices = self._mesh.vertices
        return np.vstack([self.extremes, vertices[thinned(np.arange(len(vertices)), _CLOUD)]])

    @cached_property
    def coarse(self) -> Surface:
        """Enough of its triangles to tell where its surface is."""
        faces = self._mesh.faces
        return Surface(self._mesh.vertices, faces[thinned(np.arange(len(faces)), 4000)], False)

    @cached_property
    def axes(self) -> Floats:
        """Rows, square with its faces: from its longest way to its shortest."""
        surface = self.coarse
        found, _ = dominant_axes(surface.normals, surface.areas, 12)
        axes = natural_frame(np.vstack([found[norm(found) > 0.5], np.eye(3)]))
        long, _, short = axes[np.argsort(-np.ptp(self.cloud @ axes.T, axis=0).round(6))]
        return np.array([long, cross(short, long), short])

    @cached_property
    def samples(self) -> Floats:
        """Spread over the surface by area."""
        shares = np.cumsum(self.coarse.areas)
        chosen = np.searchsorted(shares, (np.arange(SAMPLES) + 0.5) / SAMPLES * shares[-1])
        samples: Floats = self.coarse.centres[chosen]
        return samples


class Sight:
    """Points are in the assembly frame."""

    def __init__(self, assembly: Assembly) -> None:
        self.parts = {part.name: part for part in assembly.parts}
        sketches = {mesh: Sketch(mesh) for mesh in {part.mesh for part in assembly.parts}}
        self.sketches = {part.name: sketches[part.mesh] for part in assembly.parts}
        self._extremes = {
            name: part.pose.apply(self.sketches[name].extremes) for name, part in self.parts.items()
        }
        self._centres = {
            name: part.pose.apply(self.sketches[name].centre) for name, part in self.parts.items()
        }

    def extremes(self, names: Iterable[str], moved: Mapping[str, Pose] | None = None) -> Floats:
        moved = moved or {}
        found = self._extremes
        return np.vstack([moved[n].apply(found[n]) if n in moved else found[n] for n in names])

    def samples(self, name: str) -> Floats:
        return self.parts[name].pose.apply(self.sketches[name].samples)

    def cloud(self, name: str) -> Floats:
        return self.parts[name].pose.apply(self.sketches[name].cloud)

    def length(self, name: str) -> float:
        """Across its flats rather than its corners."""
        sketch = self.sketches[name]
        return float(np.ptp(sketch.cloud @ sketch.axes[0]))

    def largest(self, names: Iterable[str]) -> str:
        return max(names, key=lambda name: (round(self.sketches[name].radius, 6), name))

    def ball(self, names: Iterable[str]) -> tuple[Floats, float]:
        """The centre and the radius of a ball round these parts."""
        names = list(names)
        if len(names) == 1:
            return self._centres[names[0]], self.sketches[names[0]].radius
        points = self.extremes(names)
        centre = (points.min(axis=0) + points.max(axis=0)) / 2
        return centre, float(norm(points - centre).max())

    def balls(self, names: list[str], moved: Mapping[str, Pose]) -> tuple[Floats, Floats]:
        """One round each part, with a little to spare."""
        found = self._centres
        centres = np.array([moved[n].apply(found[n]) if n in moved else found[n] for n in names])
        return centres, 1.1 * np.array([self.sketches[name].radius for name in names])

    def hiding(
        self, names: list[str], moved: Mapping[str, Pose], points: Floats, eyes: Floats
    ) -> Bools:
        """For each part, eye and point: whether the part is between the two."""
        centres, radii = self.balls(names, moved)
        offsets = centres[:, None] - points
        ahead = (offsets @ eyes.T).transpose(0, 2, 1)
        aside = (offsets**2).sum(axis=2)[:, None] - np.maximum(ahead, 0) ** 2
        hidden: Bools = aside < radii[:, None, None] ** 2
        for index in np.flatnonzero(hidden.any(axis=(1, 2))):
            name, (eye, point) = names[index], np.nonzero(hidden[index])
            pose = self.parts[name].pose
            pose = moved[name] @ pose if moved.get(name, IDENTITY) != IDENTITY else pose
            turn = pose.rotation
            rays = (points[point] - pose.position) @ turn, eyes[eye] @ turn
            hidden[index, eye, point] = np.isfinite(self.sketches[name].surface.cast(*rays))
        return hidden
