"""Find the meshes and poses that could explain one object.

A part that lies still has one of a few resting directions, and beyond that only x, y and yaw.
Ground plans give guesses, a few rays each thin them out, and the best are fitted. The winner must
then beat its look-alikes and its near neighbours, pixel by pixel.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.transform import Rotation

from zap.arrays import Floats, cross
from zap.assembly.model import Mesh
from zap.assembly.pose import Pose
from zap.cell.resting import body_of
from zap.geometry.symmetry import symmetry_of
from zap.perception.plans import Guess, downs_of, guesses, lookalikes
from zap.perception.segment import Blob
from zap.perception.shading import Lighting
from zap.perception.shape import shape_of

_SAME_PLACE, _SAME_ANGLE = 0.001, math.radians(2)  # poses nearer than this count as one
_NUDGE = math.radians(3)
_FITS = 6
_RAYS, _RIVALS = 600_000, 16  # look-alikes get this many rays, or are this many if large
_ALIKE = 4.0  # neighbouring pixels err alike, so about this many count as one


@dataclass(frozen=True, eq=False)
class Fit:
    """A guess, and how each pixel of the object disagrees with it."""

    guess: Guess
    costs: Floats

    @cached_property
    def cost(self) -> float:
        return float(self.costs.sum())

    @property
    def mesh(self) -> Mesh:
        return self.guess.mesh

    @property
    def pose(self) -> Pose:
        return Pose.from_matrix(self.guess.matrix)

    def odds_against(self, best: "Fit") -> float:
        """How likely this fit is beside the best one, from 0 to 1.

        The differences are weighed against their own scatter, not against a noise model, and
        the first standard deviation is ignored: the best of many fits owes that much to luck.
        """
        differences = self.costs - best.costs
        score = differences.sum() / math.sqrt(_ALIKE * (differences @ differences) + 25)
        return math.exp(-2 * max(0.0, score - 1) ** 2)


class Judge:
    """Compares guesses with the images, under the lights that the leading guess reveals.

    Each view is also lined up with the leader to a fraction of a pixel, which takes out
    calibration error. Fine details would be lost without that.
    """

    def __init__(self, blob: Blob, leader: Guess) -> None:
        self._patches, self.leader = blob.patches, leader
        shades = [patch.shades(shape_of(leader.mesh), leader.matrix) for patch in blob.patches]
        self._lighting = Lighting.fitted(*map(np.concatenate, zip(*shades, strict=True)))
        self._shifts = np.zeros((len(blob.patches), 4, 4))
        self.fits: list[Fit] = []
        for _ in range(2):
            self._line_up()

    def best_with(self, rivals: Iterable[Guess]) -> Guess:
        for rival in rivals:
            if not any(_same(rival, fit.guess, 0.05) for fit in self.fits):
                costs = [
                    patch.costs(shape_of(rival.mesh), rival.matrix + shift, self._lighting)
                    for patch, shift in zip(self._patches, self._shifts, strict=True)
                ]
                self.fits.append(Fit(rival, np.concatenate(costs)))
        return min(self.fits, key=lambda fit: fit.cost).guess

    def _line_up(self) -> None:
        """One Gauss-Newton step on each view's shift and on the leader's yaw."""
        shape, size = shape_of(self.leader.mesh), 3 * len(self._patches) + 1
        step = 0.0003 / np.abs(body_of(self.leader.mesh).corners).max()
        poses = [_moved(self.leader, Rotation.from_rotvec((0, 0, yaw))) for yaw in (-step, step)]
        hessian, gradient = np.diag([1e7] * (size - 1) + [1e3]), np.zeros(size)
        for index, (patch, shift) in enumerate(zip(self._patches, self._shifts, strict=True)):
            less, more = (
                patch.shade_errors(shape, p.matrix + shift, self._lighting) for p in poses
            )
            depth = patch.view.camera.project(_center(self.leader))[2]
            jacobian = np.c_[patch.shade_slopes(depth), (more - less) / (2 * step)]
            errors = (less + more) / 2
            weighted = jacobian.T / (1 + (errors / 3) ** 2)
            own = np.r_[3 * index : 3 * index + 3, size - 1]
            hessian[np.ix_(own, own)] += weighted @ jacobian
            gradient[own] += weighted @ errors
        change = -np.linalg.solve(hessian, gradient)
        self._shifts[:, :3, 3] += change[:-1].reshape(-1, 3)
        self.leader = _moved(self.leader, Rotation.from_rotvec((0, 0, change[-1])))


def match(blob: Blob, meshes: Sequence[Mesh]) -> list[Fit]:
    """Clearly different explanations of the object, best first."""
    rough = _likeliest(blob, guesses(blob.points, meshes), rays=120, blur=2, slack=0.6)[:80]
    rough = _distinct(_likeliest(blob, rough, rays=900, blur=2, slack=0.3), scale=2.5, most=_FITS)
    fitted = _likeliest(blob, [_refined(blob, guess) for guess in rough])
    if not fitted:
        return []
    judge = Judge(blob, fitted[0])
    best = judge.best_with([judge.leader, *_distinct(fitted)[1:]])
    if best is not judge.leader:
        judge = Judge(blob, best)
        best = judge.best_with([judge.leader, *_distinct(fitted)])
    most = max(_RIVALS, _RAYS // sum(len(patch.rays) for patch in blob.patches))
    best = judge.best_with(_likeliest(blob, list(lookalikes(best, meshes)))[:most])
    for _ in range(3):
        best, before = judge.best_with(_neighbours(blob, best)), best
        if best is before:
            break
    fits = sorted(judge.fits, key=lambda fit: fit.cost)
    kept = {id(guess) for guess in _distinct([fit.guess for fit in fits])}
    return [fit for fit in fits if id(fit.guess) in kept]


def misfit(blob: Blob, guess: Guess) -> float:
    """The area that the guess gets plainly wrong, in the worst view."""
    return max(patch.misfit(shape_of(guess.mesh), guess.matrix) for patch in blob.patches)


def _likeliest(
    blob: Blob, some: list[Guess], rays: int = 1200, blur: float = 1, slack: float = 0.15
) -> list[Guess]:
    """Those whose cost on a sample of rays is within `slack` of the best, best first."""
    costs = np.zeros(len(some))
    for mesh in {guess.mesh for guess in some}:
        own = [index for index, guess in enumerate(some) if guess.mesh is mesh]
        poses = np.array([some[index].matrix for index in own])
        for patch in blob.patches:
            costs[own] += patch.rough_costs(shape_of(mesh), poses, rays, blur)
    limit = (1 + slack) * costs.min(initial=np.inf) + 30
    return [some[index] for index in np.argsort(costs, kind="stable") if costs[index] <= limit]


def _refined(blob: Blob, guess: Guess, reaches: Sequence[float] = (4.0, 2.0)) -> Guess:
    """Slide and turn the part on the table to fit depth and outlines, by robust Gauss-Newton."""
    shape = shape_of(guess.mesh)
    for reach in reaches:
        outlines = [patch.outline(shape, guess.matrix) for patch in blob.patches]
        for _ in range(2):
            residuals = [patch.depth_residuals(shape, guess.matrix) for patch in blob.patches]
            for patch, outline in zip(blob.patches, outlines, strict=True):
                residuals.append(patch.outline_residuals(outline, guess.matrix))
            points, directions, errors = map(np.concatenate, zip(*residuals, strict=True))
            jacobian = np.c_[directions[:, :2], cross(points - _center(guess), directions)[:, 2]]
            weighted = jacobian.T / (1 + (errors / reach) ** 2)
            damping = np.diag([1e5, 1e5, 200.0])
            x, y, yaw = np.linalg.solve(weighted @ jacobian + damping, weighted @ errors)
            guess = _moved(guess, Rotation.from_rotvec((0, 0, yaw)), x, y)
    return guess


def _neighbours(blob: Blob, guess: Guess) -> Iterator[Guess]:
    """The part turned and rolled a little. Those that lose show how precise the winner is."""
    for yaw in (-_NUDGE, _NUDGE):
        turned = _moved(guess, Rotation.from_rotvec((0, 0, yaw)))
        if not _same(turned, guess):
            yield turned
    downs = downs_of(guess.mesh) @ guess.matrix[:3, :3].T
    downs = downs[np.argsort(downs[:, 2])]
    taken = [np.array([0, 0, -1.0])]
    for down in downs[downs[:, 2] < -math.cos(math.radians(16))]:
        if len(taken) < 5 and np.max(np.array(taken) @ down) < math.cos(1.2 * _SAME_ANGLE):
            taken.append(down)
            rolled = _moved(guess, Rotation.align_vectors(taken[0], down)[0])
            if not _same(rolled, guess):
                yield _refined(blob, rolled, reaches=[2.0])


def _moved(guess: Guess, turn: Rotation, x: float = 0.0, y: float = 0.0) -> Guess:
    """Turned about its centre of mass, slid along the table, and touching it again."""
    body, matrix = body_of(guess.mesh), np.eye(4)
    matrix[:3, :3] = turn.as_matrix() @ guess.matrix[:3, :3]
    center = np.r_[_center(guess)[:2] + (x, y), (body.corners @ -matrix[2, :3]).max()]
    matrix[:3, 3] = center - matrix[:3, :3] @ body.center
    return Guess(guess.mesh, matrix)


def _distinct(some: list[Guess], scale: float = 1.0, most: float = math.inf) -> list[Guess]:
    kept: list[Guess] = []
    for guess in some:
        if len(kept) < most and not any(_same(guess, other, scale) for other in kept):
            kept.append(guess)
    return kept


def _same(a: Guess, b: Guess, scale: float = 1.0) -> bool:
    if a.mesh is not b.mesh:
        return False
    distance, angle = symmetry_of(a.mesh).matrix_error(a.matrix, b.matrix)
    return distance <= scale * _SAME_PLACE and angle <= scale * _SAME_ANGLE


def _center(guess: Guess) -> Floats:
    return np.asarray(guess.matrix[:3, :3] @ body_of(guess.mesh).center + guess.matrix[:3, 3])
