"""One goal of the plan action, as a run of the pipeline that is heard in the graph."""

import secrets
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from std_msgs.msg import String

from zap import pipeline
from zap.assembly.plan import Plan
from zap.cell.load import load_cell
from zap.cell.model import Cell
from zap.deadline import Deadline
from zap.nodes.common.faults import Code, GoalError
from zap.nodes.common.plan_goal import PlanGoal
from zap.nodes.common.remote import Calls, Remote, RemoteServices
from zap.nodes.convert import assembly_to_msg, to_json, to_msg
from zap.pipeline import Phase
from zap.report.text import summary
from zap.search.tree import Progress
from zap.services import Problem
from zap.twin.verdict import Verdict
from zap.vlm.manual import Manual
from zap.words import counted
from zap_interfaces import msg
from zap_interfaces.action import PlanAssembly

Feedback: TypeAlias = PlanAssembly.Feedback
_CODES = {
    "planned": Code.NONE,
    "conditional": Code.CONDITIONAL,
    "no_plan": Code.NO_PLAN,
    "out_of_budget": Code.OUT_OF_TIME,
}


@dataclass(frozen=True)
class Outlets:
    """Publishes each kind of message."""

    job: Callable[[msg.Job], None]
    job_ended: Callable[[String], None]
    findings: Callable[[msg.Findings], None]
    feedback: Callable[[Feedback], None]


class PlanRun(pipeline.Listener):
    """`work` runs in a thread of its own. The other methods are for the node's callbacks."""

    def __init__(self, outlets: Outlets) -> None:
        self.id = f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}"
        self._outlets, self._findings = outlets, msg.Findings(job_id=self.id)
        self._cancel, self._lock, self._saving = threading.Event(), threading.Lock(), False
        self._watched: dict[Remote, str] = {}
        self._cell: Cell | None = None

    def fault(self) -> GoalError | None:
        """What has happened to a node that this goal relies on."""
        changes = (remote.change(instance) for remote, instance in self._watched.items())
        return next(filter(None, changes), None)

    def interrupt(self) -> bool:
        """Stop the work and its messages. False if it is too late: the plan is being saved."""
        with self._lock:
            if not self._saving:
                self._cancel.set()
            return not self._saving

    def end(self, error: str) -> None:
        self._outlets.job_ended(String(data=self.id))
        if error and not self._findings.plan:
            self._findings.error_msg = error
            self._outlets.findings(self._findings)

    def work(self, goal: PlanGoal, remotes: list[Remote], ready_by: float) -> PlanAssembly.Result:
        self._cell = load_cell(goal.cell)  # the cameras need it, even without the robot
        remotes = [remote for remote in remotes if goal.cameras or remote.name != "capture"]
        self._await(remotes, ready_by)
        with ExitStack() as stack:

            def connect(problem: Problem) -> RemoteServices:
                call = stack.enter_context(Calls(remotes, self.id, problem.deadline))
                return RemoteServices(call, self._on_sightings if goal.cameras else None, problem)

            source, options = goal.source, goal.options
            plan = pipeline.run(source, options, goal.folder, self, self._cancel, connect)
        result = result_of(plan, self.id, goal.folder)
        self._found(plan=[result.plan])
        return result

    def on_phase(self, phase: Phase) -> None:
        saving = phase is Phase.SAVING
        feedback = Feedback(phase=getattr(Feedback, phase.name), progress=float(saving))
        with self._lock:
            Deadline(cancel=self._cancel).check()
            self._saving = saving
            self._outlets.feedback(feedback)

    def on_problem(self, problem: Problem) -> None:
        job = msg.Job(id=self.id, assembly=assembly_to_msg(problem.assembly))
        job.cell, job.options = to_json(self._cell), to_json(problem.options)
        job.time_left, job.provisional = problem.deadline.remaining, problem.provisional
        self._publish(self._outlets.job, job)

    def on_manual(self, manual: Manual) -> None:
        self._found(dossiers=manual.files()["dossiers.json"].decode())

    def on_progress(self, progress: Progress) -> None:
        attempt = progress.attempt
        verdict = Verdict(attempt.part, progress.step, attempt.rejection)
        feedback = to_msg(
            progress,
            Feedback,
            phase=Feedback.SEARCHING,
            progress=(len(progress.placed) + (not attempt.rejection)) / progress.pieces,
            verdict=to_msg(verdict, msg.Verdict),
            stance=to_msg(attempt.stance, msg.Stance),
        )
        self._publish(self._outlets.feedback, feedback)

    def _on_sightings(self, sightings: list[msg.Sighting]) -> None:
        self._found(sightings=sightings)

    def _await(self, remotes: list[Remote], ready_by: float) -> None:
        while fault := next(filter(None, (remote.absence() for remote in remotes)), None):
            if self._cancel.wait(0.02) or time.monotonic() > ready_by:
                raise fault
        self._watched = {remote: remote.instance for remote in remotes}

    def _found(self, **news: Any) -> None:
        for name, value in news.items():
            setattr(self._findings, name, value)
        self._publish(self._outlets.findings, self._findings)

    def _publish(self, outlet: Callable[[Any], None], message: Any) -> None:
        with self._lock:
            Deadline(cancel=self._cancel).check()
            outlet(message)


def result_of(plan: Plan, plan_id: str, folder: Path) -> PlanAssembly.Result:
    return PlanAssembly.Result(
        error_code=_CODES[plan.status],
        error_msg=_complaint(plan),
        plan=to_msg(plan, msg.Plan),
        plan_id=plan_id,
        folder=str(folder),
        summary=summary(plan),
    )


def _complaint(plan: Plan) -> str:
    if plan.status == "conditional":
        waiting = sum(not assumption.accepted for assumption in plan.assumptions)
        return f"The plan rests on {counted(waiting, 'assumption')} that you have not accepted."
    return plan.blocked.reason if plan.blocked else ""
