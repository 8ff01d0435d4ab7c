"""A plan's parts as bodies, and the pairs of them."""

from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property

import numpy as np

from zap.assembly.assumption import Assumption, AssumptionKind
from zap.assembly.limits import contact_gap, default_tolerance
from zap.assembly.model import Mesh
from zap.assembly.plan import Join, Plan, joins
from zap.check.legs import Leg, legs_of
from zap.check.pair import LikePair, Pair
from zap.check.piece import Piece
from zap.deadline import Deadline

_DOUBT = 0.05  # of a contact gap: two methods never measure quite the same
_FIRST_DEFAULT = 0.001  # of size: the default tolerance of version 1


def judged_tolerance(plan: Plan) -> float:
    """The plan's own, unless that is only the default of version 1, which grew with the size."""
    size = plan.assembly.size
    default = default_tolerance(size)
    if plan.version == 1 and plan.tolerance <= 1.001 * _FIRST_DEFAULT * size:
        return min(plan.tolerance, default)
    return plan.tolerance


class Scene:
    def __init__(self, plan: Plan, deadline: Deadline) -> None:
        self.plan, self.deadline, self.size = plan, deadline, plan.assembly.size
        # Meshes in single precision can be measured no finer.
        self.tolerance = max(judged_tolerance(plan), default_tolerance(self.size) / 20)
        self.joins = joins(plan.steps, plan.assembly.done)
        self.pieces: dict[str, Piece] = {}
        originals: dict[Mesh, Piece] = {}
        for part in plan.assembly.parts:
            self.pieces[part.name] = Piece(part, self.tolerance, originals.get(part.mesh))
            originals.setdefault(part.mesh, self.pieces[part.name])
        self._order = {mesh: index for index, mesh in enumerate(originals)}
        self._pairs: dict[frozenset[str], Pair] = {}
        self._originals: dict[Hashable, Pair] = {}
        self._legs: dict[frozenset[str], list[Leg]] = {}
        self._assumed: dict[frozenset[str], list[Assumption]] = {}
        for assumption in plan.assumptions:
            self._assumed.setdefault(frozenset(assumption.parts), []).append(assumption)

    def group(self, names: Iterable[str]) -> list[Piece]:
        return [self.pieces[name] for name in sorted(names)]

    def way_out(self, join: Join) -> list[Leg]:
        """The step's path backwards, from the assembled pose."""
        if (key := join.moving | join.still) not in self._legs:
            self._legs[key] = legs_of(join.step.path[::-1])
        return self._legs[key]

    def assumed(self, names: Iterable[str], *kinds: AssumptionKind) -> list[Assumption]:
        return [each for each in self._assumed.get(frozenset(names), ()) if each.kind in kinds]

    def is_joint(self, pair: Pair) -> bool:
        declared = self.plan.assembly.joints
        return (
            pair.names in declared
            or pair.names[::-1] in declared
            or bool(self.assumed(pair.names, "joint"))
        )

    def gap(self, *pieces: Piece) -> float:
        """The contact gap of a pair, or of one part and the table, with the benefit of doubt."""
        return (1 + _DOUBT) * contact_gap(min(piece.sides[1] for piece in pieces), self.size)

    def clearly_touches(self, pair: Pair) -> bool:
        gap = contact_gap(min(piece.sides[0] for piece in pair.pieces), self.size)
        return pair.touches and pair.closest[0] < (1 - 2 * _DOUBT) * gap

    def pair(self, first: str, second: str) -> Pair:
        if (key := frozenset((first, second))) not in self._pairs:
            self.deadline.check()
            pieces = sorted(self.group(key), key=lambda piece: self._order[piece.part.mesh])
            self._pairs[key] = self._new_pair(*pieces)
        return self._pairs[key]

    @cached_property
    def touching(self) -> list[Pair]:
        pieces = list(self.pieces.values())
        low, high = np.array([(piece.low, piece.high) for piece in pieces]).transpose(1, 0, 2)
        names = {
            frozenset(each.parts): None for each in self.plan.assumptions if each.kind == "gap"
        }
        for index, piece in enumerate(pieces):
            gaps = np.maximum(low[:index] - piece.high, piece.low - high[:index]).max(axis=1)
            near = np.flatnonzero(gaps <= self.gap(piece))
            names |= {frozenset((pieces[other].name, piece.name)): None for other in near}
        return [pair for two in names if (pair := self.pair(*two)).touches]

    def between(self, first: frozenset[str], second: frozenset[str]) -> Iterator[Pair]:
        """The pairs that touch with a part in each of the groups."""
        for pair in self.touching:
            a, b = pair.names
            if (a in first and b in second) or (b in first and a in second):
                yield pair

    def _new_pair(self, first: Piece, second: Piece) -> Pair:
        names = {first.name, second.name}
        bridged = [each.depth or 0.0 for each in self.assumed(names, "gap")]
        reach = self.gap(first, second) + max(bridged, default=0.0)
        relative, step = (first.pose.inverse() @ second.pose).matrix[:3], self.tolerance / 200
        lie = np.rint(relative * [*[second.extent] * 3, 1] / step) + 0.0
        kinds = (first.part.kind, second.part.kind)
        key = (first.surface, second.surface, kinds, reach, lie.tobytes())
        if key in self._originals:
            return LikePair(first, second, self._originals[key])
        join = next((j for j in self.joins if names & j.moving and names & j.still), None)
        legs = self.way_out(join)[:1] if join else []
        axes = [leg.axis for leg in legs if leg.angle > np.pi / 4]
        self._originals[key] = Pair(first, second, reach, axes)
        return self._originals[key]
