"""Models behind the whole of `zap plan`, on both real SDKs."""

import json
import logging
import subprocess
import sys

import pytest
import trimesh
from model_server import KEY

from zap.cli.main import main


@pytest.fixture
def blocks(tmp_path):
    """Writes a stack of blocks of one shape, whose names sort from the bottom up."""

    def write(count):
        folder = tmp_path / "blocks"
        folder.mkdir()
        for index in range(count):
            block = trimesh.creation.box((80, 60, 5)).apply_translation((0, 0, 5 * index))
            block.export(folder / f"block{index:02}.stl")
        return [str(folder), "--units", "mm", "--up", "0", "0", "1", "--base", "block00"]

    return write


@pytest.fixture
def plan(server, tmp_path, capsys, caplog):
    """Runs `zap plan`, and makes sure that the key is in no message, log or file."""
    caplog.set_level(logging.DEBUG)

    def run(*arguments):
        out = tmp_path / "plan"
        status = main(["plan", *arguments, "--out", str(out)])
        said = "".join(capsys.readouterr())
        assert KEY not in said + caplog.text
        assert not any(KEY.encode() in f.read_bytes() for f in tmp_path.rglob("*") if f.is_file())
        saved = json.loads((out / "plan.json").read_text()) if out.exists() else None
        return status, " ".join(said.split()), saved

    return run


def order(saved):
    return [step["part"] for step in saved["steps"]]


def test_the_model_decides_the_order_where_there_is_a_choice(plan, server, model, tmp_path):
    server.order = lambda parts: sorted(parts, key=lambda p: ("leg" not in p, p != "leg_3"))
    server.faults = {
        topic: ["rate_limit", "server_error", "hostile"] for topic in ("part", "order")
    }
    status, said, saved = plan("example:stool", "--model", model)
    assert (status, order(saved)) == (0, ["leg_3", "leg_1", "leg_2", "foot_ring"])
    assert "Stability: it stands. Function:" in saved["steps"][0]["rationale"]
    assert f"Planner {model}: 2 calls, 0 cached, 200 tokens in, 40 out" in said
    dossier = json.loads((tmp_path / "plan/dossiers.json").read_text())["dossiers"][0]
    assert dossier["sem_sum"]["name"] == "the seat"
    assert [(tmp_path / "plan" / view).read_bytes()[1:4] for view in dossier["views"]] == [
        b"PNG"
    ] * 3

    server.received.clear()
    assert plan("example:stool", "--model", model)[2]["steps"] == saved["steps"]
    assert not server.received


@pytest.mark.parametrize(("example", "options"), [("car", []), ("stool", ["--ask-every-step"])])
def test_a_model_that_ranks_worst_first_still_gives_a_verified_plan(
    plan, server, tmp_path, example, options
):
    sound = order(plan(f"example:{example}")[2])
    server.order = lambda parts: sorted(parts, key=sound.index, reverse=True)
    status, _, saved = plan(f"example:{example}", "--model", "openai:test", *options)
    assert (status, saved["level"]) == (0, "stable")
    assert any(request.data["rejections"] for request in server.about("order"))
    assert main(["check", str(tmp_path / "plan")]) == 0


def test_a_sound_ranking_of_thirty_parts_takes_one_call(plan, server, blocks):
    status, _, saved = plan(*blocks(30), "--model", "openai:test")
    assert (status, len(saved["steps"])) == (0, 29)
    assert (len(server.about("part")), len(server.about("order"))) == (1, 1)


@pytest.mark.parametrize(
    ("fault", "why"),
    [
        ("nonsense", "did not follow the schema"),
        ("refusal", "was a refusal"),
        ("cut_off", "was cut off"),
        ("invented", "invented the part 'unicorn'"),
        ("too_long", "could not be given"),
        ("web_page", "was not in the protocol's form"),
    ],
)
def test_a_bad_answer_falls_back_and_says_so(plan, server, model, blocks, fault, why):
    server.faults["order"] = fault
    status, said, saved = plan(*blocks(3), "--model", model, "--no-images")
    assert (status, order(saved)) == (0, ["block01", "block02"])
    note = f"Fell back to the geometric order: the answer of {model} {why}"
    assert note in said
    assert any(each.startswith(note) for each in saved["notes"])


@pytest.mark.parametrize(
    ("fault", "why"),
    [
        ("bad_key", "refused the API key"),
        ("unknown_model", "unknown model"),
        ("no_images", "does not take images"),
        ("no_quota", "quota is spent"),
    ],
)
def test_a_model_that_cannot_be_used_is_an_error_at_once(plan, server, model, blocks, fault, why):
    server.faults["part"] = fault
    status, said, saved = plan(*blocks(3), "--model", model)
    assert (status, saved, len(server.received)) == (2, None, 1)
    assert why in said


def test_parser_and_planner_may_differ(plan, server, blocks):
    plan(*blocks(3), "--model", "openai:thinker", "--parser-model", "gemini:looker")
    asked = {(request.topic, request.model) for request in server.received}
    assert asked == {
        ("part", "looker"),
        ("relations", "looker"),
        ("order", "thinker"),
        ("words", "thinker"),
    }


def test_the_ablations_leave_out_what_they_say(plan, server, blocks):
    source = blocks(3)
    plan(*source, "--model", "openai:test", "--no-dossiers", "--blind")
    request, _ = server.received
    assert (len(request.images), "phys_prop" in "".join(request.texts)) == (1, False)
    plan(*source, "--model", "openai:test", "--no-images")
    assert not any(each.images for each in server.received[2:])
    assert "sem_sum" in "".join(server.about("order")[-1].texts)


def test_without_a_model_nothing_is_sent_drawn_or_imported(server, blocks, tmp_path):
    heavy = {"openai", "google.genai", "pydantic", "OpenGL", "zap.vlm.views"}
    script = f"import sys, zap.cli.main as m; m.main(); print({heavy} & set(sys.modules))"
    arguments = ["plan", *blocks(2), "--goal", "a stack", "--out", tmp_path / "plan"]
    run = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)
    assert run.stdout.endswith("set()\n")
    assert "goal did not affect the order" in run.stdout + run.stderr
    assert (tmp_path / "plan/dossiers.json").exists()
    assert not server.received
