"""Nothing may be lost on the way through a message."""

from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pytest
from rclpy.serialization import deserialize_message, serialize_message

import zap
from zap.assembly import model, plan
from zap.assembly.read import read_assembly
from zap.assembly.rules import Unmet
from zap.errors import InputError
from zap.nodes import convert
from zap.nodes.bringup.graph import describe, environment
from zap.nodes.common.plan_goal import Goal, PlanGoal
from zap.options import Options
from zap.search.proposer import Proposal, Situation
from zap.twin import verdict
from zap_interfaces import msg, srv

PLAN_TYPES = "Stance Grasp Tool Operation Step Rejection Attempt Interference Blocked Effort Plan"
PAIRS = [
    *((getattr(plan, name), getattr(msg, name)) for name in PLAN_TYPES.split()),
    (model.Assembly, msg.Assembly),
    (model.Part, msg.Part),
    (verdict.Task, msg.Task),
    (verdict.Verdict, msg.Verdict),
    (verdict.Survey, srv.Survey.Response),
    (verdict.Query, srv.Judge.Request),
    (Proposal, msg.Proposal),
    (Situation, srv.Rank.Request),
    (Options, Goal),
    (zap.Wish, msg.Wish),
]
LAUNCHED = PlanGoal("kit", Options(units="mm", model="openai:a"), True, "cell.yaml", Path("/plans"))


def sent(message):
    return deserialize_message(serialize_message(message), type(message))


@pytest.mark.parametrize(("value", "message"), PAIRS, ids=lambda kind: kind.__name__)
def test_every_field_is_in_the_message(value, message):
    names = {field.name for field in fields(value)} - {"assembly"}  # which goes in the job
    assert names <= set(message.get_fields_and_field_types())


def test_a_plan_comes_back_the_same():
    made = zap.plan("example:stool", Options(proposer="random", seed=4))
    assert any(attempt.rejection for attempt in made.attempts)
    message = sent(convert.to_msg(made, msg.Plan))
    assert convert.from_msg(message, plan.Plan, assembly=made.assembly) == made


def test_an_assembly_comes_back_the_same_and_shares_its_meshes():
    stool = replace(read_assembly("example:stool"), flex=(("seat", "leg_1", 0.001),))
    message = sent(convert.assembly_to_msg(stool))
    back = convert.assembly_from_msg(message)
    assert len(message.meshes) == len({part.mesh for part in back.parts}) == 3
    assert replace(back, parts=()) == replace(stool, parts=())
    for copy, part in zip(back.parts, stool.parts, strict=True):
        assert replace(copy, mesh=part.mesh) == part
        assert np.array_equal(copy.mesh.vertices, part.mesh.vertices)
        assert np.array_equal(copy.mesh.faces, part.mesh.faces)


def test_an_empty_goal_means_the_launched_assembly_and_its_cameras():
    options = replace(LAUNCHED.options, robot=True, cell="cell.yaml")
    assert LAUNCHED.amended(Goal(), "id") == replace(
        LAUNCHED, options=options, folder=Path("/plans/id")
    )


def test_another_source_has_the_command_lines_defaults():
    order = LAUNCHED.amended(Goal(source="other", model="none"), "id")
    assert (order.cameras, order.options) == (False, Options())


def test_a_goal_has_rules_settings_and_acceptance():
    rules = (
        zap.Wish("before", "a*", "b", touching=True),
        zap.Wish("direction", "a", (), False, (0, 0, 1)),
    )
    wishes = [convert.to_msg(wish, msg.Wish) for wish in rules]
    goal = sent(Goal(rules=wishes, settings="mine.yaml", accept=Goal.ON))
    options = LAUNCHED.amended(goal, "id").options
    assert (options.rules, options.settings, options.accept) == (rules, "mine.yaml", True)
    assert convert.from_json(convert.to_json(options), Options) == options


def test_unmet_wishes_come_back_from_the_survey():
    unmet = Unmet(zap.Wish("last", "a", soft=True), "It has no way in.")
    survey = verdict.Survey(1e-4, 5e-4, (), (), unmet=(unmet,))
    assert (
        convert.from_msg(sent(convert.to_msg(survey, srv.Survey.Response)), verdict.Survey)
        == survey
    )


def test_switches_have_three_values():
    order = LAUNCHED.amended(Goal(cameras=Goal.OFF, images=Goal.OFF, greedy=Goal.ON), "id")
    assert (order.cameras, order.options.images, order.options.greedy) == (False, False, True)
    with pytest.raises(InputError, match="greedy must be AUTO, ON or OFF"):
        LAUNCHED.amended(Goal(greedy=7), "id")


@pytest.mark.parametrize(
    ("exported", "jazzy", "argument", "expected"),
    [
        ("", False, "auto", "LOCALHOST"),
        ("SUBNET", False, "auto", "SUBNET"),
        ("SUBNET", True, "auto", "LOCALHOST"),  # Jazzy's setup script put it there
        ("SYSTEM_DEFAULT", True, "auto", "SYSTEM_DEFAULT"),
        ("LOCALHOST", True, "subnet", "SUBNET"),
    ],
)
def test_discovery_stays_local_unless_asked(monkeypatch, exported, jazzy, argument, expected):
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", exported)
    monkeypatch.delenv("ROS_DISTRO", raising=False)
    if jazzy:
        monkeypatch.setenv("ROS_DISTRO", "jazzy")
    assert environment(argument)["ROS_AUTOMATIC_DISCOVERY_RANGE"] == expected


def test_rviz_opens_only_with_a_display(monkeypatch, tmp_path):
    (tmp_path / "rviz2").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.setenv("DISPLAY", ":9")
    assert Path(describe({}).rviz[-1]).read_text().startswith("Panels:")
    assert not describe({"rviz": "false"}).rviz
    monkeypatch.delenv("DISPLAY")
    assert not describe({}).rviz
