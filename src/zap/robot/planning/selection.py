"""Chooses the grasp for one step: one that works both where the part lies and where it goes."""

import math
from collections import Counter
from collections.abc import Container, Iterator, Mapping
from functools import partial
from itertools import chain, islice

import numpy as np

from zap.arrays import Floats, norm
from zap.assembly.plan import Step
from zap.cell.model import Solid
from zap.cell.resting import body_of, lying_matrix
from zap.robot.collision import World, collider_of
from zap.robot.planning.grasps import Pinch
from zap.robot.planning.motion import Obstruction
from zap.robot.planning.rests import rests_of
from zap.robot.planning.site import Carry, Site, Visit, mass_of

_TRIES = 12  # grasps that suit both ends by themselves, for which a whole motion is sought
_ARM_FAILURES = 150  # after so many, the place counts as out of reach
_SPACING = 0.025  # between a part that is put down and the others, for the cameras
_LEAN = math.radians(54)

_Release = tuple[int, Floats, float]  # a grasp, what points down, and the room that it needs


class GraspSelector:
    """`work` holds the cell and the work so far, and `loose` the other parts on the table.

    With `steady`, the part is inserted only in a grasp in which it cannot turn.
    """

    def __init__(
        self,
        site: Site,
        step: Step,
        work: World,
        loose: Mapping[str, Solid] | None = None,
    ) -> None:
        self._site, self._step, self._work = site, step, work
        self._world = work.plus(loose or {})
        self.part = site.assembly.part(step.part)
        self.rests = rests_of(self.part.mesh)
        self.grips = self.rests.grips
        self.insertions: dict[int, Visit | Obstruction] = {}
        self._arm_failures = Counter[bool]()  # steady grasps do not use up the others' share
        self._strong = self.grips.strong(mass_of(self.part))
        downward = -self.grips.tools[:, :3, 2] @ site.home(step.part).pose.rotation[2]
        self._any_ease = self._strong * (downward > -0.05) * (1 + downward) / 2

    def direct(self, pose: Floats, steady: bool) -> Carry | None:
        """From the table at `pose` straight to the part's place."""
        ease = self.rests.ease(-pose[2, :3]) * self._ease(steady)
        for index in self._inserting(ease.max(axis=0), 5 * _TRIES, steady):
            place = self.insertions[index]
            assert isinstance(place, Visit)
            for pick in self._picks(pose, index, ease):
                if carry := self._carry(self.grips[index], pick, place):
                    return carry
        return None

    def regrasp(self, pose: Floats, steady: bool, last: Container[int] = ()) -> Carry | None:
        """From the table at `pose` to a better way of lying. The rests in `last` come last."""
        now = -pose[2, :3]
        ease = self.rests.ease(now) * self._strong
        served = [pinch is not None for pinch in self.by_rest(steady)]
        regrasps = self.rests.regrasps(served, self._strong)
        order = np.argsort(regrasps, kind="stable").tolist()
        useful = [goal for goal in order if regrasps[goal] < math.inf]
        fresh = [goal for goal in useful if goal not in last]
        for index, down, spacing in chain(
            self._firmly(ease.max(axis=0), fresh),
            self._tipping(ease[0], now, fresh),
            self._firmly(ease.max(axis=0), [goal for goal in useful if goal in last]),
        ):
            for pick in self._picks(pose, index, ease):
                for spot in islice(self.spots(down, spacing), 8):
                    place = self._on_table(spot, self.grips[index])
                    if place and (carry := self._carry(self.grips[index], pick, place)):
                        return carry
        return None

    def by_rest(self, steady: bool = False) -> list[Pinch | None]:
        """For each way of lying, a grasp that takes the part from there to its place."""
        return [self._from_rest(rest, steady) for rest in range(len(self.rests.downs))]

    def fetches(self, pinch: Pinch, place: Visit, down: Floats) -> bool:
        """Whether the arm can bring the part from an empty parts area, lying on `down`."""
        site, part = self._site, self.part
        for spot in islice(site.spots(), 4):
            pick = site.on_table(self._work, part, lying_matrix(part.mesh, down, *spot), pinch)
            if isinstance(pick, Visit) and site.carry(self._work, part, pinch, pick, place):
                return True
        return False

    def insertable(self) -> bool:
        """Whether some grasp suits the part's place, however the part may get into the gripper."""
        return any(True for _ in self._inserting(self._any_ease, 1, steady=False))

    def _ease(self, steady: bool) -> Floats:
        ease: Floats = self._any_ease * self.grips.steady if steady else self._any_ease
        return ease

    def _firmly(self, ease: Floats, goals: list[int]) -> Iterator[_Release]:
        """Ways to put the part down so that it stays as it is put, the most useful first."""
        rests = self.rests
        for goal in goals:
            if rests.firm[goal]:
                there, downs = rests.ease(rests.downs[goal]), rests.alike(rests.downs[goal])
                for index in rests.ranked(ease * there.max(axis=0), 3 * _TRIES):
                    yield index, downs[there[:, index].argmax()], _SPACING

    def _tipping(self, ease: Floats, now: Floats, goals: list[int]) -> Iterator[_Release]:
        """Ways to stand it on an edge so that it tips over, which is how a flat part is flipped."""
        spacing = _SPACING + float(norm(body_of(self.part.mesh).corners).max())
        leans = np.array([(0, math.sin(lean), math.cos(lean)) for lean in (-_LEAN, _LEAN)])
        downs = self.grips.tools[:, :3, :3] @ leans.T
        # The further it is turned, the surer it is not to fall back.
        turned = -(now @ downs)
        for index in self.rests.ranked((ease > 0) * 10 * (1 + turned.max(axis=1)), 5 * _TRIES):
            down = downs[index, :, turned[index].argmax()]
            if self.rests.landing(down) in goals:
                yield index, down, spacing

    def _from_rest(self, rest: int, steady: bool) -> Pinch | None:
        rests = self.rests
        for index in self._inserting(rests.eases[rest] * self._ease(steady), _TRIES, steady):
            place, down = self.insertions[index], rests.downs[rest]
            assert isinstance(place, Visit)
            turn = rests.symmetries[rests.ease(down)[:, index].argmax()]
            if self.fetches(self.grips[index], place, down @ turn[:3, :3]):
                return self.grips[index]
        return None

    def _inserting(self, ease: Floats, most: int, steady: bool) -> Iterator[int]:
        """The easiest grasps that take the part to its place."""
        return self.rests.ranked(ease, most, partial(self._inserts, steady))

    def _inserts(self, steady: bool, index: int) -> bool:
        if index not in self.insertions and self._arm_failures[steady] < _ARM_FAILURES:
            found = self._site.insertion(self._world, self._step, self.grips[index])
            self.insertions[index] = found
            self._arm_failures[steady] += (
                isinstance(found, Obstruction) and found.mover == "the arm"
            )
        return isinstance(self.insertions.get(index), Visit)

    def _picks(self, pose: Floats, index: int, ease: Floats) -> Iterator[Visit]:
        """A symmetric part offers the same grasp in several places."""
        for turn in np.argsort(-ease[:, index], kind="stable")[:4]:
            alike = pose @ self.rests.symmetries[turn]
            if ease[turn, index] and (pick := self._on_table(alike, self.grips[index])):
                yield pick

    def spots(self, down: Floats, spacing: float = _SPACING) -> Iterator[Floats]:
        """Poses in the parts area with room all round."""
        mesh, area = self.part.mesh, self._site.cell.parts_area
        others = [
            solid.pose.apply(collider_of(solid.mesh).corners)
            for solid in self._world.solids.values()
        ]
        lows, highs = (
            np.array([end(points, axis=0) for points in others]) for end in (np.min, np.max)
        )
        for spot in self._site.spots():
            pose = lying_matrix(mesh, down, *spot)
            points = collider_of(mesh).corners @ pose[:3, :3].T + pose[:3, 3]
            apart = (lows > points.max(axis=0) + spacing) | (highs < points.min(axis=0) - spacing)
            if area.contains(points, _SPACING - spacing).all() and apart.any(axis=1).all():
                yield pose

    def _on_table(self, pose: Floats, pinch: Pinch) -> Visit | None:
        visit = self._site.on_table(self._world, self.part, pose, pinch)
        return visit if isinstance(visit, Visit) else None

    def _carry(self, pinch: Pinch, pick: Visit, place: Visit) -> Carry | None:
        return self._site.carry(self._world, self.part, pinch, pick, place)
