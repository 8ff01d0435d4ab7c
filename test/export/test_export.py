import csv
import io
import json
import struct
import subprocess
import sys
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import trimesh
from hand_plans import lidded_box
from manual_plans import MARKUP, PLANS, bolted, described, hooked, stacked
from pypdf import PdfReader

import zap
from zap.assembly.estimate import step_seconds
from zap.assembly.folder import write_plan
from zap.assembly.pose import Pose
from zap.cell.load import cell_from
from zap.cli.main import main
from zap.export import exported
from zap.robot.execution.timing import JOINT_SPEED
from zap.robot.kinematics import JOINTS, Kinematics

VALIDATOR = Path(sys.prefix) / "node/node_modules/gltf-validator"
VALIDATE = """require(process.argv[1]).validateBytes(new Uint8Array(require("fs").readFileSync(0)))
    .then(report => console.log(JSON.stringify(report.issues)))"""


@pytest.mark.skipif(not VALIDATOR.exists(), reason="`make test` installs the validator, with npm")
@pytest.mark.parametrize("name", PLANS)
def test_khronos_finds_nothing_wrong_with_the_glb(name):
    content = exported(PLANS[name](), "glb")
    issues = subprocess.check_output(["node", "-e", VALIDATE, VALIDATOR], input=content)
    assert json.loads(issues)["messages"] == []


def keys(content, name, path):
    """The times and values with which a node is animated."""
    (length,) = struct.unpack_from("<I", content, 12)
    file, data = json.loads(content[20 : 20 + length]), content[28 + length :]
    [film], node = file["animations"], [each["name"] for each in file["nodes"]].index(name)
    [channel] = [
        each for each in film["channels"] if each["target"] == {"node": node, "path": path}
    ]
    for end in ("input", "output"):
        accessor = file["accessors"][film["samplers"][channel["sampler"]][end]]
        view = file["bufferViews"][accessor["bufferView"]]
        values = np.frombuffer(data, "<f4", view["byteLength"] // 4, view["byteOffset"])
        yield values.reshape(accessor["count"], -1)


def test_the_glb_is_the_product_and_plays_its_paths():
    content = exported(hooked(), "glb")
    scene = trimesh.load(io.BytesIO(content), "glb")
    assert np.allclose(scene.extents, (0.08, 0.06, 0.04), atol=1e-6)  # y is up
    times, places = keys(content, "bead", "translation")
    assert np.allclose(places - places[-1], [(-0.04, 0, 0.07), (-0.04, 0, 0), (0, 0, 0)], atol=1e-6)
    shown, scales = keys(content, "plug", "scale")
    assert scales[:, 0].tolist() == [0, 1] and shown[1] > times[-1]


def test_the_glb_turns_the_work_and_sets_it_aside():
    content = exported(stacked(), "glb")
    _, turns = keys(content, "by hand", "rotation")
    assert np.allclose(Pose(0, 0, 0, *turns[0]).rotation @ (0, 0, 1), (0, 1, 0), atol=1e-6)
    assert np.allclose(Pose(0, 0, 0, *turns[-1]).rotation @ (1, 0, 0), (0, 1, 0), atol=1e-6)
    assert list(keys(content, "a", "scale"))[1][:, 0].tolist() == [1, 0, 1]


def rows(plan):
    return list(csv.DictReader(io.StringIO(exported(plan, "csv").decode("utf-8-sig"), newline="")))


def test_the_csv_has_the_operations_the_parts_and_the_tools():
    table = rows(bolted())
    kinds = ["clamp", "operation", "operation", "turn", "operation", *["part"] * 4, "tool"]
    assert [row["row"] for row in table] == kinds
    nuts = [table[4][key] for key in ("step", "part", "quantity", "tool", "torque_nm")]
    assert nuts == ["5", "M4 nut", "4", "7 mm socket", "2.5"]
    assert sum(float(row["seconds"] or 0) for row in table) == sum(step_seconds(bolted()))
    assert sum(int(row["quantity"]) for row in table if row["row"] == "part") == 10


@pytest.mark.parametrize("label", ["=1+1", "@SUM(A1)", "-x", "+x", "007", "1-2", "1e5", "MAR1"])
def test_names_stay_text_in_a_spreadsheet(label):
    table = rows(described(lidded_box(), cube={"label": label}, lid={"label": 'M3, "脚"\n2'}))
    assert [row["part"] for row in table[1:3]] == [f"'{label}", 'M3, "脚"\n2']


def test_the_pdf_has_a_page_for_each_step(tmp_path, capsys):
    plan = described(bolted(), beam={"label": f"Балка {MARKUP}", "note": "long " * 2000})
    write_plan(plan, tmp_path / "plan")
    out = tmp_path / "new/manual.pdf"
    assert main(["export", str(tmp_path / "plan"), "--to", "pdf", "--out", str(out)]) == 0
    assert str(out) in capsys.readouterr().out
    front, *pages = PdfReader(out).pages
    assert all(words in front.extract_text() for words in ("No. 007", "7 mm socket", "Балка"))
    assert len(pages) == 5
    assert "onerror=" in pages[0].extract_text()
    assert "Turn the work upside down" in pages[3].extract_text()
    large = max((each.image for each in pages[4].images), key=lambda image: image.width)
    red, _, blue = np.asarray(large).astype(int).transpose(2, 0, 1)
    assert (red > blue + 80).sum() > 200  # the nuts


def test_an_export_never_replaces_the_plan_and_says_what_is_wrong(tmp_path):
    source = tmp_path / "product.glb"
    source.write_text("CAD")
    plan = lidded_box()
    plan = replace(plan, assembly=replace(plan.assembly, source=str(source)))
    write_plan(plan, tmp_path / "plan")
    for answer, to, out, cause in [
        (plan, "glb", source, "belongs to a plan"),
        (plan, "csv", tmp_path / "plan/plan.json", "belongs to a plan"),
        (plan, "csv", tmp_path, "a folder"),
        (plan, "csv", source / "table.csv", "cannot write"),
        (plan, "doc", tmp_path / "out", "glb, csv, pdf and trajectories"),
        (plan, "trajectories", tmp_path / "out", "not robot-ready"),
        (replace(plan, status="no_plan", steps=()), "pdf", tmp_path / "out", "no steps"),
    ]:
        with pytest.raises(zap.InputError, match=cause):
            zap.export_plan(answer, to, out)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["plan", "product.glb"]
    assert source.read_text() == "CAD"


def test_the_trajectories_take_each_part_from_the_layout_to_its_place():
    plan = zap.plan("example:stool", zap.Options(robot=True))
    document = json.loads(exported(plan, "trajectories"))
    assert document["warning"].startswith("Not for running unguarded.")
    assert [each["part"] for each in document["steps"]] == [step.part for step in plan.steps]
    layout = {each["part"]: Pose(*each["pose"]) for each in document["layout"]}
    kinematics = Kinematics(cell_from(plan.cell))
    joints = kinematics.park
    for step in document["steps"]:
        tools = {}
        for motion in step["motions"]:
            if "gripper" in motion:
                tools[motion["name"]] = kinematics.tool(joints)
                continue
            assert motion["trajectory"]["joint_names"] == list(JOINTS)
            points = motion["trajectory"]["points"]
            assert np.allclose(points[0]["positions"], joints, atol=1e-3)
            assert np.abs([point["velocities"] for point in points]).max() < 1.05 * JOINT_SPEED
            assert all(a < b for a, b in pairwise([*p["time_from_start"].values()] for p in points))
            joints = np.array(points[-1]["positions"])
        carried = tools["release"] @ np.linalg.inv(tools["grasp"]) @ layout[step["part"]].matrix
        assert np.allclose(carried, plan.placement.matrix, atol=1e-3)
    assert np.allclose(joints, kinematics.park, atol=1e-3)
