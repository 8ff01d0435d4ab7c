"""Find the meshes and poses that could explain one object.

A part that lies still has one of a few resting directions, and beyond that only x, y and yaw.
Ground plans give guesses, a few rays each thin them out, and the best are fitted. The winner must
then beat its look-alikes and its near neighbours, pixel by pixel.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from zap.arrays import cross
from zap.assembly.model import Mesh
from zap.perception.footprints import downs_of, guesses, lookalikes
from zap.perception.guess import SAME_ANGLE, Guess, distinct
from zap.perception.judge import Judge, ScoredGuess
from zap.perception.segment import Blob
from zap.perception.viewed import viewed_mesh

_NUDGE, _ROLL = math.radians(3), math.radians(16)
_FITS = 6
_RIVALS = 16  # look-alikes that are judged in full


def match(blob: Blob, meshes: Sequence[Mesh]) -> list[ScoredGuess]:
    """Clearly different explanations of the object, best first."""
    rough = _likeliest(blob, guesses(blob.points, meshes), rays=100, blur=2, slack=0.6)[:50]
    rough = distinct(_likeliest(blob, rough, rays=600, blur=2, slack=0.3), scale=2.5, most=_FITS)
    fitted = distinct(_likeliest(blob, [_refined(blob, guess) for guess in rough], rays=1200))
    if not fitted:
        return []
    fits = _contest(blob, meshes, fitted)
    kept = {id(guess) for guess in distinct(fit.guess for fit in fits)}
    return [fit for fit in fits if id(fit.guess) in kept]


def misfit(blob: Blob, guess: Guess) -> float:
    """The area that the guess gets plainly wrong.

    One view alone may be misled by what lies behind the part, but not when it sees bare table.
    """
    areas = [patch.misfit(guess.shape, guess.matrix) for patch in blob.patches]
    holes = sum(patch.stray_holes(guess.shape, guess.matrix) for patch in blob.patches)
    return max(float(np.median(areas)), max(areas) / 3, 3 * holes)


def _contest(
    blob: Blob, meshes: Sequence[Mesh], fitted: list[Guess], rematch: bool = True
) -> list[ScoredGuess]:
    """Judge the first guess, its look-alikes, the other guesses and the winner's neighbours."""
    judge = Judge(blob, fitted[0])
    alike = [one for one in lookalikes(judge.leader, meshes) if not one.is_among([judge.leader])]
    outsiders = [one for one in fitted[1:] if not one.is_among([judge.leader, *alike])]
    if len(alike) > _FITS:
        alike = _likeliest(blob, alike, rays=300, slack=0.25)
    if len(alike) > _RIVALS:
        alike = judge.promising(alike)[:_RIVALS]
    fits = [judge.fit(one) for one in (judge.leader, *alike, *outsiders)]
    fits = _climbed(blob, judge, fits)
    if rematch and not any(fits[0].guess is one for one in (judge.leader, *alike)):
        # The leader was off, so its look-alikes were too, and lost unfairly.
        return _contest(blob, meshes, [fits[0].guess, *fitted], rematch=False)
    return fits


def _climbed(blob: Blob, judge: Judge, fits: list[ScoredGuess]) -> list[ScoredGuess]:
    """Add the best fit's neighbours, for as long as one of them is better. Best first."""
    for _ in range(3):
        best, tried = min(fits, key=lambda fit: fit.cost), [fit.guess for fit in fits]
        near = [guess for guess in _neighbours(blob, best.guess) if not guess.is_among(tried, 0.3)]
        fits = sorted([*fits, *map(judge.fit, near)], key=lambda fit: fit.cost)
        if fits[0] is best:
            break
    return fits


def _likeliest(
    blob: Blob, some: list[Guess], rays: int, blur: float = 1, slack: float = 0.15
) -> list[Guess]:
    """Those whose cost on a sample of rays is within `slack` of the best, best first."""
    costs = np.zeros(len(some))
    for mesh in {guess.mesh for guess in some}:
        own = [index for index, guess in enumerate(some) if guess.mesh is mesh]
        poses = np.array([some[index].matrix for index in own])
        for patch in blob.patches:
            costs[own] += patch.rough_costs(viewed_mesh(mesh), poses, rays, blur)
    limit = (1 + slack) * costs.min(initial=np.inf) + 30
    return [some[index] for index in np.argsort(costs, kind="stable") if costs[index] <= limit]


def _refined(blob: Blob, guess: Guess, reaches: Sequence[float] = (4.0, 2.0)) -> Guess:
    """Slide and turn the part on the table to fit depth and outlines, by robust Gauss-Newton."""
    shape = guess.shape
    for reach in reaches:
        outlines = [patch.outline(shape, guess.matrix) for patch in blob.patches]
        for _ in range(2):
            residuals = [patch.depth_residuals(shape, guess.matrix) for patch in blob.patches]
            for patch, outline in zip(blob.patches, outlines, strict=True):
                residuals.append(patch.outline_residuals(outline, guess.matrix))
            points, directions, errors = map(np.concatenate, zip(*residuals, strict=True))
            jacobian = np.c_[directions[:, :2], cross(points - guess.center, directions)[:, 2]]
            weighted = jacobian.T / (1 + (errors / reach) ** 2)
            damping = np.diag([1e5, 1e5, 200.0])
            x, y, yaw = np.linalg.solve(weighted @ jacobian + damping, weighted @ errors)
            guess = guess.yawed(yaw, x, y)
    return guess


def _neighbours(blob: Blob, guess: Guess) -> Iterator[Guess]:
    """The part turned and rolled a little. Those that lose show how precise the winner is."""
    for yaw in (-_NUDGE, _NUDGE):
        turned = guess.yawed(yaw)
        if not turned.is_among([guess]):
            yield turned
    downs = downs_of(guess.mesh) @ guess.matrix[:3, :3].T
    downs = downs[np.argsort(downs[:, 2])]
    taken = [np.array([0, 0, -1.0])]
    for down in downs[downs[:, 2] < -math.cos(_ROLL)]:
        if len(taken) < 5 and np.max(np.array(taken) @ down) < math.cos(0.6 * SAME_ANGLE):
            taken.append(down)
            rolled = guess.moved(Rotation.align_vectors(taken[0], down)[0])
            if not rolled.is_among([guess], 0.5):
                yield _refined(blob, rolled, reaches=[2.0])
