"""Weigh guesses against one another, pixel by pixel."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from zap.arrays import Floats
from zap.assembly.pose import Pose
from zap.cell.resting import body_of
from zap.perception.guess import Guess
from zap.perception.segment import Blob
from zap.perception.shading import Lighting

_ALIKE = 4.0  # neighbouring pixels err alike, so about this many count as one
_BIAS = 0.15  # of the disagreement between two fits may come from shadows and reflections
_FAINT = 0.7  # differences this small come from the lighting, however many pixels share them
_FLOOR = 25.0  # so that a handful of pixels never decides
_LUCK = 0.3  # standard deviations that the best of many fits owes to chance
_STEP = 0.0003  # how far a part's rim is turned to find the slope of its image


@dataclass(frozen=True, eq=False)
class ScoredGuess:
    """A guess, and how much each pixel of the object disagrees with it."""

    guess: Guess
    costs: Floats

    @cached_property
    def cost(self) -> float:
        return float(self.costs.sum())

    @property
    def pose(self) -> Pose:
        return Pose.from_matrix(self.guess.matrix)

    def odds_against(self, best: "ScoredGuess") -> float:
        """How likely this fit is beside the best one, from 0 to 1.

        The differences are weighed against their own scatter, not against a model of the noise.
        """
        differences = self.costs - best.costs
        differences -= differences.clip(-_FAINT, _FAINT)
        lead = differences.sum() - _BIAS * np.abs(differences).sum()
        score = lead / math.sqrt(_ALIKE * (differences @ differences) + _FLOOR**2)
        # A part has far more look-alike poses than names, so luck counts for more among them.
        luck = _LUCK * (2 if self.guess.mesh is best.guess.mesh else 1)
        return math.exp(-4 * max(0.0, score - luck) ** 2)


class Judge:
    """Compares guesses with the images, under the lights that the leading guess reveals.

    Each view is also lined up with the leader to a fraction of a pixel, which takes out
    calibration error. Fine details would be lost without that.
    """

    def __init__(self, blob: Blob, leader: Guess) -> None:
        self._patches, self.leader = blob.patches, leader
        shades = [patch.shades(leader.shape, leader.matrix) for patch in blob.patches]
        self._lighting = Lighting.fitted(*map(np.concatenate, zip(*shades, strict=True)))
        self._shifts = np.zeros((len(blob.patches), 4, 4))  # added to a pose, for each view
        for _ in range(6):
            if self._line_up() < _STEP / 3:
                break
        self._lit = [
            patch.lit(leader.shape, self.leader.matrix + shift, self._lighting)
            for patch, shift in zip(self._patches, self._shifts, strict=True)
        ]

    def fit(self, guess: Guess) -> ScoredGuess:
        costs = [
            patch.costs(guess.shape, guess.matrix + shift, self._lighting, lit)
            for patch, shift, lit in zip(self._patches, self._shifts, self._lit, strict=True)
        ]
        return ScoredGuess(guess, np.concatenate(costs))

    def promising(self, rivals: list[Guess]) -> list[Guess]:
        """The rivals in the order of how well they explain the details that the cameras see."""
        totals = np.zeros(len(rivals))
        for patch, shift in zip(self._patches, self._shifts, strict=True):
            totals += [
                patch.rough_shade_cost(one.shape, one.matrix + shift, self._lighting)
                for one in rivals
            ]
        return [rivals[index] for index in np.argsort(totals, kind="stable")]

    def _line_up(self) -> float:
        """One Gauss-Newton step on each view's shift and on the leader's yaw. Gives its length."""
        leader, size = self.leader, 3 * len(self._patches) + 1
        step = _STEP / np.abs(body_of(leader.mesh).corners).max()
        poses = [leader.yawed(yaw).matrix for yaw in (-step, step)]
        hessian, gradient = np.diag([1e7] * (size - 1) + [1e3]), np.zeros(size)
        for index, (patch, shift) in enumerate(zip(self._patches, self._shifts, strict=True)):
            less, more = (
                patch.shade_errors(leader.shape, p + shift, self._lighting) for p in poses
            )
            depth = patch.view.camera.project(leader.center)[2]
            jacobian = np.c_[patch.shade_slopes(depth), (more - less) / (2 * step)]
            errors = (less + more) / 2
            weighted = jacobian.T / (1 + (errors / 3) ** 2)
            own = np.r_[3 * index : 3 * index + 3, size - 1]
            hessian[np.ix_(own, own)] += weighted @ jacobian
            gradient[own] += weighted @ errors
        change = -np.linalg.solve(hessian, gradient)
        self._shifts[:, :3, 3] += change[:-1].reshape(-1, 3)
        self.leader = leader.yawed(change[-1])
        return float(max(np.abs(change[:-1]).max(), 2 * abs(change[-1]) * _STEP / step))
