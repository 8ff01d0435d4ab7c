"""Draws an operation's parts back along their paths, just far enough to show where each goes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from zap.arrays import Floats, frame, norm, unit
from zap.assembly.plan import Join
from zap.assembly.pose import IDENTITY, Pose
from zap.report.sight import Sight


@dataclass(frozen=True, eq=False)
class Move:
    """One step, as it is drawn."""

    join: Join
    pose: Pose  # takes its parts to where they are drawn
    arrow: Floats  # from them to their seat
    way: Floats  # the unit vector towards the side from which they arrive
    radius: float
    straight: bool
    guided: bool = False  # it is a fastener whose hole or bolt shows where it goes


def spread(joins: Sequence[Join], sight: Sight, shortest: float) -> list[Move]:
    """No arrow is shorter than `shortest`. Parts that go in along one line stack up."""
    moves: list[Move] = []
    for join in joins:
        centre, radius = sight.ball(join.moving)
        trail = np.array([pose.apply(centre) for pose in join.step.path])
        way = _straight_way(join, trail, radius)
        if way is None:
            way = unit(trail[norm(trail - centre) > 0.01 * radius][-1:] - centre).sum(axis=0)
            moves.append(Move(join, join.step.path[0], _swept(join, centre), way, radius, False))
        else:
            gap = max(shortest, 0.7 * radius, min(2 * shortest, 1.5 * radius))
            moves.append(_drawn_back(join, way, moves, sight, gap))
    return moves


def lengthened(join: Join, sight: Sight) -> tuple[Pose, ...]:
    """A straight path that is too short to be seen in a film starts further back on its line."""
    path, (_, radius) = join.step.path, sight.ball(join.moving)
    if len(path) > 2 or path[0][3:] != path[1][3:] or norm(path[0].position) > radius:
        return path
    return IDENTITY.shifted(radius * unit(path[0].position)), path[1]


def displacements(moves: Sequence[Move]) -> dict[str, Pose]:
    return {name: move.pose for move in moves for name in move.join.moving}


def _straight_way(join: Join, trail: Floats, radius: float) -> Floats | None:
    """A screw goes straight too."""
    chord = trail[0] - trail[-1]
    way = unit(chord)
    aside = norm((trail - trail[-1]) @ frame(way)[:2].T).max()
    upright = all(way @ pose.rotation @ way > 0.99 for pose in join.step.path)
    return way if upright and aside < 0.15 * radius else None


def _swept(join: Join, centre: Floats) -> Floats:
    path = join.step.path
    points = [path[0].apply(centre)]
    for start, end in pairwise(path):
        if start[3:] != end[3:]:
            points += [start.towards(end, n / 6).apply(centre) for n in range(1, 6)]
        points.append(end.apply(centre))
    return np.array(points)


def _drawn_back(join: Join, way: Floats, earlier: list[Move], sight: Sight, gap: float) -> Move:
    axes, (centre, radius) = frame(way), sight.ball(join.moving)
    carried = _carrier(centre, radius, way, earlier, sight)
    own = carried.apply(sight.extremes(join.moving)) @ axes.T
    low, high = own.min(axis=0), own.max(axis=0)
    middle, reach = (low + high) / 2, 0.62 * (high - low)[:2]
    moved, names = displacements(earlier), sorted(join.still)
    centres, radii = sight.balls(names, moved)
    near = norm((centres @ axes.T - middle)[:, :2]) < radii + norm(reach)
    top = low[2]
    for name in np.array(names, object)[near]:
        points = moved.get(name, IDENTITY).apply(sight.cloud(name)) @ axes.T
        beneath = (np.abs(points[:, :2] - middle[:2]) < reach).all(axis=1)
        top = points[beneath, 2].max(initial=top)
    # What lies further along the line than the path goes is only passed by.
    stacked = max((move.pose.position @ way for move in earlier), default=0.0)
    top = min(top, low[2] + (join.step.path[0].apply(centre) - centre) @ way + max(stacked, 0))
    axial = reach.min() > 0.7 * reach.max()  # and not a nut that slides into a slot
    guided = sight.parts[join.step.part].kind != "other" and axial and top > low[2] + 0.05 * radius
    end = top if guided or stacked else min(top, high[2])
    arrow = np.array([[*middle[:2], top + 0.94 * gap], [*middle[:2], end + 0.04 * gap]]) @ axes
    pose = carried.shifted((top - low[2] + gap) * way)
    return Move(join, pose, arrow, way, radius, True, bool(guided))


def _carrier(centre: Floats, radius: float, way: Floats, earlier: list[Move], sight: Sight) -> Pose:
    """A screw that goes sideways into a bracket of the same picture is drawn beside that."""
    for move in reversed(earlier):
        if move.straight and abs(move.way @ way) < 0.9 and move.radius > radius:
            points = sight.extremes(move.join.moving)
            if norm(centre - centre.clip(points.min(axis=0), points.max(axis=0))) < radius:
                return move.pose
    return IDENTITY
