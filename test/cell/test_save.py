"""Saving changes the measured numbers, and keeps the user's comments and other values."""

import json
from dataclasses import asdict, replace
from pathlib import Path

import pytest
import yaml

from zap.assembly.pose import Pose
from zap.cell.load import DEFAULT_CELL, load_cell
from zap.cell.model import Calibration, Measured
from zap.cell.save import save_cell
from zap.errors import InputError

TEXT = DEFAULT_CELL.read_text().replace('serial: ""', "serial: 012345", 1) + "# Größe\n"
LENS = "{width: 1280, height: 720, fx: 920, fy: 920, cx: 639.5, cy: 359.5}"
RECORD = Measured("2030-01-02", 0.00004, "calib_1")


def measured(cell):
    cameras = tuple(
        replace(c, pose=c.pose._replace(z=0.5), intrinsics=replace(c.intrinsics, fx=911.5 + n))
        for n, c in enumerate(cell.cameras)
    )
    fixture = replace(cell.fixture, pose=Pose(0.5, -0.25, 0.012))
    return replace(cell, cameras=cameras, fixture=fixture, calibration=Calibration(RECORD))


def saved(file):
    old = load_cell(file)
    backup = save_cell(file, old, measured(old), file)
    assert load_cell(file) == measured(old)
    return backup


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_comments_layout_and_encoding_stay(tmp_path, encoding, newline):
    file, content = tmp_path / "cell.yaml", TEXT.replace("\n", newline).encode(encoding)
    file.write_bytes(content)
    assert saved(file).read_bytes() == content
    lines = file.read_bytes().decode(encoding).split(newline)
    for old, new in zip(TEXT.splitlines(), lines, strict=False):
        measures = old.strip().startswith(("pose:", "intrinsics:"))
        assert new.partition("#")[2] == old.partition("#")[2] if measures else new == old
    assert lines[len(TEXT.splitlines())] == "calibration:"


@pytest.mark.parametrize(
    "text",
    [
        TEXT.replace(LENS, "*d435").replace("*d435", f"&d435 {LENS}", 1),
        TEXT.replace(f"    intrinsics: {LENS}", "    <<: *lens").replace(
            "<<: *lens", f"<<: &lens {{intrinsics: {LENS}}}", 1
        ),
        yaml.safe_dump(yaml.safe_load(DEFAULT_CELL.read_text())),
        TEXT.replace("[0.48, -0.26, 0.01, 0, 0, 0, 1]", "[0.48, -0.26, 0.01]"),
        f"---\n{TEXT}calibration:\n...\n",
        TEXT + "calibration:\n  cameras:",
        TEXT.rstrip(),
    ],
    ids=["alias", "merge", "block", "short", "document", "empty", "no newline"],
)
def test_any_way_of_writing_yaml_takes_the_values(tmp_path, text):
    (tmp_path / "cell.yaml").write_text(text)
    saved(tmp_path / "cell.yaml")


def test_a_record_can_be_taken_back_and_the_arms_own_numbers_stay_as_written(tmp_path):
    file = tmp_path / "cell.yaml"
    kinematics = Path(__file__).with_name("ur5e_calibration.yaml").read_text()
    file.write_text(TEXT + kinematics)
    saved(file)
    old = load_cell(file)
    save_cell(file, old, replace(old, calibration=Calibration(None, RECORD)), file)
    assert load_cell(file).calibration == Calibration(None, RECORD)
    assert kinematics in file.read_text()


def test_json_stays_json(tmp_path):
    (tmp_path / "cell.json").write_text(json.dumps(asdict(load_cell()), indent=2))
    saved(tmp_path / "cell.json")


def test_a_link_its_permissions_earlier_copies_and_edits_meanwhile_all_stay(tmp_path):
    file, link, old = tmp_path / "cell.yaml", tmp_path / "link.yaml", load_cell()
    file.write_text(TEXT.replace("ttyUSB0", "ttyUSB7"))
    file.chmod(0o640)
    link.symlink_to(file)
    (tmp_path / "cell.before-1.yaml").write_text("earlier")
    assert save_cell(link, old, measured(old), link).name == "cell.before-2.yaml"
    assert link.is_symlink() and file.stat().st_mode & 0o777 == 0o640
    assert load_cell(link).gripper.port == "/dev/ttyUSB7"
    assert load_cell(link).fixture == measured(old).fixture


def test_a_value_that_is_tied_to_another_is_not_written_but_is_not_lost(tmp_path):
    text = TEXT.replace("pose: [0.48, -0.26", "pose: &plate [0.48, -0.26")
    text += "obstacles: [{name: clamp, pose: *plate, size: [0.01, 0.01, 0.01]}]\n"
    (tmp_path / "cell.yaml").write_text(text)
    with pytest.raises(InputError, match=r"fixture\.pose: \[0\.5, -0\.25"):
        saved(tmp_path / "cell.yaml")
    assert [path.read_text() for path in tmp_path.iterdir()] == [text]
