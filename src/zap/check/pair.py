"""What two parts are to each other when assembled. Each thing is measured once, when asked for."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from zap.arrays import Floats
from zap.assembly.limits import THREADED_KINDS
from zap.check.body import box_gap
from zap.check.contacts import Contacts, bearing
from zap.check.cylinders import Cylinder, cylinders, tightness
from zap.check.fits import NUT_KINDS, Fit, fits_about, own_axes
from zap.check.line import Line
from zap.check.overlap import Overlap, measure_overlap
from zap.check.piece import Piece


class Pair:
    """They touch if they are within `reach`. Their path, if it turns, does so about `axes`."""

    def __init__(self, first: Piece, second: Piece, reach: float, axes: Sequence[Line]) -> None:
        self.pieces, self.names = (first, second), (first.name, second.name)
        self.reach, self._axes = reach, axes
        self.noise = max(first.noise, second.noise)
        self.original = self

    @cached_property
    def closest(self) -> tuple[float, Floats]:
        """The distance between the two, and where it is."""
        distance, point = self.pieces[0].distance(self.pieces[1])
        return (0.0 if distance > self.reach / 2 and self._nested() else distance), point

    @cached_property
    def touches(self) -> bool:
        return box_gap(*self.pieces) <= self.reach and self.closest[0] <= self.reach

    @cached_property
    def overlap(self) -> Overlap:
        return measure_overlap(*self.pieces)

    @cached_property
    def contacts(self) -> tuple[Contacts, Contacts]:
        """Those on the faces of the first part, and those on the faces of the second."""
        first, second = self.pieces
        return bearing(second, first, self.reach), bearing(first, second, self.reach)

    @cached_property
    def tightness(self) -> float:
        """Above one for a press fit of plain round faces."""
        tight = any((each.gaps < 0).any() for each in self.contacts)
        return tightness(self._cylinders) if tight else 0.0

    @cached_property
    def fits(self) -> list[Fit]:
        """Those that matter: of a fastener, with an overlap, or on a path that screws."""
        if not self.touches:
            return []
        return [
            fit
            for axis, side, reach in self._shafts()
            for fit in fits_about(axis, self.pieces, side, self.contacts, reach)
        ]

    def _shafts(self) -> Iterator[tuple[Line, int, float]]:
        """Where to look for fits: an axis, the side with the shaft, and how far from the axis."""
        kinds = [piece.part.kind for piece in self.pieces]
        overlaps = self.overlap.depth > self.pieces[0].tolerance / 2
        for side, piece in enumerate(self.pieces):
            yield from ((axis, side, piece.extent) for axis in self._axes)
            if kinds[side] in THREADED_KINDS:
                yield from ((axis, side, piece.extent) for axis in own_axes(piece))
            elif overlaps or kinds[1 - side] in NUT_KINDS:
                smaller = min(self.pieces, key=lambda each: each.extent)
                yield from ((axis, side, piece.extent) for axis in own_axes(smaller))
                if kinds[1 - side] != "screw":
                    yield from self._round_shafts(side)

    def _round_shafts(self, side: int) -> Iterator[tuple[Line, int, float]]:
        for each in self._cylinders:
            if (each.side == side) == each.shaft:
                yield each.axis, side, 1.5 * each.radius + self.reach

    @cached_property
    def _cylinders(self) -> list[Cylinder]:
        return cylinders(self.pieces, self.contacts)

    def _nested(self) -> bool:
        """Whether one is wholly in the other's material, so that their surfaces never meet."""
        inner, outer = sorted(self.pieces, key=lambda piece: piece.extent)
        return bool(outer.contains(inner.vertices[inner.faces[:1, 0]])[0])


class LikePair(Pair):
    """Other instances of the same two meshes, which lie the same way to each other."""

    def __init__(self, first: Piece, second: Piece, original: Pair) -> None:
        super().__init__(first, second, original.reach, ())
        self.original, self._pose = original, first.pose @ original.pieces[0].pose.inverse()

    @cached_property
    def closest(self) -> tuple[float, Floats]:
        distance, point = self.original.closest
        return distance, self._pose.apply(point)

    @cached_property
    def overlap(self) -> Overlap:
        return self.original.overlap.moved(self._pose)

    @cached_property
    def contacts(self) -> tuple[Contacts, Contacts]:
        first, second = self.original.contacts
        return first.moved(self._pose), second.moved(self._pose)

    @cached_property
    def tightness(self) -> float:
        return self.original.tightness

    @cached_property
    def fits(self) -> list[Fit]:
        return [fit.moved(self._pose) for fit in self.original.fits]
