"""Find the meshes and poses that could explain one object.

A part that lies still has one of a few resting directions, and beyond that only x, y and yaw.
Ground plans suggest candidates, a few rays each thin them out, and the best are fitted in full.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.transform import Rotation

from zap.arrays import Floats, cross
from zap.assembly.model import Mesh
from zap.assembly.pose import Pose
from zap.cell.resting import body_of, lying
from zap.geometry.symmetry import symmetry_of
from zap.perception.segment import Blob
from zap.perception.shape import COMPASS, YAWS, Rest, downs_of, rests_of, shape_of

SAME_PLACE, SAME_ANGLE = 0.001, math.radians(2)  # poses nearer than this count as one
_PLAN_SLACK = 0.0012  # a ground plan may match this much worse than the best does
_PLAN_LIMIT = 0.008
_ROUNDS = ((120, 1500), (900, 80))  # rays a view, for this many candidates
_FITS = 8
_NUDGE = math.radians(3.5)
_ALIKE = 4.0  # neighbouring pixels err alike, so about this many count as one


@dataclass(frozen=True, eq=False)
class Fit:
    """A mesh lying at a pose, and how each pixel of the object disagrees with it."""

    mesh: Mesh
    matrix: Floats
    costs: Floats
    misfit: float  # the area that is plainly wrong, in the worst view

    @cached_property
    def cost(self) -> float:
        return float(self.costs.sum())

    @cached_property
    def pose(self) -> Pose:
        return Pose.from_matrix(self.matrix)

    def odds_against(self, best: "Fit") -> float:
        """How likely this fit is beside the best one, from 0 to 1.

        The differences are weighed against their own scatter, not against a noise model, and
        the first standard deviation is ignored: the best of many fits owes that much to luck.
        """
        differences = self.costs - best.costs
        score = differences.sum() / math.sqrt(_ALIKE * (differences @ differences) + 25)
        return math.exp(-2 * max(0.0, score - 1) ** 2)


def match(blob: Blob, meshes: Sequence[Mesh]) -> list[Fit]:
    """Clearly different explanations of the object, best first."""
    owners, poses = _candidates(blob, meshes)
    costs = np.zeros(len(poses))
    for rays, count in _ROUNDS:
        keep = np.argsort(costs, kind="stable")[:count]
        owners, poses = owners[keep], poses[keep]
        costs = np.zeros(len(poses))
        for index in np.unique(owners):
            costs[owners == index] = _rough(blob, meshes[index], poses[owners == index], rays)
    fits: list[Fit] = []
    tried: list[tuple[Mesh, Pose]] = []
    for index in np.argsort(costs):
        if len(tried) == _FITS or costs[index] > 1.5 * costs.min():
            break
        mesh, pose = meshes[owners[index]], Pose.from_matrix(poses[index])
        if not any(mesh is m and _same(mesh, pose, p, 2.5) for m, p in tried):
            tried.append((mesh, pose))
            fits.append(_scored(blob, mesh, _refined(blob, mesh, poses[index])))
    return _distinct(_with_neighbours(blob, fits)) if fits else []


def _candidates(blob: Blob, meshes: Sequence[Mesh]) -> tuple[Floats, Floats]:
    """The index of a mesh and a pose, for every ground plan and height like the object's."""
    points = blob.points[:: len(blob.points) // 6000 + 1]
    reach = np.partition(points[:, :2] @ COMPASS, -2, axis=0)[-2]
    height = np.sort(points[:, 2])[-len(points) // 50]
    turned = reach[(np.arange(len(YAWS))[:, None] + np.arange(len(YAWS))) % len(YAWS)]
    found = [
        (error, index, rest, yaw, place)
        for index, mesh in enumerate(meshes)
        for rest in rests_of(mesh)
        if rest.height > height - 0.009
        for error, yaw, place in _placings(rest, turned)
    ]
    found.sort(key=lambda candidate: candidate[0])
    found = [one for one in found if one[0] < 1.5 * found[0][0] + _PLAN_SLACK][: _ROUNDS[0][1]]
    poses = [lying(meshes[i], rest.down, *place, yaw).matrix for _, i, rest, yaw, place in found]
    return np.array([one[1] for one in found], int), np.reshape(poses, (-1, 4, 4))


def _placings(rest: Rest, turned: Floats) -> Iterator[tuple[float, float, Floats]]:
    """The error, yaw and position of the best yaw in every few, where the plans are alike."""
    if abs(turned[0].mean() - rest.reach.mean()) > _PLAN_LIMIT:
        return
    excess = turned[: rest.yaws] - rest.reach
    shifts = excess @ COMPASS.T * 2 / len(YAWS)
    excess -= shifts @ COMPASS
    # Noise makes the object look a little larger all round.
    errors = excess.std(axis=1) + np.maximum(np.abs(excess.mean(axis=1) - 0.0003) - 0.001, 0)
    for start in range(0, rest.yaws, 3):
        best = start + int(np.argmin(errors[start : start + 3]))
        beside = min(errors[best - 1], errors[(best + 1) % rest.yaws])
        if errors[best] < min(beside + 0.00005, _PLAN_LIMIT):
            yield errors[best], YAWS[best], _yawed(YAWS[best])[:2, :2] @ shifts[best]


def _rough(blob: Blob, mesh: Mesh, poses: Floats, rays: int) -> Floats:
    costs = np.zeros(len(poses))
    for patch in blob.patches:
        pixels = np.random.default_rng(0).permutation(len(patch.rays))[:rays]
        costs += patch.rough_costs(shape_of(mesh), poses, np.sort(pixels))
    return costs


def _refined(blob: Blob, mesh: Mesh, pose: Floats, rounds: int = 2) -> Floats:
    """Slide and turn the part on the table to fit depth and outlines, by robust Gauss-Newton."""
    shape = shape_of(mesh)
    for reach in (4.0, 2.0)[-rounds:]:
        outlines = [patch.outline(shape, pose) for patch in blob.patches]
        for _ in range(2):
            residuals = [patch.depth_residuals(shape, pose) for patch in blob.patches]
            for patch, outline in zip(blob.patches, outlines, strict=True):
                residuals.append(patch.outline_residuals(outline, pose))
            points, directions, errors = map(np.concatenate, zip(*residuals, strict=True))
            center = _center(mesh, pose)
            jacobian = np.c_[directions[:, :2], cross(points - center, directions)[:, 2]]
            weighted = jacobian.T / (1 + (errors / reach) ** 2)
            damping = np.diag([1e5, 1e5, 200.0])
            x, y, yaw = np.linalg.solve(weighted @ jacobian + damping, weighted @ errors)
            pose = _turned(pose, _yawed(yaw), center)
            pose[:2, 3] += x, y
    return pose


def _scored(blob: Blob, mesh: Mesh, pose: Floats) -> Fit:
    costs, misfits = zip(
        *(patch.costs(shape_of(mesh), pose) for patch in blob.patches), strict=True
    )
    return Fit(mesh, pose, np.concatenate(costs), max(misfits))


def _with_neighbours(blob: Blob, fits: list[Fit]) -> list[Fit]:
    """Turn and roll the best fit a little, as long as that improves it.

    The neighbours that lose show how precise the winner is.
    """
    done = None
    for _ in range(4):
        best = min(fits, key=lambda fit: fit.cost)
        if best is done:
            break
        for matrix in _neighbours(blob, done := best):
            pose = Pose.from_matrix(matrix)
            if not any(f.mesh is best.mesh and _same(f.mesh, pose, f.pose, 0.7) for f in fits):
                fits.append(_scored(blob, best.mesh, matrix))
    return fits


def _neighbours(blob: Blob, fit: Fit) -> Iterator[Floats]:
    center = _center(fit.mesh, fit.matrix)
    for yaw in (-_NUDGE, _NUDGE):
        yield _turned(fit.matrix, _yawed(yaw), center)
    downs = downs_of(fit.mesh) @ fit.matrix[:3, :3].T
    downs = downs[np.argsort(downs[:, 2])]
    taken = [np.array([0, 0, -1.0])]
    for down in downs[downs[:, 2] < -math.cos(math.radians(16))]:
        if len(taken) < 5 and np.max(np.array(taken) @ down) < math.cos(1.2 * SAME_ANGLE):
            taken.append(down)
            roll = Rotation.align_vectors(taken[0], down)[0].as_matrix()
            rolled = _turned(fit.matrix, roll, center)
            rolled[2, 3] += (body_of(fit.mesh).corners @ -rolled[2, :3]).max() - center[2]
            if not _same(fit.mesh, Pose.from_matrix(rolled), fit.pose, 0.7):
                yield _refined(blob, fit.mesh, rolled, rounds=1)


def _distinct(fits: list[Fit]) -> list[Fit]:
    kept: list[Fit] = []
    for fit in sorted(fits, key=lambda fit: fit.cost):
        if not any(k.mesh is fit.mesh and _same(k.mesh, k.pose, fit.pose) for k in kept):
            kept.append(fit)
    return kept


def _same(mesh: Mesh, pose: Pose, other: Pose, scale: float = 1.0) -> bool:
    distance, angle = symmetry_of(mesh).error(pose, other)
    return distance <= scale * SAME_PLACE and angle <= scale * SAME_ANGLE


def _center(mesh: Mesh, pose: Floats) -> Floats:
    return np.asarray(pose[:3, :3] @ body_of(mesh).center + pose[:3, 3])


def _yawed(angle: float) -> Floats:
    cosine, sine = math.cos(angle), math.sin(angle)
    return np.array([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]])


def _turned(pose: Floats, turn: Floats, about: Floats) -> Floats:
    motion = np.eye(4)
    motion[:3, :3], motion[:3, 3] = turn, about - turn @ about
    return motion @ pose
