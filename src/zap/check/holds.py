"""What keeps parts together whichever way is up: a joint, a press fit, a thread or a clamp."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from zap.arrays import Floats
from zap.check.fits import own_axes, wall_radii
from zap.check.legs import Leg
from zap.check.line import Line
from zap.check.pair import Pair
from zap.check.piece import Piece
from zap.check.scene import Scene
from zap.check.sweep import Sweeps

_PRESSED = 0.5  # of the tightness that makes a press fit, for the benefit of doubt
_AXIAL = 0.3  # the least cosine between a screw's axis and a face that bears its pull


class Holds:
    """Call `join` with the pairs that come together, step by step."""

    def __init__(self, scene: Scene, sweeps: Sweeps) -> None:
        self._scene, self._sweeps = scene, sweeps
        self.rigid = DisjointSet(scene.pieces)  # parts that hold each other
        self.joined: dict[str, list[Pair]] = {name: [] for name in scene.pieces}
        self._held: list[set[str]] = []  # each a pair, or a screw with all that it clamps
        self._screws: dict[str, Line] = {}  # those that hold in something
        self._passes: dict[tuple[str, str], bool] = {}

    def confirms(self, names: Sequence[str]) -> bool:
        return any(held.issuperset(names) for held in self._held)

    def join(self, pairs: Iterable[Pair], moving: frozenset[str], legs: Sequence[Leg]) -> None:
        """`legs` is the way out of the parts that are `moving`."""
        changed: set[str] = set()
        for pair in pairs:
            self._scene.deadline.check()
            changed.update(pair.names)
            for name in pair.names:
                self.joined[name].append(pair)
            fits = [fit for fit in pair.fits if fit.holds]
            thread = self._thread(pair, moving, legs) if not fits else None
            if fits or thread or self._scene.is_joint(pair) or pair.tightness > _PRESSED:
                self._hold({*pair.names})
                self._screws |= _fasteners(pair, fits[0].axis if fits else thread)
        for screw, axis in self._screws.items():
            if any(name in changed for pair in self.joined[screw] for name in pair.names):
                self._hold({screw, *self._clamped(screw, axis)})

    def _hold(self, names: set[str]) -> None:
        self._held.append(names)
        for name in names:
            self.rigid.merge(name, min(names))

    def _thread(self, pair: Pair, moving: frozenset[str], legs: Sequence[Leg]) -> Line | None:
        """The axis, if the way out unscrews the pair. Twirling a loose pin does not count."""
        helical = [leg for leg in legs if leg.turns and abs(leg.advance) > 10 * pair.noise]
        if sum(leg.angle for leg in helical) < np.pi / 4:
            return None
        axis = helical[0].axis
        if pair.fits and pair.overlap.depth > self._scene.tolerance:
            return axis  # drawn out of phase, or as a plain cylinder
        advance = sum(float(leg.linear @ axis.direction) for leg in helical) * axis.direction
        own, other = sorted(pair.pieces, key=lambda piece: piece.name not in moving)
        pulled = Leg(helical[0].start, advance, np.zeros(3))
        return axis if self._sweeps.collisions(own, [other], [pulled]) else None

    def _clamped(self, screw: str, axis: Line) -> set[str]:
        """The parts in an unbroken stack round the screw, with the two that it ends on."""
        ends: set[str] = self.rigid.subset(screw)
        starts = {name for pair in self.joined[screw] for name in pair.names} & ends
        down = self._stacked(screw, axis, starts, ends, 1)
        up = self._stacked(screw, axis, starts | (down & ends), ends, -1)
        down |= self._stacked(screw, axis, up & ends, ends, 1)
        return (down & up) | ((down | up | starts) & ends)

    def _stacked(
        self, screw: str, axis: Line, starts: set[str], ends: set[str], sign: int
    ) -> set[str]:
        """What `starts` press on one way along the axis, through the parts round the screw."""
        found: set[str] = set()
        waiting = list(starts)
        while waiting:
            for name in set(self._pressed(waiting.pop(), sign * axis.direction)) - found:
                passed = self._passes_through(screw, axis, name)
                if passed or name in ends:
                    found.add(name)
                    waiting += [name] * passed
        return found

    def _pressed(self, name: str, direction: Floats) -> Iterator[str]:
        for pair in self.joined[name]:
            side = pair.names.index(name)
            mine, theirs = pair.contacts[side].normals, -pair.contacts[1 - side].normals
            if (np.concatenate([mine, theirs]) @ direction > _AXIAL).any():
                yield pair.names[1 - side]

    def _passes_through(self, screw: str, axis: Line, name: str) -> bool:
        if (screw, name) not in self._passes:
            pieces = self._scene.pieces
            self._passes[screw, name] = _surrounds(pieces[name], pieces[screw], axis)
        return self._passes[screw, name]


def _fasteners(pair: Pair, axis: Line | None) -> dict[str, Line]:
    """Those of a pair that holds which can be tightened: a screw, or whatever has a nut on it."""
    return {
        piece.name: axis or own_axes(piece)[0]
        for piece, partner in (pair.pieces, pair.pieces[::-1])
        if piece.part.kind == "screw" or (axis and partner.part.kind == "nut")
    }


def _surrounds(piece: Piece, screw: Piece, axis: Line) -> bool:
    """Whether the screw goes through a hole or a slot of the piece."""
    own, theirs = axis.heights(screw.hull), axis.heights(piece.hull)
    low, high = max(own.min(), theirs.min()), min(own.max(), theirs.max())
    if high - low < screw.tolerance / 2:
        return False
    radii, _ = wall_radii(axis, low + (high - low) * (np.arange(32) + 0.5) / 32, piece)
    return bool(np.isfinite(radii).mean(axis=1).max() > 0.5)
