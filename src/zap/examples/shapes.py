"""The few shapes that the examples are made of. Lengths are millimetres, as in the scripts."""

import math

import numpy as np
from manifold3d import CrossSection, JoinType, Manifold

from zap.assembly.model import Mesh
from zap.assembly.pose import Pose
from zap.assembly.repair import repair

CLEARANCE = 0.3  # on each side of a peg
LEAD_IN = 1.5  # the chamfer at a socket's mouth
TIP = 3.0  # the chamfer at a peg's tip


def rectangle(length: float, width: float) -> CrossSection:
    return CrossSection.square((length, width), center=True)


def cut_square(width: float) -> CrossSection:
    """A square with its corners cut off."""
    return rectangle(width, width) ^ rectangle(1.2 * width, 1.2 * width).rotate(45)


def polygon(width: float, sides: int) -> CrossSection:
    """A regular polygon, `width` across its flats, with a flat facing x."""
    return CrossSection.circle(width / 2 / math.cos(math.pi / sides), sides).rotate(180 / sides)


def loft(*levels: tuple[CrossSection, float]) -> Manifold:
    """The convex solid through sections at the given heights."""
    rings = [(np.concatenate(section.to_polygons()), z) for section, z in levels]
    return Manifold.hull_points([(x, y, z) for ring, z in rings for x, y in ring])


def prism(
    section: CrossSection, low: float, high: float, below: float = 0.0, above: float = 0.0
) -> Manifold:
    """A convex section between two heights, chamfered by `below` and `above`."""
    return loft(
        (_grown(section, -below), low),
        (section, low + below),
        (section, high - above),
        (_grown(section, -above), high),
    )


def socket(peg: CrossSection, mouth: float, floor: float, lead_in: float = LEAD_IN) -> Manifold:
    """What to cut away so that `peg` enters at the height `mouth`, from above or from below."""
    hole = _grown(peg, CLEARANCE)
    inward = math.copysign(1.0, floor - mouth)
    funnel = loft((_grown(hole, lead_in), mouth), (hole, mouth + inward * lead_in))
    return loft((hole, mouth), (hole, floor)) + funnel


def through(peg: CrossSection, low: float, high: float) -> Manifold:
    """A socket that is open at both ends, so that its part works either way up."""
    return socket(peg, low, high) + socket(peg, high, low)


def mesh(solid: Manifold) -> Mesh:
    triangles = solid.simplify(1e-4).to_mesh64()
    return repair(triangles.vert_properties[:, :3] / 1000, triangles.tri_verts)


def at(x: float = 0.0, y: float = 0.0, z: float = 0.0, degrees: float = 0.0) -> Pose:
    """A place, with a turn about the vertical."""
    half = math.radians(degrees) / 2
    return Pose(x / 1000, y / 1000, z / 1000, 0.0, 0.0, math.sin(half), math.cos(half))


def _grown(section: CrossSection, by: float) -> CrossSection:
    return section.offset(by, JoinType.Miter, 10.0) if by else section
