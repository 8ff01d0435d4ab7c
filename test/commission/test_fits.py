"""The fits refuse measurements that a real cell could spoil, and the printed tools are sound."""

import io
import re
from dataclasses import replace

import numpy as np
import pytest
import trimesh

from zap.assembly.pose import Pose
from zap.cell.camera import Frame
from zap.cell.load import load_cell
from zap.cli.main import main
from zap.commission import board, tools
from zap.commission.fits import BadFit, apart
from zap.commission.handeye import BoardView, fit_cameras
from zap.commission.rig import disturbed
from zap.commission.touches import Touch, fit_touches, spots
from zap.robot.collision import Collider
from zap.robot.model import hand_mesh

CELL = replace(load_cell(), cameras=load_cell().cameras[2:])
TRUTH = replace(disturbed(CELL, 0), robot=CELL.robot)
POINTS = np.array([(x, y, 0) for y in np.arange(-1.5, 2) for x in np.arange(-2.5, 3)]) * 0.024
DOWN = Pose(qx=1, qw=0)


def turned(*vector):
    return Pose.exp(np.r_[0, 0, 0, vector])


def views(count=14, tilt=0.3, scale=1.0, slip=0.0):
    """As a camera with 0.1 pixels of noise sees them. The board slips halfway through."""
    random, (camera,) = np.random.default_rng(0), TRUTH.cameras
    for index in range(count):
        middle = random.uniform((-0.15, -0.1, 0.35), (0.15, 0.1, 0.55))
        pose = Pose(*middle) @ turned(*random.normal(0, tilt, 3))
        pixels = camera.project((camera.pose @ pose).apply(POINTS * scale))[:, :2]
        grip = tools.HELD @ tools.FACE @ Pose(slip * (index > count / 2))
        corners = board.BoardCorners(POINTS, random.normal(pixels, 0.1), pose)
        yield BoardView(CELL.cameras[0], camera.pose @ pose @ grip.inverse(), corners)


def touches(lean=0.5, spoiled=None, by=(0, 0, 0)):
    axes = {"+x": (0, 1, 0), "-x": (0, -1, 0), "+y": (-1, 0, 0), "-y": (1, 0, 0), "": (0, 0, 0)}
    ball = tools.HELD @ tools.POINTER @ Pose(0.002, -0.001, 0.003)
    for index, (asked, true) in enumerate(zip(spots(CELL), spots(TRUTH), strict=True)):
        place = true.place - (0, 0, 0.001 * (true.kind == "hole"))
        place += by if spoiled in (index, true.kind) else 0
        pose = Pose(*place) @ turned(*np.multiply(axes[true.lean], lean)) @ DOWN
        yield Touch(asked, pose @ ball.inverse())


def test_a_board_that_was_printed_to_fit_the_page_gives_the_same_camera():
    cell, (residual,) = fit_cameras(CELL, list(views(scale=0.95)))
    assert apart(cell.cameras[0].pose, TRUTH.cameras[0].pose)[0] < 0.0002
    assert residual.moved[0] == pytest.approx(0.02, abs=0.0002)


@pytest.mark.parametrize(
    ("spoiled", "message"),
    [
        ({"slip": 0.005}, "disagree"),
        ({"tilt": 0.002}, "too alike"),
        ({"count": 4}, "saw the board 4 times"),
        ({"scale": 0.7}, "70% of its size"),
    ],
)
def test_bad_views_are_refused(spoiled, message):
    with pytest.raises(BadFit, match=message):
        fit_cameras(CELL, list(views(**spoiled)))


def test_exact_touches_give_the_exact_plate_wherever_the_ball_is():
    cell, _ = fit_touches(CELL, list(touches()))
    assert apart(cell.fixture.pose, TRUTH.fixture.pose) == pytest.approx((0, 0), abs=1e-6)


def test_a_tilted_base_is_levelled_and_keeps_its_cameras():
    tilt = Pose(z=0.015) @ turned(0.01, -0.02, 0)
    seen = [Touch(spot, tilt.inverse() @ gripper) for spot, gripper in touches()]
    cell, _ = fit_touches(CELL, seen)
    assert apart(cell.robot.base, tilt) == pytest.approx((0, 0), abs=1e-6)
    assert apart(cell.cameras[0].pose, tilt @ CELL.cameras[0].pose)[0] < 1e-6


@pytest.mark.parametrize(
    ("spoiled", "message"),
    [
        ({"lean": 0.03}, "leaned too little"),
        ({"spoiled": 2, "by": (0.003, 0, 0)}, "touch 3 misses"),
        ({"spoiled": "plate", "by": (0, 0, 0.008)}, "take off any printed fixture"),
        ({"spoiled": 11, "by": (0, 0, 0.003)}, "from a plane"),
    ],
)
def test_bad_touches_are_refused(spoiled, message):
    with pytest.raises(BadFit, match=message):
        fit_touches(CELL, list(touches(**spoiled)))


def test_corners_are_found_where_the_picture_has_them():
    grey = np.pad(board.picture(2000), 100, constant_values=255)
    lens = replace(CELL.cameras[0].intrinsics, cx=279.5, cy=231.5)
    frame = Frame(replace(CELL.cameras[0], intrinsics=lens), np.dstack([grey] * 3), grey)
    points, pixels, _ = board.find(frame)
    assert len(points) == 24
    assert pixels == pytest.approx(points[:, :2] * 2000 + (lens.cx, lens.cy), abs=0.05)


def test_the_kit_has_the_tools_and_the_board_at_its_true_size(tmp_path):
    for _ in range(2):  # the same files each time
        assert main(["kit", "--out", str(tmp_path)]) == 0
    files = {path.name: path.read_bytes() for path in (tmp_path / "calibration").iterdir()}
    for name in ("paddle-x1.stl", "pointer-x1.stl"):
        solid = trimesh.load(io.BytesIO(files[name]), "stl")
        assert solid.is_volume and solid.body_count == 1 and 90 < solid.extents.max() <= 180.01
    page = re.search(rb"MediaBox \[ 0 0 (\S+) ", files["board-x1.pdf"])
    pixels = re.search(rb"/Width (\d+)", files["board-x1.pdf"])
    assert int(pixels[1]) / float(page[1]) * 72 / 25.4 == pytest.approx(10)


@pytest.mark.parametrize("tool", [tools.paddle, tools.pointer])
def test_only_the_pads_touch_a_tool(tool):
    shape, here = Collider(tool()), np.eye(4)[None]
    for play, touching in (0.0004, False), (-0.0004, True):
        hand = Collider(hand_mesh(tools.HANDLE + play))
        held = (Pose(z=0.0002) @ tools.HELD).matrix[None]
        assert bool(shape.meets(held, hand, here)) == touching
