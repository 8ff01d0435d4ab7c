"""Measure holes, shafts, pockets and tenons from their walls."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from zap.arrays import Bools, Floats, cross, dot, frame, norm, thinned, unit
from zap.geometry.features.cuts import Loop, closed_walls
from zap.geometry.features.facets import SMOOTH, Facets
from zap.geometry.features.feature import (
    Feature,
    Kind,
    axial_end,
    first_best,
    plain,
    positive,
    side_rank,
)
from zap.geometry.features.walls import (
    MAX_TAPER,
    PARALLEL,
    Wall,
    candidate_axes,
    curved_walls,
)

MAX_LOOPS = 200  # on one part: engraved text has thousands
MAX_OUTLINE = 256  # corners


@dataclass(frozen=True)
class _Section:
    kind: Kind
    axis: Floats
    middle: Floats  # a point on the axis
    across: Floats
    length: float
    width: float
    span: tuple[float, float]  # along the axis, from `middle`
    points: Floats
    taper: float = 0.0


def find_prisms(facets: Facets) -> tuple[list[Feature], Bools]:
    """The features, and a mask of the facets that are walls of pockets."""
    features = []
    in_round, in_pocket = (np.zeros(len(facets.area), dtype=bool) for _ in range(2))
    degenerate = ~facets.normal.any(axis=1)
    seen: set[bytes] = set()
    for axis in candidate_axes(facets):
        draft = np.where(in_round | degenerate, 1.0, np.abs(facets.normal @ axis))
        parallel = draft < PARALLEL
        border = facets.creases[(draft < MAX_TAPER)[facets.creases.owner]]
        for wall in curved_walls(facets, border[parallel[border.owner]], parallel):
            if section := _circle(facets, wall):
                features.append(_feature(facets, wall, section))
                in_round[wall.members] = True
        wanted = ~in_round & (parallel | facets.flat & (draft < MAX_TAPER))
        for loop in islice(closed_walls(facets, border, axis, wanted), MAX_LOOPS - len(seen)):
            if loop.members.tobytes() in seen:
                continue
            seen.add(loop.members.tobytes())
            section = _polygon(facets, loop, axis)
            if section and _can_mate(facets, loop, feature := _feature(facets, loop, section)):
                features.append(feature)
                in_pocket[loop.members] |= section.kind == "pocket"
    return [feature for feature in features if feature.depth > 0], in_pocket


def _axis(facets: Facets, wall: Wall) -> Floats:
    normal = facets.normal[wall.members]
    return positive(np.linalg.eigh((normal.T * facets.area[wall.members]) @ normal)[1][:, 0])


def _circle(facets: Facets, wall: Wall) -> _Section | None:
    """The circle through the wall's corners: the one that the designer drew."""
    axis = _axis(facets, wall)
    plane = frame(axis)[:2]
    mean = wall.points.mean(axis=0)
    points = (wall.points - mean) @ plane.T
    centre = np.linalg.lstsq(2 * points.T @ points, points.T @ dot(points, points), rcond=None)[0]
    radii = np.linalg.norm(points - centre, axis=1)
    radius, middle = float(radii.mean()), mean + centre @ plane
    area = facets.area[wall.members]
    outwards = dot(facets.centre[wall.members] - middle, facets.normal[wall.members])
    apothem = float(area @ outwards / area.sum())
    if radii.std() > 0.0137 * radius or abs(apothem) < 0.92 * radius:
        return None
    heights = (facets.vertices[wall.border.start] - middle) @ axis
    span = float(heights.min()), float(heights.max())
    across = np.eye(3)[first_best(1 - axis**2)]
    across = unit(across - (across @ axis) * axis)
    kind: Kind = "shaft" if apothem > 0 else "hole"
    return _Section(kind, axis, middle, across, 2 * radius, 2 * abs(apothem), span, wall.points)


def _polygon(facets: Facets, wall: Loop, axis: Floats) -> _Section | None:
    """The section half way along, or None if the wall is a mere sliver."""
    bottom, top = np.array(wall.span) - wall.points[0] @ axis
    normals = facets.normal[wall.members[facets.flat[wall.members]]]
    if np.abs(normals @ axis).max(initial=0) < PARALLEL:
        axis = _axis(facets, wall)
    taper = round(float(np.arcsin(np.abs(normals @ axis).max(initial=0))), 3)
    points = wall.points
    bottom, top = bottom + points[0] @ axis, top + points[0] @ axis
    if taper:
        rails = facets.vertices[wall.rails.end] - facets.vertices[wall.rails.start]
        points = points + rails * (((bottom + top) / 2 - points @ axis) / (rails @ axis))[:, None]
    middle, across, length, width = _box(points, axis)
    if top - bottom < 0.29 * length and _is_slice(facets, wall, axis):
        return None
    sides = np.roll(points, -1, axis=0) - points
    kind: Kind = "tenon" if cross(points - middle, sides).sum(axis=0) @ axis > 0 else "pocket"
    span = bottom - middle @ axis, top - middle @ axis
    return _Section(kind, axis, middle, across, length, width, span, points, taper)


def _box(points: Floats, axis: Floats) -> tuple[Floats, Floats, float, float]:
    """The middle, direction, length and width of a section's box, laid along its longest side."""
    sides = np.roll(points, -1, axis=0) - points
    sides -= np.outer(sides @ axis, axis)
    along = unit(sides[np.argmax(side_rank(sides, dot(sides, sides).max()))])
    basis = np.array([along, cross(axis, along), axis])
    reach = basis @ points.T
    low, high = reach.min(axis=1), reach.max(axis=1)
    size = (high - low).tolist()
    wide = int(size[1] > 1.0137 * size[0])
    return (low + high) / 2 @ basis, positive(basis[wide]), size[wide], size[1 - wide]


def _is_slice(facets: Facets, wall: Wall, axis: Floats) -> bool:
    """Whether the wall is only a band of a surface that curves along the axis."""
    border = wall.border
    curved = border[~facets.flat[border.owner] & (np.abs(border.angle) < SMOOTH)]
    sides = facets.vertices.take(curved.end, axis=0) - facets.vertices.take(curved.start, axis=0)
    lengths = norm(sides)
    return bool(lengths @ (np.abs(sides @ axis) < 0.5 * lengths) > 0.61 * lengths.sum())


def _can_mate(facets: Facets, wall: Loop, feature: Feature) -> bool:
    """Leave out closed cavities, and the slices of a part's body that happen to be prisms."""
    if feature.kind == "pocket" or not feature.ends:
        return bool(feature.ends)
    axis, across = np.array(feature.axis), np.array(feature.across)
    whole = np.ptp(np.array([across, cross(axis, across), axis]) @ facets.vertices.T, axis=1)
    narrow = feature.length * feature.width < 0.61 * whole[0] * whole[1]
    shouldered = len(feature.ends) == 1
    if wall.own:
        # A board is a prism three ways, of which only its length counts.
        lengthwise = whole[2] > 0.9863 * whole.max()
        return bool(narrow or shouldered or lengthwise or len(wall.points) != 4)
    stout = feature.depth / feature.length
    return bool(stout > 0.061 if narrow else shouldered and stout > 0.29)


def _feature(facets: Facets, wall: Wall, section: _Section) -> Feature:
    (bottom, below), (top, above) = (_end(facets, wall, section, sign) for sign in (-1, 1))
    sign, mouth = (-1, bottom) if below and not above else (1, top)
    axis, origin = sign * section.axis, section.middle + mouth * section.axis
    length, width, depth = plain(np.array([section.length, section.width, top - bottom]))
    ends = (axial_end(axis), axial_end(-axis))[: below + above]
    place = plain(origin), plain(axis), plain(section.across)
    if section.kind in ("hole", "shaft"):
        return Feature(section.kind, *place, length, width, depth, length, ends)
    plane = np.array([section.across, cross(axis, section.across)])
    corners = section.points[thinned(np.arange(len(section.points)), MAX_OUTLINE)]
    corners = corners[:: sign if section.kind == "tenon" else -sign]  # anticlockwise
    outline = tuple(map(tuple, (((corners - origin) @ plane.T).round(9) + 0.0).tolist()))
    return Feature(section.kind, *place, length, width, depth, None, ends, outline, section.taper)


def _end(facets: Facets, wall: Wall, section: _Section, sign: int) -> tuple[float, bool]:
    """Where the wall ends on its axis in one direction, and whether that end is open."""
    height, border = section.span[sign > 0], wall.border
    facing = facets.normal.take(border.other, axis=0) @ section.axis
    rim = border[sign * facing * np.sign(border.angle) > PARALLEL]
    if not len(rim.owner):
        return height, True
    tips = (facets.vertices.take([rim.start, rim.end], axis=0) - section.middle) @ section.axis
    miss = np.abs(tips - height).min(axis=0)
    nearest = miss <= miss.min() + 0.00137 * section.width
    plane = rim.other[np.argmax(nearest)]
    normal, cut = facets.normal[plane], tips[:, rim.other == plane]
    slanted = (facets.centre[plane] - section.middle) @ normal / (normal @ section.axis)
    if facets.flat[plane] and cut.min() <= slanted <= cut.max():
        height = float(slanted)  # one plane cuts the wall off, perhaps at a slant
    elif miss.min() < 0.0137 * section.length:
        height = float(tips.flat[np.argmin(np.abs(tips - height))])
    return height, bool((rim.angle[nearest] > 0).all())
