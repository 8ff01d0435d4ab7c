"""The state machine that builds a robot-ready plan."""

import threading
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from zap.arrays import Floats
from zap.assembly.plan import Plan, Step
from zap.assembly.pose import Pose
from zap.cell.model import Cell, Solid
from zap.check import check_plan
from zap.check.structure import structure_faults
from zap.deadline import Deadline
from zap.errors import Cancelled
from zap.robot.choices import Choices
from zap.robot.collision import TABLE, World
from zap.robot.devices import Devices, Held, Scene
from zap.robot.drive import Drive
from zap.robot.eyes import Eyes
from zap.robot.grasps import GRIP_FORCE, INSERTION_FORCE
from zap.robot.mates import mates
from zap.robot.motion import Load
from zap.robot.progress import load_progress, save_progress
from zap.robot.rests import rests_of
from zap.robot.site import LEAD, Carry, Visit
from zap.robot.stops import Stopped
from zap.robot.verify import site_of

Phase = Literal[
    "verify",
    "locate",
    "approach",
    "grasp",
    "confirm",
    "transfer",
    "insert",
    "release",
    "retreat",
    "inspect",
]

_RETRIES, _REGRASPS = 3, 4  # for each step
_WIDTH_ERROR = 0.003  # between the fingers' gap and the part
_PARKED = 0.005  # radians
_SET_DOWN = 0.003  # the highest above the table at which the gripper may let go


class Status(NamedTuple):
    step: int  # index in `Plan.steps`
    part: str
    phase: Phase
    retries: int


def execute(
    plan: Plan,
    cell: Cell,
    devices: Devices,
    progress_file: Path,
    resume: bool = False,
    observer: Callable[[Status], None] = lambda status: None,
    cancel: threading.Event | None = None,
    ask: Callable[[str], None] = lambda motion: None,
) -> None:
    """Verify the plan in `cell`, and build it. Raises `Stopped` unless every step is done.

    Each motion of the arm or the fingers is told to `ask`, and waits until that returns.
    """
    deadline = Deadline(cancel=cancel or threading.Event())
    require_executable(plan)
    done = load_progress(progress_file, plan) if resume else 0
    try:
        observer(Status(0, plan.steps[0].part, "verify", 0))
        if faults := check_plan(plan, deadline, cell).faults:
            raise Stopped("plan_invalid", f"the plan does not hold in this cell: {faults[0]}")
        Build(plan, cell, devices, observer, deadline, progress_file, ask).run(done, resume)
    except Cancelled:
        raise Stopped("cancelled", "the build was cancelled") from None


def require_executable(plan: Plan) -> None:
    """The quick refusals, which need no geometry."""
    if plan.level != "robot-ready" or not (plan.steps and plan.cell and plan.placement):
        raise Stopped("not_robot_ready", "the plan is not robot-ready; plan with --robot")
    if plan.inference and not plan.inference.accepted:
        raise Stopped(
            "not_robot_ready",
            "the assembly was inferred and is not accepted: look at the choices in the report, "
            "and plan again with --loose --choice N",
        )
    if fault := next(iter(structure_faults(plan)), None):
        raise Stopped("plan_invalid", f"the plan does not hold: {fault}")


class Build:
    """One run of a verified plan. Between attempts the arm is parked, with an empty gripper."""

    def __init__(
        self,
        plan: Plan,
        cell: Cell,
        devices: Devices,
        observer: Callable[[Status], None],
        deadline: Deadline,
        progress_file: Path,
        ask: Callable[[str], None],
    ) -> None:
        self._plan, self._gripper, self._observer = plan, devices.gripper, observer
        self._site = site_of(plan, cell, deadline)
        self._motions = self._site.motions
        self._drive = Drive(devices.arm, self._motions.kinematics, deadline.cancel, ask)
        self._arm, self._ask = devices.arm, ask
        self._eyes = Eyes(self._site, devices.cameras, deadline)
        self._save = partial(save_progress, progress_file, plan)
        self._index = self._retries = 0
        self._doubtful: set[int] = set()  # ways of lying in which this step's part was not clear

    def run(self, done: int, resume: bool) -> None:
        steps, self._index = self._plan.steps, done
        self._leave_start()
        for name in self._work:
            if self._eyes.verdict(name, self._work) not in ("seated", "hidden"):
                raise Stopped("not_ready", f"{name} is not in its place in the fixture")
        # The last run may have ended after letting go of a part, and before noting it.
        for step in steps[done : done + 1] if resume else ():
            self._index += self._eyes.verdict(step.part, self._work) == "seated"
        for step in steps[self._index :]:
            self._step(step)
            self._index += 1
            self._save(self._index)
        self._save(len(steps))

    @property
    def _work(self) -> list[str]:
        steps = self._plan.steps
        return [steps[0].onto, *(step.part for step in steps[: self._index])]

    def _leave_start(self) -> None:
        """Get to the parking place from wherever the arm was left, without knowing the table."""
        joints, (gap, holding) = self._drive.state().joints, self._gripper.state()
        if holding:
            raise Stopped("not_ready", "the gripper holds something; take it out first")
        if np.abs(joints - self._motions.kinematics.park).max() > _PARKED:
            found = self._site.way_to_park(self._work, joints, gap)
            if found is None:
                raise Stopped("not_ready", "the arm has no safe way to park; jog it clear")
            self._expect(self._site.world(self._work))
            self._drive.straight(found[0])
            self._drive.transit(found[1])
        self._eyes.look(self._drive.state().joints, gap)

    def _step(self, step: Step) -> None:
        self._retries = regrasps = 0
        self._doubtful.clear()
        while True:
            try:
                if self._attempt(step, regrasps):
                    return
                regrasps += 1
                if regrasps > _REGRASPS:
                    raise Stopped("no_motion", f"regrasping does not bring {step.part} into reach")
            except _Miss as miss:
                self._retries += 1
                if self._retries > _RETRIES:
                    raise Stopped(miss.code, str(miss)) from None

    def _attempt(self, step: Step, regrasps: int) -> bool:
        """False if the part was only put down another way."""
        self._enter("locate")
        loose, sure = self._eyes.locate(self._work, step.part)
        self._save(self._index)  # not sooner: a start by mistake must not erase the progress
        lying = loose.pop(step.part)
        work = self._site.world(self._work)
        world = work.plus(loose)
        if not sure:  # its telling feature is out of sight: lay it another way, and never guess
            self._doubtful.add(rests_of(lying.mesh).landing(-lying.pose.rotation[2]))
            if regrasps == _REGRASPS:
                reason = f"the cameras cannot tell how {step.part} lies; turn it over"
                raise Stopped("perception", reason)
        for steady in (True, False) if regrasps < _REGRASPS - 1 else (False,):
            choices = Choices(self._site, step, work, loose, steady)
            direct = choices.direct(lying.pose.matrix) if sure else None
            if carry := direct or choices.regrasp(lying.pose.matrix, self._doubtful):
                break
        else:
            reason = f"no grasp takes {step.part} from where it lies; turn it over or give it room"
            raise Stopped("no_motion", reason)
        self._grasp(carry, world.plus({step.part: lying}))
        self._expect(world, carry, [TABLE])
        self._drive.straight(carry.pick.loaded[::-1])
        self._enter("transfer")
        self._expect(world, carry)
        self._drive.transit(carry.transfer)
        self._require_held(carry, world, step)
        if direct:
            self._insert(carry, world, lying, step)
        else:
            self._put_down(carry.place, carry, world, lying)
        return direct is not None

    def _grasp(self, carry: Carry, world: World) -> None:
        pinch, part = carry.pinch, self._plan.steps[self._index].part
        self._enter("approach")
        self._fingers(pinch.opening)
        self._go(carry.pick.empty[0], world)
        self._drive.straight(carry.pick.empty)
        self._enter("grasp")
        self._fingers(0.0)
        self._enter("confirm")
        if not self._holds(carry):
            self._let_go(carry.pick, carry, world)
            raise _Miss("grasp_failed", f"the gripper keeps missing {part}")

    def _insert(self, carry: Carry, world: World, lying: Solid, step: Step) -> None:
        self._enter("insert")
        lead, path = carry.place.loaded[: LEAD + 1], carry.place.loaded[LEAD:]
        poses = self._motions.kinematics.tool(path) @ np.linalg.inv(carry.pinch.tool)
        self._expect(world, carry, mates(self._site.world(self._work), lying.mesh, poses))
        self._drive.straight(lead)
        if not self._drive.insert(path):
            self._drive.straight(lead[::-1])
            self._require_held(carry, world, step)
            self._expect(world, carry)
            self._drive.transit(carry.transfer[::-1])
            self._put_down(carry.pick, carry, world, lying)
            raise _Miss("insertion_failed", f"{step.part} does not go into its place")
        self._let_go(carry.place, carry, world.plus({step.part: self._site.home(step.part)}))
        self._enter("inspect")
        verdict = self._eyes.verdict(step.part, self._work)
        if verdict == "absent":
            raise _Miss("inspection_failed", f"{step.part} is not in its place")
        if verdict == "misplaced":
            raise Stopped("inspection_failed", f"{step.part} is not seated properly")

    def _put_down(self, visit: Visit, carry: Carry, world: World, lying: Solid) -> None:
        kinematics = self._motions.kinematics
        self._expect(world, carry, [TABLE])
        self._drive.straight(visit.loaded[:-2], INSERTION_FORCE)
        self._drive.settle(visit.loaded[-1])
        tool = kinematics.tool(self._drive.state().joints)
        if tool[2, 3] - kinematics.tool(visit.loaded[-1])[2, 3] > _SET_DOWN:
            raise Stopped("force_limit", "the part met something above the table")
        pose = Pose.from_matrix(tool @ np.linalg.inv(carry.pinch.tool))
        name = self._plan.steps[self._index].part
        self._let_go(visit, carry, world.plus({name: lying._replace(pose=pose)}))

    def _let_go(self, visit: Visit, carry: Carry, world: World) -> None:
        self._enter("release")
        self._fingers(carry.pinch.opening)
        self._enter("retreat")
        self._expect(world)
        here = self._drive.state().joints
        self._drive.straight(
            visit.empty[::-1] + np.linspace(here - visit.empty[-1], 0, len(visit.empty))
        )
        self._park(world)

    def _require_held(self, carry: Carry, world: World, step: Step) -> None:
        if self._holds(carry):
            return
        if self._gripper.state().holding:
            raise Stopped("grasp_failed", f"{step.part} has slipped in the gripper")
        self._park(world)
        raise _Miss("grasp_failed", f"the gripper keeps dropping {step.part}")

    def _holds(self, carry: Carry) -> bool:
        gap, holding = self._gripper.state()
        return holding and abs(gap - carry.pinch.width) < _WIDTH_ERROR

    def _park(self, world: World) -> None:
        self._go(self._motions.kinematics.park, world)
        self._eyes.look(self._drive.state().joints, self._gripper.state().gap)

    def _go(self, joints: Floats, world: World) -> None:
        load = Load(self._gripper.state().gap)
        corners = self._motions.transit(world, self._drive.state().joints, joints, load)
        if corners is None:
            raise Stopped("no_motion", "the arm has no free way to its next place")
        self._expect(world)
        self._drive.transit(corners)

    def _expect(
        self, world: World, carry: Carry | None = None, touching: Iterable[str] = ()
    ) -> None:
        held = None
        if carry:
            part = self._plan.assembly.part(self._plan.steps[self._index].part)
            held = Held(part.name, part.mesh, Pose.from_matrix(carry.pinch.tool).inverse())
        self._arm.expect(Scene(world.solids, self._gripper.state().gap, held, frozenset(touching)))

    def _fingers(self, gap: float) -> None:
        self._ask(f"set the fingers {gap * 1000:.0f} mm apart" if gap else "close the fingers")
        self._drive.state()  # nothing moves after a cancel
        self._gripper.move(gap, GRIP_FORCE)

    def _enter(self, phase: Phase) -> None:
        part = self._plan.steps[self._index].part
        self._observer(Status(self._index, part, phase, self._retries))


class _Miss(Stopped):
    """An attempt failed and left the arm parked, so that another can start from a new capture."""
