import errno
import json
import os
import shutil
import signal
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh

from zap.assembly.assumption import Assumption
from zap.assembly.folder import read_plan, require_writable, write_plan
from zap.assembly.model import Assembly, Mesh, Part
from zap.assembly.plan import Attempt, Effort, Interference, Plan, Rejection, Step
from zap.assembly.pose import IDENTITY, Pose
from zap.assembly.read import read_assembly
from zap.errors import InputError
from zap.report.page import render_report

BOX = trimesh.creation.box((0.02, 0.03, 0.04))


def make_plan(names=("base", "lid"), scale=1.0, shift=0.0):
    mesh = Mesh(np.array(BOX.vertices) * scale + shift, np.array(BOX.faces))
    parts = tuple(
        Part(name, mesh, Pose(0, 0, 0.04 * i, 0, 0, 0.6, 0.8), (1, 0.5, 0), 2700, ("sub",))
        for i, name in enumerate(names)
    )
    a, b = names[:2]
    step = Step(b, a, (Pose(z=0.1), IDENTITY), (0, 0, 1), np.float64(-0.02), (b,), "Why.")
    rejection = Rejection("path", b, (a,), "Blocked.", (1, 2, 3), step.path)
    return Plan(
        Assembly("kit", parts, "a goal", (0, 0, 1), a, 0.3, ((a, b),), ((a, b, 0.001),)),
        "planned",
        1e-5,
        1e-4,
        "stable",
        (step,),
        (Interference((a, b), 0.001, (0, 0, 0)),),
        attempts=(Attempt(None, b, step.stance, rejection), Attempt(0, b, step.stance, None, 0)),
        notes=("A note.",),
        effort=Effort(0.1, 2, 3),
    )


def without_meshes(plan):
    parts = tuple(replace(part, mesh=None) for part in plan.assembly.parts)
    return replace(plan, assembly=replace(plan.assembly, parts=parts))


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def edit(folder, change):
    document = json.loads((folder / "plan.json").read_text())
    (folder / "plan.json").write_text(json.dumps(change(document) or document))


@pytest.fixture
def out(tmp_path):
    write_plan(make_plan(), tmp_path / "out", {"report.html": b"old", "pictures/a.png": b"a"})
    return tmp_path / "out"


def test_everything_round_trips_after_a_move(out):
    plan = read_plan(out.rename(out.with_name("moved")))
    assert without_meshes(plan) == without_meshes(make_plan())
    first, second = plan.assembly.parts
    assert first.mesh is second.mesh
    assert np.allclose(first.mesh.vertices[first.mesh.faces], BOX.triangles, atol=1e-8)
    assert len(first.mesh.vertices) == 8


def test_parts_far_from_the_origin_keep_their_precision(tmp_path):
    plan = make_plan(shift=5000.0)
    write_plan(plan, tmp_path)
    wanted = plan.assembly.parts[1].placed
    ours = read_plan(tmp_path).assembly.parts[1].placed
    entry = json.loads((tmp_path / "plan.json").read_text())["parts"][1]
    theirs = Pose(*entry["pose"]).apply(trimesh.load(tmp_path / entry["mesh"]).triangles)
    for triangles in (ours.vertices[ours.faces], theirs):
        assert np.abs(triangles - wanted.vertices[wanted.faces]).max() < 1e-8


def test_reads_a_folder_with_only_the_contract_fields(out):
    def strip(document):
        keys = ("format", "version", "status", "level", "tolerance", "contact_gap", "steps")
        parts = [{key: part[key] for key in ("name", "mesh", "pose")} for part in document["parts"]]
        return {key: document[key] for key in keys} | {"parts": parts, "theirs": 1}

    edit(out, strip)
    assert read_plan(out).steps == make_plan().steps


def test_any_name_gives_a_safe_file_of_its_own(tmp_path):
    names = ("../x", "Leg", "leg", "脚", "a/b\\c\0", "CON", "n" * 999)
    parts = tuple(
        replace(make_plan(scale=i + 1.0).assembly.parts[0], name=name)
        for i, name in enumerate(names)
    )
    write_plan(Plan(Assembly("kit", parts), "out_of_budget", 1e-5, 1e-4), tmp_path)
    assert len({path.name.lower() for path in (tmp_path / "meshes").iterdir()}) == len(names)
    assert read_plan(tmp_path).assembly.names == names


def test_replacing_keeps_the_users_files_and_drops_the_old_plans(out):
    (out / "notes.txt").write_text("mine")
    (out / "meshes" / "mine.stl").write_text("mine")
    write_plan(make_plan(scale=2.0), out, {"report.html": b"new"})
    listed = json.loads((out / "plan.json").read_text())["files"]
    shutil.rmtree(out / "previous")
    assert set(contents(out)) == {*listed, "plan.json", "notes.txt", "meshes/mine.stl"}
    assert not (out / "pictures").exists()
    with pytest.raises(InputError, match=r"notes\.txt"):
        write_plan(make_plan(), out, {"notes.txt": b"ours"})
    assert (out / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("name", ["thesis.txt", "plan.json"])
def test_refuses_a_folder_that_is_not_a_plan(tmp_path, name):
    (tmp_path / name).write_text("{}")
    for attempt in (require_writable, lambda folder: write_plan(make_plan(), folder)):
        with pytest.raises(InputError, match="not a plan"):
            attempt(tmp_path)
        with pytest.raises(InputError, match="not a folder"):
            attempt(tmp_path / name / "out")
    assert contents(tmp_path) == {name: b"{}"}


def in_child(work):
    """Run `work` in a fork, and return its wait status."""
    if not (child := os.fork()):
        try:
            work()
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitpid(child, 0)[1]


def test_refuses_a_read_only_folder(out):
    def work():
        os.chdir(out)
        if os.geteuid() == 0:
            os.setuid(65534)  # root may write anywhere
        with pytest.raises(InputError, match="read-only"):
            require_writable(Path())

    out.chmod(0o555)
    assert in_child(work) == 0
    out.chmod(0o755)


def fail_at(monkeypatch, method, count, failure):
    original, calls = getattr(Path, method), iter(range(99))
    monkeypatch.setattr(
        Path, method, lambda *args: failure() if next(calls) == count else original(*args)
    )


def throw(error):
    raise error


@pytest.mark.parametrize("target", ["out", "new"])
@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_failed_write_changes_nothing(out, monkeypatch, target, error):
    before = contents(out.parent)
    fail_at(monkeypatch, "write_bytes", 2, lambda: throw(error))
    with pytest.raises((InputError, KeyboardInterrupt)):
        write_plan(make_plan(scale=2.0), out.with_name(target), {"report.html": b"new"})
    assert contents(out.parent) == before
    assert list(out.parent.iterdir()) == [out]


def test_ctrl_c_among_the_renames_finishes_them(out, monkeypatch):
    fail_at(monkeypatch, "replace", 2, lambda: throw(KeyboardInterrupt()))
    with pytest.raises(KeyboardInterrupt):
        write_plan(make_plan(("x", "y")), out, {"report.html": b"new"})
    assert read_plan(out).assembly.names == ("x", "y")
    assert (out / "report.html").read_bytes() == b"new"


@pytest.mark.parametrize("moment", [("write_bytes", 1), ("replace", 0), ("replace", 1)])
def test_a_kill_leaves_the_earlier_plan(out, monkeypatch, moment):
    def work():
        fail_at(monkeypatch, *moment, lambda: os.kill(os.getpid(), signal.SIGKILL))
        write_plan(make_plan(scale=2.0), out, {"report.html": b"new"})

    before = contents(out)
    assert os.WIFSIGNALED(in_child(work))
    assert before.items() <= contents(out).items()
    write_plan(make_plan(), out, {"report.html": b"old", "pictures/a.png": b"a"})
    shutil.rmtree(out / "previous")
    assert contents(out) == before


@pytest.mark.parametrize("how", ["relative", "absolute", "link"])
def test_a_plan_cannot_point_outside_itself(out, how):
    outside = out.parent / "outside.stl"
    BOX.export(outside)
    (out / "link.stl").symlink_to(outside)
    path = {"relative": "../outside.stl", "absolute": str(outside), "link": "link.stl"}[how]
    edit(out, lambda plan: plan["parts"][0].update(mesh=path) or plan["files"].append(path))
    with pytest.raises(InputError, match="outside the plan folder"):
        read_plan(out)
    write_plan(make_plan(), out)
    assert outside.exists()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda out: (out / "plan.json").unlink(), "No such file"),
        (lambda out: (out / "plan.json").write_text('{"format": "zap'), "truncated"),
        (lambda out: edit(out, lambda plan: plan.update(version=3)), "version"),
        (lambda out: edit(out, lambda plan: plan["steps"][0].update(up=1)), r"steps\[0\].up"),
        (lambda out: edit(out, lambda plan: plan["parts"][0].update(pose=[0] * 7)), "quaternion"),
        (lambda out: next(out.glob("meshes/*")).unlink(), "missing"),
        (lambda out: os.truncate(next(out.glob("meshes/*")), 100), "STL"),
    ],
)
def test_damage_is_named(out, damage, message):
    damage(out)
    with pytest.raises(InputError, match=message):
        read_plan(out)


def test_a_version_1_plan_keeps_its_version_and_a_new_one_has_2(out, tmp_path):
    write_plan(read_plan(Path(__file__).parents[1] / "fixtures/plan-v1"), tmp_path / "again")
    assert (read_plan(tmp_path / "again").version, read_plan(out).version) == (1, 2)


def test_an_assumption_has_only_the_values_that_it_was_given(tmp_path):
    joint = Assumption("joint", ("base", "lid"), "Glued.")
    write_plan(replace(make_plan(), assumptions=(joint,)), tmp_path)
    [saved] = json.loads((tmp_path / "plan.json").read_text())["assumptions"]
    assert set(saved) == {"kind", "parts", "reason", "accepted", "by"}
    assert read_plan(tmp_path).assumptions == (joint,)


def test_the_source_is_saved_relative_to_the_folder_and_not_in_the_report(tmp_path):
    cad, out = tmp_path / "private cad", tmp_path / "out"
    cad.mkdir()
    BOX.export(cad / "a.stl")
    BOX.copy().apply_translation((0, 0, 0.04)).export(cad / "b.stl")
    (cad / "assembly.yaml").write_text("units: m")
    plan = replace(make_plan(("a", "b")), assembly=read_assembly(cad))
    write_plan(plan, out)
    saved = json.loads((out / "plan.json").read_text())
    assert saved["source"] == "../private cad"
    assert saved["settings"] == "../private cad/assembly.yaml"
    assert read_plan(out).assembly.source == str(cad)
    write_plan(make_plan(), out)
    assert read_plan(out / "previous").assembly.source == str(cad)
    assert "private cad/" not in render_report(plan)
    assert str(tmp_path) not in render_report(plan) + json.dumps(saved)


def test_a_source_whose_path_is_not_unicode_does_not_cost_the_plan(tmp_path):
    plan = make_plan()
    source = os.fsdecode(b"/Zeichnungen f\xfcr Kunden/kit.step")
    write_plan(replace(plan, assembly=replace(plan.assembly, source=source)), tmp_path)
    assert read_plan(tmp_path).assembly.source is None
