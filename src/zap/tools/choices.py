"""The tools that could work on a part, handiest first."""

from collections.abc import Iterator

import numpy as np

from zap.arrays import Floats, as_vector
from zap.assembly.plan import Tool
from zap.geometry.collide import frame_along
from zap.geometry.solid import Solid
from zap.product.fits import Fit
from zap.product.kinds.standard import MM, StandardPart
from zap.tools.shapes import DESIGNS

_SETTINGS = 24  # directions in which a handle is tried
_GRIP = 0.7  # of a hexagon's height, which a socket or a spanner covers
_DRIVERS = {
    "hex socket": "hex key",
    "cross": "cross driver",
    "slot": "flat driver",
    "torx": "torx driver",
    "square": "square driver",
    "none": "driver",
}


def for_screw(name: str, screw: StandardPart, solid: Solid) -> list[Tool]:
    """A thumb screw needs none."""
    head, axis = np.array(screw.head), np.array(screw.axis)
    if screw.drive == "external hex":
        mouth = head - _GRIP * screw.head_height * axis
        return _tools(("socket", "spanner"), screw.drive_size, name, solid, mouth, axis)
    if "thumb" in screw.label:
        return []
    kind = _DRIVERS[screw.drive]
    size = screw.diameter if screw.drive in ("cross", "slot", "none") else screw.drive_size
    kinds = kind, f"long {kind}", "L-key" if kind == "hex key" else f"offset {kind}"
    return _tools(kinds, size, name, solid, head, axis)


def for_nut(name: str, nut: StandardPart, solid: Solid, screw: StandardPart | None) -> list[Tool]:
    """From the side that is away from the screw's head. A T-nut takes none."""
    if nut.drive == "none":
        return []
    kinds = ("socket", "spanner") if nut.drive == "external hex" else ("spanner",)
    return [
        tool
        for end, axis in _ends(nut)
        if not (screw and screw.head_height) or axis @ screw.axis < 0
        for tool in _tools(
            kinds, nut.drive_size, name, solid, end - _GRIP * nut.length * axis, axis
        )
    ]


def for_insert(name: str, insert: StandardPart, solid: Solid) -> list[Tool]:
    kinds = "soldering tip", "long soldering tip"
    return [t for end in _ends(insert) for t in _tools(kinds, insert.diameter, name, solid, *end)]


def for_press(name: str, fit: Fit, solid: Solid) -> Iterator[Tool]:
    """On either end of one of the fit's two parts. A sleeve lets a shaft come through."""
    for axis in (fit.hole.axis, -fit.hole.axis):
        top = ((solid.surface.vertices - fit.hole.start) @ axis).max()
        place, size = (solid, fit.hole.start + top * axis, axis), 2 * fit.shaft.radius
        if fit.shaft_part.name == name:
            yield from _tools(("press",), size, name, *place)
            yield from (
                _tools(("press sleeve",), 0.8 * size - 2 * MM, name, *place)
                if size > 5 * MM
                else ()
            )
        else:
            yield from _tools(("press sleeve",), size, name, *place)


def _ends(part: StandardPart) -> list[tuple[Floats, Floats]]:
    axis = np.array(part.axis)
    return [(np.array(part.head), axis), (np.array(part.tip), -axis)]


def _tools(
    kinds: tuple[str, ...], size: float, name: str, solid: Solid, point: Floats, axis: Floats
) -> list[Tool]:
    size, at, along = _as_sold(size), as_vector(point), as_vector(axis)
    angles = np.arange(_SETTINGS) * 2 * np.pi / _SETTINGS
    ways = (
        np.stack([np.cos(angles), np.sin(angles)], axis=1) @ frame_along(axis, solid.box.axes)[:2]
    )
    return [
        Tool(kind, size, at, along, name, handle)
        for kind in kinds
        for handle in ([*map(as_vector, ways)] if DESIGNS[kind](size).handle else [None])
    ]


def _as_sold(size: float) -> float:
    """Sockets are often drawn with a little play."""
    halves = round(2 * size / MM) / 2
    return (halves if abs(halves * MM / size - 1) < 0.035 else round(size / MM, 2)) / 1000
