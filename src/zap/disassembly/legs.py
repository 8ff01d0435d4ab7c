"""Ways out of several legs: keyholes, bayonets, hooks and tilting."""

import heapq
import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from zap.arrays import Floats, cross, frame, norm
from zap.assembly.pose import IDENTITY, Pose
from zap.disassembly.directions import both_ways
from zap.disassembly.probe import RayProbe
from zap.geometry.contacts import Points
from zap.geometry.motion import Motion, screwed, slide, turn

_EXACT_TRIES = 12
_EXPANSIONS = 60
_STOPS = 12  # places along a leg at which an exit is looked for
_MOST_RAYS = 3_000_000


class _Place(NamedTuple):
    pose: Pose
    legs: tuple[Floats, ...]


def by_legs(probe: RayProbe, directions: Floats, contacts: Points) -> Motion | None:
    """Slide or turn until something stops the part, and go on from there. Fewest legs first."""
    solid, order = probe.solid, itertools.count()
    pivots, corners = _pivots(probe, contacts), solid.box.corners
    queue, seen = [(0.0, 0, _Place(IDENTITY, ()))], set[bytes]()
    tries, most_rays = 0, probe.rays + _MOST_RAYS
    for _ in range(_EXPANSIONS):
        if not queue or probe.rays > most_rays:
            break
        cost, _, place = heapq.heappop(queue)
        for leg, distance in _legs(probe, place, directions, pivots):
            for stop in _exits(probe, place, leg, directions):
                if probe.confirms(stop):
                    return stop
                if (tries := tries + 1) == _EXACT_TRIES:
                    return None
            pose = Pose.exp(leg) @ place.pose
            cell = (
                np.round(pose.apply(corners[[0, 3, 5]]) / (3 * solid.tolerance))
                .astype(int)
                .tobytes()
            )
            if cell not in seen:
                seen.add(cell)
                # Long legs lead somewhere; short ones only rattle in a clearance.
                price = (
                    0.3 + 1 / (1 + distance / (10 * solid.tolerance)) + 0.3 * bool(leg[3:].any())
                )
                heapq.heappush(queue, (cost + price, next(order), _Place(pose, (*place.legs, leg))))
    return None


def _legs(
    probe: RayProbe, place: _Place, directions: Floats, pivots: list[tuple[Floats, Floats]]
) -> Iterator[tuple[Floats, float]]:
    """Each move that gets anywhere, and how far it takes the part's corners."""
    tolerance, pose = probe.solid.tolerance, place.pose
    directions = _with_turned(directions, pose)
    previous = place.legs[-1] if place.legs else np.zeros(6)
    for direction, reach in zip(directions, probe.slides(pose, directions), strict=True):
        # Stop short by what the erosion allows, so that the next leg starts from mere contact.
        if 1.5 * tolerance < reach < np.inf and not _along(slide(direction), previous):
            yield slide(direction * (reach - 0.7 * tolerance)), reach
    corners = pose.apply(probe.solid.box.corners)
    for (axis, centre), sign in itertools.product(pivots, (1, -1)):
        twist = sign * math.pi * turn(pose.rotation @ axis, pose.apply(centre))
        if _along(twist, previous):
            continue
        speed = float(norm(twist[:3] + cross(twist[3:], corners)).max())
        share = 0.97 * probe.reach(pose, twist) - 0.7 * tolerance / speed
        if share * speed > 3 * tolerance:
            yield twist * share, share * speed


def _exits(probe: RayProbe, place: _Place, leg: Floats, directions: Floats) -> Iterator[Motion]:
    """The leg cut short where rays find a straight way out: in the middle of the opening."""
    origin = probe.solid.box.corners
    length = float(norm(np.diff(screwed(origin, leg, np.array([0, 0.1])), axis=0)).max()) * 10
    count = int(np.clip(length / (4 * probe.solid.tolerance), 1, _STOPS))
    shares = np.arange(1, count + 1) / count
    poses = [Pose.exp(leg * share) @ place.pose for share in shares]
    ways = [np.concatenate([directions, directions[:6] @ pose.rotation.T]) for pose in poses]
    free = probe.exits(poses, np.array(ways))
    for column in np.flatnonzero(free.any(axis=0))[:2]:
        rows = np.flatnonzero(free[:, column])
        opening = rows[rows - rows[0] == np.arange(len(rows))]
        row = opening[len(opening) // 2]
        yield Motion.of(ways[row][column], *place.legs, leg * shares[row])


def _with_turned(directions: Floats, pose: Pose) -> Floats:
    """The directions, and the first six as the part now carries them."""
    return both_ways(np.concatenate([directions, directions[:6] @ pose.rotation.T]))


def _along(a: Floats, b: Floats) -> bool:
    return bool(abs(a @ b) > (1 - 1e-9) * norm(a) * norm(b))


def _pivots(probe: RayProbe, contacts: Points) -> list[tuple[Floats, Floats]]:
    """Axes to turn about: the hinge that the contacts form, the part's middle, and its edges."""
    box, found = probe.solid.box, []
    for axis in box.axes:
        plane = frame(axis)[:2]
        centres: list[Floats] = []
        for centre in (*_hinge(contacts, axis), box.corners.mean(axis=0), *box.corners):
            if all(norm(plane @ (centre - other)) > probe.solid.tolerance for other in centres):
                centres.append(centre)
        found += [(axis, centre) for centre in centres]
    return found


def _hinge(contacts: Points, axis: Floats) -> list[Floats]:
    """The point that the contact normals square to `axis` aim at, if they surround one."""
    rows = cross(contacts.normals, axis)
    moments = np.einsum("nk,nk->n", rows, contacts.positions)
    if len(rows) < 8 or np.linalg.matrix_rank(rows, tol=0.5) < 2:
        return []
    weights = np.ones(len(rows))
    for _ in range(10):  # reweighting leaves out the lugs and keys
        centre = np.linalg.lstsq(rows * weights[:, None], moments * weights, rcond=1e-6)[0]
        misses = np.abs(rows @ centre - moments)
        weights = 1 / np.sqrt(misses + 1e-3 * misses.max() + 1e-300)
    return [centre]
