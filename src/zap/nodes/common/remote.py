"""The other nodes as ida sees them: the search's proposer and verifier, behind services."""

import threading
from collections.abc import Callable, Sequence
from typing import Any

from rclpy.node import Node

from zap.assembly.assumption import Assumption
from zap.assembly.plan import Operation, Step
from zap.deadline import Deadline
from zap.nodes.common.base import Peer
from zap.nodes.common.faults import Code, GoalError, require_success
from zap.nodes.convert import from_json, from_msg, to_json, to_msg
from zap.search.proposer import Proposal, Situation
from zap.services import Problem
from zap.twin.verdict import Query, Survey, Verdict
from zap.vlm.manual import Manual
from zap_interfaces import msg, srv

SERVICES = {
    "capture": {"locate_parts": srv.LocateParts},
    "parser": {"parse": srv.Parse},
    "planner": {"brief": srv.Brief, "rank": srv.Rank, "narrate": srv.Narrate},
    "verifier": {"survey": srv.Survey, "judge": srv.Judge, "confirm": srv.Confirm},
}


class Remote(Peer):
    """A node, with clients of its services by the type of their request."""

    def __init__(self, node: Node, name: str) -> None:
        self.clients = {
            kind.Request: node.create_client(kind, f"{name}/{service}")
            for service, kind in SERVICES[name].items()
        }
        super().__init__(node, name)  # last: see `Peer`

    def absence(self) -> GoalError | None:
        """Why it cannot take a job now."""
        if self.instance and not all(client.service_is_ready() for client in self.clients.values()):
            return GoalError.of_node(
                self.name, f"the services of the node {self.name} are not there"
            )
        return self.change(self.instance)

    def change(self, instance: str) -> GoalError | None:
        """What has gone wrong since that instance took a job."""
        if not self.instance:
            return GoalError.of_node(self.name, self.fault)
        if self.instance != instance:
            return GoalError.of_node(self.name, f"the node {self.name} has been restarted")
        return (
            GoalError(Code.CAMERA_FAILED, self.fault) if self.fault else None
        )  # only capture has any


class Calls:
    """One job's service calls. Leaving the context forgets those that have had no answer."""

    def __init__(self, remotes: list[Remote], job_id: str, deadline: Deadline) -> None:
        self._clients = {kind: c for remote in remotes for kind, c in remote.clients.items()}
        self._job_id, self._deadline = job_id, deadline
        self._pending: dict[Any, Any] = {}

    def __enter__(self) -> "Calls":
        return self

    def __exit__(self, *_: object) -> None:
        for future, client in self._pending.items():
            client.remove_pending_request(future)

    def __call__(self, request: Any) -> Any:
        return self.start(request)()

    def start(self, request: Any) -> Callable[[], Any]:
        """Send the request, and return a function that waits for its response."""
        request.job_id, client = self._job_id, self._clients[type(request)]
        future, answered = client.call_async(request), threading.Event()
        future.add_done_callback(lambda _: answered.set())
        self._pending[future] = client

        def wait() -> Any:
            while not answered.wait(0.02):
                self._deadline.check()
            del self._pending[future]
            require_success(future.result())
            return future.result()

        return wait


class RemoteServices:
    """`on_sightings` hears where the parts lie. Without it, the cameras are not used."""

    def __init__(
        self, call: Calls, on_sightings: Callable[[list[Any]], None] | None, problem: Problem
    ) -> None:
        self._call = call
        self._verifier = None if problem.provisional else RemoteVerifier(call)
        self._on_sightings, self.cameras = on_sightings, on_sightings is not None
        self._sightings: list[msg.Sighting] = []

    def capture(self) -> None:
        assert self._on_sightings
        self._sightings = self._call(srv.LocateParts.Request()).sightings
        self._on_sightings(self._sightings)

    def parse(self) -> Manual:
        return from_json(self._call(srv.Parse.Request(sightings=self._sightings)).manual, Manual)

    def amended(self, problem: Problem) -> "RemoteServices":
        return RemoteServices(self._call, self._on_sightings, problem)

    def proposer(self, manual: Manual) -> "RemoteProposer":
        return RemoteProposer(self._call, manual)

    def verifier(self) -> "RemoteVerifier":
        assert self._verifier, "the problem is still provisional"
        return self._verifier


class RemoteProposer:
    def __init__(self, call: Calls, manual: Manual) -> None:
        self._call = call
        self.notes = tuple(call(srv.Brief.Request(manual=to_json(manual))).notes)

    def rank(self, situation: Situation) -> tuple[Proposal, ...]:
        response = self._call(to_msg(situation, srv.Rank.Request))
        self.notes = tuple(response.notes)
        return tuple(from_msg(proposal, Proposal) for proposal in response.proposals)

    def narrate(
        self, steps: Sequence[Step], operations: Sequence[Operation]
    ) -> tuple[tuple[str, ...], tuple[Operation, ...]]:
        request = srv.Narrate.Request(steps=[to_msg(step, msg.Step) for step in steps])
        request.operations = [to_msg(each, msg.Operation) for each in operations]
        response = self._call(request)
        self.notes = tuple(response.notes)
        return tuple(response.reasons), tuple(from_msg(o, Operation) for o in response.operations)


class RemoteVerifier:
    """Its survey starts at once, and runs while the parts are found and parsed."""

    def __init__(self, call: Calls) -> None:
        self._call, self._survey = call, call.start(srv.Survey.Request())

    def survey(self) -> Survey:
        return from_msg(self._survey(), Survey)

    def judge(self, query: Query) -> tuple[Verdict, ...]:
        return self._verdicts(to_msg(query, srv.Judge.Request))

    def confirm(
        self, task: int, steps: tuple[Step, ...], joints: tuple[Assumption, ...] = ()
    ) -> tuple[Verdict, ...]:
        messages = [to_msg(step, msg.Step) for step in steps]
        assumed = [to_msg(joint, msg.Assumption) for joint in joints]
        return self._verdicts(srv.Confirm.Request(task=task, steps=messages, joints=assumed))

    def _verdicts(self, request: Any) -> tuple[Verdict, ...]:
        return tuple(from_msg(verdict, Verdict) for verdict in self._call(request).verdicts)
