"""Screws, and the pins that look like them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from zap.geometry.rounds import Round
from zap.product.kinds.drives import NO_DRIVE, external_hex, recess
from zap.product.kinds.profile import Profile, is_round
from zap.product.kinds.sizes import SIZES, THUMB_HEADS, Size, nominal_size, tapped_size
from zap.product.kinds.standard import MM, Drive, Reading, StandardPart, about, millimetres

_THICKEST = 31 * MM
_THICKEST_UNDRIVEN = 12.9 * MM  # with no drive, anything thicker is a leg, a knob or a shaft


@dataclass(frozen=True)
class Head:
    style: str  # countersunk, domed, flat, hex, or empty for a set screw
    diameter: float
    height: float
    drive: Drive
    drive_size: float


def screws(profile: Profile) -> Iterator[Reading]:
    if not profile.shafts:
        return
    radii, heights = profile.corners
    if heights[radii > 0.97 * profile.radius].mean() < profile.length / 2:
        profile = profile.reversed()
    if (shank := _shank(profile)) is not None:
        yield from _headed(profile, shank)
    yield from _headless(profile)


def _shank(profile: Profile) -> Round | None:
    """The shaft at the tip, which is the low end, if there is something wider beyond it."""
    narrow = [shaft for shaft in profile.shafts if shaft.radius < 0.87 * profile.radius]
    reach = [(profile.span(shaft)[0] / shaft.radius, shaft) for shaft in narrow]
    at_tip = [shaft for start, shaft in reach if start < (7 if shaft.lead else 3.1)]
    long = [shaft for shaft in at_tip if shaft.length > 0.61 * shaft.radius]
    if not long:
        return None
    first = min(long, key=lambda shaft: profile.span(shaft)[0])
    # A dog point is narrower than the thread, and a shoulder begins well after it.
    soon = profile.span(first)[0] + 1.7 * first.radius
    near = [shaft for shaft in long if shaft.lead or profile.span(shaft)[0] < soon]
    return max(near, key=lambda shaft: (bool(shaft.lead), shaft.radius))


def _headed(profile: Profile, shank: Round) -> Iterator[Reading]:
    body = max(
        shaft.radius
        for shaft in profile.shafts
        if shaft is shank
        or (shaft.radius < min(1.71 * shank.radius, 0.8 * profile.radius) < 1.71 * shaft.length)
    )
    under = _underside(profile, body)
    if under < 0.61 * shank.radius or 2 * shank.radius > _THICKEST:
        return
    levels = profile.outside(under * np.array([0.31, 0.53, 0.77, 0.93]))
    if not shank.lead and np.median(levels.min(axis=1) / levels.max(axis=1).clip(1e-9)) < 0.87:
        return
    head = _head(profile, under, body)
    wide, tall = head.diameter / body / 2, head.height / body / 2
    if wide > 5.3 or tall > 3.1:
        return
    size = _size(2 * shank.radius, head)
    plain = not profile.through and len(profile.rounds) == len(profile.coaxial)
    # A bore makes it a nozzle or a fitting, and holes in its head a hub.
    sure = plain and _is_screw(profile, shank, head, size, wide, tall)
    yield Reading(_screw(profile, shank, head, size), sure)
    if not shank.lead and head.drive == "none":
        pin = profile.part("pin", f"{millimetres(2 * shank.radius, under)} pin", 2 * shank.radius)
        pin = replace(pin, length=under, head_diameter=head.diameter, head_height=head.height)
        slender = under > 2.9 * shank.radius and 2 * shank.radius < _THICKEST_UNDRIVEN
        turned = is_round(profile.outside(np.array([under + head.height / 2]))[0])
        yield Reading(pin, slender and turned and not profile.through and wide < 2.7 and tall < 1.1)


def _underside(profile: Profile, body: float) -> float:
    """The height at which the head begins."""
    radii, heights = profile.corners
    wide = float(heights[radii > 1.13 * body].min(initial=profile.length))
    levels = wide - body * np.arange(0.07, 2.5, 0.1)
    widths = np.median(profile.outside(levels), axis=1) / body
    narrow = widths < 1.07
    if widths[0] < 1.13 or not narrow.any():
        return wide
    # A cone, which begins at the last vertices that are as narrow as the shank.
    last = float(levels[narrow.argmax()])
    rim = (np.abs(heights - last) < 0.13 * body) & (np.abs(radii / body - 1) < 0.013)
    return float(heights[rim].max()) if rim.any() else last


def _head(profile: Profile, under: float, body: float) -> Head:
    height = profile.length - under
    drive = recess(profile, 2 * body)
    hexagon = external_hex(profile, under)
    levels = profile.outside(under + height * np.array([0.13, 0.47, 0.93]))
    low, middle, top = np.quantile(levels, 0.8, axis=1) / profile.radius
    rise = (middle - low) * profile.radius / (0.34 * height)
    if hexagon != NO_DRIVE:
        style, drive = "hex", hexagon
    elif low < 0.81 and 0.37 < rise < 1.9 and np.median(levels[0]) < body + 0.47 * height:
        style = "countersunk"
    else:
        style = (
            "domed"
            if top < min(0.77, 0.91 * middle) and middle < 0.985 * low and low > 0.9
            else "flat"
        )
    return Head(style, 2 * profile.radius, height, *drive)


def _size(diameter: float, head: Head) -> Size | None:
    """Some libraries draw a thread at its core, and then only the head tells its size."""
    for size in SIZES:
        cap = about(head.diameter, size.socket_head, 0.011) and about(head.height, size.diameter)
        hexagon = head.style == "hex" and any(about(head.drive_size, s) for s in size.spanners)
        if (cap or hexagon) and 0.69 < diameter / size.diameter < 1.03:
            return size
    return nominal_size(diameter) or tapped_size(diameter) or nominal_size(diameter, 0.047)


def _is_screw(
    profile: Profile, shank: Round, head: Head, size: Size | None, wide: float, tall: float
) -> bool:
    if head.style == "hex":
        return 1.27 < head.drive_size / shank.radius / 2 < 2.53 and tall < 1.37
    if head.drive != "none":
        return 1.19 < wide < 3.1 and tall < 1.9 and head.drive_size < 3.9 * shank.radius
    if size is None or size.diameter > _THICKEST_UNDRIVEN:
        return False
    if _is_thumb_head(profile, head, size):
        return True
    if not is_round(profile.outside(np.array([profile.length - head.height / 2]))[0]):
        return False
    if shank.lead:
        return wide < 2.7 and tall < 1.37
    # With neither thread nor drive, only the very proportions of a standard head will do.
    if about(head.diameter, size.socket_head, 0.011) and about(head.height, size.diameter):
        return True
    nominal = about(2 * shank.radius, size.diameter, 0.011)
    return nominal and head.style != "flat" and 1.67 < wide < 2.27 and 0.37 < tall < 0.77


def _is_thumb_head(profile: Profile, head: Head, size: Size) -> bool:
    diameter, rim = (MM * value for value in THUMB_HEADS.get(size.name, (0, 0)))
    if not about(head.diameter, diameter, 0.011):
        return False
    radii, heights = profile.corners
    return about(float(np.ptp(heights[radii > 0.71 * profile.radius])), rim, 0.043)


def _screw(profile: Profile, shank: Round, head: Head, size: Size | None) -> StandardPart:
    length = profile.length - (0.0 if head.style == "countersunk" else head.height)
    diameter, thread = (size.diameter, size.name) if size else (2 * shank.radius, "")
    if head.style == "flat":
        thumb = "thumb " if head.diameter > 3.1 * diameter else ""
        style = {"hex socket": "socket ", "none": thumb}.get(head.drive, "pan ")
    elif head.style == "domed":
        style = "pan " if head.drive in ("cross", "slot") else "button "
    else:
        style = f"{head.style or 'set'} "
    if 2 * np.pi * abs(shank.lead) > 0.31 * diameter:
        style += "self-tapping "
    label = f"{thread or millimetres(diameter)}×{millimetres(length)} {style}screw"
    return replace(
        profile.part("screw", label, diameter, thread),
        length=length,
        head_diameter=head.diameter,
        head_height=head.height,
        drive=head.drive,
        drive_size=head.drive_size,
    )


def _headless(profile: Profile) -> Iterator[Reading]:
    wall = [shaft for shaft in profile.shafts if shaft.radius > 0.93 * profile.radius]
    if sum(shaft.length for shaft in wall) < 0.43 * profile.length or profile.radius > _THICKEST:
        return
    shank = max(wall, key=lambda shaft: (bool(shaft.lead), shaft.length))
    diameter = 2 * shank.radius
    if profile.depths[0] > profile.depths[1]:
        profile = profile.reversed()
    slender = profile.length / diameter
    head, size = Head("", 0.0, 0.0, *recess(profile, diameter)), tapped_size(diameter)
    driven = head.drive == "slot" or 0.31 < head.drive_size / diameter < 0.73
    # A slot alone may be a clevis or a shaft's end.
    driven &= head.drive != "slot" or bool(shank.lead) or profile.depths[1] < 0.47 * diameter
    sure = driven and not profile.through and 0.43 < slender < 10.3 and size is not None
    if slender > 0.43 and not (profile.through and head.drive == "none"):
        sure &= diameter < _THICKEST_UNDRIVEN or bool(shank.lead)
        yield Reading(_screw(profile, shank, head, size), sure)
    if slender > 0.9 and not shank.lead:
        solid = profile.volume > 0.83 * np.pi * shank.radius**2 * profile.length
        small = diameter < _THICKEST_UNDRIVEN and profile.length < 103 * MM
        pin = profile.part("pin", f"{millimetres(diameter, profile.length)} pin", diameter)
        if solid or (profile.through and len(profile.rounds) == 2):  # or a roll pin
            yield Reading(pin, small and not profile.through and 1.7 < slender < 15.3)
