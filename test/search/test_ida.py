"""IDA against brute force, on interlocking blocks whose moves a grid decides exactly."""

import itertools
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from manifold3d import Manifold, OpType
from scipy import ndimage
from shapes import assemble, box, order, solve

from zap.assembly.plan import joins
from zap.disassembly import ways
from zap.search.geometric import GeometricProposer
from zap.search.proposer import Proposal
from zap.search.shuffled import RandomProposer

MOVES = [tuple(sign * step) for step in np.eye(3, dtype=int) for sign in (1, -1)]


def puzzle(seed, pieces):
    """A 3 x 3 x 3 cube, grown at random into connected pieces."""
    random = np.random.default_rng(seed)
    grid = np.full((3, 3, 3), -1)
    grid.flat[random.choice(27, pieces, replace=False)] = range(pieces)
    while (grid < 0).any():
        piece = random.integers(pieces)
        free = np.argwhere(ndimage.binary_dilation(grid == piece) & (grid < 0))
        if len(free):
            grid[tuple(random.choice(free))] = piece
    return [frozenset(map(tuple, np.argwhere(grid == piece).tolist())) for piece in range(pieces)]


def shifted(cells, move, count):
    return {tuple(a + count * b for a, b in zip(cell, move, strict=True)) for cell in cells}


def joinable(moving, still):
    touches = any(shifted(moving, move, 1) & still for move in MOVES)
    return touches and any(not any(shifted(moving, m, n) & still for n in (1, 2)) for m in MOVES)


def brute_force(cells, largest_moving):
    @cache
    def buildable(group):
        return len(group) == 1 or any(
            joinable(frozenset().union(*moving), frozenset().union(*(group - set(moving))))
            and buildable(frozenset(moving))
            and buildable(group - set(moving))
            for count in range(1, min(largest_moving, len(group) - 1) + 1)
            for moving in itertools.combinations(group, count)
        )

    return buildable(frozenset(cells))


def solids_of(cells):
    def solid(piece):
        cubes = [
            box(0, 10, 0, 10, 0, 10).translate(np.multiply(cell, 10)) for cell in sorted(piece)
        ]
        return Manifold.batch_boolean(cubes, OpType.Add)

    return {f"piece{index}": solid(piece) for index, piece in enumerate(cells)}


@settings(max_examples=40)
@given(seed=st.integers(0, 10**6), pieces=st.integers(2, 5))
def test_ida_finds_a_plan_exactly_when_brute_force_does(seed, pieces):
    cells = puzzle(seed, pieces)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ways, "METHODS", (ways.WaysOut.slant,))  # the grid knows only straight moves
        plan = solve(assemble(solids_of(cells), seed % 3), RandomProposer(seed))
    assert (plan.status == "planned") == brute_force(cells, pieces)
    by_singles = plan.status == "planned" and all(len(j.moving) == 1 for j in joins(plan.steps))
    assert by_singles == brute_force(cells, 1)


def test_the_puzzles_include_every_answer():
    answers = {
        (brute_force(cells, 1), brute_force(cells, 5))
        for cells in (puzzle(seed, 2 + seed % 4) for seed in range(40))
    }
    assert {(True, True), (False, False)} <= answers


def tower():
    return assemble({f"block{k}": box(0, 40 - k, 0, 40, 10 * k, 10 * k + 10) for k in range(6)})


def test_the_same_seed_gives_the_same_plan():
    cells = next(c for seed in range(99) if brute_force(c := puzzle(seed, 5), 1))
    first, second = (solve(assemble(solids_of(cells), 1), RandomProposer(7)) for _ in range(2))
    assert (first.steps, first.attempts) == (second.steps, second.attempts)


def test_a_proposer_that_invents_repeats_and_omits_parts_cannot_spoil_the_plan():
    class Confused:
        def rank(self, situation):
            return (Proposal("ghost"), Proposal("block5"), Proposal("block5"))

    plan = solve(tower(), Confused())
    assert sorted([plan.steps[0].onto, *order(plan)]) == list(tower().names)


@pytest.mark.parametrize(("every_step", "calls"), [(False, 1), (True, 5)])
def test_a_sound_ranking_is_asked_for_once(every_step, calls):
    class Counting(GeometricProposer):
        calls = 0

        def rank(self, situation):
            self.calls += 1
            return super().rank(situation)

    solve(tower(), proposer := Counting(tower()), ask_every_step=every_step)
    assert proposer.calls == calls


def test_the_tree_links_each_step_to_the_one_before():
    plan = solve(tower(), RandomProposer(1))
    used = sorted((a.step, index) for index, a in enumerate(plan.attempts) if a.step is not None)
    assert [plan.attempts[index].part for _, index in used] == order(plan)
    for (_, earlier), (_, later) in itertools.pairwise(used):
        assert plan.attempts[later].parent == earlier
    assert any(a.rejection and a.rejection.check == "connection" for a in plan.attempts)
