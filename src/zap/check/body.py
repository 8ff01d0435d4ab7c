"""A surface in its place, and the questions that libigl, Embree and FCL answer about it."""

from functools import cached_property
from typing import Any, NamedTuple

import fcl
import igl
import numpy as np

from zap.arrays import Bools, Floats, Ints, dot, unit
from zap.assembly.pose import IDENTITY, Pose
from zap.check.surface import Surface

_INSIDE = 0.55  # a winding number; beside an open sheet it is just under a half
_SHELLS = 64  # more are rather loose triangles
_SPOKES = unit(np.array([[1.0, 0.9, 1.2], [1.1, -1.0, -0.8], [-0.9, 1.2, -1.0], [-1.2, -0.8, 1.1]]))


class Nearest(NamedTuple):
    """For each of some points, the closest place on a surface."""

    distance: Floats
    triangle: Ints
    point: Floats


class Body:
    """All arguments and answers are in the assembly frame."""

    def __init__(self, surface: Surface, pose: Pose = IDENTITY) -> None:
        self.surface, self.faces = surface, surface.faces
        self.rotation, self.centre = pose.rotation, pose.apply(surface.origin)
        self.pose = pose.shifted(self.centre - pose.position)  # of the surface's own frame
        self.vertices = self.placed(surface.vertices)
        self.low, self.high = self.vertices.min(axis=0), self.vertices.max(axis=0)
        self.extent = 2 * float(surface.half.max())
        self.noise = 2e-6 * self.extent  # of float32 coordinates

    @cached_property
    def normals(self) -> Floats:
        return self.surface.normals @ self.rotation.T

    @cached_property
    def hull(self) -> Floats:
        """The corners of the convex hull."""
        return self.placed(self.surface.hull)

    def placed(self, points: Floats) -> Floats:
        """Points of the surface's own frame in the assembly frame."""
        return points @ self.rotation.T + self.centre

    def within(self, points: Floats, margin: float) -> Bools:
        """Which points are in the body's box, grown by `margin`."""
        x, y, z = (np.abs(self._local(points)) <= self.surface.half + margin).T
        inside: Bools = x & y & z
        return inside

    def contains(self, points: Floats) -> Bools:
        """By the winding number, which also suits open meshes and shells that overlap."""
        inside = self.within(points, 0.0)
        if not len(which := np.flatnonzero(inside)):
            return inside
        # Rays are far cheaper: from inside, all of them hit, or one hits a triangle's back.
        simple = self.surface.is_simple
        met, backs = self._spokes(points[which], _SPOKES[:2] if simple else _SPOKES)
        inside[which] = backs.all(axis=0)
        possible = backs.any(axis=0)
        if not simple and (walled := (met >= 0).all(axis=0) & ~possible).any():
            possible[walled] = self._in_unseen_shell(points[which[walled]], met[:, walled])
        if len(unsure := which[possible & ~inside[which]]):
            winding = self.surface.windings.winding_number(self._local(points[unsure]))
            inside[unsure] = np.abs(winding) > _INSIDE
        return inside

    def surely_contains(self, point: Floats) -> bool:
        """Slow, but right even a hair's breadth from the surface, where `contains` can err."""
        return bool(abs(igl.winding_number(self.vertices, self.faces, point[None])[0]) > _INSIDE)

    def nearest(self, points: Floats) -> Nearest:
        tree, vertices = self.surface.distances, self.surface.vertices
        squared, triangle, point = tree.squared_distance(vertices, self.faces, self._local(points))
        return Nearest(np.sqrt(squared), triangle, self.placed(point))

    def depth(self, points: Floats) -> Floats:
        """How far inside each point is: zero outside."""
        depth, inside = np.zeros(len(points)), self.contains(points)
        depth[inside] = self.nearest(points[inside]).distance
        return depth

    def cast(self, starts: Floats, ends: Floats) -> tuple[Floats, Ints]:
        """The fraction of each segment before it meets the surface, and the triangle or -1."""
        hits = self.surface.rays.run(
            self._local(starts).astype(np.float32),
            ((ends - starts) @ self.rotation).astype(np.float32),
            dists=np.ones(len(starts), np.float32),
            output=True,
        )
        return hits["tfar"].astype(float), hits["primID"].astype(np.int64)

    def distance(self, other: "Body", pose: Pose = IDENTITY) -> tuple[float, Floats]:
        """FCL's gap between the surfaces with this body moved by `pose`, and where it is."""
        (first, second), result = self._colliders(other, pose), fcl.DistanceResult()
        gap = fcl.distance(first, second, fcl.DistanceRequest(enable_nearest_points=True), result)
        return max(float(gap), 0.0), other.placed(np.mean(result.nearest_points, axis=0))

    def crosses(self, other: "Body") -> bool:
        """Whether the two surfaces meet."""
        return bool(fcl.collide(*self._colliders(other, IDENTITY)))

    def _colliders(self, other: "Body", pose: Pose) -> tuple[Any, Any]:
        """In the other's frame."""
        moved = fcl.Transform(
            other.rotation.T @ pose.rotation @ self.rotation, other._local(pose.apply(self.centre))
        )
        first = fcl.CollisionObject(self.surface.collider, moved)
        return first, fcl.CollisionObject(other.surface.collider)

    def _local(self, points: Floats) -> Floats:
        return (points - self.centre) @ self.rotation

    def _in_unseen_shell(self, points: Floats, met: Ints) -> Bools:
        """A point is outside each shell whose front it sees. It may still be in another."""
        low, high = self.surface.shell_boxes
        if len(low) > _SHELLS:
            return np.ones(len(points), bool)
        local = self._local(points)[:, None]
        around = ((low <= local) & (local <= high)).all(axis=2)
        around[np.arange(len(points)), self.surface.shells[met]] = False
        possible: Bools = around.any(axis=1)
        return possible

    def _spokes(self, points: Floats, spokes: Floats) -> tuple[Ints, Bools]:
        """For each direction and point: the triangle that a ray hits or -1, and if from behind."""
        starts = np.tile(self._local(points).astype(np.float32), (len(spokes), 1))
        ways = np.repeat(spokes.astype(np.float32), len(points), axis=0)
        met = self.surface.rays.run(starts, ways).reshape(len(spokes), -1)
        return met, (met >= 0) & (dot(self.surface.normals[met], spokes[:, None]) > 0)


def box_gap(first: Body, second: Body) -> float:
    """A lower bound on the distance between two bodies. Negative if their boxes overlap."""
    return float(np.maximum(first.low - second.high, second.low - first.high).max())
