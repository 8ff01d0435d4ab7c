"""Standard sizes. The tables are in millimetres, as their standards are."""

from typing import NamedTuple

from zap.product.kinds.standard import MM, about


class Size(NamedTuple):
    name: str
    diameter: float
    pitch: float  # the coarse one
    spanners: tuple[float, ...]  # across a nut's flats
    socket_head: float  # the diameter of a socket cap screw's head

    @property
    def minor(self) -> float:
        return self.diameter - 1.0825 * self.pitch


# Diameter, pitch, spanners (ISO 4032, DIN 934) and socket head (ISO 4762).
_METRIC = [
    (1.4, 0.3, (3,), 2.6),
    (1.6, 0.35, (3.2,), 3),
    (1.7, 0.35, (3.5,), 0),
    (2, 0.4, (4,), 3.8),
    (2.5, 0.45, (5,), 4.5),
    (2.6, 0.45, (), 0),
    (3, 0.5, (5.5,), 5.5),
    (3.5, 0.6, (6,), 0),
    (4, 0.7, (7,), 7),
    (5, 0.8, (8,), 8.5),
    (6, 1, (10,), 10),
    (8, 1.25, (13,), 13),
    (10, 1.5, (16, 17), 16),
    (12, 1.75, (18, 19), 18),
    (14, 2, (21, 22), 21),
    (16, 2, (24,), 24),
    (20, 2.5, (30,), 30),
    (24, 3, (36,), 36),
    (30, 3.5, (46,), 45),
]
# In inches, with threads per inch (ASME B18.2.2, B18.6.3, B18.3).
_UNIFIED = [
    ("#2", 0.086, 56, 3 / 16, 0.14),
    ("#4", 0.112, 40, 1 / 4, 0.183),
    ("#6", 0.138, 32, 5 / 16, 0.226),
    ("#8", 0.164, 32, 11 / 32, 0.27),
    ("#10", 0.19, 24, 3 / 8, 0.312),
    ('1/4"', 1 / 4, 20, 7 / 16, 3 / 8),
    ('5/16"', 5 / 16, 18, 1 / 2, 0.469),
    ('3/8"', 3 / 8, 16, 9 / 16, 0.562),
    ('1/2"', 1 / 2, 13, 3 / 4, 3 / 4),
    ('5/8"', 5 / 8, 11, 15 / 16, 0.938),
    ('3/4"', 3 / 4, 10, 9 / 8, 9 / 8),
]
_INCH = 25.4 * MM
SIZES = [
    *(
        Size(f"M{d:g}", d * MM, pitch * MM, tuple(s * MM for s in spanners), head * MM)
        for d, pitch, spanners, head in _METRIC
    ),
    *(
        Size(name, d * _INCH, _INCH / count, (spanner * _INCH,), head * _INCH)
        for name, d, count, spanner, head in _UNIFIED
    ),
]
_RARE = {"M1.4", "M1.7", "M2.6", "M3.5", "M14"}
# The head of a knurled thumb screw (DIN 464, DIN 653): its diameter, and the height of its rim.
THUMB_HEADS = {"M3": (12, 2.5), "M4": (16, 3.5), "M5": (20, 4), "M6": (24, 5), "M8": (30, 6)}

# Bore, outside and width. A plain ring of one of the first sizes is hardly anything else.
TELLING_BEARINGS = {
    "623": (3, 10, 4), "624": (4, 13, 5), "625": (5, 16, 5), "626": (6, 19, 6), "627": (7, 22, 7),
    "606": (6, 17, 6), "607": (7, 19, 6), "608": (8, 22, 7), "609": (9, 24, 7),
    "6000": (10, 26, 8), "6001": (12, 28, 8), "6002": (15, 32, 9), "6003": (17, 35, 10),
    "6004": (20, 42, 12), "6005": (25, 47, 12), "6006": (30, 55, 13), "6007": (35, 62, 14),
    "6008": (40, 68, 15), "6200": (10, 30, 9), "6201": (12, 32, 10), "6202": (15, 35, 11),
    "6203": (17, 40, 12), "6204": (20, 47, 14), "6205": (25, 52, 15), "6206": (30, 62, 16),
    "6300": (10, 35, 11), "6301": (12, 37, 12), "6302": (15, 42, 13), "6304": (20, 52, 15),
}  # fmt: skip
BEARINGS = TELLING_BEARINGS | {
    "604": (4, 12, 4), "605": (5, 14, 5), "628": (8, 24, 8), "634": (4, 16, 5), "635": (5, 19, 6),
    "683": (3, 7, 3), "684": (4, 9, 4), "685": (5, 11, 5), "686": (6, 13, 5), "687": (7, 14, 5),
    "688": (8, 16, 5), "693": (3, 8, 4), "694": (4, 11, 4), "695": (5, 13, 4), "696": (6, 15, 5),
    "698": (8, 19, 6), "MR63": (3, 6, 2.5), "MR74": (4, 7, 2.5), "MR83": (3, 8, 3),
    "MR84": (4, 8, 3), "MR85": (5, 8, 2.5), "MR95": (5, 9, 3), "MR105": (5, 10, 4),
    "MR106": (6, 10, 3), "MR115": (5, 11, 4), "MR126": (6, 12, 4), "MR128": (8, 12, 3.5),
    "MR148": (8, 14, 4), "6700": (10, 15, 4), "6701": (12, 18, 4), "6702": (15, 21, 4),
    "6703": (17, 23, 4), "6704": (20, 27, 4), "6705": (25, 32, 4), "6706": (30, 37, 4),
    "6800": (10, 19, 5), "6801": (12, 21, 5), "6802": (15, 24, 5), "6803": (17, 26, 5),
    "6804": (20, 32, 7), "6805": (25, 37, 7), "6806": (30, 42, 7), "6807": (35, 47, 7),
    "6808": (40, 52, 7), "6810": (50, 65, 7), "6900": (10, 22, 6), "6901": (12, 24, 6),
    "6902": (15, 28, 7), "6903": (17, 30, 7), "6904": (20, 37, 9), "6905": (25, 42, 9),
    "R4": (6.35, 15.875, 4.978), "R6": (9.525, 22.225, 7.142), "R8": (12.7, 28.575, 7.938),
    "LM6UU": (6, 12, 19), "LM8UU": (8, 15, 24), "LM8LUU": (8, 15, 45), "LM10UU": (10, 19, 29),
    "LM12UU": (12, 21, 30),
}  # fmt: skip


def nominal_size(diameter: float, share: float = 0.031) -> Size | None:
    """The size that has this as its major diameter."""
    near = [size for size in SIZES if about(diameter, size.diameter, share)]
    return min(near, key=lambda size: _distance(size, diameter / size.diameter), default=None)


def tapped_size(diameter: float) -> Size | None:
    """The size of a thread that is drawn as a plain cylinder, at its major or minor diameter."""
    ratios = [(size, diameter / size.diameter) for size in SIZES]
    ratios += [(size, diameter / (1.013 * size.minor)) for size in SIZES]
    near = [(_distance(size, ratio), size) for size, ratio in ratios if abs(ratio - 1) < 0.031]
    return min(near)[1] if near else None


def clearance_size(bore: float) -> Size | None:
    """The screw that a washer with this bore is for."""
    near = [size for size in SIZES if 0.997 < bore / size.diameter < 1.17]
    return min(near, key=lambda size: _distance(size, bore / size.diameter / 1.061), default=None)


def _distance(size: Size, ratio: float) -> float:
    """Where two sizes are about as near, the more common one wins."""
    return abs(ratio - 1) + (0.017 if size.name in _RARE or size.name[0] != "M" else 0.0)
