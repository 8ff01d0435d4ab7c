"""Standard parts, drawn in millimetres along z. A screw's head is above z = 0, its shank below."""

import numpy as np
from manifold3d import CrossSection, Manifold
from shapes import box, ring, rod, twisted

PITCH = {2: 0.4, 2.5: 0.45, 3: 0.5, 4: 0.7, 5: 0.8, 6: 1.0, 8: 1.25, 10: 1.5, 12: 1.75, 20: 2.5}
KEY = {2: 1.5, 2.5: 2, 3: 2.5, 4: 3, 5: 4, 6: 5, 8: 6, 10: 8, 12: 10, 20: 17}
SPANNER = {2: 4, 2.5: 5, 3: 5.5, 4: 7, 5: 8, 6: 10, 8: 13, 10: 17, 12: 19, 20: 30}


def polygon(radii):
    angles = np.arange(len(radii)) * 2 * np.pi / len(radii)
    return CrossSection([np.stack([radii * np.cos(angles), radii * np.sin(angles)], axis=1)])


def turned(*outline, sides=32):
    """The solid of revolution of these (radius, z) corners, anticlockwise."""
    return CrossSection([outline]).revolve(sides)


def hexagon(flats, z0, z1):
    return rod(flats / 3**0.5, z0, z1, 6)


def threaded(size, z0, z1, pitch=None, starts=1, sides=32, per_turn=32):
    """A rod with a metric thread; left-handed if `pitch` is negative."""
    pitch = pitch or PITCH[size]
    phase = np.arange(sides * starts) / sides % 1
    depth = np.interp(phase, [0, 1 / 8, 7 / 16, 11 / 16, 1], [0, 0, 1, 1, 0]) * 0.5413 * abs(pitch)
    solid = twisted(polygon(size / 2 - depth), z0, z1, abs(pitch) * starts, per_turn * starts)
    return solid if pitch > 0 else solid.mirror((0, 1, 0))


def ribbed(size, z0, z1):
    """A thread as many libraries draw it, in rings."""
    levels = np.arange(z0, z1 + 1e-9, PITCH[size] / 2)
    radii = size / 2 - 0.54 * PITCH[size] * (np.arange(len(levels)) % 2)
    return turned((0, z0), *zip(radii, levels, strict=True), (0, levels[-1]))


def shank(size, z0, z1, thread=False):
    return threaded(size, z0, z1) if thread else rod(size / 2, z0, z1)


def recess(drive, size, top):
    """What a driver for a screw of this size takes out of a head that ends at `top`."""
    floor, key = top - 0.4 * size, KEY.get(size, 0.8 * size)
    if drive == "hex socket":
        return hexagon(key, floor, top + 1)
    if drive == "torx":
        lobes = polygon(0.4 * size * (1 + 0.16 * np.cos(6 * np.arange(72) * np.pi / 36)))
        return lobes.extrude(size).translate((0, 0, floor))
    slot = box(-2 * size, 2 * size, -0.12 * size, 0.12 * size, floor, top + 1)
    if drive == "cross":
        cone = turned((0, floor), (0.2 * size, floor), (0.5 * size, top), (0, top + 1))
        return (slot + slot.rotate((0, 0, 90))) ^ cone
    return slot if drive == "slot" else Manifold()


def screw(size, length, head="socket", drive="hex socket", thread=False):
    """`head` is socket, button, pan, countersunk, hex or set. A countersunk one is below z = 0."""
    d, arc = size, np.linspace(0, 1, 6)
    dome = [(d * (0.95 - 0.5 * t * t), d * (0.08 + 0.47 * t)) for t in arc]
    pan = [(d * (0.7 + 0.25 * np.cos(t)), d * (0.45 + 0.25 * np.sin(t))) for t in arc * np.pi / 2]
    solid, top = {
        "socket": lambda: (rod(0.75 * d + 0.5, 0, d), d),
        "button": lambda: (turned((0, 0), (0.95 * d, 0), *dome, (0, 0.55 * d)), 0.55 * d),
        "pan": lambda: (turned((0, 0), (0.95 * d, 0), *pan, (0, 0.7 * d)), 0.7 * d),
        "countersunk": lambda: (turned((0, -d), (d, 0), (0, 0)), 0),
        "hex": lambda: (hexagon(SPANNER[size], 0, 0.65 * d), 0.65 * d),
        "set": lambda: (Manifold(), 0),
    }[head]()
    cut = recess("" if head == "hex" else drive, d, top)
    if head == "set":
        cut = cut.scale((0.625, 0.625, 1))
    return solid + shank(size, -length, 0, thread) - cut


def wood_screw(size, length):
    """Countersunk and pointed, with a deep and coarse thread."""
    phase = np.arange(32) / 32
    section = polygon(size * np.interp(phase, [0, 1 / 8, 1 / 4, 1], [0.3, 0.5, 0.3, 0.3]))
    point = turned((0, -length), (size, 3 * size - length), (size, 0), (0, 0))
    head = turned((0, -size), (size, 0), (0, 0))
    return (twisted(section, -length, 0, 0.45 * size) ^ point) + head - recess("cross", size, 0)


def nut(size, style="hex", thread=False):
    """`style` is hex, square, nyloc or T, which goes in the slot of an extrusion."""
    flats, height = SPANNER[size], 0.8 * size
    body = hexagon(flats, 0, height)
    if style == "square":
        body = box(-flats / 2, flats / 2, -flats / 2, flats / 2, 0, 0.6 * size)
    elif style == "nyloc":
        body += rod(0.48 * flats, 0, 1.25 * size)
    elif style == "T":
        body = box(-5, 5, -size - 1, size + 1, 0, 3) + box(-3, 3, -size - 1, size + 1, 0, 4.5)
    return body - shank(size, -1, 2 * size, thread)


def washer(size):
    return rod(size, 0, 0.18 * size) - rod(0.53 * size, -1, size)


def knurled(radius, z0, z1, teeth=24, twist=0):
    section = polygon(radius * np.tile([1, 0.9], teeth))
    return section.extrude(z1 - z0, 4 if twist else 0, twist).translate((0, 0, z0))


def insert(size, thread=False):
    """A heat-set insert with two opposed bands of knurls."""
    radius, step = 0.5 * size + 0.8 + 0.03 * size, 0.4 * size
    bands = knurled(radius, step, 2 * step, twist=20) + knurled(
        radius, 3 * step, 4 * step, twist=-20
    )
    return rod(0.85 * radius, 0, 4 * step) + bands - shank(size, -1, 5 * step, thread)


def dowel(size, length):
    r, edge = size / 2, size / 10
    sides = [(r - edge, 0), (r, edge), (r, length - edge), (r - edge, length)]
    return turned((0, 0), *sides, (0, length))


def bearing(bore, outside, width):
    """Shielded, and drawn as one body."""
    wall = (outside - bore) / 2
    shield = rod(outside / 2 - wall / 4, -0.3, 0.3) - rod(bore / 2 + wall / 4, -1, 1)
    body = rod(outside / 2, 0, width) - rod(bore / 2, -1, width + 1)
    return body - shield - shield.translate((0, 0, width))


def o_ring(bore, cord):
    return ring((bore + cord) / 2, cord / 2)


def circlip(shaft):
    """An external retaining ring, with its two lugs."""
    r, thick = 0.48 * shaft, 0.08 * shaft
    solid = rod(1.27 * r, 0, thick).translate((-0.08 * r, 0, 0))
    for side in (-1, 1):
        lug = (1.3 * r, side * 0.38 * r, 0)
        solid += rod(0.27 * r, 0, thick).translate(lug)
        solid -= rod(0.12 * r, -1, shaft).translate(lug)
    return solid - rod(r, -1, shaft) - box(0, 2 * r, -0.1 * r, 0.1 * r, -1, shaft)


def spring(outside, wire, length, turns):
    coil = CrossSection.circle(wire / 2, 12).extrude(1, round(24 * turns))

    def wound(points):
        radius, angle = (outside - wire) / 2 + points[:, 0], 2 * np.pi * turns * points[:, 2]
        z = wire / 2 + (length - wire) * points[:, 2] - points[:, 1]
        return np.stack([radius * np.cos(angle), radius * np.sin(angle), z], axis=1)

    return coil.warp_batch(wound)
