"""A new answer loses neither the plan that it displaces, nor its kit, nor a build's progress."""

import errno
import os
import shutil
import signal
from dataclasses import replace
from pathlib import Path

import pytest
from hand_plans import lidded_box

from zap.assembly.folder import read_plan, require_writable, write_plan
from zap.errors import InputError
from zap.robot.execution.progress import load_progress, save_progress

NO_STEPS = replace(lidded_box(), status="out_of_budget", level=None, steps=())
BELONGINGS = ("progress.json", "kit/kit.csv")


def plan_called(name):
    plan = lidded_box()
    return replace(plan, assembly=replace(plan.assembly, name=name))


def name_in(folder):
    return read_plan(folder).assembly.name


@pytest.fixture
def out(tmp_path):
    """Plan `a`, with its kit printed and one step built."""
    folder = tmp_path / "out"
    assert write_plan(plan_called("a"), folder, {"report.html": b"a"}) == ()
    save_progress(folder / "progress.json", plan_called("a"), 1)
    (folder / "kit").mkdir()
    (folder / "kit/kit.csv").write_text("a")
    (folder / "notes.txt").write_text("mine")
    return folder


def assert_whole(folder):
    assert load_progress(folder / "progress.json", read_plan(folder)) == 1
    assert [(folder / name).read_text() for name in ("report.html", "kit/kit.csv")] == ["a", "a"]


@pytest.mark.parametrize("answer", [NO_STEPS, plan_called("a"), plan_called("b")])
def test_the_displaced_plan_opens_in_previous_with_its_kit_and_progress(out, answer):
    [note] = write_plan(answer, out, {"report.html": b"new"})
    assert f"{out / 'previous'}, with its progress.json and kit" in note
    assert read_plan(out).status == answer.status
    assert_whole(out / "previous")
    left = {path.name for path in out.iterdir()}
    assert left == {"plan.json", "meshes", "report.html", "notes.txt", "previous"}


def test_answers_with_no_steps_never_displace_a_plan_from_previous(out):
    for _ in range(3):
        [note] = write_plan(NO_STEPS, out)
        assert str(out / "previous") in note
    assert_whole(out / "previous")


def test_an_older_plan_goes_only_for_one_with_steps_and_never_with_its_progress(out):
    write_plan(plan_called("b"), out)
    assert str(out / "previous-1") in write_plan(plan_called("c"), out)[1]
    write_plan(plan_called("d"), out)
    write_plan(NO_STEPS, out)
    kept = {path.name: name_in(path) for path in out.glob("previous*")}
    assert kept == {"previous": "d", "previous-2": "c", "previous-1": "a"}
    assert_whole(out / "previous-1")


def test_the_users_own_folders_and_files_are_safe(tmp_path):
    write_plan(plan_called("a"), tmp_path)
    for name in ("kit", "previous"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "mine.stl").write_text("mine")
    with pytest.raises(InputError, match="previous: in the way"):
        require_writable(tmp_path)
    shutil.rmtree(tmp_path / "previous")
    write_plan(plan_called("b"), tmp_path)
    (tmp_path / "previous/mine.stl").write_text("mine")
    write_plan(plan_called("c"), tmp_path)
    assert {path.parent.name for path in tmp_path.rglob("mine.stl")} == {"kit", "previous-1"}


def test_a_version_1_folder_is_kept_as_version_1(tmp_path):
    out = shutil.copytree(Path(__file__).parents[1] / "fixtures/plan-v1", tmp_path / "out")
    before = read_plan(out)
    write_plan(NO_STEPS, out)
    kept = read_plan(out / "previous")
    assert (kept.version, kept.steps, read_plan(out).version) == (1, before.steps, 2)
    assert (out / "previous/dossiers.json").exists()


def test_a_full_disk_while_copying_changes_nothing(out, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left")

    before = sorted(out.rglob("*"))
    monkeypatch.setattr(shutil, "copyfile", full)
    with pytest.raises(InputError, match="No space"):
        write_plan(NO_STEPS, out)
    assert sorted(out.rglob("*")) == before
    assert_whole(out)


@pytest.mark.parametrize("sent", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.parametrize("rename", range(8))
def test_a_signal_after_any_rename_loses_nothing(out, monkeypatch, rename, sent):
    write_plan(plan_called("older"), out / "previous")
    original, calls = Path.replace, iter(range(99))

    def signalling(*paths):
        original(*paths)
        if next(calls) == rename:
            signal.raise_signal(sent)

    if not (child := os.fork()):
        try:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            monkeypatch.setattr(Path, "replace", signalling)
            write_plan(NO_STEPS, out)
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    if read_plan(out).steps:
        assert sent == signal.SIGKILL
    else:
        assert_whole(out / "previous")
    write_plan(NO_STEPS, out)
    assert {name_in(path) for path in out.glob("previous*")} == {"a", "older"}
    for name in BELONGINGS:
        assert [name_in(path) for path in out.glob("previous*") if (path / name).exists()] == ["a"]
