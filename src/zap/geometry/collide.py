"""Whether one surface meets another along a motion: exactly, or quickly with rays."""

from typing import NamedTuple

import numpy as np

from zap.arrays import Floats, norm, thinned, unit
from zap.assembly.pose import IDENTITY, Pose
from zap.deadline import Deadline
from zap.geometry.axes import frame_towards
from zap.geometry.helix import Helix
from zap.geometry.motion import Motion
from zap.geometry.samples import on_faces
from zap.geometry.surface import Surface
from zap.geometry.sweep import meetings, rising_area


class Hit(NamedTuple):
    """Two surfaces meet near `point`, when the moving one is at `pose`."""

    point: Floats
    pose: Pose
    mating: bool = False  # within a mating region, where the surfaces cross anyway

    @property
    def on_first(self) -> Floats:
        """The moving part's point, where it is when assembled."""
        return self.pose.inverse().apply(self.point)


class Sweeper(NamedTuple):
    """Two sets of triangles, of which the first moves."""

    moving: Surface
    still: Surface
    axes: Floats  # boxes along these fit the triangles well
    error: float  # how far a curved sweep may misplace each surface
    deadline: Deadline
    entering: bool  # only a face that looks ahead and meets one that looks back counts

    def along(self, motion: Motion) -> Hit | None:
        if not (len(self.moving.faces) and len(self.still.faces)):
            return None
        hit = self.slide(motion.stops[-1], motion.direction, np.inf)
        for start, leg in zip(motion.stops, motion.legs, strict=False):
            hit = hit or self.leg(start, np.array(leg))
        return hit

    def leg(self, start: Pose, twist: Floats) -> Hit | None:
        if twist[3:].any():
            return self._screw(start, twist)
        return self.slide(start, unit(twist[:3]), float(norm(twist[:3])))

    def slide(self, start: Pose, direction: Floats, travel: float) -> Hit | None:
        axes = frame_along(direction, self.axes)
        if start == IDENTITY:
            moving = self.moving.seen_along(axes)
        else:
            moving = self.moving.seen_along(axes @ start.rotation) + axes @ start.position
        met = self._rise(moving, self.still.seen_along(axes), travel)
        return met and Hit(met[0] @ axes, start.shifted(met[1] * direction))

    def _screw(self, start: Pose, twist: Floats) -> Hit | None:
        helix = Helix.of(twist)
        placed = start.apply(self.moving.triangles)
        moving, still = helix.unroll(placed, self.still.triangles, self.error, self.deadline)
        met = self._rise(moving, still, helix.angle)
        return met and Hit(helix.place(met[0]), Pose.exp(twist * met[1] / helix.angle) @ start)

    def _rise(self, moving: Floats, still: Floats, travel: float) -> tuple[Floats, float] | None:
        """About where two triangles meet, and after what travel."""
        if self.entering:
            moving, still = moving[rising_area(moving) > 0], still[rising_area(still) < 0]
        met = next(meetings(moving, still, travel, self.deadline), None)
        if met is None:
            return None
        first = met.travel.argmin()
        a, b = moving[met.moving[first]], still[met.still[first]]
        a = a + np.array([0, 0, met.travel[first]])
        return _meeting_point(a, b), float(met.travel[first])


def _meeting_point(a: Floats, b: Floats) -> Floats:
    """Of two triangles that touch: where their edges, corners and faces come closest."""
    shares = np.linspace(0, 1, 33)[:, None, None]
    rims = [(t + shares * (t[[1, 2, 0]] - t)).reshape(-1, 3) for t in (a, b)]
    found = [
        Surface.of_triangles(t[None], False).nearest(rim)
        for t, rim in zip((b, a), rims, strict=True)
    ]
    best = min(found, key=lambda nearest: nearest.distance.min())
    return np.asarray(best.point[best.distance.argmin()])


def frame_along(direction: Floats, axes: Floats) -> Floats:
    """A frame whose z is `direction`, and otherwise as square to `axes` as it can be."""
    return frame_towards(direction, axes[np.abs(axes @ direction).argmin()])


def probe_points(surface: Surface, count: int) -> Floats:
    """Points on the surface: half spread by area, half by triangle, which favours detail."""
    if not len(surface.faces):
        return np.zeros((0, 3))
    spread = on_faces(surface, float(np.sqrt(2 * surface.areas.sum() / count))).points
    chosen = thinned(np.arange(len(surface.faces)), count // 2)
    return np.concatenate([spread, surface.vertices[surface.faces[chosen]].mean(axis=1)])


def ray_reach(origins: Floats, directions: Floats, target: Surface) -> Floats:
    """For each direction, how far all the origins can go before one of them meets `target`."""
    starts = np.tile(origins, (len(directions), 1))
    found = target.cast(starts, np.repeat(directions, len(origins), axis=0))
    reach: Floats = found.reshape(len(directions), len(origins)).min(axis=1, initial=np.inf)
    return reach
