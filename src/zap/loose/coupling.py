"""Which features of two pieces suit each other, and how well a relative pose uses them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from zap.arrays import Floats, Ints, dot, norm
from zap.loose.piece import Piece, meeting
from zap.loose.ports import (
    COMPASS,
    Port,
    clearance,
    fitting_turns,
    inverse,
    moved,
    snug,
    tongues,
    turn,
)

# A shaft that fills its hole exactly scores 1. The others are measured against that.
ALIGNED_HOLES = 0.15
FILLED_SLOT = 0.7
MESHED = 0.5  # gears
COUNTED = 0.3  # more, for one of several alike holes when the kit has as many of the part
FLUSH = 0.5  # if two parts that share a hole pattern have the same outline all round
SUNK = 0.3  # a cone in a cone, such as a countersunk head
OFF_TIP = 0.3  # less, for a nut at the far end from the tip of its bolt
BITTEN = 0.9  # times, for a hole smaller than its screw: it may be a thinner one's clearance hole
BUTTED = 0.1  # two faces of one size
CONTACT = 1.5  # if the whole surface of the smaller part were touched
NOISE = 0.047  # scores that differ by less may do so only by sampling

_GRAZE = 0.09  # of a part's probes
_TOOTH = 0.067  # radians: more than the backlash of common gears, and less than their pitch
_ALONG, _DOWN = np.linspace(-0.4, 0.4, 5), np.linspace(0.05, 0.95, 7)


class Engagement(NamedTuple):
    """Two features that are engaged. The frame's z is the way that they slide."""

    frame: Floats
    round: bool  # so that they can also turn
    filled: bool  # False for two holes in line, and for two faces
    depth: float = 0.0  # of a shaft or tenon in its opening


@dataclass(frozen=True)
class PairScore:
    """Two parts at a relative pose. The links are in the first part's frame."""

    score: float = 0.0
    links: tuple[Engagement, ...] = ()
    overlaps: bool = False
    grazes: bool = False  # the overlap is slight, like that of gears out of mesh


APART = PairScore()


class Coupling:
    """The second piece, placed in the frame of the first."""

    def __init__(self, first: Piece, second: Piece, shanks: Sequence[Port] = ()) -> None:
        """`shanks` are those of the kit's screws that go in smaller holes."""
        self.first, self.second = first, second
        self.slack = min(first.slack, second.slack)
        pairs = list(product(first.prisms, second.prisms))
        self.plugs = [
            (a, b) for a, b in pairs if any(fitting_turns(a, end, self.slack) for end in b.ends)
        ]
        self.holes = [(a, b) for a, b in pairs if _alike_holes(a, b, shanks)]
        # Faces alone make no product: one of the two must have a place by its features.
        flats = product(first.flats, second.flats) if first.stray != second.stray else ()
        self.faces = [(a, b) for a, b in flats if a.is_like(b, 2 * self.slack)]
        self._slots = [self._slots_for(first, second), self._slots_for(second, first)]
        self.pairs = self.plugs + self.holes
        self.frames = np.array([(a.frame, b.frame) for a, b in self.pairs]).reshape(-1, 2, 4, 4)
        self._depths = np.array([(a.depth, b.depth) for a, b in self.pairs]).reshape(-1, 2)
        self._play = np.array([clearance(a.width) / 2 + self.slack for a, _ in self.pairs])
        # A nut ends a stack. Its faces count for little, or it would do better as a spacer.
        self._has_nut = first.is_nut or second.is_nut
        self._bearing = 0.2 if self._has_nut else 1.0
        self._counted = [_is_counted(first, a, second, b) for a, b in self.pairs]

    def judge(self, pose: Floats) -> PairScore:
        back = inverse(pose)
        sides = [(self.second, self.first, pose), (self.first, self.second, back)]
        sides, touching = sides if self.second.area <= self.first.area else sides[::-1], []
        for side in sides:
            met = meeting(*side)
            if met.inside:
                return PairScore(overlaps=True, grazes=met.inside < _GRAZE)
            touching.append(met.touching)
        found = self._engaged(pose)
        found += [_in_slot(slot, self.second, back, slot.frame) for slot in self._slots[0]]
        found += [_in_slot(slot, self.first, pose, pose @ slot.frame) for slot in self._slots[1]]
        found += self._butted(pose)
        links, smaller = tuple(link for value, link in found if value), sides[0][0]
        filled = [link.frame[:3, 2] for link in links if link.filled]
        score = sum(value for value, _ in found)
        if not (self._has_nut and filled):  # a nut does not bear on the head of its own bolt
            score += CONTACT * self._bearing * smaller.probes.shares[touching[0]].sum()
        if filled:
            axis = filled[0] if sides[0][2] is back else filled[0] @ pose[:3, :3]
            score += SUNK * _sunk(smaller, touching[0], axis)
        if len(links) - len(filled) > 1:
            score += FLUSH * self._flush(pose, next(k.frame for k in links if not k.filled))
        return PairScore(float(score), links)

    def meshes(self, pose: Floats, own_pivot: Floats, pivot: Floats) -> bool:
        """Whether the two turn on parallel axes, and the second cannot turn without the first."""
        if abs(own_pivot[:3, 2] @ (pose @ pivot)[:3, 2]) < 0.999:
            return False
        turned = (pose @ pivot @ turn(way * _TOOTH) @ inverse(pivot) for way in (1, -1))
        return all(meeting(self.second, self.first, each).inside for each in turned)

    def _flush(self, pose: Floats, frame: Floats) -> float:
        """The share of the directions round the frame's z in which both parts reach equally far."""
        ways = frame[:3, :2] @ [np.cos(COMPASS), np.sin(COMPASS)]
        own, other = self.first.landmarks @ ways, moved(pose, self.second.landmarks) @ ways
        return float(np.mean(np.abs(own.max(axis=0) - other.max(axis=0)) < 2 * self.first.touch))

    def _butted(self, pose: Floats) -> Iterator[tuple[float, Engagement]]:
        for a, b in self.faces:
            seen = inverse(a.frame) @ pose @ b.frame
            if seen[2, 2] < -0.999 and norm(seen[:3, 3]) < self.first.touch:
                disc = any(port.round and port.lines_up(a.frame) for port in self.first.prisms)
                yield BUTTED, Engagement(a.frame, round=disc, filled=False)

    def _slots_for(self, own: Piece, other: Piece) -> list[Port]:
        ports = other.prisms + other.flats
        return [s for s in own.slots if any(next(tongues(p, s, self.slack), None) for p in ports)]

    def _engaged(self, pose: Floats) -> list[tuple[float, Engagement]]:
        if not self.pairs:
            return []
        own, other = self.frames[:, 0, :3], (pose @ self.frames[:, 1])[:, :3]
        axes, offsets = own[..., 2], other[..., 3] - own[..., 3]
        cosines, heights = dot(axes, other[..., 2]), dot(axes, offsets)
        in_line = (np.abs(cosines) > 0.999) & (norm(offsets - heights[:, None] * axes) < self._play)
        best: dict[
            Port, tuple[float, Engagement]
        ] = {}  # one wall may have been measured in two ways
        for row in np.flatnonzero(in_line):
            a, b = self.pairs[row]
            low, high = sorted((heights[row], heights[row] - cosines[row] * b.depth))
            shared = min(high, 0.0) - max(low, -a.depth)
            filled = a.male != b.male
            if filled:
                value = (shared / a.depth + shared / b.depth) / 2 + COUNTED * self._counted[row]
                if (self.second if a.male else self.first).is_nut:
                    value -= OFF_TIP * _off_tip(a, b, pose)
                value *= BITTEN if a.bites_into(b.length) or b.bites_into(a.length) else 1.0
                value *= shared > 2 * self.slack
            else:
                value = ALIGNED_HOLES * self._bearing * (shared > -a.width / 2)
            female = b if a.male else a
            if value > best.get(female, (0.0,))[0]:
                best[female] = value, Engagement(a.frame, a.round or b.round, filled, shared)
        return list(best.values())


def _sunk(piece: Piece, touching: Ints, axis: Floats) -> float:
    """The share of the surface that slants to the axis, and touches."""
    slants = np.abs(piece.probes.normals @ axis)
    shares = piece.probes.shares * ((slants > 0.23) & (slants < 0.93))
    return float(shares[touching].sum() / max(shares.sum(), 0.023))


def _off_tip(a: Port, b: Port, pose: Floats) -> float:
    """The share of the shaft between the hole and the nearest tip."""
    shaft, hole, pose = (a, b, pose) if a.male else (b, a, inverse(pose))
    middle = moved(pose @ hole.frame, np.array([0, 0, -hole.depth / 2]))
    return float(min(norm(end.frame[:3, 3] - middle) for end in shaft.ends)) / shaft.depth


def _is_counted(first: Piece, a: Port, second: Piece, b: Port) -> bool:
    """Five alike holes, and five alike screws in the kit."""
    host, opening, guest = (second, b, first) if a.male else (first, a, second)
    count = host.count(opening)
    return a.male != b.male and count > 1 and count * len(host.names) == len(guest.names)


def _alike_holes(a: Port, b: Port, shanks: Sequence[Port]) -> bool:
    """Of one size, or a tapped hole and a clearance hole for the same screw."""
    small, large = sorted((a.length, b.length))
    paired = (s.bites_into(small) and snug(s.length, large, 0.013 * large) for s in shanks)
    return a.kind == b.kind == "hole" and (large - small <= clearance(a.length) or any(paired))


def _in_slot(slot: Port, other: Piece, pose: Floats, frame: Floats) -> tuple[float, Engagement]:
    """The share of the slot's length in which `other` comes close to both walls."""
    link = Engagement(frame[:, [1, 2, 0, 3]], round=False, filled=True)
    seen = pose @ slot.frame
    along, down = np.meshgrid(_ALONG * slot.length, -_DOWN * slot.depth)
    middles = moved(seen, np.stack([along, np.zeros_like(along), down], axis=-1))
    if not other.near(middles.reshape(-1, 3)).any():
        return 0.0, link
    rays = np.broadcast_to(np.multiply.outer([1, -1], seen[:3, 1])[:, None, None], (2, 7, 5, 3))
    gaps, _ = other.surface.hits(middles - (slot.width / 2 + other.slack) * rays, rays)
    pinched = gaps.sum(axis=0) < clearance(slot.width) + 2 * other.slack
    return FILLED_SLOT * float(pinched.any(axis=0).mean()), link
