"""Ranks the candidates, by geometry or with a model, which also puts words to the plan."""

from zap.assembly.plan import Operation, Step
from zap.nodes.common.worker import Job, Worker
from zap.nodes.convert import from_json, from_msg, to_msg
from zap.search.proposer import Situation
from zap.services import Narrator
from zap.vlm.manual import Manual
from zap_interfaces import msg
from zap_interfaces.srv import Brief, Narrate, Rank


class PlannerNode(Worker):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.serve(Brief, "brief", self._brief, final=True)
        self.serve(Rank, "rank", self._rank)
        self.serve(Narrate, "narrate", self._narrate)

    def _brief(self, job: Job, request: Brief.Request) -> Brief.Response:
        manual = from_json(request.manual, Manual)
        job.state = job.services.proposer(manual)
        return Brief.Response(notes=list(job.state.notes))

    def _rank(self, job: Job, request: Rank.Request) -> Rank.Response:
        proposer = job.prepared(by="brief")
        ranking = proposer.rank(from_msg(request, Situation))
        proposals = [to_msg(proposal, msg.Proposal) for proposal in ranking]
        return Rank.Response(proposals=proposals, notes=list(proposer.notes))

    def _narrate(self, job: Job, request: Narrate.Request) -> Narrate.Response:
        proposer = job.prepared(by="brief")
        steps = [from_msg(step, Step) for step in request.steps]
        reasons, worded = (
            ("",) * len(steps),
            tuple(from_msg(o, Operation) for o in request.operations),
        )
        if isinstance(proposer, Narrator):
            reasons, worded = proposer.narrate(steps, worded)
        return Narrate.Response(
            reasons=list(reasons),
            operations=[to_msg(each, msg.Operation) for each in worded],
            notes=list(proposer.notes),
        )
