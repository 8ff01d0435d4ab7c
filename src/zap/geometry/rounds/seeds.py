"""Where a thread may be."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from zap.arrays import Floats, cross, norm, unit
from zap.geometry.features.facets import SMOOTH, Creases, Facets, components, sums
from zap.geometry.rounds.belts import Outlines
from zap.geometry.rounds.groups import Groups
from zap.geometry.rounds.polar import Line
from zap.geometry.rounds.round import Round

LEADS = (0.0023, 0.53)  # per radian, as a share of the radius
_FEWEST_FACETS = 16


@dataclass(frozen=True)
class Seed:
    line: Line
    radius: float
    length: float  # from the line's point

    @classmethod
    def of(cls, cylinder: Round) -> "Seed":
        return cls(Line(cylinder.start, cylinder.axis), cylinder.radius, cylinder.length)

    @property
    def middle(self) -> Floats:
        return self.line.point + self.line.axis * self.length / 2


def helical_sheets(outlines: Outlines) -> Iterator[Seed]:
    """Smooth sheets that a screw about carries along themselves, the largest first."""
    facets, gentle = outlines.facets, outlines.gentle
    curved = ~facets.flat[gentle.owner] & ~facets.flat[gentle.other]
    smooth, pleats = gentle[curved & (np.abs(gentle.angle) < SMOOTH)], _pleats(outlines)
    links = np.append(smooth.owner, pleats.owner), np.append(smooth.other, pleats.other)
    sheets, order = Groups.of_labels(components(len(facets.area), *links))
    sheets, rows = sheets.chosen(np.flatnonzero(sheets.sizes >= _FEWEST_FACETS))
    if not len(rows):
        return
    points, area = facets.centre[order[rows]], facets.area[order[rows]]
    normals = _ironed(facets, pleats)[order[rows]]
    weights = area / sheets.spread(sheets.sum(area))
    middle = sheets.sum(points * weights[:, None])
    points = points - sheets.spread(middle)
    size = np.sqrt(sheets.sum(norm(points) ** 2 * weights))
    lines = np.hstack([cross(points / sheets.spread(size)[:, None], normals), normals])
    lines *= np.sqrt(weights)[:, None]
    axis, linear, miss = _screws(np.stack([m.T @ m for m in np.split(lines, sheets.first[1:])]))
    centre = cross(axis, linear) * size[:, None]
    lead = np.abs((axis * linear).sum(axis=1)) * size
    offsets = cross(points - sheets.spread(centre), sheets.spread(axis))
    radius = sheets.sum(norm(offsets) * weights)
    likely = (lead > LEADS[0] * radius) & (lead < LEADS[1] * radius) & (miss * size < 0.17 * radius)
    likely &= norm(centre) < 0.53 * radius
    for k in sorted(np.flatnonzero(likely), key=lambda k: -size[k]):
        heights = points[sheets.label == k] @ axis[k]
        start = middle[k] + centre[k] + heights.min() * axis[k]
        yield Seed(Line(start, axis[k]), float(radius[k]), float(np.ptp(heights)))


def _pleats(outlines: Outlines) -> Creases:
    """Creases between triangles that zigzag, as a twisted extrusion's do if cut the wrong way."""
    creases, count = outlines.facets.creases, len(outlines.facets.area)
    up, down = (np.bincount(creases.owner, s * creases.angle > SMOOTH, count) for s in (1, -1))
    pleated = (outlines.borders.sizes == 3) & (up > 0) & (down > 0)
    return creases[pleated[creases.owner] & pleated[creases.other]]


def _ironed(facets: Facets, pleats: Creases) -> Floats:
    """The facets' normals, with pleats evened out."""
    if len(pleats.owner) < _FEWEST_FACETS:
        return facets.normal
    vectors, own = facets.normal * facets.area[:, None], np.arange(len(facets.area))
    shares = np.bincount(pleats.owner, minlength=len(own)).clip(1)[:, None]
    return unit(
        sums(np.append(own, pleats.owner), np.vstack([shares * vectors, vectors[pleats.other]]))
    )


def _screws(moments: Floats) -> tuple[Floats, Floats, Floats]:
    """The twists most nearly square to each set of normals (a linear line complex), and how nearly.

    A plain cylinder allows any lead, and gets none.
    """
    turning, mixed, sliding = moments[:, :3, :3], moments[:, 3:, :3], moments[:, 3:, 3:]
    linear = -np.linalg.solve(sliding + 1e-4 * np.eye(3), mixed)
    values, vectors = np.linalg.eigh(turning + mixed.transpose(0, 2, 1) @ linear)
    return vectors[..., 0], (linear @ vectors[..., :1])[..., 0], np.sqrt(np.abs(values[:, 0]))
