"""A three-legged stool, built upside down on its seat.

The foot ring already fits on two legs, but then the third can no longer get in.
"""

import math

from zap.assembly.model import Assembly, Part
from zap.examples.shapes import TIP, at, mesh, polygon, prism, rectangle, through

SEAT_WIDTH, SEAT_THICKNESS = 150.0, 24.0
LEG_WIDTH, LEG_LENGTH = 26.0, 110.0  # between the shoulders
TENON_WIDTH, TENON_LENGTH = 18.0, 20.0
SPREAD = 48.0  # from the centre to each leg
RING_WIDTH, RING_THICKNESS = 16.0, 14.0
ANGLES = (0.0, 120.0, 240.0)


def build() -> Assembly:
    tenon = rectangle(TENON_WIDTH, TENON_WIDTH)
    half, end = LEG_LENGTH / 2, LEG_LENGTH / 2 + TENON_LENGTH
    leg = prism(rectangle(LEG_WIDTH, LEG_WIDTH), -half, half) + prism(tenon, -end, end, TIP, TIP)

    seat = prism(polygon(SEAT_WIDTH, 48), 0, SEAT_THICKNESS, 4, 4)
    ring = prism(polygon(2 * SPREAD + RING_WIDTH, 36), 0, RING_THICKNESS)
    ring -= prism(polygon(2 * SPREAD - RING_WIDTH, 36), 0, RING_THICKNESS)
    for angle in ANGLES:
        mortise = tenon.translate((SPREAD, 0)).rotate(angle)
        boss = rectangle(LEG_WIDTH + 4, LEG_WIDTH + 4).translate((SPREAD, 0)).rotate(angle)
        seat -= through(mortise, 0, SEAT_THICKNESS)
        ring = ring + prism(boss, 0, RING_THICKNESS) - through(mortise, 0, RING_THICKNESS)

    parts = [Part("seat", mesh(seat), at(z=TENON_LENGTH + LEG_LENGTH), (0.80, 0.22, 0.18))]
    leg_mesh = mesh(leg)
    for number, angle in enumerate(ANGLES, 1):
        x, y = SPREAD * math.cos(math.radians(angle)), SPREAD * math.sin(math.radians(angle))
        parts.append(Part(f"leg_{number}", leg_mesh, at(x, y, end, angle), (0.87, 0.68, 0.42)))
    ring_place = at(z=TENON_LENGTH - RING_THICKNESS)
    parts.append(Part("foot_ring", mesh(ring), ring_place, (0.20, 0.42, 0.62)))
    goal = "a three-legged stool with a foot ring"
    return Assembly("stool", tuple(parts), goal, up=(0.0, 0.0, -1.0), base="seat")
