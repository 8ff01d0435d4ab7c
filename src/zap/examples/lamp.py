"""A desk lamp. The bulb fits through the shade, but leaves little room for fingers."""

from zap.assembly.model import Assembly, Part
from zap.examples.shapes import (
    TIP,
    at,
    cut_square,
    loft,
    mesh,
    polygon,
    prism,
    rectangle,
    socket,
    through,
)

BASE_WIDTH, BASE_HEIGHT = 96.0, 24.0
STEM_WIDTH, STEM_HEIGHT = 26.0, 84.0  # from the base to the shade
TENON_WIDTH, TENON_LENGTH = 18.0, 20.0
SPIGOT_WIDTH, SPIGOT_HEIGHT = 46.0, 12.0  # inside the shade
PLUG_WIDTH, PLUG_LENGTH = 21.0, 16.0
BULB_WIDTH = 36.0
SHADE_WIDTH, SHADE_HEIGHT = 60.0, 54.0


def build() -> Assembly:
    tenon, plug = rectangle(TENON_WIDTH, TENON_WIDTH), rectangle(PLUG_WIDTH, PLUG_WIDTH)
    spigot, column = cut_square(SPIGOT_WIDTH), cut_square(STEM_WIDTH)

    foot = polygon(BASE_WIDTH, 48)
    base = loft((foot, 0), (foot, 14), (polygon(44, 48), BASE_HEIGHT))
    base -= socket(tenon, BASE_HEIGHT, BASE_HEIGHT - TENON_LENGTH - 1)
    base -= prism(rectangle(12, 12), 0, BASE_HEIGHT)  # for the cable; cameras see it from below too

    top = STEM_HEIGHT + SPIGOT_HEIGHT
    flange = cut_square(SHADE_WIDTH - 4)
    stem = prism(column, 0, STEM_HEIGHT) + prism(tenon, -TENON_LENGTH, 0, below=TIP)
    stem += loft((column, STEM_HEIGHT - 18), (flange, STEM_HEIGHT - 3), (flange, STEM_HEIGHT))
    stem += prism(spigot, STEM_HEIGHT, top, above=TIP)
    stem -= socket(plug, top, top - PLUG_LENGTH)

    globe = cut_square(BULB_WIDTH)
    bulb = prism(plug, 0, 28, below=TIP)
    bulb += loft((plug, 22), (globe, 36), (globe, 58), (cut_square(26), 68), (cut_square(6), 74))

    shade = prism(cut_square(SHADE_WIDTH), 0, SHADE_HEIGHT, 1, 1) - through(spigot, 0, SHADE_HEIGHT)

    parts = (
        Part("base", mesh(base), color=(0.20, 0.42, 0.62)),
        Part("stem", mesh(stem), at(z=BASE_HEIGHT), (0.78, 0.58, 0.26)),
        Part("bulb", mesh(bulb), at(z=BASE_HEIGHT + top - PLUG_LENGTH), (1.00, 0.90, 0.35)),
        Part("shade", mesh(shade), at(z=BASE_HEIGHT + STEM_HEIGHT), (0.16, 0.55, 0.36)),
    )
    return Assembly("lamp", parts, "a desk lamp", up=(0.0, 0.0, 1.0), base="base")
