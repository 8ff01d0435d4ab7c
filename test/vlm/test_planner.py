import json
import socket
import threading

import pytest
from model_server import KEY

from zap.assembly.plan import Rejection, Stance
from zap.assembly.pose import IDENTITY, Pose
from zap.deadline import Deadline
from zap.errors import Cancelled
from zap.options import Options
from zap.search.proposer import Proposal, Situation
from zap.vlm import client
from zap.vlm.manual import Dossier, Manual, Physics
from zap.vlm.planner import MAX_QUESTIONS, ModelProposer
from zap.vlm.provider import ModelError

PARTS = tuple("abcdefgh")
PHYSICS = Physics((0.1, 0.1, 0.1), (0.0, 0.0, 0.0), None, None)
MANUAL = Manual("a toy", (Dossier(dict.fromkeys(PARTS, IDENTITY), None, PHYSICS, ()),))


class Backwards:
    def rank(self, situation):
        return tuple(Proposal(part) for part in sorted(situation.remaining, reverse=True))


@pytest.fixture(autouse=True)
def _short_pauses(monkeypatch):
    monkeypatch.setattr(client, "FIRST_PAUSE", 0.01)


def proposer(model="openai:test", deadline=None, **options):
    options = Options(model=model, **options)
    return ModelProposer(MANUAL, options, Backwards(), deadline or Deadline.after(60))


def order(planner, placed="a", rejections=(), up=(0.0, 0.0, 1.0)):
    remaining = tuple(part for part in reversed(PARTS) if part not in placed)
    situation = Situation(Stance(placed[0], up, 0.4321), tuple(placed), remaining, rejections)
    return "".join(proposal.part for proposal in planner.rank(situation))


def test_one_ranking_serves_every_step_and_stance(server, model):
    planner = proposer(model)
    assert order(planner) == "bcdefgh"
    assert order(planner, "abd") == "cefgh"
    assert order(planner, "c", up=(1.0, 0.0, 0.0)) == "abdefgh"
    assert planner.usage.calls == len(server.received) == 1


def test_another_subassembly_gets_its_own_ranking(server):
    planner = proposer()
    for base, *rest in ("abc", "def"):
        situation = Situation(Stance(base, (0.0, 0.0, 1.0), 0.0), (base,), tuple(rest))
        assert [proposal.part for proposal in planner.rank(situation)] == rest
    assert len(server.received) == 2


def test_a_rejection_is_explained(server):
    order(proposer(), rejections=(Rejection("path", "b", ("a",), "b jams in a"),))
    assert server.received[0].data["rejections"][0]["reason"] == "b jams in a"


def test_a_ranking_that_omits_or_repeats_parts_is_completed(server):
    server.order = lambda _: list("cbc")
    planner = proposer()
    assert order(planner) == "cbhgfed"
    assert planner.notes[0].startswith("Fell back to the geometric order for h, g, f, e and d")


def test_a_rejection_asks_again_and_when_blind_tells_only_the_check_and_the_names(server):
    planner = proposer(blind=True)
    order(planner)
    server.order = lambda parts: parts[1:] + parts[:1]
    path = (Pose(x=0.4321), IDENTITY)
    rejection = Rejection("path", "b", ("a",), "jams after 4321 µm", (0.4321, 0.0, 0.0), path)
    for _ in range(2):
        assert order(planner, rejections=(rejection,), up=(0.4321, 0.0, 0.9)) == "cdefghb"
    _, again = server.received
    assert again.data["rejections"] == [{"check": "path", "part": "b", "others": ["a"]}]
    assert b"4321" not in again.body


def test_questions_are_bounded_unless_asked_for_at_every_step(server):
    for options, calls in (({}, MAX_QUESTIONS), ({"ask_every_step": True}, len(PARTS) - 2)):
        planner = proposer(**options)
        for count in range(1, len(PARTS)):
            order(planner, PARTS[:count], (Rejection("stability", PARTS[count], (), ""),))
        assert planner.usage.calls + planner.usage.cached == calls


@pytest.mark.parametrize("fault", ["rate_limit", "server_error", "drop"])
def test_passing_faults_are_retried(server, model, fault):
    server.faults["order"] = [fault, fault]
    assert order(proposer(model)) == "bcdefgh"
    assert len(server.received) == 3


@pytest.mark.parametrize(
    ("fault", "said"), [("server_error", "HTTP 503"), ("rate_limit", "HTTP 429"), ("hang", "")]
)
def test_lasting_faults_leave_time_to_plan_without_the_model(server, model, fault, said):
    server.faults["order"] = fault
    planner = proposer(model, Deadline.after(1.2))
    assert order(planner) == "hgfedcb"
    assert "did not come in time" in planner.notes[0]
    assert said in planner.notes[0]
    assert KEY not in planner.notes[0]


def test_cancelling_interrupts_a_call(server, model):
    server.faults["order"] = "hang"
    deadline = Deadline()
    planner = proposer(model, deadline)
    threading.Timer(0.1, deadline.cancel.set).start()
    with pytest.raises(Cancelled):
        order(planner)


def test_temperature_is_dropped_for_a_model_that_refuses_it(server, model):
    server.takes_temperature = False
    planner = proposer(model, ask_every_step=True)
    assert (order(planner), order(planner, "ab")) == ("bcdefgh", "cdefgh")
    assert [request.temperature for request in server.received] == [0.1, None, None]


def test_a_local_model_that_reasons_gets_room_for_it(server):
    server.faults["order"] = ["thinking"]
    assert order(proposer()) == "bcdefgh"
    first, second = (json.loads(each.body)["max_completion_tokens"] for each in server.received)
    assert second > 10 * first


def test_a_fenced_answer_is_read_and_a_bad_one_is_not_cached(server):
    server.faults["order"] = ["nonsense", "fenced"]
    assert (order(proposer()), order(proposer())) == ("hgfedcb", "bcdefgh")


def test_no_server_is_an_error_that_names_no_password(server, model, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        for variable in ("OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL"):
            monkeypatch.setenv(variable, f"http://me:hunter2@{address}")
        with pytest.raises(ModelError, match=f"at {address}/?: cannot reach the server") as error:
            order(proposer(model))
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize(
    ("name", "variable", "value", "said"),
    [
        ("gpt", "UNUSED", "", "write openai:NAME or gemini:NAME"),
        ("gemini:test", "GOOGLE_API_KEY", "", "set GOOGLE_API_KEY or GEMINI_API_KEY"),
        ("openai:test", "OPENAI_API_KEY", f"{KEY}\nmore", "holds characters that no key has"),
        ("openai:test", "OPENAI_BASE_URL", "127.0.0.1:1", "must start with http"),
    ],
)
def test_bad_settings_are_named_before_any_request(
    server, monkeypatch, name, variable, value, said
):
    monkeypatch.setenv(variable, value)
    with pytest.raises(ModelError, match=said):
        proposer(name)
