from itertools import permutations

import numpy as np
import pytest
from manifold3d import Manifold, Mesh64

from zap.assembly.read import read_assembly
from zap.examples import KITS


def solids(assembly):
    """In millimetres. A mesh that is not printable gives an empty solid."""
    return {
        part.name: Manifold(Mesh64(part.placed.vertices * 1000, part.placed.faces.astype("u8")))
        for part in assembly.parts
    }


def in_the_way(moving, fixed, up):
    lifted = (moving.translate(height * np.array(up)) for height in range(0, 200, 4))
    return any((solid ^ fixed).volume() > 1e-3 for solid in lifted)


@pytest.mark.parametrize("name", KITS)
def test_printable_parts_go_straight_down_onto_a_seat(name):
    assembly = read_assembly(f"example:{name}")
    parts = solids(assembly)
    assert 4 <= len(parts) <= 8
    assert all(len(solid.decompose()) == 1 and solid.volume() > 0 for solid in parts.values())
    work = parts.pop(assembly.base)
    for solid in parts.values():
        assert not in_the_way(solid, work, assembly.up)
        assert (solid.translate(-0.01 * np.array(assembly.up)) ^ work).volume() > 0.1
        play = solid.translate(0.5 * np.array(assembly.up)).min_gap(work, 1.0)
        assert play == pytest.approx(0.3, abs=1e-3)
        work += solid


@pytest.mark.parametrize(
    ("name", "early", "late"), [("car", "body", "rear_axle"), ("stool", "foot_ring", "leg_3")]
)
def test_a_tempting_order_dead_ends(name, early, late):
    assembly = read_assembly(f"example:{name}")
    parts = solids(assembly)
    orders = permutations([late, early])
    assert [in_the_way(parts[a], parts[b], assembly.up) for a, b in orders] == [True, False]
