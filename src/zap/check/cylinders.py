"""The round faces at which two parts meet, measured by the circles through their vertices."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from zap.arrays import Floats, Ints, cross, dot, frame, norm, unit
from zap.check.contacts import Contacts
from zap.check.line import Line
from zap.check.piece import Piece

_SQUARE = 0.02  # the sine of a tilt at which a triangle still lies along an axis
_FACET = np.radians(46)  # an octagon is round, a hexagon is not
_OVAL = 0.08  # of the radius: how far a round face may stray from its circle
_NORMALS = 5  # that differ: fewer are a box's


class Cylinder(NamedTuple):
    axis: Line
    radius: float
    side: int  # which part of the pair has it
    shaft: bool  # or a hole
    ends: tuple[float, float]  # along the axis


def cylinders(pieces: Sequence[Piece], on: Sequence[Contacts]) -> list[Cylinder]:
    """`on` has the contacts on the faces of each of the two pieces."""
    return [
        cylinder
        for axis in _axes(np.concatenate([contacts.normals for contacts in on]))
        for side in (0, 1)
        for cylinder in _about(axis, pieces[side], side, on[side].triangles)
    ]


def tightness(found: Sequence[Cylinder]) -> float:
    """How much too large a shaft is for its hole, as a multiple of what makes a press fit.

    Radii come from the vertices, since the facets of a shaft and a hole of one size overlap too.
    """
    shafts, holes = ([each for each in found if each.shaft == kind] for kind in (True, False))
    return max(
        (
            (shaft.radius - hole.radius) / max(0.001 * hole.radius, 2e-6)
            for shaft, hole in product(shafts, holes)
            if shaft.side != hole.side and _is_in(shaft, hole)
        ),
        default=0.0,
    )


def _is_in(shaft: Cylinder, hole: Cylinder) -> bool:
    engaged = min(shaft.ends[1], hole.ends[1]) - max(shaft.ends[0], hole.ends[0])
    return (
        shaft.axis.direction is hole.axis.direction
        and engaged > 0.01 * hole.radius
        and hole.radius > 0.68 * shaft.radius
        and bool(hole.axis.radii(shaft.axis.point) < 0.25 * hole.radius)
    )


def _axes(normals: Floats) -> Iterator[Floats]:
    """Directions that many differing normals are square to."""
    normals = normals[np.unique(np.rint(normals * 50) @ [1, 1e3, 1e6], return_index=True)[1]]
    if len(normals) < _NORMALS:
        return
    crossed = cross(*normals[np.random.default_rng(0).integers(len(normals), size=(2, 200))])
    axes = unit(crossed[norm(crossed) > 0.3])
    for _ in range(3):
        square = np.abs(axes @ normals.T) < _SQUARE
        if square.sum(axis=1).max(initial=0) < _NORMALS:
            return
        best = square[square.sum(axis=1).argmax()]
        axis = np.linalg.eigh(normals[best].T @ normals[best])[1][:, 0]
        best = np.abs(normals @ axis) < _SQUARE
        yield axis
        normals = normals[~best]


def _about(axis: Floats, piece: Piece, side: int, triangles: Ints) -> Iterator[Cylinder]:
    """The round faces about `axis` that include some of `triangles` and go over half way round."""
    along, surface = np.abs(piece.normals @ axis) < 3 * _SQUARE, piece.surface
    if not along[triangles].any():
        return
    first, second = surface.hinges[0].T
    labels = surface.regions(along[first] & along[second] & (surface.bends < _FACET))
    across, touched = frame(axis)[:2].T, np.unique(labels[triangles[along[triangles]]])
    for label in touched[np.bincount(labels)[touched] >= _NORMALS]:
        region = np.flatnonzero(labels == label)
        flat = piece.vertices[piece.faces[region]] @ across
        centre, radius = _circle(flat.reshape(-1, 2))
        errors = np.abs(norm(flat - centre) / radius - 1).max(axis=1)
        if errors.max() > _OVAL:  # it runs on into something else, such as the lips of a slit
            centre, radius = _circle(flat[np.isin(region, triangles)].reshape(-1, 2))
            region = region[np.abs(norm(flat - centre) / radius - 1).max(axis=1) < _OVAL / 8]
        corners, normals = piece.vertices[piece.faces[region]], piece.normals[region] @ across
        turns = np.sort(np.arctan2(normals[:, 1], normals[:, 0]))
        if len(turns) and np.diff(turns, append=turns[0] + 2 * np.pi).max() < 0.95 * np.pi:
            outward = dot(corners[:, 0] @ across - centre, normals).sum() > 0
            ends = (float((corners @ axis).min()), float((corners @ axis).max()))
            yield Cylinder(Line(across @ centre, axis), radius, side, bool(outward), ends)


def _circle(points: Floats) -> tuple[Floats, float]:
    """The centre and radius of the circle that most of the points lie on."""
    for _ in range(3):
        centre = _centre(points)
        radii = norm(points - centre)
        radius = max(float(np.median(radii)), 1e-12)
        errors = np.abs(radii - radius)
        if errors.max() < 1e-4 * radius:
            break
        points = points[errors <= np.quantile(errors, 0.7)]
    return centre, radius


def _centre(points: Floats) -> Floats:
    """Of the circle that fits best."""
    mean = points.mean(axis=0)
    terms = np.column_stack([2 * (points - mean), np.ones(len(points))])
    centre: Floats = mean + np.linalg.lstsq(terms, dot(points - mean, points - mean), None)[0][:2]
    return centre
