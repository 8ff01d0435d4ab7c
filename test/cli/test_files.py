"""No command loses a user's file, or crashes on a damaged one."""

import errno
import json
import shutil
from dataclasses import replace
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest
from hand_plans import lidded_box

import zap
from zap.assembly.assumption import Assumption
from zap.assembly.folder import write_plan
from zap.assembly.read import read_assembly
from zap.bench.cases import Case
from zap.bench.run import Row
from zap.bench.table import rates
from zap.cli.main import main

VERSION_1 = Path(__file__).parents[1] / "fixtures/plan-v1"
NOWHERE = [0.0] * 7
DAMAGE = [
    (("parts", 1, "pose"), NOWHERE, "parts[1].pose` has no unit quaternion"),
    (("parts", 1, "pose", 0), 1e30, "parts[1].pose[0]` is 1e+30"),
    (("parts", 1, "pose", 0), 1e6, "lie 1e+06 m apart"),
    (("parts", 1, "pose", 0), float("nan"), "malformed"),
    (("parts", 1, "origin"), [1e30, 0, 0], "origin"),
    (("parts", 1, "name"), "box", "two parts are named"),
    (("parts", 1, "density"), 0, "density"),
    (("parts",), [], "no parts"),
    (("steps", 0, "path", 0), NOWHERE, "steps[0].path[0]` has no unit quaternion"),
    (("steps", 0, "path", 0, 2), 1e30, "steps[0].path[0][2]` is 1e+30"),
    (("steps", 0, "path"), [], "fewer than two poses"),
    (("steps", 0, "grasps"), [{"pose": NOWHERE, "width": 0.01}], "grasps[0].pose"),
    (("steps", 0, "onto"), "ghost", "'ghost', which is no part"),
    (("steps", 0, "part"), "ghost", "'ghost', which is no part"),
    (("steps", 0, "hold"), ["ghost"], "'ghost', which is no part"),
    (("steps", 0, "up"), [0, 0, 0], "unit vector"),
    (("steps", 0, "table"), -1e30, "table"),
    (("placement",), NOWHERE, "placement"),
    (("cell",), {"fixture": {"pose": NOWHERE}}, "cell.fixture.pose"),
    (("tolerance",), 50, "tolerance"),
    (("contact_gap",), -1, "contact_gap"),
    (("assumptions",), [{"kind": "joint", "parts": ["box"], "reason": ""}], "one pair"),
]


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(VERSION_1, tmp_path / "plan")


@pytest.mark.parametrize(("keys", "value", "cause"), DAMAGE)
def test_a_damaged_plan_is_one_error_from_every_command(folder, capsys, keys, value, cause):
    document = json.loads((folder / "plan.json").read_text())
    reduce(getitem, keys[:-1], document)[keys[-1]] = value
    (folder / "plan.json").write_text(json.dumps(document))
    for command in (["check"], ["kit"], ["view"], ["execute", "--sim"]):
        assert main([*command, str(folder)]) == 2
        [line] = capsys.readouterr().err.splitlines()
        assert cause in line


def test_a_kit_on_a_full_disk_leaves_no_file_and_can_be_retried(folder, monkeypatch, capsys):
    write, calls = Path.write_bytes, iter(range(99))

    def filling(path, content):
        if next(calls) == 1:
            write(path, content[:100])
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, content)

    monkeypatch.setattr(Path, "write_bytes", filling)
    assert main(["kit", str(folder)]) == 2
    assert "No space left" in capsys.readouterr().err
    assert list((folder / "kit").iterdir()) == []
    assert main(["kit", str(folder)]) == 0
    assert len(list((folder / "kit").glob("*.stl"))) == 3


def test_init_starts_the_settings_and_never_overwrites_them(folder, capsys):
    source, settings = folder / "meshes", folder / "meshes/assembly.yaml"
    assert main(["parts", str(source), "--init", "--units", "m"]) == 0
    assert read_assembly(source).settings == str(settings)
    for text in ("units: m  # mine\n", "# only a comment\n"):
        settings.write_text(text)
        assert main(["parts", str(source), "--init"]) == 2
        assert "already there" in capsys.readouterr().err
        assert settings.read_text() == text


def test_a_tilde_is_the_home_folder_and_the_answer_says_where_the_last_plan_is(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    zap.plan("example:lamp", out="~/plan")
    assert main(["plan", "example:lamp", "--out=~/plan", "--time-limit", "1e-6"]) == 1
    assert f"now in {tmp_path}/home/plan/previous." in capsys.readouterr().out
    again = zap.plan("example:lamp", zap.Options(time_limit=1e-6), out="~/plan")
    assert f"still in {tmp_path}/home/plan/previous." in again.notes[-1]
    assert zap.read_plan("~/plan/previous").status == "planned"
    assert main(["kit", "~/plan/previous", "--out=~/kit"]) == 0
    assert [path.name for path in tmp_path.iterdir()] == ["home"]


def test_a_conditional_plan_is_printed_whole_and_exits_with_1(tmp_path, monkeypatch, capsys):
    glued = Assumption("joint", ("cube", "box"), "It is glued.")
    omitted = Assumption("omit", ("spare",), "It is a duplicate.", accepted=True)
    plan = replace(lidded_box(), status="conditional", assumptions=(glued, omitted))
    write_plan(plan, tmp_path)
    monkeypatch.setattr("zap.api.plan", lambda *_, **__: zap.read_plan(tmp_path))
    assert main(["plan", "any", "--out", str(tmp_path)]) == 1
    lines = capsys.readouterr().out.splitlines()
    assert "conditional on 1 assumption, and then stable" in lines[0]
    assert lines[4:8] == [
        "Assumptions:",
        "  1. joint, cube and box: It is glued.",
        "  2. omit (accepted), spare: It is a duplicate.",
        f"If they hold, run: zap accept {tmp_path}   (add numbers to take only some)",
    ]
    write_plan(lidded_box(), tmp_path)
    assert main(["plan", "any", "--out", str(tmp_path)]) == 0
    assert main(["plan", "any", "--out", str(tmp_path), "--robot"]) == 1


def test_bench_counts_conditional_plans_apart():
    case = Case("any", Path())
    rows = [Row(case, 3, "", "stable"), Row(case, 3, "", "stable", conditional=True)]
    assert "| all | 1/2 (50%) + 1 conditional |" in rates(rows, "stable")
