"""Washers, retaining rings, O-rings, bearings and coil springs."""

from collections.abc import Iterator

import numpy as np

from zap.assembly.model import Mesh
from zap.geometry.features.facets import find_facets
from zap.geometry.rounds.belts import Outlines
from zap.geometry.rounds.polar import Polar
from zap.geometry.rounds.seeds import helical_sheets
from zap.product.kinds.profile import Profile, is_round
from zap.product.kinds.sizes import BEARINGS, TELLING_BEARINGS, clearance_size
from zap.product.kinds.standard import MM, Reading, about, millimetres


def flat_rings(profile: Profile) -> Iterator[Reading]:
    """Washers and retaining rings."""
    outside, thick = 2 * profile.radius, profile.length
    if not profile.through or thick > 0.53 * outside:
        return
    middle = np.array([thick / 2])
    inner, outer = profile.inside(middle)[0], profile.outside(middle)[0]
    solid = np.isfinite(inner)
    if solid.mean() < 0.53:
        return
    bore = 2 * (profile.bore.radius if profile.bore else float(np.quantile(inner[solid], 0.1)))
    full = profile.volume / (np.pi * np.mean(np.where(solid, outer**2 - inner**2, 0)) * thick)
    even = all(is_round(np.quantile(radii[solid], [0.07, 0.93])) for radii in (inner, outer))
    size = clearance_size(bore)
    name = size.name if size else f"{millimetres(bore)} mm"
    if solid.mean() > 0.87 and even:  # a retaining ring has lugs or a wide gap
        usual = 1.27 < outside / bore < 4.3 and thick < min(0.37 * bore, 0.17 * outside)
        usual &= solid.all() or outside > 1.47 * bore
        plain = len(profile.rounds) <= 2 and full > (0.93 if solid.all() else 0.43)
        noun = "washer" if solid.all() else "spring washer"
        washer = profile.part("washer", f"{name} {noun}", bore, size.name if size else "")
        yield Reading(washer, usual and plain and bore < 31.7 * MM and thick < 5.3 * MM)
    elif solid.all():
        yield Reading(profile.part("washer", f"{name} washer", bore), False)
    # A retaining ring's outside is off its bore's centre.
    bore = max(
        (2 * r.radius for r in profile.rounds if r.hole and 2 * r.radius > bore), default=bore
    )
    thin = thick < min(0.13 * outside, 3.1 * MM) and bore > 0.31 * outside
    ring = profile.part("ring", f"{millimetres(bore)} mm retaining ring", bore)
    yield Reading(ring, thin and not solid.all() and full > 0.71 and bool(profile.rounds))


def o_rings(profile: Profile) -> Iterator[Reading]:
    cord, bore = profile.length, 2 * (profile.radius - profile.length)
    if bore < 0.53 * cord or not profile.through:
        return
    radii, heights = profile.corners
    section = np.hypot(radii - (bore + cord) / 2, heights - cord / 2) / (cord / 2)
    whole = about(profile.volume, np.pi**2 * (bore + cord) * cord**2 / 4, 0.17)
    if whole and np.abs(section - 1).max() < 0.13:
        ring = profile.part("ring", f"{millimetres(bore, cord)} O-ring", bore)
        yield Reading(ring, cord < 8.7 * MM)


def bearings(profile: Profile) -> Iterator[Reading]:
    if profile.bore is None or not profile.through or not profile.shafts:
        return
    # The outer ring, and not its flange.
    outer = max(profile.shafts, key=lambda shaft: shaft.radius**2 * shaft.length)
    sizes = 2 * profile.bore.radius, 2 * outer.radius, profile.length
    if outer.radius < 0.79 * profile.radius or sizes[1] < 1.09 * sizes[0]:
        return
    flange = "F" if profile.radius > 1.03 * outer.radius else ""
    for name, listed in BEARINGS.items():
        if all(abs(a - b * MM) < 0.053 * MM for a, b in zip(sizes, listed, strict=True)):
            telling = name in TELLING_BEARINGS and len(profile.rounds) == len(profile.coaxial)
            part = profile.part("bearing", f"{flange}{name} bearing", sizes[0])
            yield Reading(part, (telling and not flange) or _has_races(profile, *sizes[:2]))
            return
    yield Reading(profile.part("bearing", f"{millimetres(*sizes)} bearing", sizes[0]), False)


def _has_races(profile: Profile, bore: float, outside: float) -> bool:
    """Whether both faces have a step or a gap between an inner ring and an outer one."""
    radii, heights = profile.corners
    between = np.abs(4 * radii - bore - outside) < 0.83 * (outside - bore)
    sunk = between & (np.abs(2 * heights - profile.length) < 0.987 * profile.length)
    both = (heights[sunk] < profile.length / 2).any() and (heights[sunk] > profile.length / 2).any()
    return bool(both) and len(profile.coaxial) > 2


def springs(profile: Profile) -> Iterator[Reading]:
    """A thin wire that winds round the axis at one radius, but perhaps for its hooks."""
    area = float(profile.surface.areas.sum())
    wire = 2 * profile.volume / area  # its radius
    if not 0 < wire < min(0.29 * profile.radius, 0.23 * profile.length) or profile.bore:
        return
    surface = profile.surface
    # Half of a round wire's surface slopes, and of a turned or printed part's far less.
    sloping = np.abs(np.abs(surface.normals @ profile.line.axis) - 0.6) < 0.31
    if not 0.37 < surface.areas @ sloping / area < 0.73:
        return
    # A coil's centre of mass is off its axis.
    sheets = helical_sheets(Outlines.of(find_facets(Mesh(surface.vertices, surface.faces))))
    if helix := next(sheets, None):
        profile = Profile.of(surface, helix.line, profile.rounds)
    faces = Polar.of(surface, profile.line, np.arange(len(surface.faces)))
    coil = float(faces.area @ faces.radius) / area
    near = np.abs(faces.radius - coil) < 1.3 * wire + 0.071 * coil
    turns = area / (4 * np.pi**2 * wire * coil)
    if turns > 1.7 and abs(faces.area @ faces.outward) < 0.23 * area:
        outside = 2 * profile.radius
        part = profile.part("spring", f"{millimetres(outside, profile.length)} spring", outside)
        # Rings in a stack, or bellows, are the same all round at each level.
        wound = np.median(np.ptp(profile.outline, axis=1)) > 0.13 * wire
        yield Reading(part, bool(wound and faces.area[near].sum() > 0.77 * area))
