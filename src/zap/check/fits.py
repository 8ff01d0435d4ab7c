"""What holds two parts together, other than a declared joint: a thread or a press fit."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from zap.arrays import Floats, Ints, dot, frame, unit
from zap.check.contacts import Contacts
from zap.check.legs import Leg
from zap.check.scene import Piece, Scene
from zap.check.sweep import collision

_SQUARE = 0.02  # the sine of a tilt at which a triangle still lies along an axis
_FACET = np.radians(46)  # an octagon is round, a hexagon is not


class _Cylinder(NamedTuple):
    centre: Floats  # in the plane across the axis
    radius: float
    shaft: bool


def threaded(scene: Scene, moving: Piece, still: Piece, legs: Sequence[Leg]) -> bool:
    """Whether the way out along `legs` unscrews the pair. Twirling a loose pin does not count."""
    helical = [
        leg
        for leg in legs
        if leg.angle > 1e-6 and abs(leg.linear @ leg.angular) / leg.angle > 10 * scene.noise
    ]
    if sum(leg.angle for leg in helical) < np.pi / 4 or not scene.touch(moving, still):
        return False
    if scene.overlap(moving, still).depth > scene.tolerance:
        return True  # drawn out of phase, or as a plain cylinder
    first = helical[0]
    axis = unit(first.angular)
    advance = sum(float(leg.linear @ axis) for leg in helical) * axis
    pulled = Leg(first.start, advance, np.zeros(3))
    return collision(scene, moving, still, [pulled]) is not None


def pressed(scene: Scene, first: Piece, second: Piece, on: Sequence[Contacts]) -> bool:
    """Whether a round shaft of one is too large for its hole in the other.

    `on` has the contacts on the faces of `first`, and those on the faces of `second`. Radii come
    from the vertices, since the facets of a shaft and a hole of one size overlap as well.
    """
    tight = [contacts[contacts.gaps < -scene.noise] for contacts in on]
    for axis in _axes(np.concatenate([contacts.normals for contacts in tight])):
        near = [contacts.triangles[contacts.gaps < scene.tolerance] for contacts in on]
        found = (list(_cylinders(first, near[0], axis)), list(_cylinders(second, near[1], axis)))
        for a, b in product(*found):
            shaft, hole = (a, b) if a.shaft else (b, a)
            coaxial = np.linalg.norm(a.centre - b.centre) < 0.25 * hole.radius
            excess = shaft.radius - hole.radius
            if a.shaft != b.shaft and coaxial and excess > 2e-4 * hole.radius + scene.noise:
                return True
    return False


def _axes(normals: Floats) -> Iterator[Floats]:
    """Directions that many differing normals are square to."""
    normals = normals[np.unique(normals.round(2), axis=0, return_index=True)[1]]
    if len(normals) < 4:
        return
    crossed = np.cross(*normals[np.random.default_rng(0).integers(len(normals), size=(2, 200))])
    axes = unit(crossed[np.linalg.norm(crossed, axis=1) > 0.3])
    for _ in range(3):
        square = np.abs(axes @ normals.T) < _SQUARE
        if square.sum(axis=1).max(initial=0) < 4:
            return
        best = square[square.sum(axis=1).argmax()]
        yield np.linalg.eigh(normals[best].T @ normals[best])[1][:, 0]
        normals = normals[~best]


def _cylinders(piece: Piece, triangles: Ints, axis: Floats) -> Iterator[_Cylinder]:
    """The round faces about `axis` that include some of `triangles` and go over half way round."""
    along = np.abs(piece.normals @ axis) < 3 * _SQUARE
    pairs, angles = piece.bends
    labels = piece.regions(along[pairs].all(axis=1) & (angles < _FACET))
    across = frame(axis)[:2].T
    for label in np.unique(labels[triangles[along[triangles]]]):
        faces, normals = piece.faces[labels == label], piece.normals[labels == label] @ across
        turns = np.sort(np.arctan2(normals[:, 1], normals[:, 0]))
        if np.diff(turns, append=turns[0] + 2 * np.pi).max() > 0.95 * np.pi:
            continue
        points = piece.vertices[np.unique(faces)] @ across
        centre = _centre(points)
        radii = np.linalg.norm(points - centre, axis=1)
        radius = float(np.median(radii))
        if np.abs(radii - radius).max() < 0.08 * radius:
            outward = dot(piece.vertices[faces[:, 0]] @ across - centre, normals).sum() > 0
            yield _Cylinder(centre, radius, bool(outward))


def _centre(points: Floats) -> Floats:
    """Of the circle that fits best."""
    mean = points.mean(axis=0)
    terms = np.column_stack([2 * (points - mean), np.ones(len(points))])
    centre: Floats = mean + np.linalg.lstsq(terms, dot(points - mean, points - mean), None)[0][:2]
    return centre
