"""Searches for a way out that is not one straight move. Rays propose; the exact sweep decides."""

import heapq
import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from zap.arrays import Floats, cross, frame, norm
from zap.assembly.pose import IDENTITY, Pose
from zap.geometry.axes import sphere
from zap.geometry.contacts import Points
from zap.geometry.directions import both_ways, contact_axes
from zap.geometry.feeler import Feeler
from zap.geometry.motion import Motion, screwed, slide, turn

_EXACT_TRIES = 12
_EXPANSIONS = 60
_STOPS = 12  # places along a leg at which an exit is looked for
_MOST_TURNS = 150


def is_free(feeler: Feeler, motion: Motion) -> bool:
    """The exact test. What it finds makes the rays wiser."""
    for pair in feeler.pairs:
        if hit := pair.hit(motion):
            feeler.learn(hit.point, hit.pose)
            return False
    return True


def by_slant(feeler: Feeler, contacts: Points) -> Motion | None:
    """One straight move, along a direction that the usual candidates lack."""
    directions = np.concatenate([both_ways(contact_axes(contacts.normals, 24)), sphere(200)])
    spread, random = 0.2, np.random.default_rng(0)
    for _ in range(6):
        reach = feeler.slides(IDENTITY, directions)
        for direction in directions[np.isinf(reach)][:3]:
            if is_free(feeler, motion := Motion.of(direction)):
                return motion
        # Close in on the directions that get furthest.
        best = directions[np.argsort(-reach, kind="stable")[:4]]
        directions = (best[:, None] + random.normal(0, spread, (4, 12, 3))).reshape(-1, 3)
        directions, spread = directions / norm(directions)[:, None], spread / 2
    return None


def by_screw(feeler: Feeler, twist: Floats) -> Motion | None:
    """From where the part is, or else from the middle of the thread's play: facets need room."""
    starts = itertools.chain([[]], ([leg] for leg in _centrings(feeler, twist)))
    return next(filter(None, (_unscrewed(feeler, twist, first) for first in starts)), None)


def _centrings(feeler: Feeler, twist: Floats) -> Iterator[Floats]:
    """A slide to the middle of the play, and a turn, for a part that is seated the other way."""
    lead = float(twist[:3] @ twist[3:])
    half_turn = math.pi * (twist - slide(lead * twist[3:]))
    for move in (slide(math.pi * lead * twist[3:]), half_turn):
        share = (feeler.reach(IDENTITY, move) - feeler.reach(IDENTITY, -move)) / 2
        if abs(share * math.pi * lead) > 0.2 * feeler.solid.tolerance:
            yield share * move


def _unscrewed(feeler: Feeler, twist: Floats, first: list[Floats]) -> Motion | None:
    """After the `first` leg, turn one way or the other until the part lifts off."""
    start = Pose.exp(sum(first, np.zeros(6)))
    lead = float(twist[:3] @ twist[3:])
    length = feeler.solid.diagonal + max(pair.second.diagonal for pair in feeler.pairs)
    step = min(math.pi / 3, 0.01 * length / abs(lead))
    steps = math.ceil(min(length / abs(lead), 2 * math.pi * _MOST_TURNS) / step)
    for leg in (twist * step, -twist * step):
        exit_ = np.sign(leg[:3] @ leg[3:]) * leg[3:] / step
        tries = 0
        for count in range(1, steps + 1):
            if tries == 3 or feeler.reach(Pose.exp(leg * (count - 1)) @ start, leg) < 1:
                break
            stop = Pose.exp(leg * count) @ start
            if not feeler.exits([stop], exit_[None, None]).all():
                continue
            if not all(pair.lifts_off(stop, exit_) for pair in feeler.pairs):
                continue
            if is_free(feeler, motion := Motion.of(exit_, *first, leg * count)):
                return motion
            tries += 1
    return None


class _Place(NamedTuple):
    pose: Pose
    legs: tuple[Floats, ...]


def by_legs(feeler: Feeler, directions: Floats, contacts: Points) -> Motion | None:
    """Slide or turn until something stops the part, and go on from there. Fewest legs first."""
    solid, order = feeler.solid, itertools.count()
    pivots, corners = _pivots(feeler, contacts), solid.box.corners
    queue, seen = [(0.0, 0, _Place(IDENTITY, ()))], set[bytes]()
    tries = 0
    for _ in range(_EXPANSIONS):
        if not queue:
            break
        cost, _, place = heapq.heappop(queue)
        for leg, distance in _legs(feeler, place, directions, pivots):
            for stop in _exits(feeler, place, leg, directions):
                if is_free(feeler, stop):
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
    feeler: Feeler, place: _Place, directions: Floats, pivots: list[tuple[Floats, Floats]]
) -> Iterator[tuple[Floats, float]]:
    """Each move that gets anywhere, and how far it takes the part's corners."""
    tolerance, pose = feeler.solid.tolerance, place.pose
    directions = _with_turned(directions, pose)
    previous = place.legs[-1] if place.legs else np.zeros(6)
    for direction, reach in zip(directions, feeler.slides(pose, directions), strict=True):
        # Stop short by what the cores allow, so that the next leg starts from mere contact.
        if 1.5 * tolerance < reach < np.inf and not _along(slide(direction), previous):
            yield slide(direction * (reach - 0.7 * tolerance)), reach
    corners = pose.apply(feeler.solid.box.corners)
    for (axis, centre), sign in itertools.product(pivots, (1, -1)):
        twist = sign * math.pi * turn(pose.rotation @ axis, pose.apply(centre))
        if _along(twist, previous):
            continue
        speed = float(norm(twist[:3] + cross(twist[3:], corners)).max())
        share = 0.97 * feeler.reach(pose, twist) - 0.7 * tolerance / speed
        if share * speed > 3 * tolerance:
            yield twist * share, share * speed


def _exits(feeler: Feeler, place: _Place, leg: Floats, directions: Floats) -> Iterator[Motion]:
    """The leg cut short where rays find a straight way out: in the middle of the opening."""
    origin = feeler.solid.box.corners
    length = float(norm(np.diff(screwed(origin, leg, np.array([0, 0.1])), axis=0)).max()) * 10
    count = int(np.clip(length / (4 * feeler.solid.tolerance), 1, _STOPS))
    shares = np.arange(1, count + 1) / count
    poses = [Pose.exp(leg * share) @ place.pose for share in shares]
    ways = [np.concatenate([directions, directions[:6] @ pose.rotation.T]) for pose in poses]
    free = feeler.exits(poses, np.array(ways))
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


def _pivots(feeler: Feeler, contacts: Points) -> list[tuple[Floats, Floats]]:
    """Axes to turn about: the hinge that the contacts form, the part's middle, and its edges."""
    box, found = feeler.solid.box, []
    for axis in box.axes:
        plane = frame(axis)[:2]
        centres: list[Floats] = []
        for centre in (*_hinge(contacts, axis), box.corners.mean(axis=0), *box.corners):
            if all(norm(plane @ (centre - other)) > feeler.solid.tolerance for other in centres):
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
