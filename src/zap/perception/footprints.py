"""Poses from ground plans: which ways of lying cover the same convex patch of table.

A plan is described by its reach, the distance that it extends in each direction of a compass.
Turning the part shifts that list, and moving it adds a cosine, so all yaws are tried at once.
"""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from zap.arrays import Floats, frame
from zap.assembly.model import Mesh
from zap.cell.resting import body_of, lying_matrix, resting_directions
from zap.geometry.symmetry import Symmetry, symmetry_of
from zap.perception.guess import Guess

_STEPS = 240
_YAWS = np.arange(_STEPS) * math.tau / _STEPS
_COMPASS = np.array([np.cos(_YAWS), np.sin(_YAWS)])
_SHIFTED = (np.arange(_STEPS)[:, None] + np.arange(_STEPS)) % _STEPS
_TIP_SLACK = 0.003
_REST_SPACING, _FINE_SPACING = (
    math.radians(9),
    math.radians(1.2),
)  # between the tries of a part that can roll
_SLACK, _LIMIT = 0.0012, 0.008  # how much worse than the best a plan may match, and at worst
_SPARSE = 0.02  # a plan drawn from few points may lack whole pieces
_ALIKE = 0.0005  # the mean difference in reach between look-alikes
_FLAT = 0.0001  # differences in error that mean nothing
_MOST, _MOST_FINE = 800, 2000  # guesses; and resting directions that are worth listing finely


class Rest(NamedTuple):
    """One way of lying on the table, at yaw zero with the centre of mass over the origin."""

    mesh: Mesh
    down: Floats
    height: float
    corners: Floats  # of the plan
    reach: Floats
    yaws: int  # how many steps of the compass differ, given the part's symmetry

    def at(self, place: Floats, yaw: float) -> Guess:
        return Guess(self.mesh, lying_matrix(self.mesh, self.down, place[0], place[1], yaw))


def guesses(points: Floats, meshes: Sequence[Mesh]) -> list[Guess]:
    """Poses whose plan and height suit these noisy points, best first."""
    points = points[:: len(points) // 4000 + 1]
    reach = np.partition(_COMPASS.T @ points[:, :2].T, -2, axis=1)[:, -2]
    height = np.sort(points[:, 2])[-len(points) // 50]
    found = []
    for rest in (rest for mesh in meshes for rest in rests_of(mesh)):
        oversize = abs(reach.mean() - rest.reach.mean() - 0.0003)  # noise adds a little all round
        if oversize < _LIMIT and rest.height > height - 0.009:
            errors, places = _compare(rest, reach)
            for start in range(0, rest.yaws, 4):
                step = start + int(np.argmin(errors[start : start + 4]))
                if (
                    errors[step]
                    < min(errors[step - 1], errors[(step + 1) % _STEPS], _LIMIT) + _FLAT
                ):
                    error = errors[step] + max(oversize - 0.001, 0)
                    found.append((error, rest, places[step], _YAWS[step]))
    found.sort(key=lambda one: one[0])
    slack = _SLACK + _SPARSE / math.sqrt(len(points))
    good = [one for one in found[:_MOST] if one[0] < 1.5 * found[0][0] + slack]
    return [rest.at(place, yaw) for _, rest, place, yaw in good]


def lookalikes(guess: Guess, meshes: Sequence[Mesh]) -> Iterator[Guess]:
    """Poses with the plan and height of this one, laid exactly over it: only details differ."""
    body, rotation = body_of(guess.mesh), guess.matrix[:3, :3]
    # The compass is turned with the part, so that a half or a quarter turn is met exactly.
    turn = (rotation @ frame(rotation[2]).T)[:2, :2]
    heading = math.atan2(turn[1, 0], turn[0, 0])
    origin = (rotation @ body.center + guess.matrix[:3, 3])[:2]
    own = _rest(guess.mesh, -rotation[2])
    for rest in (rest for mesh in meshes for rest in rests_of(mesh, finely=True)):
        if max(abs(rest.height - own.height) / 4, abs((rest.reach - own.reach).mean())) > _ALIKE:
            continue
        errors, places = _compare(rest, own.reach)
        is_round = np.ptp(errors) < _ALIKE
        dips = (errors <= np.roll(errors, 1)) & (errors < np.roll(errors, -1)) & (errors < 0.003)
        steps = np.arange(0, _STEPS, 2) if is_round else np.flatnonzero(dips)
        for step in steps[steps < rest.yaws]:
            place, error = np.r_[places[step], _YAWS[step]], errors[step]
            if not is_round:
                place, error = _aligned(rest, place, own.reach)
            if error < _ALIKE:
                yield rest.at(origin + turn @ place[:2], heading + place[2])


@lru_cache(maxsize=512)
def downs_of(mesh: Mesh) -> Floats:
    return resting_directions(mesh, _TIP_SLACK)


@lru_cache(maxsize=512)
def rests_of(mesh: Mesh, finely: bool = False) -> list[Rest]:
    """The ways of lying that differ, even after symmetry. A rolling part has many."""
    rests, left = [], downs_of(mesh)
    spacing = _FINE_SPACING if finely and len(left) < _MOST_FINE else _REST_SPACING
    while len(left):
        rests.append(_rest(mesh, left[0]))
        left = left[_angles(symmetry_of(mesh), left, left[0]).min(axis=1) > spacing]
    return rests


def _rest(mesh: Mesh, down: Floats) -> Rest:
    symmetry, level = symmetry_of(mesh), body_of(mesh).corners @ frame(-down).T
    reaches = _COMPASS.T @ level[:, :2].T
    corners = level[np.unique(reaches.argmax(axis=1)), :2]
    if symmetry.spherical or (symmetry.axis is not None and abs(symmetry.axis @ down) > 0.999):
        yaws = 1
    else:
        yaws = math.ceil(_STEPS / max(1, int(np.sum(_angles(symmetry, down[None], down) < 0.01))))
    return Rest(mesh, down, float(np.ptp(level[:, 2])), corners, reaches.max(axis=1), yaws)


def _compare(rest: Rest, reach: Floats) -> tuple[Floats, Floats]:
    """For each yaw, the RMS difference in the plans' form, and the best position."""
    excess = reach[_SHIFTED] - rest.reach
    shifts = excess @ _COMPASS.T * 2 / _STEPS
    squares = excess.var(axis=1) - (shifts**2).sum(axis=1) / 2
    places = (shifts @ (1, 1j)) * np.exp(1j * _YAWS)
    return np.sqrt(np.maximum(squares, 0)), np.c_[places.real, places.imag]


def _aligned(rest: Rest, place: Floats, reach: Floats) -> tuple[Floats, float]:
    """Adjust x, y and yaw until most of the plans coincide, and give the mean difference."""
    for softness in (1e-3, 2e-4, 4e-5, 1e-5):
        turned = (rest.corners @ (1, 1j)) * np.exp(1j * place[2])
        seen = np.exp(-1j * _YAWS)[:, None] * turned
        farthest = seen[np.arange(_STEPS), seen.real.argmax(axis=1)]
        off = reach - farthest.real - place[:2] @ _COMPASS
        jacobian = np.vstack([_COMPASS, -farthest.imag])
        weighted = jacobian / (1 + (off / softness) ** 2)
        place = place + np.linalg.solve(weighted @ jacobian.T + 1e-6 * np.eye(3), weighted @ off)
    return place, float(np.abs(off).mean())


def _angles(symmetry: Symmetry, directions: Floats, other: Floats) -> Floats:
    """From each direction to each of the symmetric images of `other`."""
    images = symmetry.rotations @ other
    if symmetry.spherical:
        return np.zeros((len(directions), 1))
    if symmetry.axis is None:
        return np.asarray(np.arccos(np.clip(directions @ images.T, -1, 1)))
    ours, theirs = (np.arccos(np.clip(v @ symmetry.axis, -1, 1)) for v in (directions, images))
    return np.asarray(np.abs(ours[:, None] - theirs))
