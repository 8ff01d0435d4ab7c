"""The envelopes of knurled and ribbed shafts."""

from collections.abc import Iterator

import numpy as np

from zap.geometry.rounds.polar import Line, Polar
from zap.geometry.rounds.round import Round
from zap.geometry.surface import Surface

FEWEST_FLANKS = 32  # triangles, of eight ribs
_ACROSS = 0.27  # of a flank's normal round the axis, at least
_DEEPEST = 0.31  # of the radius


def find_knurls(surface: Surface, line: Line) -> Iterator[Round]:
    faces = Polar.of(surface, line, np.arange(len(surface.faces)))
    flanks = faces[np.abs(faces.around) > _ACROSS]
    if len(flanks) < FEWEST_FLANKS:
        return
    for ring in _rings(flanks):
        if _all_round(ring):
            radii = ring.corner_radii
            ring = ring[radii.min(axis=0) > (1 - _DEEPEST) * radii.max(axis=0)]
            bands = ring.runs(0.013 * radii.max()) if len(ring) else []
            yield from filter(None, (_envelope(faces, band) for band in bands if _all_round(band)))


def _rings(flanks: Polar) -> list[Polar]:
    """The flanks, parted where there are none over some radii."""
    order = np.argsort(flanks.radius)
    radius = flanks.radius[order]
    rings = np.split(order, np.flatnonzero(radius[1:] > 1.093 * radius[:-1]) + 1)
    return [flanks[rows] for rows in rings if len(rows) >= FEWEST_FLANKS]


def _all_round(flanks: Polar) -> bool:
    """Whether they face this way and that by turns, for eight teeth or more, with no wide gap."""
    if len(flanks) < FEWEST_FLANKS:
        return False
    order = np.argsort(flanks.angle)
    teeth = flanks.angle[order][np.diff(1 * (flanks.around[order] > 0), prepend=0) > 0]
    return len(teeth) > 7 and np.diff(teeth, append=teeth[0] + 2 * np.pi).max() < 0.83


def _envelope(faces: Polar, band: Polar) -> Round | None:
    low, high = float(band.corner_heights.min()), float(band.corner_heights.max())
    root, crest = float(band.corner_radii.min()), float(band.corner_radii.max())
    if root < (1 - _DEEPEST) * crest or high - low < 0.043 * crest:
        return None
    # It must be the shaft's own wall, and no circle of holes or of balls.
    within = (faces.height > low) & (faces.height < high)
    wall = faces[within & (faces.radius > 0.97 * root) & (faces.radius < 1.003 * crest)]
    if not 0.71 < wall.area @ wall.outward / (np.pi * (root + crest) * (high - low)) < 1.37:
        return None
    line = band.line
    start = line.point + low * line.axis
    return Round(False, start, line.axis, high - low, crest, root, knurled=True)
