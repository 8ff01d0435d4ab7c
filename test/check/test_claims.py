import json
import threading
from dataclasses import replace
from pathlib import Path

import pytest
from hand_plans import DOWN, lidded_box

from zap.assembly.folder import write_plan
from zap.assembly.pose import IDENTITY, Pose
from zap.check import check_plan
from zap.cli.main import main
from zap.deadline import Deadline
from zap.errors import Cancelled

PLAN = lidded_box()


def last_step(**changes):
    return replace(PLAN, steps=(PLAN.steps[0], replace(PLAN.steps[1], **changes)))


def declared(**changes):
    return replace(PLAN, assembly=replace(PLAN.assembly, **changes))


WRONG = {
    "no step places 'lid'": replace(PLAN, steps=PLAN.steps[:1]),
    "'lid' is not among the parts": declared(parts=PLAN.assembly.parts[:2]),
    "two parts are named": declared(parts=PLAN.assembly.parts * 2),
    "joined already": last_step(part="cube"),
    "no plan to check": replace(PLAN, status="no_plan", steps=()),
    "no density": declared(parts=tuple(replace(p, density=0) for p in PLAN.assembly.parts)),
    "claims no level": replace(PLAN, level=None),
    "not negative": replace(PLAN, tolerance=-1.0),
    "contact gap is 2 mm, above 0.5 mm": replace(PLAN, contact_gap=0.002),
    "lists no connection": replace(PLAN, connections=()),
    "fewer than two poses": last_step(path=(IDENTITY,)),
    "does not end at the assembled pose": last_step(path=(DOWN[0], Pose(z=0.001))),
    "no unit quaternion": last_step(path=(Pose(z=1, qw=2), IDENTITY)),
    "half a turn": last_step(path=(Pose(z=1, qz=1, qw=0), IDENTITY)),
    "unit vector": last_step(up=(0, 0, 2)),
    "no part of this work": last_step(hold=("ghost",)),
    "may hold 2": last_step(hold=("box", "cube", "lid")),
    "base was fixed": declared(base="lid"),
    "up was fixed": declared(base="box", up=(1, 0, 0)),
    "no holds and no turns": replace(last_step(onto="cube"), level="robot-ready"),
    "robot-ready": replace(PLAN, level="robot-ready"),
}


@pytest.mark.parametrize("words", WRONG)
def test_a_false_claim_is_named(words):
    assert any(words in fault.reason for fault in check_plan(WRONG[words]).faults)


def test_exit_statuses(tmp_path, capsys):
    write_plan(PLAN, tmp_path)
    assert main(["check", str(tmp_path)]) == 0
    assert capsys.readouterr().out == "The plan holds: 3 parts, stable.\n"

    document = json.loads((tmp_path / "plan.json").read_text())
    document["steps"].reverse()
    (tmp_path / "plan.json").write_text(json.dumps(document))
    assert main(["check", str(tmp_path)]) == 1
    assert "step 2: 'cube' hits 'lid'" in capsys.readouterr().out

    assert main(["check", str(tmp_path / "nothing")]) == 2
    assert "plan.json" in capsys.readouterr().err


def test_a_version_1_plan_still_holds(capsys):
    assert main(["check", str(Path(__file__).parents[1] / "fixtures" / "plan-v1")]) == 0
    assert "3 parts, stable" in capsys.readouterr().out


def test_what_the_plan_relies_on_is_named():
    plan = declared(flex=(("lid", "box", 0.001),), joints=(("cube", "box"),))
    result = check_plan(replace(plan, tolerance=0.0005))
    assert result.ok
    assert result.notes == (
        "The tolerance is 0.5 mm, above the default of 0.1 mm.",
        "'lid' and 'box' are declared to flex by 1 mm.",
        "'cube' and 'box' are declared to hold once joined.",
    )


def test_it_can_be_cancelled():
    cancel = threading.Event()
    cancel.set()
    with pytest.raises(Cancelled):
        check_plan(PLAN, Deadline(cancel=cancel))
