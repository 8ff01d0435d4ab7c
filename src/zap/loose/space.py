"""Every place that the search has tried for a piece, by number, and how any two meet."""

from collections.abc import Iterable, Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from zap.arrays import Floats
from zap.bitsets import components
from zap.deadline import Deadline
from zap.geometry.features.feature import steps
from zap.loose.coupling import APART, MESHED, Coupling, Engagement, PairScore
from zap.loose.mates import Mate, find_mates
from zap.loose.piece import Piece
from zap.loose.ports import inverse, moved, shift, turn

_NUDGES = np.radians([1.5, -1.5, 3, -3, 4.5, -4.5, 6, -6, 9, -9, 15, -15, 30, 45, 90])
_BUDGET, _TRIALS = 40_000, 2500  # in all, and for the mates of two pieces


class Place(NamedTuple):
    kind: int  # the index of the piece
    pose: Floats
    back: Floats  # the inverse
    box: tuple[float, ...]  # the low corner, then the high one
    pivot: Floats | None


class Joint(NamedTuple):
    first: int  # indices into a sequence of places
    second: int
    link: Engagement


def islands(count: int, joints: Iterable[Joint], without: int = 0) -> list[int]:
    """The sets of parts that the joints hold together, as bit masks."""
    neighbours = [0] * count
    for first, second, _ in joints:
        neighbours[first] |= 1 << second
        neighbours[second] |= 1 << first
    return components((1 << count) - 1 & ~without, neighbours)


class SearchSpace:
    """Places that look the same, by the piece's symmetry, have one number."""

    def __init__(self, pieces: Sequence[Piece], deadline: Deadline) -> None:
        self.pieces, self.deadline = pieces, deadline
        self.places: list[Place] = []
        self._work = 0  # pairs judged: unlike time, it is the same on every run
        self.complete = True  # every mate was tried
        self.couplings: dict[tuple[int, int], Coupling] = {}
        shanks = [port for piece in pieces for port in piece.prisms if port.bites]
        for (i, a), (j, b) in product(enumerate(pieces), repeat=2):
            deadline.check()
            if i != j or len(a.names) > 1:
                self.couplings[i, j] = Coupling(a, b, shanks)
        self.used = {port for c in self.couplings.values() for pair in c.plugs for port in pair}
        self._mates: dict[tuple[int, int], list[Mate]] = {}
        self._numbers: dict[tuple[int, bytes], int] = {}
        self._seats: dict[tuple[int, bytes], int] = {}
        self._offers: dict[tuple[int, int], list[int]] = {}
        self._scored: dict[tuple[int, int], PairScore] = {}
        self._relative: dict[tuple[int, int, bytes], PairScore] = {}
        self._nudged: dict[int, list[int]] = {}

    @property
    def exhausted(self) -> bool:
        """Whether it is time to finish with what has been found."""
        return self._work > _BUDGET

    def piece(self, place: int) -> Piece:
        return self.pieces[self.places[place].kind]

    def mates(self, first: int, second: int) -> list[Mate]:
        if (first, second) not in self.couplings:
            return []
        if (first, second) not in self._mates:
            most = _TRIALS // 10 if self.exhausted else _TRIALS
            mates = find_mates(self.couplings[first, second], self.used, most, self.deadline)
            self._mates[first, second] = mates.found
            self._work += 2 * mates.trials
            self.complete &= mates.complete
        return self._mates[first, second]

    def number(self, kind: int, mates: Sequence[Mate], base: Floats | None = None) -> list[int]:
        """The numbers of the places that the mates give on a part at `base`."""
        if not mates:
            return []
        piece, numbers = self.pieces[kind], []
        poses = np.array([mate.pose for mate in mates])
        poses = poses if base is None else base @ poses
        reach = np.abs(poses[:, :3, :3]) @ piece.half + piece.touch / 2
        boxes = np.hstack([poses[:, :3, 3] - reach, poses[:, :3, 3] + reach]).tolist()
        for key, pose, box, mate in zip(piece.keys(poses), poses, boxes, mates, strict=True):
            numbers.append(self._numbers.setdefault((kind, key), len(self.places)))
            if numbers[-1] == len(self.places):
                self.places.append(Place(kind, pose, inverse(pose), tuple(box), mate.pivot))
        return numbers

    def seat(self, place: int) -> int:
        """One number for all the places of a bolt or nut that differ only by its free turn."""
        kind, pose, _, _, pivot = self.places[place]
        piece = self.pieces[kind]
        if pivot is None or not 1 < len(piece.symmetry.rotations) <= 12:  # a gear's angle matters
            return place
        axis = (pose @ pivot)[:3, 2]
        ends = moved(pose, np.array([np.zeros(3), piece.centroid])) / (3 * piece.touch)
        key = steps(np.append(ends, 13.7 * np.outer(axis, axis)), 1.0).astype(np.int32).tobytes()
        return self._seats.setdefault((kind, key), place)

    def offers(self, place: int, kind: int) -> list[int]:
        """Where a piece of `kind` could join the part at `place`."""
        if (place, kind) not in self._offers:
            base = self.places[place]
            mates = self.mates(base.kind, kind)
            centred = [_centred(mate, base) for mate in mates if mate.rail is not None]
            offers = self.number(kind, mates, base.pose)
            offers += [
                o for o in self.number(kind, centred, base.pose) if self.scored(o, place).links
            ]
            self._offers[place, kind] = offers
        return self._offers[place, kind]

    def nudged(self, place: int) -> list[int]:
        """The same part turned a little, if it is free to turn: gears must mesh."""
        if place not in self._nudged:
            kind, pose, _, _, pivot = self.places[place]
            turns = [] if pivot is None else [pivot @ turn(a) @ inverse(pivot) for a in _NUDGES]
            self._nudged[place] = self.number(kind, [Mate(each, pivot) for each in turns], pose)
        return self._nudged[place]

    def shifted(self, place: int, motion: Floats) -> int:
        """The same part after a motion in the frame of the assembly."""
        kind, pose, _, _, pivot = self.places[place]
        return self.number(kind, [Mate(motion @ pose, pivot)])[0]

    def joints(self, places: Sequence[int]) -> list[Joint]:
        """The links among these places, in the frame of the assembly."""
        return [
            Joint(i, j, link._replace(frame=self.places[min(a, b)].pose @ link.frame))
            for (i, a), (j, b) in combinations(enumerate(places), 2)
            for link in self.scored(a, b).links
        ]

    def scored(self, first: int, second: int) -> PairScore:
        """The links are in the frame of the place with the lower number."""
        key = (first, second) if first < second else (second, first)
        if (scored := self._scored.get(key)) is None:
            scored = self._scored[key] = self.judge(self.places[key[0]], self.places[key[1]])
        return scored

    def judge(self, a: Place, b: Place) -> PairScore:
        p, q = a.box, b.box
        if p[0] > q[3] or p[1] > q[4] or p[2] > q[5] or q[0] > p[3] or q[1] > p[4] or q[2] > p[5]:
            return APART
        pose = a.back @ b.pose
        key = a.kind, b.kind, self.pieces[b.kind].keys(pose[None])[0]
        if key not in self._relative:
            self.deadline.check()
            self._work += 1
            coupling = self.couplings[a.kind, b.kind]
            scored = coupling.judge(pose)
            if (
                a.pivot is not None
                and b.pivot is not None
                and not (scored.links or scored.overlaps)
            ):
                scored = PairScore(scored.score + MESHED * coupling.meshes(pose, a.pivot, b.pivot))
            self._relative[key] = scored
        return self._relative[key]


def _centred(mate: Mate, base: Place) -> Mate:
    """The mate slid to the middle of the root, as an axle between two bearings would be."""
    assert mate.rail is not None
    middle = moved(inverse(mate.pose), base.back[:3, 3])
    return mate._replace(pose=mate.pose @ shift(*(middle @ mate.rail) * mate.rail))
