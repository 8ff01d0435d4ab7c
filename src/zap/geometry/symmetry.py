"""Which shapes are identical, which turns leave a shape unchanged, and poses up to those turns.

Only proper motions count, so mirror images differ. Surfaces match when they lie within about
0.5 % of the part's size of each other, which makes a finely faceted cylinder round.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy.spatial.transform import Rotation

from zap.arrays import Floats, dot, frame, unit
from zap.assembly.model import Mesh, Part
from zap.assembly.pose import IDENTITY, Pose
from zap.geometry.surface import Surface

TOLERANCE = 0.005  # of the geometric mean of a part's length and width
_DISTINCT = 0.03  # second moments that differ by this share give a trustworthy axis
_MAX_ORDER = 200
_ODD_ANGLES = np.array([0.41, 1.37, 2.71])  # no simple fraction of a turn


@dataclass(frozen=True, eq=False)
class Symmetry:
    """The turns about `center` that leave a mesh unchanged, in the mesh's own frame."""

    center: Floats  # the centroid of the surface
    rotations: Floats  # (n, 3, 3), the identity first
    axis: Floats | None = None  # any turn about this axis may be added to each of them
    spherical: bool = False  # every turn is a symmetry

    def poses(self, steps: int = 12) -> list[Pose]:
        """Every symmetry S, with `steps` turns about a continuous axis: `pose @ S` looks alike."""
        turns = self.rotations
        if self.axis is not None:
            spins = _about(self.axis, np.arange(steps) * math.tau / steps)
            turns = (turns[:, None] @ spins).reshape(-1, 3, 3)
        return [_motion(turn, self.center, self.center) for turn in turns]

    def nearest(self, pose: Pose, target: Pose) -> Pose:
        """Of the poses that look like `pose`, the one that is turned least from `target`."""
        turn = self._closest(pose.rotation.T @ target.rotation)
        return pose @ _motion(turn, self.center, self.center)

    def error(self, pose: Pose, target: Pose) -> tuple[float, float]:
        """The distance between the centres, and the least angle, from one pose to the other."""
        return self.matrix_error(pose.matrix, target.matrix)

    def matrix_error(self, pose: Floats, target: Floats) -> tuple[float, float]:
        """The same for 4 × 4 matrices."""
        wanted, apart = pose[:3, :3].T @ target[:3, :3], (pose - target)[:3]
        cosine = (np.sum(self._closest(wanted) * wanted) - 1) / 2
        distance = np.linalg.norm(apart[:, :3] @ self.center + apart[:, 3])
        return float(distance), math.acos(min(1.0, max(-1.0, cosine)))

    def _closest(self, wanted: Floats) -> Floats:
        if self.spherical:
            return wanted
        turns = self.rotations
        if self.axis is not None:
            basis = frame(self.axis)
            left = basis @ turns.transpose(0, 2, 1) @ wanted @ basis.T
            angles = np.arctan2(left[:, 1, 0] - left[:, 0, 1], left[:, 0, 0] + left[:, 1, 1])
            turns = turns @ _about(self.axis, angles)
        closest: Floats = turns[np.argmax(np.sum(turns * wanted, axis=(1, 2)))]
        return closest


@dataclass(frozen=True, eq=False)
class Kind:
    """Parts of one shape. `mesh` is the first member's; each pose moves it onto that member's."""

    mesh: Mesh
    members: dict[str, Pose]


def identical_parts(parts: Sequence[Part]) -> list[Kind]:
    """Group the parts by shape, in the order of their first appearance."""
    kinds: list[Kind] = []
    for part in parts:
        for kind in kinds:
            if (pose := congruence(kind.mesh, part.mesh)) is not None:
                kind.members[part.name] = pose
                break
        else:
            kinds.append(Kind(part.mesh, {part.name: IDENTITY}))
    return kinds


def congruence(mesh: Mesh, other: Mesh) -> Pose | None:
    """A pose that moves `mesh` onto `other`, or None if their shapes differ."""
    if mesh is other:
        return IDENTITY
    a, b = _shape(mesh), _shape(other)
    if abs(a.area / b.area - 1) > 0.02 or np.abs(a.spread - b.spread).max() > a.tolerance / 2:
        return None
    turn = next(_alignments(a, b, a.tolerance / 2), None)
    return None if turn is None else _motion(turn, a.center, b.center)


@lru_cache(maxsize=512)
def symmetry_of(mesh: Mesh) -> Symmetry:
    shape, identity = _shape(mesh), np.eye(3)[None]
    if all(shape.is_round(axis) for axis in np.eye(3)):
        return Symmetry(shape.center, identity, spherical=True)
    axis = shape.axes(shape)[0]
    found = _alignments(shape, shape, shape.tolerance)
    moves = np.array([np.eye(3), *(turn for turn in found if axis @ turn @ axis < 0.99)])
    if shape.is_round(axis):
        return Symmetry(shape.center, moves, axis)
    order = shape.order(axis)
    spins = _about(axis, np.arange(order) * math.tau / order)
    return Symmetry(shape.center, (moves[:, None] @ spins).reshape(-1, 3, 3))


class _Shape:
    """A mesh about its centroid, with its exact moments and points that probe all of it."""

    def __init__(self, mesh: Mesh) -> None:
        given = Surface(mesh.vertices, mesh.faces, closed=False)
        self.area = float(given.areas.sum())
        self.shares, self.normals = given.areas / self.area, given.normals
        self.center: Floats = self.shares @ given.centres
        self.surface = Surface(mesh.vertices - self.center, mesh.faces, closed=False)
        self.vertices, self.corners = self.surface.vertices, self.surface.triangles
        middles = (self.corners + np.roll(self.corners, 1, axis=1)) / 2  # exact for quadratics
        moments = np.einsum("f,fki,fkj->ij", self.shares / 3, middles, middles)
        self.tensors = [moments, (self.normals.T * self.shares) @ self.normals]
        self.spread = np.sqrt(np.abs(np.linalg.eigvalsh(moments)))
        # A uniform bar's length is √12 times its spread.
        self.tolerance = TOLERANCE * math.sqrt(12 * self.spread[1] * self.spread[2])

    @cached_property
    def probes(self) -> Floats:
        """Points chosen by area, and by triangle, since small features have many triangles."""
        random, count = np.random.default_rng(0), len(self.corners)
        faces = np.r_[random.choice(count, 500, p=self.shares), random.permutation(count)[:1000]]
        weights = random.dirichlet(np.ones(3), len(faces))
        inner = np.einsum("nk,nki->ni", weights, self.corners[faces])
        return np.vstack([inner, self.corners[faces[500:1000], 0]])

    def distances(self, points: Floats, turns: Floats) -> Floats:
        """How far from this surface each point is after each turn: (turns, points)."""
        moved = (points @ turns.transpose(0, 2, 1)).reshape(-1, 3)
        return self.surface.nearest(moved).distance.reshape(len(turns), -1)

    def covers(self, points: Floats, turn: Floats, tolerance: float) -> bool:
        batches = (points[::30], points)  # most wrong turns fail on the first few
        return all(self.distances(some, turn[None]).max() <= tolerance for some in batches)

    def polish(self, points: Floats, turn: Floats) -> Floats:
        """Adjust `turn` until the points lie on this surface."""
        for _ in range(3):
            moved = points @ turn.T
            _, faces, closest = self.surface.nearest(moved)
            normals = self.normals[faces]
            step = np.linalg.lstsq(np.cross(moved, normals), dot(closest - moved, normals), 1e-3)[0]
            turn = Rotation.from_rotvec(step).as_matrix() @ turn
        return turn

    def is_round(self, axis: Floats) -> bool:
        return all(self.covers(self.probes, t, self.tolerance) for t in _about(axis, _ODD_ANGLES))

    def witnesses(self, axis: Floats) -> Floats:
        """The few points that leave the surface furthest when it turns about `axis`."""
        some = self.probes[::3]
        departure = self.distances(some, _about(axis, _ODD_ANGLES)).sum(axis=0)
        witnesses: Floats = some[np.argsort(-departure)[:24:2]]
        return witnesses

    def order(self, axis: Floats) -> int:
        """The greatest number of equal turns about `axis` that each leave the shape unchanged."""
        orders = np.arange(_MAX_ORDER, 1, -1)
        witnesses = self.witnesses(axis)
        near = self.distances(witnesses, _about(axis, math.tau / orders)).max(axis=1)
        for order in orders[near <= self.tolerance]:
            turns = _about(axis, np.arange(1, order) * math.tau / order)
            if self.distances(witnesses, turns).max() <= self.tolerance and self.covers(
                self.probes, turns[0], self.tolerance
            ):
                return int(order)
        return 1

    def axes(self, like: "_Shape") -> Floats:
        """Every direction that could play the role which the first of them plays in `like`."""
        for theirs, ours in zip(like.tensors, self.tensors, strict=True):
            values = np.linalg.eigvalsh(theirs)
            gaps = np.diff(values) / values[2]
            if gaps.max() > _DISTINCT:
                axis = np.linalg.eigh(ours)[1][:, 2 * int(np.argmax(gaps))]
                return np.array([axis, -axis])
        # As even as a cube: the farthest corners serve instead.
        radii = np.linalg.norm(self.vertices, axis=1)
        order = np.argsort(-radii)[:120]
        far = unit(self.vertices[order[radii[order] > radii.max() - self.tolerance]])
        distinct: Floats = far[~np.tril(far @ far.T > 0.99, -1).any(axis=1)]
        return distinct


_shape = lru_cache(maxsize=512)(_Shape)


def _alignments(a: _Shape, b: _Shape, tolerance: float) -> Iterator[Floats]:
    """For each direction that the main axis of `a` can take in `b`, one turn that matches them."""
    axis = a.axes(a)[0]
    is_round = a.is_round(axis)
    witnesses = a.witnesses(axis)
    for target in b.axes(a):
        if a is b and target @ axis > 0.99:
            continue
        start = frame(target).T @ frame(axis)
        if is_round:
            turns, tolerance = start[None], a.tolerance  # facets need not line up
        else:
            turns = _about(target, np.radians(np.arange(360.0))) @ start
            misses = b.distances(witnesses, turns).mean(axis=1)
            dips = np.flatnonzero((misses <= np.roll(misses, 1)) & (misses <= np.roll(misses, -1)))
            dips = dips[misses[dips] < tolerance + 0.01 * np.abs(a.vertices).max()]  # half a step
            turns = turns[dips[np.argsort(misses[dips])[:8]]]
        for guess in turns:
            turn = guess if is_round else b.polish(np.vstack([witnesses, a.probes[::16]]), guess)
            if b.covers(a.probes, turn, tolerance) and a.covers(b.probes, turn.T, tolerance):
                yield turn
                break


def _about(axis: Floats, angles: Floats) -> Floats:
    turns: Floats = Rotation.from_rotvec(np.outer(angles, axis)).as_matrix()
    return turns


def _motion(turn: Floats, start: Floats, end: Floats) -> Pose:
    """The pose with this rotation that takes the point `start` to `end`."""
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = turn, end - turn @ start
    return Pose.from_matrix(matrix)
