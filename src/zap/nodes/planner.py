"""Ranks the candidates, by geometry or with a model."""

from zap.nodes.common.worker import Job, Worker
from zap.nodes.convert import from_json, from_msg, to_msg
from zap.search.proposer import Situation
from zap.vlm.manual import Manual
from zap_interfaces import msg
from zap_interfaces.srv import Brief, Rank


class PlannerNode(Worker):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.serve(Brief, "brief", self._brief)
        self.serve(Rank, "rank", self._rank)

    def _brief(self, job: Job, request: Brief.Request) -> Brief.Response:
        manual = from_json(request.manual, Manual)
        job.state = job.services.proposer(manual)
        return Brief.Response(notes=list(job.state.notes))

    def _rank(self, job: Job, request: Rank.Request) -> Rank.Response:
        proposer = job.prepared(by="brief")
        ranking = proposer.rank(from_msg(request, Situation))
        proposals = [to_msg(proposal, msg.Proposal) for proposal in ranking]
        return Rank.Response(proposals=proposals, notes=list(proposer.notes))
