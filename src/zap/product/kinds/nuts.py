"""Nuts and threaded inserts."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from zap.arrays import Floats, cross, unit
from zap.geometry.axes import dominant_axes
from zap.geometry.rounds import Round
from zap.product.kinds.profile import Profile, flats, is_round
from zap.product.kinds.sizes import SIZES, Size, nominal_size, tapped_size
from zap.product.kinds.standard import MM, Drive, Reading, StandardPart, about, millimetres

_WIDEST_INSERT = 16.3 * MM


def nuts(profile: Profile) -> Iterator[Reading]:
    bore = profile.bore
    if bore is None or not 0.17 < profile.length / bore.radius / 2 < 8.3:
        return
    if reading := _polygonal(profile, bore, 6) or _polygonal(profile, bore, 4):
        yield reading
    if reading and reading.sure:
        return
    if profile.through and profile.radius < 7.3 * bore.radius and not _has_other_holes(profile):
        size = _size(bore)
        slotted = size is not None and _fits_a_slot(profile, size)
        yield Reading(_tapped(profile, "nut", "T-nut" if slotted else "nut", bore, size), slotted)


def _size(bore: Round) -> Size | None:
    if bore.lead:
        return nominal_size(2 * bore.root, 0.053) or tapped_size(2 * bore.radius)
    return tapped_size(2 * bore.radius)


def _tapped(profile: Profile, kind: str, noun: str, bore: Round, size: Size | None) -> StandardPart:
    if size:
        return profile.part(kind, f"{size.name} {noun}", size.diameter, size.name)
    diameter = 2 * max(bore.radius, bore.root)
    return profile.part(kind, f"{millimetres(diameter)} mm {noun}", diameter)


def _polygonal(profile: Profile, bore: Round, sides: int) -> Reading | None:
    outline = profile.outline
    widths = [flats(radii, sides) for radii in outline[1::2]]
    found = [width for width in widths if width]
    if len(found) < 0.31 * len(widths):
        return None
    across, hole = float(np.median(found)), 2 * bore.radius
    sizes = [size for size in SIZES if 0.73 < hole / size.diameter < 1.13]
    errors = {size: min((abs(across / s - 1) for s in size.spanners), default=1) for size in sizes}
    listed = min(
        (size for size in sizes if errors[size] < 0.037), key=errors.__getitem__, default=None
    )
    size = listed or _size(bore)
    tall = profile.length / (size.diameter if size else hole)
    # A fitting has narrower stubs, and a collar or a dome is about as wide as the flats.
    stubs = (outline.max(axis=1) < 0.37 * across).mean() > 0.21
    alone = len(profile.rounds) == len(profile.coaxial) and not any(s.lead for s in profile.shafts)
    if sides == 6:
        usual = 1.31 < across / hole < 2.47 and hole < 31 * MM and profile.through
        sure = (listed is not None or usual) and 0.23 < tall < (1.73 if profile.through else 2.7)
    else:
        sure = listed is not None and profile.through and 0.31 < tall < 0.93
        sure &= len(found) > 0.7 * len(widths)
    ends = [is_round(radii) and radii.max() < 0.55 * across for radii in outline[[3, -4]]]
    if ends[0] and not ends[1]:
        profile = profile.reversed()
    noun = _noun(profile, sides, across, collar=ends[0] != ends[1])
    drive: Drive = "external hex" if sides == 6 else "square"
    part = replace(_tapped(profile, "nut", noun, bore, size), drive=drive, drive_size=across)
    return Reading(part, sure and alone and not stubs)


def _noun(profile: Profile, sides: int, across: float, collar: bool) -> str:
    if sides == 4:
        return "square nut"
    if not profile.through:
        return "cap nut"
    if profile.radius > 0.63 * across:
        return "flange nut"
    return "nyloc nut" if collar else "nut"


def _has_other_holes(profile: Profile) -> bool:
    """The shallow seat of a sprung ball does not count."""
    others = [found for found in profile.rounds if found.hole and found not in profile.coaxial]
    return any(hole.length > 0.83 * profile.length for hole in others)


def _fits_a_slot(profile: Profile, size: Size) -> bool:
    """A T-nut: a short, solid bar with one tapped hole, shaped to the slot of an extrusion."""
    if not 2.9 * MM < size.diameter < 12.3 * MM:
        return False
    normals, areas = profile.surface.normals, profile.surface.areas
    upright = np.abs(normals @ profile.line.axis) < 0.013
    if not upright.any() or is_round(profile.outline[len(profile.outline) // 2]):
        return False
    first = dominant_axes(normals[upright], areas[upright], 1)[0][0]
    second = unit(cross(profile.line.axis, first))
    return _is_bar(profile, size, first, second) or _is_bar(profile, size, second, first)


def _is_bar(profile: Profile, size: Size, along: Floats, across: Floats) -> bool:
    surface, heights = profile.surface, profile.corners[1]
    x, y = ((surface.vertices - profile.line.point) @ side for side in (along, across))
    length, width, height = float(np.ptp(x)), float(np.ptp(y)), profile.length
    sized = 5.3 * MM < width < 20.7 * MM and 1.17 < width / size.diameter < 3.9
    sized &= 0.43 < length / width < 2.9 and 0.27 < height / width < 0.83
    if not (sized and about(y.max(), -y.min()) and profile.volume > 0.43 * length * width * height):
        return False
    outer = profile.line.distance(surface.centres) > 0.61 * size.diameter
    slope, areas = np.abs(surface.normals[outer] @ along), surface.areas[outer]
    prismatic = areas[(slope < 0.05) | (slope > 0.995)].sum() > 0.77 * areas.sum()
    # One face is narrower: the neck that lies between the slot's lips, or a rounded back.
    ends = [np.abs(heights - end) < 0.043 * height for end in (0, height)]
    narrow, wide = sorted(float(np.ptp(y[end])) for end in ends)
    shoulders = heights[np.abs(y) > 0.47 * width]
    lopsided = (
        narrow < 0.83 * wide or abs(shoulders.min() + shoulders.max() - height) > 0.1 * height
    )
    return bool(prismatic and narrow < 0.83 * width and lopsided)


def inserts(profile: Profile) -> Iterator[Reading]:
    bore = profile.bore
    if bore is None or not profile.shafts or 2 * profile.radius > _WIDEST_INSERT:
        return
    size = _size(bore)
    diameter = size.diameter if size else 2 * bore.radius
    wide, tall = 2 * profile.radius / diameter, profile.length / diameter
    if not (1.09 < wide < 3.1 and 0.43 < tall < 5.3):
        return
    grips = [
        s for s in profile.shafts if (s.knurled or s.lead) and s.radius > 0.83 * profile.radius
    ]
    if len(grips) == 1 and grips[0].knurled and not bore.lead:
        # A pinion's teeth are deeper, and a drive gear has a grub screw.
        gripping = grips[0].root > 0.83 * grips[0].radius
    elif grips:
        gripping = bool(bore.lead) or all(grip.knurled for grip in grips)
    else:
        gripping = _waisted(profile) and diameter < 6.1 * MM and wide < 1.9 and tall > 0.9
    plain = len(profile.rounds) == len(profile.coaxial)
    sure = gripping and plain and size is not None and wide < 2.3 and tall < 3.7
    yield Reading(_tapped(profile, "insert", "threaded insert", bore, size), sure)


def _waisted(profile: Profile) -> bool:
    """An insert that is drawn without its knurls has wide bands with a groove between them."""
    radii = profile.outline.max(axis=1)
    wide = np.flatnonzero(radii > 0.953 * profile.radius)
    if len(wide) < 0.37 * len(radii) or not all(map(is_round, profile.outline[wide])):
        return False
    return bool(0.71 < radii[wide[0] : wide[-1] + 1].min() / profile.radius < 0.93)
