"""Seeded kits that can be built, and flaws that make them impossible. In millimetres."""

import numpy as np
from manifold3d import Manifold
from shapes import box, rod


def bolted(seed):
    """Plates on a base, with headed pins through all of them."""
    random = np.random.default_rng(seed)
    radius, thick = random.uniform(1.5, 4), random.uniform(3, 8)
    places = [(20 + 25 * k, random.uniform(12, 28), 0) for k in range(random.integers(1, 3))]
    layers = int(random.integers(1, 3))
    top = 12 + layers * thick
    solids = {"base": box(0, 100, 0, 40, 0, 12)}
    for layer in range(layers):
        solids[f"plate{layer}"] = box(
            5, 60 - layer, 3, 37, 12 + layer * thick, 12 + (layer + 1) * thick
        )
    for name in list(solids):
        for place in places:
            solids[name] -= rod(radius + 0.15, 3, top + 1).translate(place)
    pin = rod(radius, 4, top) + rod(radius + 1, top, top + 3)
    return solids | {f"pin{k}": pin.translate(place) for k, place in enumerate(places)}


def captive(solids):
    ball = Manifold.sphere(3, 16).translate((80, 20, 6))
    hollow = box(76, 84, 16, 24, 3, 9.5) + rod(2.5, 8, 13).translate((80, 20, 0))
    return solids | {"base": solids["base"] - hollow, "ball": ball}


def undrilled(solids):
    """The first pin's hole in the base is missing."""
    return solids | {"base": box(0, 100, 0, 40, 0, 12)}


def doubled(solids):
    return solids | {"again": solids["pin0"]}


def floating(solids):
    return solids | {"cube": box(75, 85, 15, 25, 13.5, 23.5)}


FLAWS = (captive, undrilled, doubled, floating)


def on_a_bar(solids):
    return solids | {"bar": box(-950, 1050, 0, 40, -40, 0)}
