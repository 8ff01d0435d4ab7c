"""For parts drawn a little out of place or phase: short first moves that give them play."""

import math
from collections.abc import Iterator

import numpy as np

from zap.arrays import Floats, cross, dot, norm, thinned
from zap.assembly.pose import IDENTITY, Pose
from zap.disassembly.probe import RayProbe
from zap.geometry.motion import slide
from zap.geometry.pair import Pair

_SHIFTS = np.eye(6)[:3]
_FURTHEST = 4.0  # a shift, as a multiple of the overlap's depth
_PUSHES, _POINTS = 12, 500


def depenetrations(probe: RayProbe, screw: Floats | None = None) -> Iterator[list[Floats]]:
    """No leg at all, and then one at a time. Each is only a proposal."""
    yield []
    moves = [_SHIFTS]
    if screw is not None:
        spin = screw - slide(float(screw[:3] @ screw[3:]) * screw[3:])
        yield from ([leg] for leg in _centrings(probe, screw, spin))
        moves.append(spin[None])
    deepest = max(probe.pairs, key=lambda pair: pair.overlap.depth if pair.overlap else 0.0)
    for twists in moves if deepest.overlap else ():
        if (leg := _pushed_apart(deepest, twists)) is not None:
            yield [leg]


def _centrings(probe: RayProbe, screw: Floats, spin: Floats) -> Iterator[Floats]:
    """A slide to the middle of a thread's play, and a turn, for one seated the other way."""
    half_pitch = math.pi * float(screw[:3] @ screw[3:])
    for move in (slide(half_pitch * screw[3:]), math.pi * spin):
        share = (probe.reach(IDENTITY, move) - probe.reach(IDENTITY, -move)) / 2
        if abs(share * half_pitch) > 0.2 * probe.solid.tolerance:
            yield share * move


def _pushed_apart(pair: Pair, moves: Floats) -> Floats | None:
    """A sum of the twists `moves` after which the two overlap no more."""
    assert pair.overlap
    reach, tolerance = _FURTHEST * pair.overlap.depth, pair.first.tolerance
    ours, theirs = (_near(each, reach) for each in (pair, pair.flipped()))
    velocities = moves[:, :3] + cross(moves[:, 3:], np.concatenate([ours, theirs])[:, None])
    twist = np.zeros(6)
    for _ in range(_PUSHES):
        pair.deadline.check()
        pose = Pose.exp(twist)
        sides = (pose.apply(ours), pair.second, 1), (pose.inverse().apply(theirs), pair.first, -1)
        depths = np.concatenate([other.surface.depths(points) for points, other, _ in sides])
        if not (deep := depths > 0.3 * tolerance).any():
            return twist if twist.any() else None
        outward = np.concatenate(
            [sign * o.surface.normals[o.surface.nearest(points).face] for points, o, sign in sides]
        )
        rates = dot(velocities[deep], outward[deep, None])
        twist = twist + _push(rates, depths[deep] + 0.3 * tolerance) @ moves
        if norm(twist[3:]) > math.pi if moves[:, 3:].any() else norm(twist[:3]) > reach:
            break
    return None


def _near(pair: Pair, reach: float) -> Floats:
    """Points of the first part near the second."""
    points = pair.probes[0].points
    near = np.flatnonzero(pair.second.surface.nearest(points).distance < reach)
    return points[thinned(near, _POINTS)]


def _push(rates: Floats, depths: Floats) -> Floats:
    """The least-squares step, lengthened to clear half the points: facets make it fall short."""
    step: Floats = np.linalg.lstsq(rates, depths, rcond=0.05)[0]
    cleared = float(np.median(rates @ step / depths))
    return step / min(1.0, max(cleared, 0.1))
