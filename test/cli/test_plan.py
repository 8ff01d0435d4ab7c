"""`zap plan`, `zap bench` and the Python API, as users call them."""

import json
import threading

import pytest
from shapes import assemble, box

import zap
from zap.assembly.folder import to_stl
from zap.assembly.plan import joins
from zap.cli.main import main


def write(folder, solids):
    folder.mkdir(parents=True)
    for part in assemble(solids).parts:
        (folder / f"{part.name}.stl").write_bytes(to_stl(part.mesh, 0.0))
    return str(folder)


STACK = {"low": box(0, 40, 0, 40, 0, 10), "high": box(10, 30, 10, 30, 10, 20)}
BOXED = {
    "tub": box(0, 30, 0, 30, 0, 30) - box(9, 21, 9, 21, 9, 31),
    "core": box(9, 21, 9, 21, 9, 21),
}
SEALED = {
    "shell": box(0, 30, 0, 30, 0, 30) - box(9, 21, 9, 21, 9, 21),
    "core": box(9, 21, 9, 21, 9, 21),
}


@pytest.mark.parametrize("name", ["lamp", "stool", "car"])
def test_one_arm_can_build_each_example(name, tmp_path, capsys):
    assert main(["plan", f"example:{name}", "--out", str(tmp_path / "plan")]) == 0
    assert "stable, with 0 holds and 0 turns" in capsys.readouterr().out
    assert main(["check", str(tmp_path / "plan")]) == 0
    plan = zap.read_plan(tmp_path / "plan")
    assert {len(join.moving) for join in joins(plan.steps)} == {1}
    assert (tmp_path / "plan" / "report.html").exists()


def test_base_up_and_tolerance_reach_the_plan(tmp_path):
    source, out = write(tmp_path / "stack", STACK), tmp_path / "plan"
    flags = ["--units", "m", "--base", "high", "--up", "0", "0", "-2", "--tolerance", "0.01"]
    assert main(["plan", source, "--out", str(out), *flags]) == 0
    stored = json.loads((out / "plan.json").read_text())
    assert stored["tolerance"] == pytest.approx(1e-5)
    assert [(s["part"], s["onto"], s["up"]) for s in stored["steps"]] == [
        ("low", "high", [0, 0, -1])
    ]


def test_a_conditional_plan_exits_with_1_and_says_what_it_assumes(tmp_path, capsys):
    source, out = write(tmp_path / "sealed", SEALED), tmp_path / "plan"
    assert main(["plan", source, "--units", "m", "--out", str(out)]) == 1
    assert "core has no way in" in capsys.readouterr().out
    assert main(["check", str(out)]) == 0
    assert "Assumption 1 (clash, not accepted)" in capsys.readouterr().out


def test_no_plan_exits_with_1_and_says_why(tmp_path, capsys):
    source, out = write(tmp_path / "boxed", BOXED), tmp_path / "plan"
    flags = ["--units", "m", "--base", "tub", "--up", "0", "0", "-1"]
    assert main(["plan", source, "--out", str(out), *flags]) == 1
    assert "no way in is left for core" in capsys.readouterr().out
    stored = json.loads((out / "plan.json").read_text())
    assert (stored["status"], stored["steps"]) == ("no_plan", [])
    assert "core" in stored["blocked"]["parts"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--base", "seet"], "Did you mean 'seat'"),
        (["--up", "0", "0", "0"], "up must be a direction"),
        (["--tolerance", "-1"], "tolerance"),
        (["--tolerance", "5000"], "tolerance is larger"),
        (["--time-limit", "nan"], "time limit"),
    ],
)
def test_bad_options_exit_with_2_and_write_nothing(flags, cause, tmp_path, capsys):
    assert main(["plan", "example:stool", "--out", str(tmp_path / "plan"), *flags]) == 2
    assert cause in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


def test_cancelling_mid_search_writes_nothing(tmp_path):
    cancel = threading.Event()
    with pytest.raises(zap.Cancelled):
        zap.plan(
            "example:stool", out=tmp_path / "plan", cancel=cancel, observer=lambda _: cancel.set()
        )
    assert list(tmp_path.iterdir()) == []


def test_bench_counts_every_case_and_survives_a_bad_one(tmp_path, capsys):
    write(tmp_path / "stack", STACK)
    write(tmp_path / "sealed", SEALED)
    entries = [
        {"name": name, "units": "m", "parts": 2, "category": category}
        for name, category in (("stack", "toy"), ("sealed", "toy"), ("absent", "other"))
    ]
    (tmp_path / "manifest.json").write_text(json.dumps(entries))
    assert main(["bench", str(tmp_path), "--check"]) == 0
    printed = capsys.readouterr().out
    assert "| toy | 1/2 (50%)" in printed
    assert "| all | 1/3 (33%)" in printed
    assert "bad input" in printed
