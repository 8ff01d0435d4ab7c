"""A turntable on a 608 ball bearing, which is drawn as CAD libraries do: rings and loose balls.

Nothing could put those together, so the plan assumes that the bearing is bought.
"""

import math
from collections.abc import Iterator

from manifold3d import CrossSection, Manifold

from zap.assembly.model import Assembly, Part
from zap.examples.shapes import at, mesh, polygon, prism, rectangle

FOOT, DECK = 10.0, 16.0  # the heights of the base's underside and top
FLANGE, TOP = 22.0, 32.0  # and of the housing's
COVER = 3.0
BOLTS, COVER_SCREWS = 32.0, 16.0  # from the axis
BORE, OUTSIDE, WIDTH = 8.0, 22.0, 7.0  # of the bearing
BALL, BALLS = 4.0, 7
STEEL, BRASS = 7850.0, 8500.0
GREY, BLACK, GOLD = (0.72, 0.74, 0.77), (0.22, 0.23, 0.25), (0.83, 0.66, 0.24)


def build() -> Assembly:
    bolts = [(x, 0.0) for x in (-BOLTS, BOLTS)]
    screws = [(0.0, y) for y in (-COVER_SCREWS, COVER_SCREWS)]

    base = prism(rectangle(110, 60), 0, DECK, above=1) - prism(rectangle(94, 62), -1, FOOT)
    base -= _holes(4.5, 0, DECK, bolts)

    housing = prism(rectangle(78, 20), DECK, FLANGE) + _rod(44, DECK, TOP)
    housing -= _rod(OUTSIDE + 0.2, TOP - WIDTH, TOP) + _rod(16, DECK, TOP)
    housing -= _holes(4.5, DECK, FLANGE, bolts) + _holes(4.2, TOP - 8, TOP, screws)

    cover = _rod(44, TOP, TOP + COVER) - _rod(17, TOP, TOP + COVER)
    cover -= _holes(3.4, TOP, TOP + COVER, screws)

    platter = _rod(BORE - 0.2, TOP - WIDTH, TOP) + _rod(11, TOP, TOP + 10)
    platter += prism(polygon(84, 48), TOP + 10, TOP + 15, above=1)

    parts = [
        Part("base", mesh(base), color=(0.20, 0.42, 0.62)),
        Part("housing", mesh(housing), color=(0.90, 0.50, 0.16)),
        Part("cover", mesh(cover), color=(0.16, 0.55, 0.36)),
        Part("platter", mesh(platter), color=(0.88, 0.87, 0.82)),
        *_bearing(),
    ]
    insert = _rod(4.6, -5.7, 0) - _rod(3, -5.7, 0)
    nut = prism(polygon(7, 6), -3.2, 0) - _rod(4, -3.2, 0)
    for name, solid, places, height, color, density in (
        ("insert", insert, screws, TOP, GOLD, BRASS),
        ("cover screw", _socket_screw(3, 8, 5.5, 2.5), screws, TOP + COVER, BLACK, STEEL),
        ("bolt", _socket_screw(4, 18, 7, 3), bolts, FLANGE, BLACK, STEEL),
        ("nut", nut, bolts, FOOT, GREY, STEEL),
    ):
        shape = mesh(solid)
        for number, (x, y) in enumerate(places, 1):
            parts.append(Part(f"{name}~{number}", shape, at(x, y, height), color, density))
    return Assembly("turntable", tuple(parts), "a turntable", up=(0.0, 0.0, 1.0), base="base")


def _bearing() -> Iterator[Part]:
    pitch, middle = (BORE + OUTSIDE) / 4, TOP - WIDTH / 2
    groove = CrossSection.circle(BALL / 2 + 0.03, 24).translate((pitch, 0)).revolve(48)
    half = WIDTH / 2
    outer = _rod(OUTSIDE, -half, half) - _rod(17.4, -half, half) - groove
    inner = _rod(12.6, -half, half) - _rod(BORE, -half, half) - groove
    ball = mesh(Manifold.sphere(BALL / 2, 20))
    members = [("outer ring", mesh(outer), at(z=middle)), ("inner ring", mesh(inner), at(z=middle))]
    for index in range(BALLS):
        angle = math.tau * index / BALLS
        place = at(pitch * math.cos(angle), pitch * math.sin(angle), middle)
        members.append((f"ball~{index + 1}", ball, place))
    for name, shape, pose in members:
        yield Part(name, shape, pose, GREY, STEEL, parents=("608 bearing",))


def _socket_screw(diameter: float, length: float, head: float, key: float) -> Manifold:
    """Its head rests at the height 0."""
    socket = prism(polygon(key, 6), 0.4 * diameter, diameter)
    return _rod(diameter, -length, 0) + _rod(head, 0, diameter) - socket


def _holes(diameter: float, low: float, high: float, places: list[tuple[float, float]]) -> Manifold:
    rods = (_rod(diameter, low, high).translate((x, y, 0)) for x, y in places)
    return sum(rods, Manifold())


def _rod(diameter: float, low: float, high: float) -> Manifold:
    return prism(CrossSection.circle(diameter / 2, 48), low, high)
