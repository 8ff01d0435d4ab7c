"""The habits of real servers. Each must end with the answers used."""

import io

import pytest
from PIL import Image

from zap.assembly.read import read_assembly
from zap.deadline import Deadline
from zap.options import Options
from zap.vlm import client
from zap.vlm.parser import parse

STOOL = read_assembly("example:stool")


def named(model, images=False):
    manual = parse(STOOL, Options(model=model, images=images), Deadline.after(60))
    return all(dossier.sem_sum for dossier in manual.dossiers) and bool(manual.summary)


@pytest.mark.parametrize("most", [16384, 4096])
def test_a_cap_on_output_is_kept(server, model, most):
    server.most_tokens = most
    if model.startswith("openai"):  # only after this does a local model get a hosted one's room
        server.faults["relations"] = ["thinking"]
    assert named(model)
    assert max(request.max_tokens for request in server.received) > 16384
    assert server.about("relations")[-1].max_tokens == most


@pytest.mark.parametrize(
    ("name", "temperature"),
    [("gemini-2.5-pro", 0.1), ("gemini-3.1-pro-preview", None), ("gemini-flash-latest", None)],
)
def test_newer_gemini_models_keep_their_own_temperature(server, name, temperature):
    assert named(f"gemini:{name}")
    assert {request.temperature for request in server.received} == {temperature}


def test_gemini_is_asked_again_after_the_delay_that_it_gives(server, monkeypatch):
    pauses = []
    monkeypatch.setattr(client, "FIRST_PAUSE", 0.01)
    monkeypatch.setattr(client.ModelClient, "_sleep", lambda _, seconds: pauses.append(seconds))
    server.faults["relations"] = ["rate_limit"]
    assert named("gemini:test")
    assert pauses == [0.125]


@pytest.mark.parametrize("habit", ["think_block", "think_opened_by_template", "in_reasoning"])
def test_an_answer_is_found_among_thoughts(server, habit):
    server.faults = {"part": habit, "relations": ["think_cut_off", habit]}
    assert named("openai:test")


def test_pictures_become_one_for_a_server_that_takes_one(server, model):
    server.most_images = 1
    assert named(model, images=True)
    (picture,) = server.about("part")[-1].images
    assert Image.open(io.BytesIO(picture)).height == 3 * 256


@pytest.mark.parametrize("form", ["json_object", "text"])
def test_a_server_that_refuses_schemas_is_told_the_schema_in_words(server, model, form):
    server.forms = {form, "text"}
    assert named(model)
    assert [request.form for request in server.about("relations")] == [form]
