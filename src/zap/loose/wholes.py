"""The search for wholes: a beam that adds one part at a time, then rebuilds the best in pieces."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations, islice, zip_longest
from typing import TypeVar

import numpy as np

from zap.loose.board import Board, islands
from zap.loose.mates import Mate
from zap.loose.pins import PINNED, Pins
from zap.loose.taste import taste
from zap.twin.sets import members

MARGIN = 0.15  # scores this close fit about equally well; a filled hole scores 1
WIDTH, REBUILD_WIDTH = 96, 12
_SELECTIONS = 8  # different selections of parts that the beam holds at once
_ROUNDS = 4
_T = TypeVar("_T")


@dataclass(frozen=True)
class Whole:
    """Places that are joined, and do not overlap."""

    places: tuple[int, ...]
    score: float


@dataclass(frozen=True)
class _State(Whole):
    left: tuple[int, ...]  # how many of each kind
    gains: dict[int, float]  # for each place where a further part could go


class Search:
    def __init__(self, board: Board, pins: Pins) -> None:
        """The root, which stays at the origin, is the bulkiest part that has a mate."""
        self.board, self.pins = board, pins
        anchor = next((first for first, second in board.couplings if board.mates(first, second)), 0)
        self.root = board.number(anchor, [Mate(np.eye(4))])[0]
        self._turns = [pose.matrix for pose in board.pieces[anchor].symmetry.poses(4)[:24]]
        self._images: dict[int, list[int]] = {}
        self._found: dict[tuple[int, ...], Whole] = {}
        self._tastes: dict[Whole, float] = {}

    @property
    def thorough(self) -> bool:
        return self.board.complete and not self.board.weary

    def run(self) -> list[Whole]:
        """The wholes with the most parts, the best first."""
        self._grow((self.root,), WIDTH)
        rebuilt: set[Whole] = set()
        while len(rebuilt) < _ROUNDS and (best := self._ranked()[0]) not in rebuilt:
            rebuilt.add(best)
            for kept in dict.fromkeys(chain(self._remainders(best), self._uprooted(best))):
                if not self.board.weary:
                    self._grow(kept, REBUILD_WIDTH)
        return self._ranked()

    def _ranked(self) -> list[Whole]:
        most = max(len(whole.places) for whole in self._found.values())
        wholes = [whole for whole in self._found.values() if len(whole.places) == most]
        good = max(whole.score for whole in wholes) - MARGIN
        return sorted(wholes, key=lambda w: -w.score - (w.score > good) * self._tastes[w])

    def _remainders(self, whole: Whole) -> Iterator[tuple[int, ...]]:
        """What stays joined to the root without one part, or without one or two kinds."""
        places, board = whole.places, self.board
        joints = board.joints(places)
        kinds: Counter[int] = Counter()
        for index, place in enumerate(places[1:], 1):
            kinds[board.places[place].kind] |= 1 << index
        singles = (1 << index for index in range(1, len(places)))
        pairs = islice((a | b for a, b in combinations(kinds.values(), 2)), len(places))
        for gone in chain(singles, kinds.values(), pairs):
            kept = islands(len(places), joints, without=gone)[0]
            yield tuple(places[index] for index in members(kept))

    def _uprooted(self, whole: Whole) -> Iterator[tuple[int, ...]]:
        """The whole without its root, which may be the misplaced part, and with a twin as root."""
        root, *rest = (self.board.places[place] for place in whole.places)
        for twin in islice((place for place in rest if place.kind == root.kind), 1):
            others = [(p.kind, [Mate(p.pose, p.pivot)]) for p in rest if p is not twin]
            places = [self.root, *(self.board.number(*other, twin.back)[0] for other in others)]
            kept = islands(len(places), self.board.joints(places))[0]
            yield tuple(places[index] for index in members(kept))

    def _grow(self, start: tuple[int, ...], width: int) -> None:
        board = self.board
        counts = Counter(board.places[place].kind for place in start)
        left = tuple(len(piece.names) - counts[kind] for kind, piece in enumerate(board.pieces))
        score = sum(board.fit(a, b).score for a, b in combinations(start, 2))
        beam = [_State(start, score, left, self._gains(start, left, {}, start))]
        while any(state.gains for state in beam):
            board.deadline.check()
            chosen, beam = self._choose(beam, width), []
            for state, place in chosen:
                beam.append(self._extended(state, place))
                if board.weary and len(beam) > 1:
                    break
        for state in beam:
            if (key := self._key(state.places)) not in self._found:
                score = state.score + PINNED * len(self.pins.met(state.places))
                whole = self._found[key] = Whole(state.places, score)
                self._tastes[whole] = taste(board, state.places)

    def _choose(self, beam: Sequence[_State], width: int) -> Iterator[tuple[_State, int]]:
        """Scores compare fairly only where the same parts are used, so each selection has a queue.

        Those with the best scores go on, and so do those that have used the bulkiest parts.
        """
        queues: dict[tuple[int, ...], list[tuple[float, _State, int]]] = {}
        for state in beam:
            after = [_without(state.left, kind) for kind in range(len(state.left))]
            for place, gain in state.gains.items():
                score = state.score + gain + PINNED * len(self.pins.met((*state.places, place)))
                queue = queues.setdefault(after[self.board.places[place].kind], [])
                queue.append((score, state, place))
        for queue in queues.values():
            queue.sort(key=lambda entry: -entry[0])
        by_score = sorted(queues, key=lambda left: -queues[left][0][0])
        selections = list(dict.fromkeys(_in_turn([sorted(queues), by_score])))[:_SELECTIONS]
        return islice(_in_turn(self._distinct(queues[left]) for left in selections), width)

    def _distinct(self, queue: list[tuple[float, _State, int]]) -> Iterator[tuple[_State, int]]:
        seen = set()
        for _, state, place in queue:
            if (key := self._key((*state.places, place))) not in seen:
                seen.add(key)
                yield state, place

    def _key(self, places: tuple[int, ...]) -> tuple[int, ...]:
        """The same for wholes that differ by a symmetry of the root."""
        for place in places:
            if place not in self._images:
                kind, pose, _, _, pivot = self.board.places[place]
                images = [Mate(turn @ pose, pivot) for turn in self._turns]
                self._images[place] = self.board.number(kind, images)
        images_of_all = zip(*(self._images[place] for place in places), strict=True)
        return min(tuple(sorted(image)) for image in images_of_all)

    def _extended(self, state: _State, place: int) -> _State:
        places, left = (*state.places, place), _without(state.left, self.board.places[place].kind)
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
        board, gains = self.board, {}
        kinds = [kind for kind, count in enumerate(left) if count]
        offers = (offer for place in new for kind in kinds for offer in board.offers(place, kind))
        for offer in dict.fromkeys(chain(before, offers)):
            if not left[board.places[offer].kind] or offer in places:
                continue
            gain, grazes = self._gain(offer, new if offer in before else places)
            if gain is not None:
                gains[offer] = gain + before.get(offer, 0.0)
            for nudged in board.nudged(offer) if grazes else ():
                if nudged not in places and (gain := self._gain(nudged, places)[0]) is not None:
                    gains[nudged] = gain
                    break
        return gains

    def _gain(self, offer: int, places: tuple[int, ...]) -> tuple[float | None, bool]:
        """None if the offer overlaps a part, and then whether it only grazes it."""
        gain = 0.0
        for place in places:
            fit = self.board.fit(offer, place)
            if fit.overlaps:
                return None, fit.grazes
            gain += fit.score
        return gain, False


def _without(left: tuple[int, ...], kind: int) -> tuple[int, ...]:
    return (*left[:kind], left[kind] - 1, *left[kind + 1 :])


def _in_turn(queues: Iterable[Iterable[_T]]) -> Iterator[_T]:
    return (item for row in zip_longest(*queues) for item in row if item is not None)
