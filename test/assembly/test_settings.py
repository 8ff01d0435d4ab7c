"""Settings belong to one source, and overrule recognition."""

import json

import pytest
import trimesh

import zap
from zap import InputError, Options
from zap.assembly.read import read, read_assembly
from zap.cli.main import main
from zap.product.kinds import standard_part
from zap.product.outline import known_parts


@pytest.fixture
def source(tmp_path):
    block = trimesh.creation.box([0.01] * 3)
    parts = {"block": block, "cap": block.copy().apply_translation([0, 0, 0.01])}
    trimesh.Scene(parts).export(tmp_path / "stack v1.2.glb")
    return tmp_path / "stack v1.2.glb"


@pytest.mark.parametrize(
    "name",
    [
        "stack v1.2.assembly.yaml",
        "Stack V1.2.glb.Assembly.YML",
        "assembly.yaml",
        "Assembly.yaml",
        "assembly.yml",
        "assembly.yaml.txt",
    ],
)
def test_the_names_that_people_give_the_file(source, name):
    source.with_name(name).write_text("goal: a stack")
    for each in (source, source.parent):
        assembly = read_assembly(each)
        assert (assembly.goal, assembly.settings) == ("a stack", str(source.with_name(name)))


def test_a_plain_file_that_may_be_a_neighbours_is_not_used(source):
    source.with_name("inches.stl").touch()
    source.with_name("assembly.yaml").write_text("units: in")
    reading = read(source, Options())
    assert reading.kit.assembly.size == pytest.approx(0.02)
    assert "rename it to stack v1.2.assembly.yaml" in reading.notes[0]
    given = read_assembly(source, settings=str(source.with_name("assembly.yaml")))
    assert given.size == pytest.approx(0.02 * 0.0254)


def test_two_files_or_a_missing_one_are_errors(source):
    with pytest.raises(InputError, match=r"typo\.yaml: No such file"):
        read_assembly(source, settings="typo.yaml")
    for name in ("assembly.yaml", "assembly.yml"):
        source.with_name(name).touch()
    with pytest.raises(InputError, match=r"assembly\.yaml and assembly\.yml .* keep one"):
        read_assembly(source)


def test_a_run_prints_the_size_the_settings_and_what_was_left_out(source, capsys):
    assert main(["parts", str(source), "--init"]) == 0
    source.with_name("drawing.igs").touch()
    assert main(["plan", str(source.parent), "--out", str(source.parent / "out")]) == 0
    printed = capsys.readouterr().out
    assert f"Size: 10 × 10 × 20 mm\nSettings: {source.with_suffix('.assembly.yaml')}\n" in printed
    assert "drawing.igs" in zap.read_plan(source.parent / "out").notes[0]


def test_the_user_overrules_recognition(tmp_path):
    (tmp_path / "a.yaml").write_text(
        "parts:\n"
        "  bolt: {label: long bolt, torque: 1.5, number: 007}\n"
        "  nut~1: {kind: other, note: Glue it.}\n"
        "  cover: {kind: washer}\n"
    )
    options = Options(settings=str(tmp_path / "a.yaml"))
    parts = {part.name: part for part in known_parts("example:turntable", options)}
    bolt, nut = parts["bolt~2"], parts["nut~1"]
    assert (bolt.kind, bolt.label, bolt.torque, bolt.number) == ("screw", "long bolt", 1.5, "007")
    assert (nut.kind, nut.note, standard_part(nut)) == ("other", "Glue it.", None)
    assert (parts["nut~2"].kind, parts["cover"].kind) == ("nut", "washer")


def test_zap_parts_shows_kinds_and_quantities(capsys):
    assert main(["parts", "example:turntable"]) == 0
    assert "2  screw    M3×8 socket screw\n" in capsys.readouterr().out
    assert main(["parts", "example:turntable", "--json"]) == 0
    rows = json.loads(capsys.readouterr().out)
    assert len(rows) == 21 and rows[-1] == {"name": "nut~2", "kind": "nut", "label": "M4 nut"}
