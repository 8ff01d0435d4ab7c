"""A beam search that adds one part at a time, then rebuilds the best assemblies in pieces."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations, islice, zip_longest
from typing import TypeVar

import numpy as np

from zap.loose.coupling import NOISE
from zap.loose.mates import Mate
from zap.loose.pins import PINNED, Pins
from zap.loose.priors import layout_prior, misplaced_heads
from zap.loose.remainders import remainders, rerooted
from zap.loose.space import SearchSpace

MARGIN = 0.15  # scores this close fit about equally well; a filled hole scores 1
WIDTH, REBUILD_WIDTH = 96, 12
_SELECTIONS = 8  # different selections of parts that the beam holds at once
_ROUNDS, _REBUILT = 4, 3  # of rebuilding, and the hypotheses that are rebuilt
_SMALL = 0.071  # of the bulkiest part
_T = TypeVar("_T")


@dataclass(frozen=True)
class Hypothesis:
    """Places that are joined, and do not overlap."""

    places: tuple[int, ...]
    score: float


@dataclass(frozen=True)
class _State(Hypothesis):
    left: tuple[int, ...]  # how many of each kind
    gains: dict[int, float]  # for each place where a further part could go


class BeamSearch:
    def __init__(self, space: SearchSpace, pins: Pins) -> None:
        """The root, which stays at the origin, is the bulkiest part that has a mate."""
        self.space, self.pins = space, pins
        anchor = next((first for first, second in space.couplings if space.mates(first, second)), 0)
        self.root = space.number(anchor, [Mate(np.eye(4))])[0]
        self._turns = [pose.matrix for pose in space.pieces[anchor].symmetry.poses(4)[:24]]
        self._images: dict[int, list[int]] = {}
        self._found: dict[tuple[int, ...], Hypothesis] = {}
        self._kept: dict[Hypothesis, list[tuple[int, ...]]] = {}
        self._priors: dict[Hypothesis, float] = {}

    @property
    def thorough(self) -> bool:
        return self.space.complete and not self.space.exhausted

    def run(self) -> list[Hypothesis]:
        """The hypotheses with the most parts, the best first."""
        self._grow((self.root,), WIDTH)
        self._frame_first()
        tried: set[frozenset[int]] = set()
        most = _ROUNDS * len(self._starts(self._ranked()[0]))
        while not self.space.exhausted and len(tried) < most:
            starts = (
                s
                for hypothesis in self._ranked()[:_REBUILT]
                for s in self._starts(hypothesis, len(tried))
            )
            if not (kept := next((each for each in starts if frozenset(each) not in tried), ())):
                break
            tried.add(frozenset(kept))
            self._grow(kept, REBUILD_WIDTH)
        return self._ranked()

    def _ranked(self) -> list[Hypothesis]:
        most = max(len(hypothesis.places) for hypothesis in self._found.values())
        hypotheses = [
            hypothesis for hypothesis in self._found.values() if len(hypothesis.places) == most
        ]
        top = max(hypothesis.score for hypothesis in hypotheses)
        rivals = [hypothesis for hypothesis in hypotheses if hypothesis.score > top - MARGIN]
        rivals.sort(
            key=lambda hypothesis: -min(hypothesis.score, top - NOISE) - self._prior(hypothesis)
        )
        others = (hypothesis for hypothesis in hypotheses if hypothesis.score <= top - MARGIN)
        return rivals + sorted(others, key=lambda hypothesis: -hypothesis.score)

    def _prior(self, hypothesis: Hypothesis) -> float:
        if hypothesis not in self._priors:
            self._priors[hypothesis] = layout_prior(self.space, hypothesis.places)
        return self._priors[hypothesis]

    def _starts(self, hypothesis: Hypothesis, skip: int = 0) -> list[tuple[int, ...]]:
        """What to rebuild from. `skip` goes on round, so that each part has its turn."""
        if hypothesis not in self._kept:
            self._kept[hypothesis] = [
                *remainders(self.space, hypothesis.places),
                *rerooted(self.space, hypothesis.places),
            ]
        skip %= max(len(self._kept[hypothesis]), 1)
        return self._kept[hypothesis][skip:] + self._kept[hypothesis][:skip]

    def _frame_first(self) -> None:
        """Each good way to join the large parts gets the small ones, which alone can prove it."""
        pieces, beam = self.space.pieces, [self._state((self.root,))]
        large = [piece for piece in pieces if piece.bulk > _SMALL * pieces[0].bulk]
        while any(state.gains and any(state.left[: len(large)]) for state in beam):
            beam = self._step(beam, WIDTH // 2, variety=1)
        for state in beam:
            while state.gains and not self.space.exhausted:
                self.space.deadline.check()
                state = self._extended(state, max(state.gains, key=state.gains.__getitem__))
            self._keep(state)

    def _grow(self, start: tuple[int, ...], width: int) -> None:
        beam = [self._state(start)]
        while any(state.gains for state in beam):
            beam = self._step(beam, width, _SELECTIONS)
        for state in beam:
            self._keep(state)

    def _state(self, start: tuple[int, ...]) -> _State:
        space = self.space
        counts = Counter(space.places[place].kind for place in start)
        left = tuple(len(piece.names) - counts[kind] for kind, piece in enumerate(space.pieces))
        score = sum(space.scored(a, b).score for a, b in combinations(start, 2))
        return _State(start, score, left, self._gains(start, left, {}, start))

    def _keep(self, state: _State) -> None:
        key, pinned = self._key(state.places), PINNED * len(self.pins.met(state.places))
        score = state.score + pinned - misplaced_heads(self.space, state.places)
        if key not in self._found or score > self._found[key].score + NOISE:
            self._found[key] = Hypothesis(state.places, score)

    def _step(self, beam: Sequence[_State], width: int, variety: int) -> list[_State]:
        self.space.deadline.check()
        grown = []
        for state, place in self._choose(beam, width, variety):
            grown.append(self._extended(state, place))
            if self.space.exhausted and len(grown) > 1:
                break
        return grown

    def _choose(
        self, beam: Sequence[_State], width: int, variety: int
    ) -> Iterator[tuple[_State, int]]:
        """Scores compare fairly only where the same parts are used, so each selection has a queue.

        Those with the best scores go on, and so do those that have used the bulkiest parts.
        """
        queues: dict[tuple[int, ...], list[tuple[float, _State, int]]] = {}
        for state in beam:
            after = [_without(state.left, kind) for kind in range(len(state.left))]
            for place, gain in state.gains.items():
                score = state.score + gain + PINNED * len(self.pins.met((*state.places, place)))
                queue = queues.setdefault(after[self.space.places[place].kind], [])
                queue.append((score, state, place))
        for queue in queues.values():
            queue.sort(key=lambda entry: -entry[0])
        by_score = sorted(queues, key=lambda left: -queues[left][0][0])
        selections = list(dict.fromkeys(_in_turn([sorted(queues), by_score])))[:variety]
        return islice(_in_turn(self._distinct(queues[left]) for left in selections), width)

    def _distinct(self, queue: list[tuple[float, _State, int]]) -> Iterator[tuple[_State, int]]:
        seen = set()
        for _, state, place in queue:
            if (key := self._key((*state.places, place))) not in seen:
                seen.add(key)
                yield state, place

    def _key(self, places: tuple[int, ...]) -> tuple[int, ...]:
        """The same for hypotheses that differ by a symmetry of the root, or by bolts' angles."""
        for place in places:
            if place not in self._images:
                kind, pose, _, _, pivot = self.space.places[place]
                images = [Mate(turn @ pose, pivot) for turn in self._turns]
                self._images[place] = [*map(self.space.seat, self.space.number(kind, images))]
        images_of_all = zip(*(self._images[place] for place in places), strict=True)
        return min(tuple(sorted(image)) for image in images_of_all)

    def _extended(self, state: _State, place: int) -> _State:
        places, left = (*state.places, place), _without(state.left, self.space.places[place].kind)
        gains = self._gains(places, left, state.gains, (place,))
        return _State(places, state.score + state.gains[place], left, gains)

    def _gains(
        self,
        places: tuple[int, ...],
        left: tuple[int, ...],
        before: dict[int, float],
        new: tuple[int, ...],
    ) -> dict[int, float]:
        """`before` holds the gains without the `new` places."""
        space, gains = self.space, {}
        kinds = [kind for kind, count in enumerate(left) if count]
        offers = (offer for place in new for kind in kinds for offer in space.offers(place, kind))
        for offer in dict.fromkeys(chain(before, offers)):
            if not left[space.places[offer].kind] or offer in places:
                continue
            gain, grazes = self._gain(offer, new if offer in before else places)
            if gain is not None:
                gains[offer] = gain + before.get(offer, 0.0)
            for nudged in space.nudged(offer) if grazes else ():
                if nudged not in places and (gain := self._gain(nudged, places)[0]) is not None:
                    gains[nudged] = gain
                    break
        return gains

    def _gain(self, offer: int, places: tuple[int, ...]) -> tuple[float | None, bool]:
        """None if the offer overlaps a part, and then whether it only grazes it."""
        gain = 0.0
        for place in places:
            scored = self.space.scored(offer, place)
            if scored.overlaps:
                return None, scored.grazes
            gain += scored.score
        return gain, False


def _without(left: tuple[int, ...], kind: int) -> tuple[int, ...]:
    return (*left[:kind], left[kind] - 1, *left[kind + 1 :])


def _in_turn(queues: Iterable[Iterable[_T]]) -> Iterator[_T]:
    return (item for row in zip_longest(*queues) for item in row if item is not None)
