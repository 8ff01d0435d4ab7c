"""Calibration in the simulated cell, judged from the simulator's own state."""

import math
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from zap.assembly.pose import Pose
from zap.cell.load import DEFAULT_CELL, load_cell
from zap.cell.model import Obstacle
from zap.cli.main import main
from zap.commission.calibrate import Job, calibrate
from zap.commission.fits import BadFit, apart
from zap.commission.rig import Rig, disturbed
from zap.commission.station import Station
from zap.commission.tools import FACE, HELD
from zap.commission.tour import Tour
from zap.deadline import Deadline
from zap.errors import InputError
from zap.robot.execution.drive import Drive
from zap.robot.stops import Stopped

CELL = load_cell()
KINEMATICS = DEFAULT_CELL.resolve().parents[1] / "test/cell/ur5e_calibration.yaml"


@pytest.fixture
def file(tmp_path):
    (tmp_path / "cell.yaml").write_bytes(DEFAULT_CELL.read_bytes())
    return tmp_path / "cell.yaml"


class Watched(Rig):
    """Notes what is asked and what moves, and refuses the request with the number `refuses`."""

    def __init__(self, truth=CELL, refuses=None):
        self.events, self.news, self._refuses = [], [], refuses
        super().__init__(truth, 0, self.news.append)

    def ask(self, request):
        if sum(event not in ("arm", "fingers") for event in self.events) == self._refuses:
            return False
        self.events.append(request.action)
        return super().ask(request)

    def start(self, trajectory):
        self.events.append("arm")
        super().start(trajectory)

    def move(self, gap, force):
        self.events.append("fingers")
        super().move(gap, force)


def run(rig, file, **job):
    with closing(rig):
        return calibrate(Job(file, **job), Station.of(rig.devices, rig))


def test_a_cell_that_is_20_mm_and_3_degrees_off_is_found_within_half_a_millimetre(file):
    """With a calibrated arm, a turned gripper, and the paddle the other way round."""
    text = file.read_text().replace("0.174, 0, 0, 0, 1]", "0.184, 0, 0, 0.707107, 0.707107]")
    file.write_text(text + KINEMATICS.read_text())
    stated, news = load_cell(file), []
    truth = disturbed(stated, 1)
    for old, true in zip(
        (stated.fixture, *stated.cameras), (truth.fixture, *truth.cameras), strict=True
    ):
        assert apart(old.pose, true.pose) == pytest.approx((0.02, math.radians(3)))
    rig = Rig(truth, 1, news.append)
    run(rig, file)
    found = load_cell(file)
    for distance, angle in rig.errors(found).values():
        assert distance < 0.0005 and angle < math.radians(0.15)
    assert sum("residual" in line for line in news) == 5
    assert found.calibration.cameras.kinematics == stated.kinematics.hash
    assert load_cell(file.with_name("cell.before-1.yaml")) == stated
    assert rig.joints == pytest.approx(stated.robot.park) and not rig.state().holding


@pytest.mark.parametrize(
    ("refuses", "events"),
    [
        (1, ["jog"]),
        (2, ["jog", "give", "fingers"]),
        (3, ["jog", "give", "fingers", "move"]),
    ],
)
def test_nothing_moves_without_its_go_ahead(file, refuses, events):
    rig = Watched(refuses=refuses)
    with pytest.raises(Stopped, match="cancelled"):
        run(rig, file, only="cameras", step=True)
    assert rig.events == events
    assert file.read_bytes() == DEFAULT_CELL.read_bytes()


def test_the_touches_stay_when_the_cameras_are_not_done(file):
    rig = Watched(disturbed(CELL, 2), refuses=17)
    with pytest.raises(Stopped):
        run(rig, file)
    found = load_cell(file)
    assert "arm" not in rig.events and rig.state().holding
    assert rig.errors(found)["fixture"][0] < 0.0005
    assert found.calibration.fixture and not found.calibration.cameras


def test_a_touch_that_is_stale_unsteady_or_elsewhere_is_asked_for_again(file):
    class Clumsy(Watched):
        def poll(self):
            state, touch = super().poll(), self.events.count("touch")
            shift = {4: np.random.default_rng().normal(0, 0.01), 6: 0.3}.get(touch, 0)
            return state._replace(joints=state.joints + shift, age=float(touch == 2))

    cell = run(rig := Clumsy(disturbed(CELL, 3)), file, only="fixture")
    assert rig.events.count("touch") == 18
    assert rig.errors(cell)["fixture"][0] < 0.0005


def test_the_arm_does_not_start_from_near_the_table(file):
    class Lazy(Watched):
        def ask(self, request):
            granted = super().ask(request)
            self.joints = np.array([-1.57, -1.4, 2.1, -2.27, -1.57, 0])
            return granted

    with pytest.raises(Stopped, match="could not start"):
        run(rig := Lazy(), file, only="cameras")
    assert "arm" not in rig.events and "move" not in rig.events


def test_swapped_cameras_end_the_tour_at_once(file):
    front, side, top = CELL.cameras
    cameras = (replace(front, name="side"), replace(side, name="front"), top)
    rig = Watched(replace(CELL, cameras=cameras))
    with pytest.raises(BadFit, match="serial"):
        run(rig, file, only="cameras")
    assert sum("Moving" in line for line in rig.news) <= 2
    assert file.read_bytes() == DEFAULT_CELL.read_bytes()


def test_an_obstacle_that_the_file_lacks_stops_the_arm(file):
    wall = Obstacle("wall", Pose(0.5, -0.15, 0.9), (0.6, 0.02, 0.9))
    with pytest.raises(Stopped, match="the wrist felt"):
        run(Watched(replace(CELL, obstacles=(wall,))), file, only="cameras")


def test_the_tour_clears_an_obstacle_that_is_20_mm_from_its_stated_place():
    post = Obstacle("post", Pose(0.62, 0.1, 0.3), (0.04, 0.04, 0.3))
    tour = Tour(replace(CELL, obstacles=(post,)), Deadline())
    rig = Rig(replace(CELL, obstacles=(replace(post, pose=Pose(0.6, 0.1, 0.3)),)))
    drive = Drive(rig, tour.kinematics, Deadline().cancel)
    for camera in CELL.cameras * 2:
        corners = tour.way_to_view(rig.joints, camera, HELD @ FACE)
        drive.transit(corners)  # any contact raises `Stopped`
        assert rig.joints == pytest.approx(corners[-1])


def test_a_rehearsal_writes_only_where_it_is_told_to(file, capsys):
    command = ["calibrate", "--sim", "--cell", str(file), "--only", "fixture"]
    assert main(command) == 0
    assert [path.name for path in file.parent.iterdir()] == ["cell.yaml"]
    assert main([*command, "--out", str(file.with_name("new.yaml"))]) == 0
    assert file.read_bytes() == DEFAULT_CELL.read_bytes()
    assert load_cell(file.with_name("new.yaml")).calibration.fixture.simulated
    assert "fixture: moved by 20." in capsys.readouterr().out


def test_a_file_that_cannot_be_written_is_refused_before_any_measuring(tmp_path):
    with pytest.raises(InputError, match="default cell"):
        Job()
    with pytest.raises(InputError, match="cannot be written"):
        Job(out=tmp_path / "no" / "cell.yaml")
