"""The exact sweep against methods that share nothing with it."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog
from shapes import assemble, box, rod

from zap.assembly.pose import Pose
from zap.deadline import Deadline
from zap.geometry.boxes import boxes_of, overlap, overlapping_pairs
from zap.geometry.motion import Motion, screwed, turn
from zap.geometry.pair import Pair
from zap.geometry.solid import Solid
from zap.geometry.sweep import meetings

seeds = given(st.integers(0, 10**6))


def first_meeting(a, b, travel):
    """The least rise at which a point of triangle `a` is a point of `b`, by linear programming."""
    same_point = np.column_stack([a.T, -b.T, [0, 0, 1]])
    weights = [[1, 1, 1, 0, 0, 0, 0], [0, 0, 0, 1, 1, 1, 0]]
    bounds = [(0, 1)] * 6 + [(0, travel)]
    return linprog([0] * 6 + [1], None, None, [*same_point, *weights], [0, 0, 0, 1, 1], bounds).fun


@settings(max_examples=150)
@given(st.integers(0, 10**6), st.sampled_from([0.0, 0.7, np.inf]), st.booleans())
def test_two_triangles_meet_when_a_linear_program_says_so(seed, travel, on_grid):
    random = np.random.default_rng(seed)
    a, b = random.integers(-2, 3, (2, 3, 3)) * 1.0 if on_grid else random.normal(size=(2, 3, 3))
    found, expected = (
        list(meetings(a[None], b[None], travel, Deadline())),
        first_meeting(a, b, travel),
    )
    if expected is not None:
        assert found[0].travel[0] <= expected + 1e-7
    if all(np.cross(t[1] - t[0], t[2] - t[0]).any() for t in (a, b)):  # a sliver may err, safely
        assert bool(found) == (expected is not None)


@settings(max_examples=5)
@seeds
def test_the_box_tree_finds_every_overlapping_pair(seed):
    random = np.random.default_rng(seed)
    a, b = (
        boxes_of(random.uniform(0, 9, (n, 1, 3)) + random.random((n, 3, 3))) for n in (900, 333)
    )
    found = [pair for i, j in overlapping_pairs(a, b) for pair in zip(i, j, strict=True)]
    assert sorted(found) == sorted(map(tuple, np.argwhere(overlap(a[:, :, None], b[:, None]))))


@settings(max_examples=20)
@seeds
def test_an_inverse_motion_undoes_each_stop(seed):
    random = np.random.default_rng(seed)
    motion = Motion.of(np.array([0.0, 0.6, 0.8]), *random.normal(size=(3, 6)))
    for forward, back in zip(motion.path(2.0), motion.inverse().path(2.0), strict=True):
        assert np.allclose((forward @ back).matrix, np.eye(4))
    points, twist = random.normal(size=(4, 3)), np.array(motion.legs[0])
    assert np.allclose(
        screwed(points, twist, np.array([0.4]))[0], Pose.exp(0.4 * twist).apply(points)
    )


def test_a_turning_arm_cannot_pass_a_wire_thinner_than_the_tolerance():
    wire = rod(0.01, -5, 5, 6).translate((0, 30, 0))
    assembly = assemble({"arm": box(0, 50, -0.01, 0.01, -1, 1), "wire": wire})
    arm, wire = (Solid(part.placed, 5e-5) for part in assembly.parts)
    pair, up = Pair(arm, wire, Deadline()), np.array([0.0, 0.0, 1.0])
    hits = [
        pair.hit(Motion.of(up, turn(up, np.zeros(3)) * angle)) for angle in (1.5, 1.65, -4.6, -4.8)
    ]
    assert [hit is not None for hit in hits] == [False, True, False, True]
    assert np.allclose(hits[1].point[:2], (0, 0.03), atol=1e-3)
