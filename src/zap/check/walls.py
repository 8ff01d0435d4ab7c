"""Finds points that come out through the far side of a wall too thin to show as an overlap."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from zap.arrays import Bools, Floats, Ints, dot, unit
from zap.check.body import Body
from zap.check.legs import Leg
from zap.check.probes import some
from zap.check.scene import Scene

_WALL = 0.9  # the cosine of the angle between the two sides of a wall
_EXAMINED = 1000  # crossings, at most
_MAX_CROSSINGS = 64  # of one straight piece


def through_wall(
    points: Floats,
    legs: Sequence[Leg],
    body: Body,
    grazing: Callable[[Ints, Floats], Floats],
    scene: Scene,
) -> int | None:
    """The index of a point that crosses a wall where there is no way round.

    `grazing` says how far round each may go, from its index and the place where it crosses.
    """
    found = [hit for leg in legs for hit in _crossings(points, leg, body, scene)]
    if not found:
        return None
    columns = [np.concatenate(column) for column in zip(*found, strict=True)]
    order = np.argsort(columns[0], kind="stable")
    index, places, facing = (column[order] for column in columns)
    reach = grazing(index, places)
    before, after = places + body.noise * facing, places - body.noise * facing
    from_outside, to_outside = ~body.contains(before), ~body.contains(after)

    # A sheet is crossed at once, and a wall between one crossing and the next.
    sheets = np.flatnonzero(from_outside & to_outside)
    chords = np.flatnonzero(
        (index[:-1] == index[1:]) & (from_outside & ~to_outside)[:-1] & to_outside[1:]
    )
    parallel = dot(facing[chords], facing[chords + 1])
    across = (parallel > _WALL) & (
        dot(places[chords] - places[chords + 1], facing[chords]) < reach[chords]
    )
    middles = (places[chords] + places[chords + 1]) / 2
    walls = chords[across | ((parallel > 0) & _in_foil(middles, body, 2 * scene.tolerance))]
    entries, exits = np.concatenate([sheets, walls]), np.concatenate([sheets, walls + 1])
    starts, ends = before[entries], after[exits]
    # A point that slides along a coincident face meets edges, but crosses nothing.
    clear = np.minimum(body.nearest(starts).distance, body.nearest(ends).distance)
    which = some((clear > body.noise / 2) & np.isfinite(reach[entries] + reach[exits]), _EXAMINED)
    entered = entries[which]
    closed = which[~_way_round(starts[which], ends[which], facing[entered], body, reach[entered])]
    for each in closed:
        scene.deadline.check()
        if not (body.surely_contains(starts[each]) or body.surely_contains(ends[each])):
            return int(index[entries[each]])
    return None


def _crossings(
    points: Floats, leg: Leg, body: Body, scene: Scene
) -> Iterator[tuple[Ints, Floats, Floats]]:
    """In order of time: which points cross the surface, where, and its normal on their side."""
    starts = leg.start.apply(points)
    near = np.flatnonzero(leg.may_meet(starts, body))
    near = near[leg.distinct(starts[near], scene.tolerance / 2)]
    way = leg.stations(starts[near], scene.tolerance / 20)
    here, there = way[:-1].reshape(-1, 3), way[1:].reshape(-1, 3)
    which, heading, found = np.arange(len(here)), unit(there - here), []
    for _ in range(_MAX_CROSSINGS):
        scene.deadline.check()
        fraction, triangle = body.cast(here, there[which])
        if not (hit := triangle >= 0).any():
            break
        which, normals = which[hit], body.normals[triangle[hit]]
        places = here[hit] + fraction[hit, None] * (there[which] - here[hit])
        slope = dot(normals, heading[which])
        found.append((which, places, -np.sign(slope)[:, None] * normals))
        here = places + (body.noise / np.maximum(np.abs(slope), 0.01))[:, None] * heading[which]
        going = dot(there[which] - here, heading[which]) > 0
        which, here = which[going], here[going]
    if found:
        chords, places, facing = (np.concatenate(column) for column in zip(*found, strict=True))
        order = np.argsort(chords, kind="stable")
        yield near[chords[order] % len(near)], places[order], facing[order]


def _in_foil(points: Floats, body: Body, thickness: float) -> Bools:
    """Which points lie in material so thin that they could go along it without any depth."""
    nearest = body.nearest(points)
    inward = body.normals[nearest.triangle] * -thickness
    _, triangle = body.cast(nearest.point + 0.01 * inward, nearest.point + inward)
    foil: Bools = (triangle >= 0) & (dot(body.normals[triangle], inward) > _WALL * thickness)
    return foil


def _way_round(starts: Floats, ends: Floats, normals: Floats, body: Body, reach: Floats) -> Bools:
    """Whether a step along the wall, then across, then back, is free: the point only grazed it."""
    first = unit(np.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)]))
    second = np.cross(normals, first)
    found = np.zeros(len(starts), bool)
    for share in (0.6, 1.0, 0.3, 0.1):
        for angle in np.linspace(0, 2 * np.pi, 16, endpoint=False):
            if not len(which := np.flatnonzero(~found)):
                return found
            radius = share * reach[which, None]
            aside = radius * (np.cos(angle) * first[which] + np.sin(angle) * second[which])
            a, b = starts[which], ends[which]
            for lift in (0.0, 0.2 * radius * normals[which]):  # a curved wall may be in the way
                way = (a, a + aside + lift, b + aside - lift, b)
                found[which] |= np.all([body.cast(*piece)[1] < 0 for piece in pairwise(way)], 0)
    return found
