"""`zap accept`: the plan is updated in place, and the source's settings remember."""

import os
import shutil

import pytest
import trimesh
from hand_plans import box, rod

import zap
from zap import InputError, Options
from zap.assembly.assumption import alike
from zap.cli.main import main

SETTINGS = (
    "# Größe\r\nunits: mm   # as exported\r\nfriction: 5e-1\r\nbase: 'plate'\r\n# The end\r\n"
)


def export(source, name, solid):
    mesh = solid.to_mesh()
    trimesh.Trimesh(mesh.vert_properties, mesh.tri_verts).export(source / f"{name}.stl")


@pytest.fixture(scope="module")
def planned(tmp_path_factory):
    """Two pins stand where their holes were forgotten, and a cap is drawn twice."""
    root = tmp_path_factory.mktemp("accept")
    (source := root / "cad").mkdir()
    export(source, "plate", box((-30, -20, 0), (30, 20, 10)))
    for number, x in enumerate((-20, 20), 1):
        export(source, f"peg {number}", rod(3, 6, 25, at=(x, 0)))
        export(source, f"cap {number}", box((-5, -5, 10), (5, 5, 15)))
    (source / "assembly.yaml").write_bytes(SETTINGS.encode())
    assert zap.plan(source, out=root / "plan").status == "conditional"
    return root


@pytest.fixture
def folders(planned, tmp_path):
    shutil.copytree(planned, tmp_path / "copy")
    return tmp_path / "copy" / "cad", tmp_path / "copy" / "plan"


def group(plan, kind):
    return next(each for each in alike(plan) if each.kind == kind)


def test_one_number_accepts_all_that_are_alike(folders, capsys):
    source, out = folders
    before = zap.read_plan(out)
    clashes, omitted = group(before, "clash"), group(before, "omit")
    assert len(clashes.members) == 2
    assert main(["accept", str(out), str(clashes.number)]) == 0
    assert f"still conditional on {omitted.number}." in capsys.readouterr().out
    for plan in (zap.read_plan(out), zap.plan(source)):
        assert plan.status == "conditional"
        assert group(plan, "clash").accepted and not group(plan, "omit").accepted


def test_all_are_accepted_in_place_and_the_next_run_remembers(folders):
    source, out = folders
    before, report = zap.read_plan(out), (out / "report.html").read_text()
    zap.accept(out, [1])
    result, after = zap.accept(out), zap.read_plan(out)
    assert (after.status, after.steps) == ("planned", before.steps) and zap.check_plan(after).ok
    assert (out / "report.html").read_text() != report and not (out / "previous").exists()
    text = result.settings.read_bytes().decode()
    assert text.startswith(SETTINGS + "accepted:\r\n  - {kind: ") and text.count("kind:") == 3
    depth = text.partition("depth: ")[2].partition(",")[0]
    assert f"{depth} mm" in group(after, "clash").deepest.reason
    assert zap.plan(source).status == "planned"
    zap.accept(out)
    assert result.settings.read_bytes().decode() == text


def test_an_acceptance_lapses_with_its_own_parts_and_is_then_replaced(folders):
    source, out = folders
    zap.accept(out)
    export(source, "peg 2", rod(3, 6, 25, at=(20, 1)))
    plan = zap.plan(source, out=out)
    (waiting,) = [each for each in plan.assumptions if not each.accepted]
    assert "peg 2" in waiting.parts and plan.status == "conditional"
    assert any("lapsed, because the parts' geometry has changed" in note for note in plan.notes)
    assert zap.accept(out).settings.read_text().count("kind:") == 3
    assert zap.plan(source).status == "planned"


@pytest.mark.parametrize("fate", ["missing", "changed", "read-only"])
def test_only_the_source_that_was_planned_is_written(folders, fate, capsys, monkeypatch):
    source, out = folders
    if fate == "missing":
        source = source.rename(source.with_name("moved"))
    elif fate == "changed":
        export(source, "plate", box((-30, -20, 0), (30, 20, 10.01)))
    else:  # a mode would not stop root
        monkeypatch.setattr(os, "access", lambda path, _: not str(path).endswith(".yaml"))
    assert main(["accept", str(out)]) == 0
    assert zap.read_plan(out).status == "planned"
    assert (source / "assembly.yaml").read_bytes() == SETTINGS.encode()
    assert "accepted:\n  - {kind: " in capsys.readouterr().out


@pytest.mark.parametrize("text", [None, "# units: mm", "accepted:\n", "accepted: []  # none\n"])
def test_a_run_with_its_own_units_and_bare_settings(folders, text):
    source, out = folders
    file = source / "assembly.yaml"
    file.unlink() if text is None else file.write_text(text)
    assert zap.plan(source, Options(units="mm"), out=out).status == "conditional"
    assert zap.accept(out).settings == file
    assert "".join((text or "").partition("#")[1:]) in file.read_text()
    assert zap.plan(source, Options(units="mm")).status == "planned"


def test_accepting_for_one_run_saves_nothing(folders):
    source, _ = folders
    assert zap.plan(source, Options(accept=True)).status == "planned"
    assert (source / "assembly.yaml").read_bytes() == SETTINGS.encode()


def test_a_wrong_number_changes_nothing(folders):
    with pytest.raises(InputError, match="no assumption 3; they are numbered from 1 to 2"):
        zap.accept(folders[1], [1, 3])
    assert not any(each.accepted for each in zap.read_plan(folders[1]).assumptions)


def test_the_turntable_needs_only_its_bearing_to_be_bought(tmp_path):
    (bought,) = zap.plan("example:turntable", out=tmp_path / "plan").assumptions
    assert (bought.kind, len(bought.parts)) == ("bought", 9)
    result = zap.accept(tmp_path / "plan")
    assert (result.plan.status, result.plan.level, result.settings) == ("planned", "stable", None)
    (tmp_path / "a.yaml").write_text(result.lines)
    again = zap.plan("example:turntable", Options(settings=str(tmp_path / "a.yaml")))
    assert again.status == "planned"
