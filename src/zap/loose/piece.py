"""One kind of part of a kit, in its canonical frame, and how two of them meet."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from zap.arrays import Bools, Floats, Ints, dot, norm, thinned
from zap.assembly.model import Mesh, Part
from zap.deadline import Deadline
from zap.geometry.features import Shape as Measurements
from zap.geometry.features import measure
from zap.geometry.features.feature import steps
from zap.geometry.samples import on_faces, opposite_faces, sample
from zap.geometry.symmetry import Kind, identical_parts, symmetry_of
from zap.loose.fasteners import Fastener, oversize_fastener
from zap.loose.ports import FLIP, Port, inverse, moved
from zap.perception.viewed import ViewedMesh

SLACK = 0.00173  # of the longest part: an overlap this shallow is only faceting or a press fit
MAX_PORTS = 48  # of each kind of feature on one part, the largest first
_SAMPLES = 1200
_TOUCH = 0.00062  # metres: faces this close count as seated
_ENGRAVING, _SHEET = 0.0023, 0.00137  # metres: the deepest lettering, and the thinnest sheet
_ASKEW = np.array([[0.93, 0.31, 0.17], [-0.23, 0.71, 0.11], [0.07, -0.41, 0.53]])

Band = tuple[float, float] | None


class InnerPoints(NamedTuple):
    """Points that are `slack` deep in a part, so that none is inside a part that it touches."""

    points: Floats
    normals: Floats
    shares: Floats  # of the surface


class Meeting(NamedTuple):
    inside: float  # the share of a part's probes that are in the other
    touching: Ints  # those that face it closely


class Piece:
    def __init__(
        self, kind: Kind, measured: Measurements, scale: float, fastener: Fastener | None
    ) -> None:
        """`scale` is the length of the kit's longest part."""
        self.names = tuple(kind.members)
        # Each takes a member's mesh to the canonical frame.
        self.frames = {n: inverse((p @ measured.frame).matrix) for n, p in kind.members.items()}
        self.mesh = Mesh(measured.frame.inverse().apply(kind.mesh.vertices), kind.mesh.faces)
        self.symmetry = symmetry_of(self.mesh)
        self.mesh = fastener.thinned(self.mesh) if fastener else self.mesh
        self.is_insert = bool(fastener and fastener.bore)
        self.stray = False  # its features alone have not placed it
        self.surface = ViewedMesh(self.mesh.vertices, self.mesh.faces, closed=False)
        self.half, self.centroid = np.array(measured.size) / 2, np.array(measured.centroid)
        self.area, self.bulk = float(self.surface.areas.sum()), float(np.prod(measured.size))
        self.scale, self.slack = scale, min(SLACK * scale, 0.21 * min(measured.size))
        self.touch = min(max(_TOUCH, self.slack), 0.0137 * scale)
        ports = [Port.of(f) for f in measured.features if f.width > 2 * SLACK * scale]
        ports = [port for port in ports if not _is_ornament(port, max(measured.size))]
        shafts = _of_kinds(ports, "shaft")
        ports += filter(None, (shaft.threaded(self.mesh.vertices) for shaft in shafts))
        ports = fastener.among(ports) if fastener else ports
        self.prisms = _of_kinds(ports, "hole", "pocket", "shaft", "tenon")
        self.slots, self.flats = _of_kinds(ports, "slot"), _of_kinds(ports, "flat")

    @cached_property
    def probes(self) -> InnerPoints:
        surface, spacing = self.surface, np.sqrt(self.area / _SAMPLES)
        even = on_faces(surface, spacing)
        # Tips and teeth have little area, but they are what hits first.
        edges = sample(surface, opposite_faces(surface.faces), spacing, 1.1 * self.slack)
        some = thinned(np.arange(len(edges.faces)), _SAMPLES)
        normals = surface.normals[np.concatenate([even.faces, edges.faces[some]])]
        points = np.vstack([even.points, edges.points[some]]) - self.slack * normals
        shares = (np.arange(len(points)) < len(even.faces)) / len(even.faces)
        deep = surface.nearest(points).distance > 0.83 * self.slack
        deep &= dot(surface.hits(points, normals)[1], normals) > 0  # and not through a thin wall
        return InnerPoints(points[deep], normals[deep], shares[deep])

    def near(self, points: Floats) -> Bools:
        within = np.abs(points) < self.half + 2 * self.touch
        near: Bools = within[:, 0] & within[:, 1] & within[:, 2]
        return near

    def keys(self, poses: Floats) -> list[bytes]:
        """For a stack of poses, keys that are equal where the piece looks the same."""
        symmetry = self.symmetry
        centres = poses[:, :3, :3] @ symmetry.center + poses[:, :3, 3]
        turns = poses[:, None, :3, :3] @ symmetry.rotations
        if symmetry.axis is not None:
            turns = turns @ np.outer(symmetry.axis, _ASKEW[0])
        chosen = turns[np.arange(len(poses)), (turns * _ASKEW).sum(axis=(2, 3)).argmax(axis=1)]
        rows = np.hstack([centres / (2 * SLACK * self.scale), chosen.reshape(-1, 9) * 50])
        return [row.tobytes() for row in steps(rows, 1.0).astype(np.int32)]

    def is_round(self, point: Floats, axis: Floats, tolerance: float) -> bool:
        """Whether turning about that line leaves the surface within `tolerance` of itself."""
        turns = Rotation.from_rotvec(np.outer([0.52, 1.37, 2.71], axis)).as_matrix()
        points = ((self.landmarks - point) @ turns + point).reshape(-1, 3)
        return self.covers(points, tolerance)

    def is_balanced(self, point: Floats, axis: Floats) -> bool:
        """Whether both the middle of its box and its centroid are on that line, as a bolt's are."""
        arms = np.array([self.centroid, np.zeros(3)]) - point
        return bool(norm(arms - np.outer(arms @ axis, axis)).max() < 0.0137 * norm(self.half))

    @cached_property
    def is_nut(self) -> bool:
        """Whether it is a ring with flats for a spanner, and little more."""
        holes = [port for port in self.prisms if port.kind == "hole"]
        if len(holes) != 1 or not holes[0].through or self.symmetry.axis is not None:
            return False
        small = 2 * self.half.max() < 2.71 * holes[0].length
        return bool(small and len(self.symmetry.rotations) > 1 and self.is_about(holes[0]))

    def is_about(self, port: Port) -> bool:
        return self.is_balanced(port.frame[:3, 3], port.frame[:3, 2])

    def count(self, port: Port) -> int:
        """How many of its features are like this one."""
        return sum(port.is_like(other, self.slack) for other in self.prisms)

    @cached_property
    def landmarks(self) -> Floats:
        """Points of the surface, on its large faces and on its small features alike."""
        even, corners = on_faces(self.surface, np.sqrt(self.area / _SAMPLES)), self.mesh.vertices
        return np.vstack([even.points, corners[thinned(np.arange(len(corners)), _SAMPLES)]])

    def covers(self, points: Floats, tolerance: float) -> bool:
        """Whether all the points are that near the surface. A few of them show most misses."""
        batches = (self.surface.nearest(some).distance for some in (points[::61], points))
        return all(distances.max() <= tolerance for distances in batches)


def pieces_of(parts: Sequence[Part], deadline: Deadline) -> list[Piece]:
    """The bulkiest first, so that neither names nor the order of the files matter."""
    measured = []
    for kind in identical_parts(parts):
        deadline.check()
        measured.append((kind, measure(kind.mesh)))
    scale = max(max(shape.size) for _, shape in measured)
    holes = [f for _, shape in measured for f in shape.features if f.kind == "hole"]
    named, pieces = {part.name: part for part in parts}, []
    for kind, shape in measured:
        deadline.check()
        first = named[next(iter(kind.members))]
        others = [hole for hole in holes if hole not in shape.features]
        fastener = oversize_fastener(first, shape.frame.inverse(), others)
        pieces.append(Piece(kind, shape, scale, fastener))
    return sorted(pieces, key=lambda piece: (-float(f"{piece.bulk:.4g}"), -piece.area))


def meeting(own: Piece, other: Piece, pose: Floats) -> Meeting:
    """How `own` meets `other`, at `pose` in its frame."""
    points = moved(pose, own.probes.points)
    near = np.flatnonzero(other.near(points))
    if not len(near):
        return Meeting(0.0, near)
    normals = own.probes.normals[near] @ pose[:3, :3].T
    distances, facing = other.surface.hits(points[near], normals)
    cosines = dot(facing, normals)
    inside = np.count_nonzero(np.isfinite(distances) & (cosines > 0))
    touching = (distances < own.slack + own.touch) & (cosines < -0.9)
    return Meeting(inside / len(points), near[touching])


def travel(still: Piece, moving: Piece, pose: Floats, way: Floats, thread: Band = None) -> float:
    """How far `moving` can slide along the z of the frame `way` before it bears on `still`.

    It may be inf. A thread, between two radii from that axis, does not stop it.
    """
    back = inverse(pose)
    ahead = _reach(moving, still, pose, way, thread)
    return min(ahead, _reach(still, moving, back, back @ way @ FLIP, thread))


def _reach(own: Piece, other: Piece, pose: Floats, way: Floats, thread: Band) -> float:
    direction = way[:3, 2]
    leads = own.probes.normals @ (direction @ pose[:3, :3])
    points, leads = moved(pose, own.probes.points[leads > 0.1]), leads[leads > 0.1]
    if thread:
        radii = norm(moved(inverse(way), points)[:, :2])
        plain = (radii < thread[0]) | (radii > thread[1])
        points, leads = points[plain], leads[plain]
    if not len(points):
        return np.inf
    distances, _ = other.surface.hits(points, np.tile(direction, (len(points), 1)))
    return float((distances - own.slack / np.maximum(leads, 0.5)).min())  # the probes lie deep


def _is_ornament(port: Port, length: float) -> bool:
    """Lettering, and steps too low to locate anything."""
    engraved = port.kind in ("pocket", "slot") and not (port.through and port.depth > _SHEET)
    shallow = port.depth < min(_ENGRAVING, 0.027 * length)
    return port.kind != "flat" and (port.depth < 0.061 * port.width or (engraved and shallow))


def _of_kinds(ports: list[Port], *kinds: str) -> list[Port]:
    return [port for kind in kinds for port in [p for p in ports if p.kind == kind][:MAX_PORTS]]
