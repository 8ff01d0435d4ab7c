"""Goes through the steps of a checked plan, with retries and regrasps."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from zap.assembly.plan import Plan, Step
from zap.robot.execution.manipulator import Manipulator
from zap.robot.execution.pick_and_place import Miss, PickAndPlace
from zap.robot.execution.progress import save_progress
from zap.robot.execution.status import Phase, Status
from zap.robot.planning.rests import rests_of
from zap.robot.planning.selection import GraspSelector
from zap.robot.stops import Stopped

_RETRIES, _REGRASPS = 3, 4  # for each step


class Build:
    """One run of a checked plan. Between attempts the arm is parked, with an empty gripper."""

    def __init__(
        self,
        plan: Plan,
        robot: Manipulator,
        observer: Callable[[Status], None],
        progress_file: Path,
    ) -> None:
        self._plan, self._robot, self._observer = plan, robot, observer
        self._site, self._vision = robot.site, robot.vision
        self._save = partial(save_progress, progress_file, plan)
        self._index = self._retries = 0
        self._doubtful: set[int] = set()  # ways of lying in which this step's part was not clear

    def run(self, done: int, resume: bool) -> None:
        steps, self._index = self._plan.steps, done
        self._robot.leave_start(self._work)
        for name in self._work:
            if self._vision.verdict(name, self._work) not in ("seated", "hidden"):
                raise Stopped("not_ready", f"{name} is not in its place in the fixture")
        # The last run may have ended after letting go of a part, and before noting it.
        for step in steps[done : done + 1] if resume else ():
            self._index += self._vision.verdict(step.part, self._work) == "seated"
        for step in steps[self._index :]:
            self._step(step)
            self._index += 1
            self._save(self._index)
        self._save(len(steps))

    @property
    def _work(self) -> list[str]:
        steps = self._plan.steps
        return [steps[0].onto, *(step.part for step in steps[: self._index])]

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
            except Miss as miss:
                self._retries += 1
                if self._retries > _RETRIES:
                    raise Stopped(miss.code, str(miss)) from None

    def _attempt(self, step: Step, regrasps: int) -> bool:
        """False if the part was only put down another way."""
        self._enter("locate")
        loose, sure = self._vision.locate(self._work, step.part)
        self._save(self._index)  # not sooner: a start by mistake must not erase the progress
        lying = loose.pop(step.part)
        work = self._site.world(self._work)
        if not sure:  # its telling feature is out of sight: lay it another way, and never guess
            self._doubtful.add(rests_of(lying.mesh).landing(-lying.pose.rotation[2]))
            if regrasps == _REGRASPS:
                reason = f"the cameras cannot tell how {step.part} lies; turn it over"
                raise Stopped("perception", reason)
        selector = GraspSelector(self._site, step, work, loose)
        for steady in (True, False) if regrasps < _REGRASPS - 1 else (False,):
            direct = selector.direct(lying.pose.matrix, steady) if sure else None
            if carry := direct or selector.regrasp(lying.pose.matrix, steady, self._doubtful):
                break
        else:
            reason = f"no grasp takes {step.part} from where it lies; turn it over or give it room"
            raise Stopped("no_motion", reason)
        move = PickAndPlace(self._robot, selector.part, self._work, self._enter)
        move.run(carry, work.plus(loose), lying, insert=direct is not None)
        return direct is not None

    def _enter(self, phase: Phase) -> None:
        part = self._plan.steps[self._index].part
        self._observer(Status(self._index, part, phase, self._retries))
