"""`zap plan --loose`, from files to the plan folder."""

import json
import re

import numpy as np
import pytest
from loose_kits import pegboard, write_kit
from model_server import ModelServer
from shapes import assemble, box, rod

import zap
from zap.assembly.read import read_assembly
from zap.cli.main import main
from zap.errors import InputError
from zap.geometry.piled import is_piled
from zap.options import Options

LOOSE = Options(loose=True)


def peg_x(plan):
    """In millimetres. The board is the larger part, so it stays where its file has it."""
    return round(1000 * plan.assembly.part("peg").placed.vertices[:, 0].mean())


def test_a_counted_kit_is_planned_and_written_as_a_source(tmp_path):
    kit = write_kit(tmp_path / "kit", pegboard([20, 65]), "counts: {peg: 2}")
    zap.plan(kit, LOOSE, out=tmp_path / "plan")
    plan = zap.read_plan(tmp_path / "plan")
    assert plan.assembly.names == ("board", "peg~1", "peg~2")
    assert zap.check_plan(plan).ok
    assert (plan.inference.ambiguous, plan.inference.accepted) == (False, False)
    again = read_assembly(tmp_path / "plan" / "assembly.glb")
    for part in plan.assembly.parts:
        centres = (p.placed.vertices.mean(axis=0) for p in (part, again.part(part.name)))
        assert np.allclose(*centres, atol=1e-6)
    with pytest.raises(InputError, match="--loose"):
        zap.plan(kit)


def test_the_user_sees_the_choices_and_accepts_one(tmp_path, capsys):
    kit, out = write_kit(tmp_path / "kit", pegboard([20, 65])), tmp_path / "plan"
    assert main(["plan", str(kit), "--loose", "--out", str(out)]) == 0
    assert "ambiguous" in capsys.readouterr().out
    pictured = r'<img [^>]*src="data:image/png[^>]*><b>Choice (\d)'
    assert re.findall(pictured, (out / "report.html").read_text()) == ["1", "2"]
    first = zap.read_plan(out)
    assert main(["plan", str(kit), "--loose", "--choice", "2", "--out", str(out)]) == 0
    second = zap.read_plan(out)
    assert {peg_x(first), peg_x(second)} == {20, 65}
    assert (first.inference.accepted, second.inference.accepted) == (False, True)
    with pytest.raises(InputError, match="no choice 3"):
        zap.plan(kit, Options(loose=True, choice=3))


@pytest.mark.parametrize("x", [20, 65])
def test_a_pinned_mate_settles_the_doubt(tmp_path, x):
    pin = f"mates: [{{part: peg, to: board, at: [{x}, 15, 15]}}]"
    plan = zap.plan(write_kit(tmp_path / "kit", pegboard([20, 65]), pin), LOOSE)
    assert (peg_x(plan), plan.inference.ambiguous) == (x, False)


def test_a_pin_that_cannot_hold_is_explained(tmp_path):
    settings = "counts: {peg: 2}\nmates: [{part: peg~1, to: peg~2}]"
    plan = zap.plan(write_kit(tmp_path / "kit", pegboard([20, 65]), settings), LOOSE)
    assert (plan.status, plan.blocked.parts) == ("no_plan", ("peg~1", "peg~2"))


def test_plain_boards_give_no_plan(tmp_path):
    kit = write_kit(tmp_path / "kit", {"a": box(0, 90, 0, 50, 0, 8), "b": box(0, 70, 0, 50, 0, 8)})
    zap.plan(kit, LOOSE, out=tmp_path / "plan")
    plan = json.loads((tmp_path / "plan" / "plan.json").read_text())
    assert (plan["status"], plan["blocked"]["kind"]) == ("no_plan", "pose")
    assert not (tmp_path / "plan" / "assembly.glb").exists()


def test_a_pile_suggests_loose_and_nested_parts_do_not(tmp_path):
    pile = {"a": box(0, 90, 0, 50, 0, 8), "b": box(0, 20, 0, 20, 0, 60), "c": rod(9, 0, 30)}
    with pytest.raises(InputError, match="--loose"):
        zap.plan(write_kit(tmp_path / "kit", pile))
    nested = {f"tube{r}": rod(r + 5.3, 0, 30) - rod(r, -1, 31) for r in (5, 10, 15)}
    assert not is_piled(assemble(nested).parts)


@pytest.fixture
def server(monkeypatch, tmp_path):
    with ModelServer() as running:
        for name, value in running.environment.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        yield running


def answering(server, **answers):
    """Answer the questions that have one of these keys, and the others as usual."""
    usual = server.answer

    def answer(request, fault):
        keys = answers.keys() & request.schema["properties"].keys()
        return answers[keys.pop()](request) if keys else usual(request, fault)

    server.answer = answer


@pytest.mark.parametrize(("said", "chosen"), [(2, 2), (7, 1)])
def test_a_model_picks_a_picture_but_accepts_nothing(tmp_path, server, said, chosen):
    answering(
        server, choice=lambda request: {"reason": f"{len(request.images)} seen", "choice": said}
    )
    kit = write_kit(tmp_path / "kit", pegboard([20, 65]))
    plan = zap.plan(kit, Options(loose=True, model="openai:test", goal="a peg"))
    found = plan.inference
    assert (found.chosen, found.ambiguous, found.accepted) == (chosen, True, False)
    assert ("2 seen" if said == chosen else "invented") in " ".join(plan.notes)


@pytest.mark.parametrize("host", ["board", "cap"])
def test_a_model_ranks_mates_by_function(tmp_path, server, host):
    def ranking(request):
        mates = request.data["mates"]
        return {"mates": sorted(mates, key=lambda key: set(mates[key]) != {"peg", host})}

    answering(server, mates=ranking)
    kit = pegboard([20])
    kit["board"] += box(60, 80, 10, 22, 15, 25)
    kit["cap"] = box(55, 95, 0, 40, 15, 45) - box(59.8, 80.2, 9.8, 22.2, 14, 25)
    kit["cap"] -= rod(5.2, 35, 46).translate((85, 30, 0))
    options = Options(loose=True, model="openai:test", images=False)
    plan = zap.plan(write_kit(tmp_path / "kit", kit), options)
    assert (plan.assembly.part("peg").placed.vertices[:, 2].max() > 0.05) == (host == "cap")
