"""One step under judgement, and what follows from it. Each fact is worked out when asked for."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from zap.assembly.plan import Stance, Step
from zap.assembly.pose import Pose
from zap.geometry.motion import Motion
from zap.stability.bonds import Joints
from zap.stability.holds import Load
from zap.twin.model import Build, Model
from zap.twin.verdict import Query


@dataclass(frozen=True, eq=False)
class Trial:
    build: Build
    query: Query
    placed: tuple[int, ...]  # the pieces of the work, in the order in which they went in
    piece: int
    stance: Stance
    previous: Stance | None = None  # if the work is turned for this step

    @property
    def model(self) -> Model:
        return self.build.model

    @cached_property
    def work(self) -> int:
        return sum(self.placed)

    @property
    def name(self) -> str:
        return self.model.explain.lead(self.piece)

    @cached_property
    def joints(self) -> Joints:
        return self.model.links(self.query.joints)

    def motions(self) -> Iterator[Motion]:
        """The free ones that stay above the table, best first."""
        known = self.model.paths.for_step(self.piece, self.work, self.stance.up, self.stance.table)
        return self.model.blocking.free(self.piece, self.work, known)

    @cached_property
    def motion(self) -> Motion | None:
        return next(self.motions(), None)

    @property
    def path(self) -> tuple[Pose, ...]:
        return self.model.paths.path(self.piece, self.work, self.motion) if self.motion else ()

    @cached_property
    def loads(self) -> tuple[Load, ...]:
        """What must stand: the work with the piece, and the work in the air while it is turned."""
        stance, mask = self.stance, self.model.solids.mask
        loads = [
            Load(self.work | self.piece, mask([stance.onto]), stance.up, stance.table, self.joints)
        ]
        if was := self.previous:
            for onto, up in ((stance.onto, stance.up), (stance.onto, was.up), (was.onto, was.up)):
                loads.append(Load(self.work, mask([onto]), up, -np.inf, self.joints))
        return tuple(dict.fromkeys(loads))

    @cached_property
    def held(self) -> int | None:
        """None if more parts would have to be held than the query allows."""
        return self.model.stability.holds(self.loads, self.query.most_held, self.query.simulated)

    @cached_property
    def carried(self) -> int:
        """The members of a subassembly that must be held while it is lifted and brought in."""
        if self.piece.bit_count() == 1:
            return 0
        lead = self.model.solids.mask([self.name])
        built = [s.up for s in self.query.finished if self.model.solids.mask([s.onto]) & self.piece]
        ups = dict.fromkeys([self.stance.up, *built[-1:]])
        loads = [Load(self.piece, lead, up, -np.inf, self.joints) for up in ups]
        return self.model.stability.holds(loads, None, simulated=True) or 0

    def step(self, motion: Motion) -> Step:
        model, stance = self.model, self.stance
        later = self.build.group.parts & ~self.work
        return Step(
            part=self.name,
            onto=stance.onto,
            path=model.paths.path(self.piece, self.work, motion),
            up=stance.up,
            table=stance.table,
            hold=model.solids.named(self.held or 0),
            rationale=model.explain.rationale(self.piece, self.work, later, motion, stance.up),
            carry=model.solids.named(self.carried),
        )
