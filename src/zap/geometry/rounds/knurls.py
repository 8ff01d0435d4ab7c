"""The envelopes of knurled shafts, and of shafts and holes with ribs round them."""

from collections.abc import Callable, Iterator

import numpy as np

from zap.geometry.rounds.polar import Line, Polar
from zap.geometry.rounds.round import Round
from zap.geometry.surface import Surface

FEWEST_FLANKS = 32  # triangles, of eight ribs
_ACROSS = 0.27  # of a flank's normal round the axis, at least
_DEEPEST = 0.31  # of the radius


def find_knurls(surface: Surface, line: Line) -> Iterator[Round]:
    faces = Polar.of(surface, line, np.arange(len(surface.faces)))
    for band in _bands(faces[np.abs(faces.around) > _ACROSS], _all_round, 0.013):
        if (shaft := _envelope(faces, band)) and not shaft.hole:
            yield shaft
    # Many libraries draw a thread as a stack of rings.
    sloping = (np.abs(faces.along) > _ACROSS) & (np.abs(faces.around) < _ACROSS)
    for band in _bands(faces[sloping], _stacked, 0.23):
        found = _envelope(faces, band)
        if found and found.length > 2.3 * abs(found.radius - found.root):
            yield found


def _bands(flanks: Polar, toothed: Callable[[Polar], bool], gap: float) -> Iterator[Polar]:
    """The shallow, `toothed` runs of flanks. They part at a `gap`, as a share of the radius."""
    if not toothed(flanks):
        return
    radii = flanks.corner_radii
    for ring in _rings(flanks[radii.min(axis=0) > (1 - _DEEPEST) * radii.max(axis=0)]):
        if toothed(ring):
            yield from filter(toothed, ring.runs(gap * float(ring.radius.max())))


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


def _stacked(flanks: Polar) -> bool:
    """Whether they face up and down by turns, for four ribs or more, all the way round."""
    if len(flanks) < FEWEST_FLANKS or flanks.sectors(8) < 8:
        return False
    # One side is enough, and there the turns of a true thread do not mingle.
    side = flanks[np.abs(flanks.angle) < np.pi / 4]
    return np.count_nonzero(np.diff(side.along[np.argsort(side.height)] > 0)) > 6


def _envelope(faces: Polar, band: Polar) -> Round | None:
    low, high = float(band.corner_heights.min()), float(band.corner_heights.max())
    root, crest = float(band.corner_radii.min()), float(band.corner_radii.max())
    if root < (1 - _DEEPEST) * crest or high - low < 0.043 * crest:
        return None
    # It must be the part's own wall, and no circle of holes or of balls.
    within = (faces.height > low) & (faces.height < high)
    wall = faces[within & (faces.radius > 0.97 * root) & (faces.radius < 1.003 * crest)]
    facing = float(wall.area @ wall.outward) / (np.pi * (root + crest) * (high - low))
    if not 0.71 < abs(facing) < 1.37:
        return None
    radii = (crest, root) if facing > 0 else (root, crest)
    line = band.line
    start = line.point + low * line.axis
    return Round(facing < 0, start, line.axis, high - low, *radii, knurled=True)
