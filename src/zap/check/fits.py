"""Shafts in holes that are drawn and in line with them, whether plain, threaded or knurled.

Rays from an axis measure the hole and the shaft all round, in cross-sections along it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from zap.arrays import Bools, Floats, dot, norm
from zap.assembly.limits import SHAFT_HOLE, THREAD_HOLE, THREADED_KINDS
from zap.assembly.pose import Pose
from zap.check.contacts import Contacts
from zap.check.legs import Leg
from zap.check.line import Line
from zap.check.piece import Piece

NUT_KINDS = ("nut", "insert")  # their holes are threaded, however they are drawn

_SECTIONS, _SPOKES = 32, 34  # twice a prime, which no knurl keeps step with
_DOUBT = 0.015  # of a diameter: two methods never measure quite the same
_OF_ITS_SIZE = 1.02  # the widest hole in which a screw or an insert holds, of its diameter
_ON_ITS_BOLT = 1.12  # and the widest in a nut or an insert
_IN_LINE = 0.12  # of the radius
_CONE = 0.3  # a mean slope: a thread has none, and a countersunk head has more
_WOBBLE = 0.025  # of the radius: how far the cross-sections of a fine thread are off centre
_OVAL = 0.8  # the least diameter of a round section over its largest: a hexagon, but no square
_WIDEST = {"screw": 5.0, "insert": 2.5}  # the head or flange, over the shaft


@dataclass(frozen=True)
class Fit:
    axis: Line
    side: int  # which part of the pair has the shaft
    inner: float  # the least radius of the hole
    outer: float  # the largest of the shaft
    holds: bool  # a fastener in a hole of its size, or a shaft that is plainly too large

    def covers(self, points: Floats, margin: float) -> Bools:
        """Which points are as far from the axis as the fit's own overlap."""
        radii = self.axis.radii(points)
        return (radii >= self.inner - margin) & (radii <= self.outer + margin)

    def allows(self, leg: Leg) -> bool:
        """Whether the leg slides or screws along the axis."""
        velocity = leg.velocities(self.axis.point)
        aside = norm(velocity - (velocity @ self.axis.direction) * self.axis.direction)
        return bool(aside <= 0.02 * norm(velocity) + _IN_LINE * self.outer * leg.angle)

    def moved(self, pose: Pose) -> "Fit":
        return replace(self, axis=self.axis.moved(pose))


class _Sections(NamedTuple):
    """Radii by cross-section and spoke, not a number where there is no wall."""

    hole: Floats
    shaft: Floats
    corners: Floats  # the farthest vertex of each triangle of the hole that was hit
    slopes: Floats  # how far the shaft's normal leans along the axis
    spokes: Floats


def own_axes(piece: Piece) -> list[Line]:
    """Where the axis of a turned part may be: square to its flats, or a principal one."""
    centroid, axes = piece.surface.principal
    flattest = piece.surface.flattest
    directions = [flattest, *(axis for axis in axes[::2] if abs(axis @ flattest) < 0.99)]
    return [Line(centroid, direction).moved(piece.pose) for direction in directions]


def fits_about(
    axis: Line, pieces: Sequence[Piece], side: int, on: Sequence[Contacts], reach: float = np.inf
) -> Iterator[Fit]:
    """With the shaft on `side`. Only contacts within `reach` of the axis are looked into."""
    shaft, hole = pieces[side], pieces[1 - side]
    walls = np.concatenate([c.points[np.abs(c.normals @ axis.direction) < 0.95] for c in on])
    heights = axis.heights(walls[axis.radii(walls) <= reach])
    if not len(heights) or np.ptp(heights) < shaft.tolerance / 2:
        return
    stations = heights.min() + np.ptp(heights) * (np.arange(_SECTIONS) + 0.5) / _SECTIONS
    sections = _measure(axis, stations, shaft, hole)
    for run in _runs(sections):
        if fit := _fit(axis, side, _Sections(*(each[run] for each in sections)), shaft, hole):
            yield fit


def wall_radii(axis: Line, stations: Floats, piece: Piece) -> tuple[Floats, Floats]:
    """From the axis out to the piece, by station and spoke, and the corners of what is hit.

    They are not a number where the piece is not there, or the axis is inside it.
    """
    spokes: Floats = axis.spokes(len(stations), _SPOKES).reshape(-1, 3)
    reach = 2 * piece.extent
    centres: Floats = np.repeat(axis.point + stations[:, None] * axis.direction, _SPOKES, axis=0)
    fraction, triangle = piece.cast(centres, centres + reach * spokes)
    front = (triangle >= 0) & (dot(piece.normals[triangle], spokes) < 0)
    radii = np.where(front, reach * fraction, np.nan).reshape(-1, _SPOKES)
    corners = axis.radii(piece.vertices[piece.faces[triangle]]).max(axis=1)
    return radii, corners.reshape(-1, _SPOKES)


def is_fastener(piece: Piece, axis: Line, radius: float) -> bool:
    """Whether it is a screw or an insert with this shaft: by its kind, unless its shape says no."""
    if piece.part.kind not in THREADED_KINDS:
        return False
    radii, heights = axis.radii(piece.vertices), axis.heights(piece.vertices)
    centred = axis.radii(piece.placed(piece.surface.principal[0])) < 0.5 * radius
    along = (heights - heights.min()) / np.ptp(heights)
    # A plain shank may have vertices only under the head, and at a chamfered tip.
    shank = min(radii[along < 0.35].max(), radii[along > 0.65].max())
    head = piece.part.kind == "screw" and radius > max(1.3 * shank, 0.75 * radii.max())
    return bool(centred and not head and radii.max() < _WIDEST[piece.part.kind] * radius)


def _measure(axis: Line, stations: Floats, shaft: Piece, hole: Piece) -> _Sections:
    walls, corners = wall_radii(axis, stations, hole)
    middle = np.sort(walls, axis=1)[:, [_SPOKES // 2]]
    seen = walls < 1.4 * middle  # not through a slit or a keyway
    row, column = np.nonzero(seen)
    wheel = axis.spokes(len(stations), _SPOKES)
    spokes, radii = wheel[row, column], 1.002 * walls[seen]
    centres = axis.point + stations[row, None] * axis.direction
    starts = centres + radii[:, None] * spokes
    shafts, slopes = np.full(walls.shape, np.nan), np.zeros(walls.shape)
    for share in (-1.0, 0.6):  # the shaft's surface is short of the wall, or beyond it
        fraction, triangle = shaft.cast(starts, starts + share * radii[:, None] * spokes)
        outward = (triangle >= 0) & (dot(shaft.normals[triangle], spokes) > 0)
        where = (row[outward], column[outward])
        shafts[where] = (radii * (1 + share * fraction))[outward]
        slopes[where] = shaft.normals[triangle[outward]] @ axis.direction
    return _Sections(np.where(np.isnan(shafts), np.nan, walls), shafts, corners, slopes, wheel)


def _runs(sections: _Sections) -> Iterator[list[int]]:
    """The stretches over which both go most of the way round, and keep their mean radii."""
    counts = np.isfinite(sections.shaft).sum(axis=1)
    means = np.nansum(sections[:2], axis=2).T / np.maximum(counts, 1)[:, None]
    run: list[int] = []
    for index in np.flatnonzero(counts >= 0.6 * _SPOKES).tolist():
        if run and np.abs(means[index] / means[run[0]] - 1).max() > 0.04:
            yield run
            run = []
        run.append(index)
    if run:
        yield run


def _fit(axis: Line, side: int, run: _Sections, shaft: Piece, hole: Piece) -> Fit | None:
    seen = np.isfinite(run.shaft)
    spokes = run.spokes[seen]
    terms = np.column_stack([spokes, np.ones(len(spokes))])
    radii = np.column_stack([run.hole[seen], run.shaft[seen]])
    circles = np.linalg.lstsq(terms, radii, 1e-6)[0]  # to first order: a centre, and a radius
    holes, shafts = (radii - spokes @ circles[:3]).T
    radius, ratio = float(shafts.max()), holes.mean() / shafts.max()
    straight = abs(run.slopes[seen].mean()) < _CONE
    fastener = (straight and is_fastener(shaft, axis, radius)) or _is_threaded(run)
    least = THREAD_HOLE if fastener else SHAFT_HOLE
    in_line = norm(circles[:3, 0] - circles[:3, 1]) <= _IN_LINE * radius + shaft.tolerance / 2
    wide_enough = holes.max() >= (least - _DOUBT) * radius
    is_round = all(map(_is_round, run[:2])) and (fastener or not _has_flats(run.hole))
    if not (in_line and wide_enough and ratio <= _ON_ITS_BOLT and is_round):
        return None
    holds = (
        (fastener and ratio <= _OF_ITS_SIZE + _DOUBT / 2)
        or hole.part.kind in NUT_KINDS
        or radii[:, 1].max() > run.corners[seen].max() + shaft.tolerance / 2
        or (radii[:, 1] - radii[:, 0]).min() > shaft.tolerance / 2
    )
    # The rays pass beside the sharpest crests.
    inner, outer = (1 - _DOUBT) * radii[:, 0].min(), (1 + _DOUBT) * radii[:, 1].max()
    return Fit(axis, side, float(inner), float(outer), bool(holds))


def _is_threaded(run: _Sections) -> bool:
    """Whether the shaft is a helix: each cross-section is off centre, and each another way."""
    means = np.nanmean(run.shaft, axis=1, keepdims=True)
    centres = 2 * (np.nan_to_num(run.shaft - means)[..., None] * run.spokes).mean(axis=1)
    wobble = norm(centres - centres.mean(axis=0))
    return len(wobble) >= _SECTIONS // 4 and bool(
        np.quantile(wobble / means.ravel(), 0.1) > _WOBBLE
    )


def _is_round(radii: Floats) -> bool:
    """By diameters, which a thread leaves alone: each crest is opposite a root."""
    diameters = radii[:, : _SPOKES // 2] + radii[:, _SPOKES // 2 :]
    return bool(np.nanmin(diameters) >= _OVAL * np.nanmax(diameters))


def _has_flats(radii: Floats) -> bool:
    """Whether its walls lean from the tangent more than a hexagon's, as those of a slot do."""
    leans = np.abs(np.diff(np.log(radii), axis=1)) * _SPOKES / (2 * np.pi)
    return bool(np.nanmedian(leans) > 0.3)
