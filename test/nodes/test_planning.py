"""The plan action, through the real processes."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import trimesh
from rcl_interfaces.srv import DescribeParameters, ListParameters
from ros_graph import PATIENCE, call, eventually, listen
from scripted_models import rule

import zap as library
from zap.assembly.read import read_assembly
from zap.nodes.bringup.graph import NODES
from zap.nodes.client import Feedback, Result
from zap.nodes.common.parameters import defaults
from zap.nodes.common.plan_run import result_of
from zap.nodes.convert import from_msg
from zap.pipeline import Phase
from zap_interfaces import msg, srv


def assert_same(result, expected):
    assert result.error_code == Result.NONE, result.error_msg
    found = from_msg(result.plan, library.Plan, assembly=expected.assembly)
    assert (
        replace(found, effort=expected.effort, notes=expected.notes, cell=expected.cell) == expected
    )
    assert json.dumps(found.cell) == json.dumps(expected.cell)
    assert found.effort.verifier_calls == expected.effort.verifier_calls
    assert len(found.notes) == len(expected.notes)
    assert library.read_plan(Path(result.folder)).steps == expected.steps


def test_an_empty_goal_plans_the_launched_kit_from_the_cameras(zap):
    heard = []
    result = zap.plan(on_feedback=heard.append)
    assert_same(result, library.plan("example:stool", library.Options(robot=True)))
    assert result.plan.level == "robot-ready"
    assert result.plan_id == Path(result.folder).name
    assert (Path(result.folder) / "report.html").exists()
    phases = list(dict.fromkeys(feedback.phase for feedback in heard))
    assert phases == [getattr(Feedback, phase.name) for phase in Phase]
    findings = listen(zap.node, msg.Findings, "/zap/findings")
    sightings = eventually(lambda: findings)[-1].sightings
    assert [len(sighting.crops) for sighting in sightings] == [3] * 5


def test_feedback_has_each_candidate_with_its_verdict(zap):
    heard, judged = [], []
    result = zap.plan(heard.append, cameras=False, proposer="random", seed=4)
    options = library.Options(proposer="random", seed=4)
    assert_same(result, library.plan("example:stool", options, observer=judged.append))
    assert heard[-1].phase == Feedback.SAVING
    readers = zap.node.get_subscriptions_info_by_topic("/zap/plan_assembly/_action/feedback")
    assert [reader.node_name for reader in readers].count(zap.node.get_name()) == 1
    verdicts = [feedback.verdict for feedback in heard if feedback.verdict.candidate]
    assert [(each.candidate, bool(each.rejection)) for each in verdicts] == [
        (each.attempt.part, bool(each.attempt.rejection)) for each in judged
    ]
    assert Feedback.CAPTURING not in {feedback.phase for feedback in heard}


def test_geometry_travels_once_and_needs_no_shared_disk(zap, private, tmp_path):
    source = private / "lämp: #1"
    source.mkdir()
    for part in read_assembly("example:lamp").parts:
        mesh = trimesh.Trimesh(1000 * part.placed.vertices, part.placed.faces)
        mesh.export(source / f"{part.name} ø.stl")
    jobs = listen(zap.node, msg.Job, "/zap/job")
    options = {"units": "mm", "up": (0, 0, 2), "tolerance": 0.0001, "greedy": True}
    result = zap.plan(source=source, out=private / "plan", **options)
    assert_same(result, library.plan(source, library.Options(**options)))
    assert eventually(lambda: [job.id for job in jobs].count(result.plan_id)) == 1
    refusal = call(zap.node, srv.LoadPlan, "/zap/viewer/load_plan", folder=result.folder)
    assert "Not on this host" in refusal.error_msg


def test_models_behind_the_parser_and_the_planner(zap, models, monkeypatch):
    models.order = lambda parts: sorted(parts, reverse=True)
    options = {"model": "openai:big", "parser_model": "openai:small", "goal": "a lamp to read by"}
    models.script = {
        "goal": lambda _: {"rules": [rule("before", ["bulb"], ["shade"])]},
        "part": lambda _: {"material": "wood"},
        "words": lambda _: {"operations": [{"id": "1", "title": "Plug it in", "caution": ""}]},
    }
    result = zap.plan(source="example:lamp", **options)
    assert [step.part for step in result.plan.steps] == ["stem", "bulb", "shade"]
    assert result.plan.operations[0].title == "Plug it in"
    asked = sorted(request.body for request in models.received)
    models.received.clear()
    for name, value in models.environment.items():
        monkeypatch.setenv(name, value)
    assert_same(result, library.plan("example:lamp", library.Options(**options)))
    assert asked == sorted(request.body for request in models.received)
    assert {request.model for request in models.received} == {"big", "small"}
    assert json.loads((Path(result.folder) / "dossiers.json").read_text())["summary"]


def test_a_tilde_is_the_home_folder(zap, graph):
    result = zap.plan(source="example:lamp", out="~/at home")
    assert Path(result.folder) == graph.home / "at home"
    assert (graph.home / "at home/plan.json").exists()


def test_a_conditional_plan_has_its_own_code(conditional):
    result = result_of(library.read_plan(conditional), "id", conditional)
    assert result.error_code == Result.CONDITIONAL
    assert "1 assumption that you have not accepted" in result.error_msg
    assert (len(result.plan.steps), len(result.plan.assumptions)) == (2, 1)
    assert not result.plan.blocked


@pytest.mark.parametrize("node", ["ida", "parser", "planner"])
def test_only_the_verifier_needs_mujoco_to_start(node):
    probe = f"import sys, zap.nodes.{node}; print('mujoco' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "False"


def test_loose_parts(zap):
    result = zap.plan(source="example:lamp", loose=True, choice=1)
    assert_same(result, library.plan("example:lamp", library.Options(loose=True, choice=1)))
    assert (Path(result.folder) / "assembly.glb").exists()


def test_a_conditional_plan_has_its_own_code_and_can_be_accepted(zap, sealed):
    result = zap.plan(source=sealed, units="mm")
    assert (result.error_code, len(result.plan.steps)) == (Result.CONDITIONAL, 1)
    assert [set(each.parts) for each in result.plan.assumptions] == [{"box", "cube"}]
    assert zap.plan(source=sealed, units="mm", accept=True).plan.status == "planned"


def test_no_plan_is_an_error_with_a_saved_explanation(zap, dead_end):
    result = zap.plan(**dead_end)
    assert result.error_code == Result.NO_PLAN
    assert set(result.plan.blocked[0].parts) == {"cover", "cube"}
    assert library.read_plan(Path(result.folder)).blocked.reason == result.error_msg


@pytest.mark.parametrize(
    ("goal", "code", "words"),
    [
        ({"source": "nowhere.step"}, "INVALID_INPUT", "nowhere.step"),
        ({"base": "saet"}, "INVALID_INPUT", "Did you mean 'seat'"),
        ({"time_limit": -1}, "INVALID_INPUT", "positive"),
        ({"out": Path(__file__).parent}, "INVALID_INPUT", "not empty and not a plan"),
        ({"cameras": False, "time_limit": 1e-6}, "OUT_OF_TIME", "time limit"),
        ({"cameras": False, "model": "mystery"}, "MODEL_FAILED", "openai:NAME"),
        ({"source": "example:lamp", "cameras": True}, "KIT_MISMATCH", "bulb"),
    ],
)
def test_each_failure_has_its_code(zap, goal, code, words):
    result = zap.plan(**goal)
    assert result.error_code == getattr(Result, code), result.error_msg
    assert words in result.error_msg


def test_parameters_are_described_and_kept_in_the_config(zap):
    declared = set()
    for node in NODES:
        names = call(zap.node, ListParameters, f"/zap/{node}/list_parameters").result.names
        ours = sorted(set(names) - {"use_sim_time", "start_type_description_service"})
        response = call(
            zap.node, DescribeParameters, f"/zap/{node}/describe_parameters", names=ours
        )
        assert all(descriptor.description for descriptor in response.descriptors)
        declared.update(ours)
    assert declared == set(defaults())


def test_the_example_node(zap):
    example = Path(__file__).parents[2] / "examples/plan_node.py"
    assert len(example.read_text().splitlines()) < 30
    done = subprocess.run(
        [sys.executable, example], capture_output=True, text=True, timeout=PATIENCE, env=os.environ
    )
    assert done.returncode == 0, done.stderr
    assert "bulb: " in done.stderr
