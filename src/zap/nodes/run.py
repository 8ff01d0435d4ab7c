"""One goal of the plan action, from reading the source to saving the plan."""

import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from std_msgs.msg import String

from zap import stages
from zap.assembly.folder import require_writable
from zap.assembly.model import Assembly
from zap.assembly.plan import Plan
from zap.cell.load import load_cell
from zap.cell.model import Cell
from zap.deadline import Deadline
from zap.errors import OutOfTime
from zap.nodes.convert import assembly_to_msg, from_json, to_json, to_msg
from zap.nodes.faults import Code, Fault
from zap.nodes.goal import Order
from zap.nodes.remote import Calls, Remote, RemoteProposer, RemoteVerifier
from zap.report.text import summary
from zap.search.planner import out_of_budget, search
from zap.search.tree import Progress
from zap.twin.verdict import Verdict
from zap.vlm.manual import Manual
from zap_interfaces import msg, srv
from zap_interfaces.action import PlanAssembly

Feedback: TypeAlias = PlanAssembly.Feedback
_CODES = {"planned": Code.NONE, "no_plan": Code.NO_PLAN, "out_of_budget": Code.OUT_OF_TIME}


@dataclass(frozen=True)
class Outlets:
    """Publishes each kind of message."""

    job: Callable[[msg.Job], None]
    job_ended: Callable[[String], None]
    findings: Callable[[msg.Findings], None]
    feedback: Callable[[Feedback], None]


class Run:
    """`work` runs in a thread of its own. The other methods are for the node's callbacks."""

    def __init__(self, outlets: Outlets) -> None:
        self.id = f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}"
        self._outlets, self._findings = outlets, msg.Findings(job_id=self.id)
        self._cancel, self._lock, self._saving = threading.Event(), threading.Lock(), False
        self._watched: dict[Remote, str] = {}
        self._manual: Manual | None = None

    def fault(self) -> Fault | None:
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

    def work(self, order: Order, remotes: list[Remote], ready_by: float) -> PlanAssembly.Result:
        require_writable(order.folder)
        cell = load_cell(order.cell)
        remotes = [remote for remote in remotes if order.cameras or remote.name != "capture"]
        self._await(remotes, ready_by)
        deadline = Deadline.after(order.options.time_limit, self._cancel)
        self._enter(Feedback.READING)
        source, options = order.source, order.options
        inferred = stages.infer(source, options, deadline) if options.loose else None
        assembly = inferred.assembly if inferred else stages.read(source, options, deadline)
        job = msg.Job(id=self.id, assembly=assembly_to_msg(assembly), cell=to_json(cell))
        job.options, job.time_left = to_json(options), deadline.remaining
        self._publish(self._outlets.job, job)
        if inferred and inferred.refusal:
            return self._save(inferred.refusal, order)
        try:
            with Calls(remotes, self.id, deadline) as call:
                plan = self._plan(assembly, order, cell, call)
        except OutOfTime:
            plan = out_of_budget(assembly, options)
        return self._save(inferred.mark(plan) if inferred else plan, order)

    def _await(self, remotes: list[Remote], ready_by: float) -> None:
        while fault := next(filter(None, (remote.absence() for remote in remotes)), None):
            if self._cancel.wait(0.02) or time.monotonic() > ready_by:
                raise fault
        self._watched = {remote: remote.instance for remote in remotes}

    def _plan(self, assembly: Assembly, order: Order, cell: Cell, call: Calls) -> Plan:
        verifier, sightings = RemoteVerifier(call), []
        if order.cameras:
            self._enter(Feedback.CAPTURING)
            sightings = call(srv.LocateParts.Request()).sightings
            self._found(sightings=sightings)
        self._enter(Feedback.PARSING)
        text = call(srv.Parse.Request(sightings=sightings)).manual
        manual = self._manual = from_json(text, Manual)
        self._found(dossiers=manual.files()["dossiers.json"].decode())
        proposer = RemoteProposer(call, text)
        self._enter(Feedback.SEARCHING)
        robot = cell if order.options.robot else None
        plan = search(assembly, proposer, verifier, order.options, self._observe, robot)
        return replace(plan, notes=(*manual.notes, *proposer.notes, *plan.notes))

    def _save(self, plan: Plan, order: Order) -> PlanAssembly.Result:
        with self._lock:
            Deadline(cancel=self._cancel).check()
            self._saving = True
        self._outlets.feedback(Feedback(phase=Feedback.SAVING, progress=1.0))
        message = to_msg(plan, msg.Plan)
        self._found(plan=[message])
        stages.save(plan, order.folder, self._manual)
        return PlanAssembly.Result(
            error_code=_CODES[plan.status],
            error_msg=plan.blocked.reason if plan.blocked else "",
            plan=message,
            plan_id=self.id,
            folder=str(order.folder),
            summary=summary(plan),
        )

    def _observe(self, progress: Progress) -> None:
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

    def _enter(self, phase: int) -> None:
        self._publish(self._outlets.feedback, Feedback(phase=phase))

    def _found(self, **news: Any) -> None:
        for name, value in news.items():
            setattr(self._findings, name, value)
        self._publish(self._outlets.findings, self._findings)

    def _publish(self, outlet: Callable[[Any], None], message: Any) -> None:
        with self._lock:
            Deadline(cancel=self._cancel).check()
            outlet(message)
