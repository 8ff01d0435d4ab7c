"""The kits that the goals are about."""

from functools import cache

from manifold3d import CrossSection, Manifold

from zap.assembly.model import Assembly, Part
from zap.examples import example
from zap.examples.shapes import at, mesh, polygon, prism, rectangle
from zap.product.kinds import recognised


@cache
def kit(name: str) -> Assembly:
    return recognised(_bracket() if name == "bracket" else example(name))


def _bracket() -> Assembly:
    """A plate on a frame with two feet, held by a dowel and by two M6 bolts with nuts."""
    places = (-20, 20)
    holes = sum((_rod(6.4, -1, 20).translate((x, 0, 0)) for x in places), _rod(5.2, 2, 20))
    frame = prism(rectangle(120, 40), -40, 8) - prism(rectangle(104, 50), -41, 0)
    bolt = mesh(_rod(6, -8, 13) + prism(polygon(10, 6), 13, 17))
    nut = mesh(prism(polygon(10, 6), -5, 0) - _rod(6, -6, 1))
    parts = [
        Part("frame", mesh(frame - holes)),
        Part("plate", mesh(prism(rectangle(70, 30), 8, 13) - holes)),
        Part("dowel", mesh(_rod(5, 2, 16))),
    ]
    for number, x in enumerate(places, 1):
        parts += Part(f"bolt_{number}", bolt, at(x)), Part(f"nut_{number}", nut, at(x))
    return Assembly("bracket", tuple(parts))


def _rod(diameter: float, low: float, high: float) -> Manifold:
    return prism(CrossSection.circle(diameter / 2, 32), low, high)
