"""Judges steps in the digital twin."""

from importlib import import_module

from zap.assembly.assumption import Assumption
from zap.assembly.plan import Step
from zap.nodes.common.worker import Job, Worker
from zap.nodes.convert import from_msg, to_msg
from zap.twin.verdict import Query
from zap_interfaces import msg
from zap_interfaces.srv import Confirm, Judge, Survey


class VerifierNode(Worker):
    def __init__(self, name: str) -> None:
        import_module("zap.twin.verifier")  # slow, so not left to the first goal
        super().__init__(name)
        self.serve(Survey, "survey", self._survey, final=True)
        self.serve(Judge, "judge", self._judge)
        self.serve(Confirm, "confirm", self._confirm)

    def _survey(self, job: Job, _: Survey.Request) -> Survey.Response:
        job.state = job.services.verifier()
        return to_msg(job.state.survey(), Survey.Response)

    def _judge(self, job: Job, request: Judge.Request) -> Judge.Response:
        verdicts = job.prepared(by="survey").judge(from_msg(request, Query))
        return Judge.Response(verdicts=[to_msg(verdict, msg.Verdict) for verdict in verdicts])

    def _confirm(self, job: Job, request: Confirm.Request) -> Confirm.Response:
        steps = tuple(from_msg(step, Step) for step in request.steps)
        joints = tuple(from_msg(joint, Assumption) for joint in request.joints)
        verdicts = job.prepared(by="survey").confirm(request.task, steps, joints)
        return Confirm.Response(verdicts=[to_msg(verdict, msg.Verdict) for verdict in verdicts])
