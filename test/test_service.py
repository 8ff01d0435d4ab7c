"""`zap service` and `zap report`, as a user runs them."""

import json

import pytest
import trimesh
from hardware import screw
from shapes import box, rod

import zap
from zap.assembly.folder import write_plan
from zap.cli.main import main


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    """A battery and a fuse in two bays. Each has a screwed lid, and a label lies on the first."""
    case = box(0, 140, 0, 60, 0, 25) - box(20, 50, 10, 50, 5, 26) - box(90, 120, 10, 50, 5, 26)
    solids = {"battery": box(22, 48, 12, 48, 5, 20), "fuse": box(100, 110, 20, 40, 5, 12)}
    for lid, x in enumerate((0, 70)):
        solids[f"lid{lid}"] = box(x + 2, x + 68, 0, 60, 25, 28)
        for side, at in zip("ab", (x + 10, x + 60), strict=True):
            case -= rod(1.7, 12, 26).translate((at, 30, 0))
            solids[f"lid{lid}"] -= rod(2.2, 24, 29).translate((at, 30, 0))
            solids[f"screw{lid}{side}"] = screw(4, 12).translate((at, 30, 28))
    solids |= {"case": case, "label": box(25, 45, 20, 40, 28, 29)}
    folder = tmp_path_factory.mktemp("kit")
    for name, solid in solids.items():
        mesh = solid.to_mesh64()
        trimesh.Trimesh(mesh.vert_properties[:, :3], mesh.tri_verts).export(folder / f"{name}.stl")
    (folder / "assembly.yaml").write_text(
        "units: mm\nbefore: [[lid1, battery]]\nright_after: [[kind:screw, 'lid*']]\nlast: label\n"
    )
    return folder


def test_service_takes_off_only_what_is_in_the_way(kit, tmp_path):
    assert main(["service", str(kit), "battery", "--out", str(tmp_path)]) == 0
    plan = zap.read_plan(tmp_path)
    assert sorted(plan.removal[:3]) == ["label", "screw0a", "screw0b"]
    assert plan.removal[3:] == ("lid0", "battery")
    assert plan.removal == tuple(step.part for step in reversed(plan.steps))
    assert set(plan.assembly.done) == set(plan.assembly.names) - set(plan.removal)
    assert main(["check", str(tmp_path)]) == 0


def test_service_of_a_part_that_is_free(kit):
    assert zap.service(kit, "screw1a").removal == ("screw1a",)


def test_of_two_ways_that_are_as_short_the_one_with_smaller_parts_is_taken():
    plan = zap.service("example:stool", "leg_1")
    assert (plan.status, plan.removal) == ("planned", ("foot_ring", "leg_1"))


def test_service_wants_one_part(kit):
    with pytest.raises(zap.InputError, match="name one part to reach"):
        zap.service(kit, "lid*")
    with pytest.raises(zap.InputError, match="Did you mean 'battery'"):
        zap.service(kit, "batery")


@pytest.fixture(scope="module")
def planned(kit):
    return zap.plan(kit)


def test_the_settings_file_steers(planned):
    order = [step.part for step in planned.steps]
    assert [name[:6] for name in order] == [
        *("fuse", "lid1", "screw1", "screw1", "batter", "lid0", "screw0", "screw0", "label")
    ]


def swapped(plan, folder, first, second):
    write_plan(plan, folder, {"report.html": b"old"})
    document = json.loads((folder / "plan.json").read_text())
    steps = document["steps"]
    steps[first], steps[second] = steps[second], steps[first]
    steps[first]["rationale"] = "stale"
    (folder / "plan.json").write_text(json.dumps(document | {"mine": 1}))
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_report_renews_a_plan_that_still_holds(planned, tmp_path):
    swapped(planned, tmp_path, 2, 3)
    assert main(["report", str(tmp_path)]) == 0
    plan = zap.read_plan(tmp_path)
    assert plan.steps[2].rationale == planned.steps[3].rationale
    assert (plan.steps[2].tool.part, plan.steps[2].tool.kind) == (plan.steps[2].part, "hex key")
    assert plan.operations == planned.operations
    assert (tmp_path / "report.html").read_bytes() != b"old"
    assert json.loads((tmp_path / "plan.json").read_text())["mine"] == 1


def test_report_changes_nothing_if_the_plan_is_broken(planned, tmp_path, capsys):
    files = swapped(planned, tmp_path, 0, 1)
    assert main(["report", str(tmp_path)]) == 1
    assert "Fault: step 2" in capsys.readouterr().out
    assert files == {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
