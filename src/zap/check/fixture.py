"""Whether a fixture can clamp the part that a step builds on."""

from collections.abc import Iterator

import numpy as np

from zap.arrays import Bools, Floats, as_vector, cross, unit
from zap.assembly.limits import SMALL_KINDS
from zap.assembly.plan import Join
from zap.check.piece import Piece
from zap.check.probes import on_faces
from zap.check.result import Fault
from zap.check.scene import Scene

_JAW = 3  # contact gaps: less room than this over a face is only a clearance
_EACH_WAY, _MOST = 60, 600  # probes with one normal, and in all
_OPPOSED = -0.1  # the cosine between two faces that jaws can close on


class Fixture:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._views: dict[str, _View] = {}

    def faults(self, join: Join) -> Iterator[Fault]:
        scene, name = self._scene, join.step.onto
        if name == scene.plan.assembly.base:
            return
        piece = scene.pieces[name]
        kinds = {each.part.kind for each in scene.group(join.still)}
        if name not in self._views:
            self._views[name] = _View(piece, _JAW * scene.gap(piece), 2 * scene.size)
        if piece.part.kind in SMALL_KINDS and not kinds.issubset(SMALL_KINDS):
            reason = f"{name!r} is clamped, but a fixture takes no {piece.part.kind}"
        elif not self._views[name].is_clampable(scene.group(join.moving | join.still)):
            reason = f"{name!r} is clamped, but is buried in the work"
        else:
            return
        yield Fault("onto", reason, (name,), point=as_vector(piece.centre))


class _View:
    """Which ways are open from a part's faces, as the work grows round it."""

    def __init__(self, piece: Piece, jaw: float, far: float) -> None:
        probes = on_faces(piece.surface, 4000).on(piece)
        # Every way that it faces is tried, however little area a sheet's edges have.
        probes = probes[np.random.default_rng(0).permutation(len(probes.points))]
        bins = np.rint(probes.normals * 2) @ [1, 10, 100]
        chosen = [np.flatnonzero(bins == each)[:_EACH_WAY] for each in np.unique(bins)]
        probes = probes[np.sort(np.concatenate(chosen))[:_MOST]]
        normals = probes.normals
        first = unit(cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)]))
        second = cross(normals, first)
        self._rays: Floats = np.stack(
            [jaw * normals, *(far * (normals + d) for d in (0, first, -first, second, -second))]
        )
        self._piece, self._probes = piece, probes
        self._open: Bools = np.ones(self._rays.shape[:2], bool)
        self._seen: set[Piece] = set()

    def is_clampable(self, work: list[Piece]) -> bool:
        for piece in set(work) - self._seen:
            lift = piece.tolerance * (0.5 if piece is self._piece else -0.5)
            starts = self._probes.points + lift * self._probes.normals
            if piece is not self._piece:
                self._open[0] &= ~piece.contains(starts)
            way, probe = np.nonzero(self._open & self._open[0])
            ends = starts[probe] + self._rays[way, probe]
            self._open[way, probe] = piece.cast(starts[probe], ends)[1] < 0
            self._seen.add(piece)
        exposed = self._probes.normals[self._open[0] & self._open[1:].any(axis=0)]
        return any((exposed @ normal).min() < _OPPOSED for normal in exposed)
