"""A toy car on a pallet. The body stands on the pallet by itself, but then shuts the axles out.

x points forwards, and heights are from the pallet's deck.
"""

from manifold3d import CrossSection, Manifold

from zap.assembly.model import Assembly, Part
from zap.examples.shapes import CLEARANCE, TIP, at, loft, mesh, polygon, prism, rectangle, socket

WHEELBASE = 104.0
WHEEL, TYRE, AXLE = 40.0, 14.0, 16.0  # the wheel's diameter and width, and the axle's diameter
SIDES = 12  # so that an axle does not roll off the table
CRADLES = 70.0  # across the pair that holds an axle
BODY_WIDTH, BODY_FLOOR, BODY_TOP = 48.0, 12.0, 48.0
BODY_OUTLINE = (  # seen from the side: nose, bonnet, windscreen, cockpit, tail
    *((78, BODY_FLOOR), (82, 26), (74, 36), (30, 42), (18, 58), (13, 58), (13, 36)),
    *((-14, 36), (-17, BODY_TOP), (-50, BODY_TOP), (-76, 40), (-76, BODY_FLOOR)),
)
POST, POST_HEIGHT = (22.0, 30.0), 14.0  # the pallet's peg in the body
BAR_X, BAR_WIDTH, BAR_HEIGHT, BAR_LEG, BAR_DEPTH = -30.0, 40.0, 52.0, (14.0, 11.0), 15.0


def build() -> Assembly:
    axle = mesh(_axle())
    parts = (
        Part("pallet", mesh(_pallet()), color=(0.87, 0.68, 0.42)),
        Part("front_axle", axle, at(WHEELBASE / 2, 0, WHEEL / 2), (0.25, 0.40, 0.62)),
        Part("rear_axle", axle, at(-WHEELBASE / 2, 0, WHEEL / 2), (0.25, 0.40, 0.62)),
        Part("body", mesh(_body()), color=(0.80, 0.22, 0.18)),
        Part("roll_bar", mesh(_roll_bar()), at(BAR_X, 0, BODY_TOP - BAR_DEPTH), (1.0, 0.8, 0.2)),
    )
    return Assembly("car", parts, "a toy car on a pallet", up=(0.0, 0.0, 1.0), base="pallet")


def _pallet() -> Manifold:
    pallet = prism(rectangle(170, 112), -18, 0, 1, 1)
    pallet += prism(rectangle(POST[0] + 8, POST[1] + 8), 0, BODY_FLOOR)
    pallet += prism(rectangle(*POST), BODY_FLOOR, BODY_FLOOR + POST_HEIGHT, above=TIP)
    rim = (WHEEL + AXLE) / 2
    for side in (-1, 1):
        pallet -= prism(rectangle(52, 120).translate((side * 38, 0)), -13, -6)  # for the forks
        x = side * WHEELBASE / 2
        for y in (CRADLES / 2 - 4, 4 - CRADLES / 2):
            pallet += prism(rectangle(AXLE + 18, 8).translate((x, y)), 0, rim, above=2.5)
        pallet -= socket(rectangle(AXLE, 100).translate((x, 0)), rim, rim - AXLE, lead_in=4)
    return pallet


def _axle() -> Manifold:
    inner = CRADLES / 2 + CLEARANCE
    wheel = prism(polygon(WHEEL, SIDES), inner, inner + TYRE, TIP, TIP)
    wheel += loft((polygon(20, SIDES), inner + TYRE), (polygon(4, SIDES), inner + TYRE + 4))
    axle = prism(polygon(AXLE, SIDES), -inner, inner) + wheel + wheel.mirror((0, 0, 1))
    return axle.rotate((90, 0, 0))


def _body() -> Manifold:
    body = _across(CrossSection([BODY_OUTLINE]), BODY_WIDTH)
    body -= socket(rectangle(*POST), BODY_FLOOR, BODY_FLOOR + POST_HEIGHT + 1)
    for x in (WHEELBASE / 2, -WHEELBASE / 2):
        slot = rectangle(AXLE, 100).translate((x, 0))
        body -= socket(slot, BODY_FLOOR, (WHEEL + AXLE) / 2, lead_in=TIP)
    for leg in _bar_legs():
        body -= socket(leg.translate((BAR_X, 0)), BODY_TOP, BODY_TOP - BAR_DEPTH)
    return body


def _roll_bar() -> Manifold:
    length, width = BAR_LEG
    outer, spring = rectangle(length, BAR_WIDTH), BAR_HEIGHT - width - 4
    bar = loft((outer, spring), (outer, BAR_HEIGHT - 8), (outer.scale((1, 0.6)), BAR_HEIGHT))
    for leg in _bar_legs():
        bar += prism(leg, 0, spring, below=TIP)
    return bar


def _bar_legs() -> list[CrossSection]:
    offset = (BAR_WIDTH - BAR_LEG[1]) / 2
    return [rectangle(*BAR_LEG).translate((0, y)) for y in (offset, -offset)]


def _across(outline: CrossSection, width: float) -> Manifold:
    return outline.extrude(width).translate((0, 0, -width / 2)).rotate((90, 0, 0))
