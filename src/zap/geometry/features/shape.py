"""Everything that is measured on one mesh."""

from dataclasses import dataclass
from typing import get_args

import numpy as np

from zap.arrays import Vector
from zap.assembly.model import Mesh
from zap.assembly.pose import Pose
from zap.geometry.features.canonical import canonical_frame
from zap.geometry.features.facets import find_facets
from zap.geometry.features.feature import Feature, Kind, plain, steps
from zap.geometry.features.flats import find_flats, find_slots
from zap.geometry.features.prisms import find_prisms


@dataclass(frozen=True)
class Shape:
    """A mesh's measurements in its canonical frame, whose origin is the middle of its box."""

    frame: Pose  # takes the canonical frame to the mesh's
    size: Vector
    centroid: Vector
    volume: float | None  # None if the mesh is open
    features: tuple[Feature, ...]  # by kind, the largest first


def measure(mesh: Mesh) -> Shape:
    facets = find_facets(mesh)
    origin, axes = canonical_frame(facets)
    facets = facets.seen_from(origin, axes)
    size = np.ptp(np.ascontiguousarray(facets.vertices.T), axis=1)
    prisms, in_pocket = find_prisms(facets)
    features = [*prisms, *find_slots(facets, in_pocket), *find_flats(facets)]

    rows = np.array([(-f.length, -f.width, -f.depth, *f.origin) for f in features])
    keys = steps(rows, 1e-3 * size.max()).tolist()
    kinds = [get_args(Kind).index(feature.kind) for feature in features]
    order = sorted(range(len(features)), key=lambda index: (kinds[index], keys[index]))

    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = axes.T, origin
    ordered = tuple(features[index] for index in order)
    return Shape(
        Pose.from_matrix(matrix), plain(size), plain(facets.centroid), facets.volume, ordered
    )
