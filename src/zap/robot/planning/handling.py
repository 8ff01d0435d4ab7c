"""The robot's part of the twin's verdict on a step."""

from collections import defaultdict
from dataclasses import replace
from functools import cache

import numpy as np

from zap.arrays import as_vector
from zap.assembly.model import Assembly, Part
from zap.assembly.plan import Grasp, Rejection, Stance, Step
from zap.assembly.pose import Pose
from zap.cell.model import Cell
from zap.deadline import Deadline
from zap.robot.model import STROKE, WIDEST
from zap.robot.planning.fixture import placement_in
from zap.robot.planning.grasps import Pinch
from zap.robot.planning.motion import GripperLoad, Obstruction
from zap.robot.planning.rests import rests_of
from zap.robot.planning.selection import GraspSelector
from zap.robot.planning.site import Site, mass_of
from zap.words import listing, millimetres

_Failures = dict[tuple[str, tuple[str, ...]], list[Rejection]]  # by part and work, for each path


class RobotHandling:
    """Implements `zap.twin.verdict.Handling` for a UR5e with a 2F-85."""

    def __init__(self, assembly: Assembly, cell: Cell, deadline: Deadline) -> None:
        self._assembly, self._cell, self._deadline = assembly, cell, deadline
        self._site = cache(self._new_site)
        self._insert = cache(self._judge)
        self._failures: dict[Stance, _Failures] = defaultdict(dict)

    def load(self, stance: Stance) -> Rejection | None:
        for part in self._assembly.parts:
            self._deadline.check()
            if part.name != stance.onto and (
                reason := _unliftable(part, self._cell.robot.capacity)
            ):
                return Rejection("grasp", part.name, (), reason)
        site = self._site(stance)
        if not site.holds_base():
            reason = f"No fixture can hold {stance.onto} this way up and leave room for the rest."
            return Rejection("reach", stance.onto, (), reason)
        park = site.motions.kinematics.park[None]
        if found := site.motions.blocked(site.world([stance.onto]), park, GripperLoad(STROKE)):
            reason = f"With {stance.onto} in the fixture the robot cannot park: {explain(found)}."
            return Rejection("reach", stance.onto, (), reason)
        return None

    def insert(self, step: Step, work: tuple[str, ...]) -> Step | Rejection:
        if step.hold or step.carry:
            held = (*step.hold, *step.carry)
            reason = f"{step.part} needs a second hand, to hold {listing(held)}."
            return Rejection("stability", step.part, held, reason, path=step.path)
        if rejection := self._shuts_out(step, {*work, step.part}):
            return rejection
        found, failures = (
            self._insert(replace(step, rationale=""), work),
            self._failures[step.stance],
        )
        if isinstance(found, Rejection):
            failures.setdefault((step.part, work), []).append(found)
            return found
        failures.pop((step.part, work), None)  # another path has worked
        return replace(step, grasps=found)

    def _shuts_out(self, step: Step, placed: set[str]) -> Rejection | None:
        """More parts never make room, so a part that has failed among these will fail again."""
        for (part, _), rejections in self._failures[step.stance].items():
            blockers = {name for rejection in rejections for name in rejection.others}
            if part not in placed and blockers <= placed:
                reason = f"{step.part} would not help. {rejections[0].reason}"
                if step.part in blockers:
                    reason = f"{step.part} would leave the gripper no room to insert {part}."
                return Rejection("look-ahead", step.part, (part,), reason, path=step.path)
        return None

    def _new_site(self, stance: Stance) -> Site:
        placement = placement_in(self._cell, self._assembly, stance)
        return Site(self._cell, self._assembly, stance.onto, placement, self._deadline)

    def _judge(self, step: Step, work: tuple[str, ...]) -> tuple[Grasp, ...] | Rejection:
        site = self._site(step.stance)
        if obstruction := site.path_hit(step):
            return _rejection(site, step, obstruction)
        selector = GraspSelector(site, step, site.world(work))
        if grasps := [_stored(selector.part, pinch) for pinch in selector.by_rest() if pinch]:
            return tuple(dict.fromkeys(grasps))
        insertable = selector.insertable()
        failed = {i: f for i, f in selector.insertions.items() if isinstance(f, Obstruction)}
        others = tuple(name for name in work if name in {f.other for f in failed.values()})
        if insertable or not failed:
            reason = f"No grasp that can insert {step.part} can also take it from the table."
            return Rejection("grasp", step.part, others, reason, path=step.path)
        # The grasps were tried best first, and one that had room came nearest to working.
        index = min(failed, key=lambda index: failed[index].mover != "the arm")
        grasp = _stored(selector.part, selector.grips[index])
        return replace(_rejection(site, step, failed[index]), others=others, grasp=grasp)


def explain(obstruction: Obstruction) -> str:
    if obstruction.other:
        return f"{obstruction.mover} would hit {obstruction.other}"
    return "it is out of reach, within the arm's limits and clear of singularities"


def _stored(part: Part, pinch: Pinch) -> Grasp:
    return Grasp(Pose.from_matrix(part.pose.matrix @ pinch.tool), pinch.width)


def _unliftable(part: Part, capacity: float) -> str | None:
    mass, grips = mass_of(part), rests_of(part.mesh).grips
    if mass > capacity:
        return f"{part.name} is too heavy: {mass:.1f} kg, and the arm lifts {capacity:.1f} kg."
    if not any(map(grips.clear, range(len(grips.widths)))):
        return (
            f"{part.name} is too wide for the gripper, or has no two opposite faces "
            f"within {millimetres(WIDEST)} that the fingers can reach."
        )
    if not any(map(grips.clear, np.flatnonzero(grips.strong(mass)).tolist())):
        return f"{part.name} is too heavy for any grasp: at {mass:.2g} kg it would slip or twist."
    return None


def _rejection(site: Site, step: Step, obstruction: Obstruction) -> Rejection:
    point = obstruction.point and as_vector(
        site.placement.inverse().apply(np.array(obstruction.point))
    )
    return Rejection(
        "reach" if obstruction.mover == "the arm" else "grasp",
        step.part,
        (),
        f"The robot cannot insert {step.part}: {explain(obstruction)}.",
        point,
        step.path,
        joints=obstruction.joints,
    )
