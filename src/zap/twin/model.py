"""All that the twin knows of a product once it has been surveyed. Every check consults it."""

from dataclasses import dataclass, replace
from functools import cached_property

from zap.arrays import Vector
from zap.assembly.assumption import Assumption
from zap.assembly.estimate import Estimator
from zap.assembly.limits import SMALL_KINDS
from zap.assembly.plan import Connection
from zap.disassembly.blocking import Blocking
from zap.disassembly.groups import Group
from zap.disassembly.lookahead import LookAhead
from zap.disassembly.paths import Paths
from zap.disassembly.restricted import Restricted
from zap.product.liaisons import LiaisonGraph
from zap.product.solids import Solids
from zap.stability.bonds import Bonds, Joints
from zap.stability.clamping import Clamping
from zap.stability.holds import Stability
from zap.stability.seats import Seats
from zap.steering.conflicts import NO_RULES, Settled
from zap.steering.steering import Steering
from zap.tools.toolbox import NO_TOOLS, Toolbox
from zap.twin.explain import Explainer
from zap.twin.verdict import Handling


@dataclass(frozen=True, eq=False)
class Model:
    """Its members remember what they have worked out, but no answer depends on that."""

    blocking: Blocking
    handling: Handling | None
    rules: Settled = NO_RULES  # `blocking` keeps to them
    toolbox: Toolbox = NO_TOOLS  # and leaves these room

    @property
    def steering(self) -> Steering:
        return self.rules.steering

    @property
    def graph(self) -> LiaisonGraph:
        return self.blocking.graph

    @property
    def solids(self) -> Solids:
        return self.blocking.solids

    @cached_property
    def paths(self) -> Paths:
        return Paths(self.blocking)

    @cached_property
    def stability(self) -> Stability:
        return Stability(self.bonds)

    @cached_property
    def bonds(self) -> Bonds:
        return Bonds(self.graph)

    @cached_property
    def seats(self) -> Seats:
        return Seats(self.graph)

    @cached_property
    def estimator(self) -> Estimator:
        return Estimator(self.solids.assembly)

    @cached_property
    def connections(self) -> tuple[Connection, ...]:
        """Those of the graph, where the parts that one screw clamps hold too."""
        clamps = self.bonds.clamps(self.solids.everything)
        return tuple(
            replace(each, holds=each.holds or any(pair & clamp == pair for clamp in clamps))
            for each in self.graph.connections()
            for pair in [self.solids.mask(each.parts)]
        )

    def links(self, joints: tuple[Assumption, ...]) -> Joints:
        return frozenset(self.solids.link(joint.parts) for joint in joints)

    @cached_property
    def clamping(self) -> Clamping:
        return Clamping(self.solids)

    @cached_property
    def explain(self) -> Explainer:
        return Explainer(self.blocking, self.paths)


@dataclass(frozen=True, eq=False)
class Build:
    """One group to build, with what the user has fixed for it."""

    model: Model
    group: Group
    base: str | None = None
    up: Vector | None = None
    done: int = 0  # the piece that is assembled already

    @cached_property
    def relaxed(self) -> "Build":
        """Without the soft wishes, for when no order has been found that keeps them."""
        model, steering = self.model, self.model.steering
        hard = steering.without_soft()
        if hard is steering or not isinstance(model.blocking, Restricted):
            return self
        blocking = model.blocking.replacing(steering, hard)
        return replace(self, model=replace(model, blocking=blocking, rules=Settled(hard)))

    @cached_property
    def pieces(self) -> dict[str, int]:
        """By the name that stands for each."""
        return {self.model.explain.lead(piece): piece for piece in self.group.pieces}

    @cached_property
    def look_ahead(self) -> LookAhead:
        return LookAhead(self.model.blocking, self.model.paths, self.group.pieces)

    @cached_property
    def clampable(self) -> int:
        """The parts whose kind suits a fixture."""
        solids, parts = self.model.solids, self.group.parts
        if self.base:
            return solids.mask([self.base])
        return parts & ~solids.of_kind(*SMALL_KINDS) or parts

    def can_clamp(self, part: int, work: int) -> bool:
        """The user's choice stands."""
        suits = bool(self.clampable >> part & 1)
        return suits and (bool(self.base) or self.model.clamping.reaches(part, work))

    def piece_of(self, name: str) -> int:
        part = self.model.solids.mask([name])
        return self.pieces.get(name) or next(piece for piece in self.group.pieces if piece & part)
