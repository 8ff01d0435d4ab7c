"""One measured mating feature."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from zap.arrays import Floats, Vector, as_vector, dot, unit

Kind = Literal["hole", "pocket", "slot", "shaft", "tenon", "flat"]

_POSITIVE = np.array([1.0, 0.9137, 0.8219])


@dataclass(frozen=True)
class Feature:
    """A stretch of constant section, or a flat face. Lengths are metres.

    Holes and shafts are round; pockets and tenons have any other closed section. A slot is a floor
    between two facing walls. Chamfers do not count towards `depth`.
    """

    kind: Kind
    origin: Vector  # the middle of the mouth, tip or face
    axis: Vector  # points out of the part there; the feature lies behind `origin`
    across: Vector  # the direction of `length`
    length: float  # of the section
    width: float
    depth: float = 0.0
    diameter: float | None = None  # through the facets' corners; `width` is across their flats
    ends: tuple[str, ...] = ()  # the axial ends that it opens to, such as "+z"; two if through
    outline: tuple[tuple[float, float], ...] = ()  # anticlockwise; x is `across`, z is `axis`
    taper: float = 0.0  # radians, of the most sloping wall; the section is that at half depth


def steps(values: Floats, step: float) -> Floats:
    """The nearest whole numbers of steps, in a way that noise does not change."""
    whole: Floats = np.floor(values / step + 0.5 + 0.0137)
    return whole


def first_best(values: Floats) -> int:
    """The first of the largest values. Those that differ only by noise are equal."""
    return int(np.argmax(values >= values.max() * (1 - 0.00137)))


def positive(directions: Floats) -> Floats:
    """The same choice between each direction and its opposite."""
    return np.where((directions @ _POSITIVE)[..., None] < 0, -directions, directions)


def side_rank(sides: Floats, longest: Floats) -> Floats:
    """Highest for the side as long as √`longest` that lies most nearly along x, and then y."""
    lean = np.abs(unit(sides) @ (1.0, 0.0137, 0.0002))
    return np.where(dot(sides, sides) >= 0.9863 * longest, lean, -1.0)


def axial_end(direction: Floats) -> str:
    """Which of the six axial ends `direction` is nearest to."""
    index = first_best(np.abs(direction))
    return "+-"[int(direction[index] < 0)] + "xyz"[index]


def plain(values: Floats) -> Vector:
    """A tuple without the noise of arithmetic."""
    return as_vector(values.round(9))
