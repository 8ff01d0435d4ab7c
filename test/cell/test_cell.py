import numpy as np
import pytest
from manifold3d import Manifold
from seen_shapes import mesh_of

from zap.cell.load import DEFAULT_CELL, load_cell
from zap.cell.resting import lying, resting_directions
from zap.errors import InputError


def test_every_camera_sees_the_parts_area_and_the_fixture():
    cell = load_cell()
    plate = cell.fixture.plate
    points = np.vstack([cell.parts_area.corners, plate.pose.apply(plate.mesh.vertices)])
    assert [camera.name for camera in cell.cameras] == ["front", "side", "top"]
    for camera in cell.cameras:
        pixels = camera.project(points)
        assert (pixels > 0).all()
        assert (pixels[:, :2] < (camera.intrinsics.width, camera.intrinsics.height)).all()
        rays = camera.rays(pixels[:, 0], pixels[:, 1])
        assert camera.pose.position + rays * pixels[:, 2:] == pytest.approx(points)


def test_a_file_saved_on_windows_is_the_same_cell(tmp_path):
    text = DEFAULT_CELL.read_text().replace("0.01]", "1e-2]").replace("\n", "\r\n")
    (tmp_path / "cell.yaml").write_bytes(text.encode("utf-8-sig"))
    assert load_cell(tmp_path / "cell.yaml") == load_cell()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("parts_area:", "part_area:", "Did you mean 'parts_area'"),
        ("base: [0, 0, 0, 0, 0, 0, 1]", "base: [0, 0, 0, 0, 0, 1.57]", "robot.base must be"),
        ("[0.48, 0.03, 0.72,", "[480, 30, 720,", "'top' must be in metres"),
        ("0.707107, 0.707107, 0, 0]", "0, 0, 0, 1]", "'top' does not look at the parts area"),
        ("high: [0.66, 0.36]", "high: [1.66, 0.36]", "must lie on the table"),
        ("name: side", "name: top", "a name of its own"),
        ("name: side", "name: left-side", "names ROS topics"),
        ("park: [-1.5708", "park: [-90", "radians"),
    ],
)
def test_a_faulty_file_names_the_fault(tmp_path, old, new, message):
    (tmp_path / "cell.yaml").write_text(DEFAULT_CELL.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        load_cell(tmp_path / "cell.yaml")


def test_a_leaning_block_cannot_stand_on_its_ends():
    leaning = Manifold.cube((10, 10, 60)).transform([[1, 0, 0.5, 0], [0, 1, 0, 0], [0, 0, 1, 0]])
    mesh = mesh_of(leaning)
    directions = resting_directions(mesh)
    assert len(directions) == 4
    assert np.abs(directions[:, 2]).max() < 0.5
    for down in directions:
        lowest = lying(mesh, down, 0.3, 0.1, 1.0).apply(mesh.vertices)[:, 2].min()
        assert lowest == pytest.approx(0, abs=1e-8)
