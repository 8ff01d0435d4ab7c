"""The executor against the MuJoCo cell. Faults are put in from outside, as the world would."""

import threading
from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np
import pytest
from robot_kits import pegboard, planned, two_pegs

from zap.assembly.assumption import Assumption
from zap.assembly.folder import write_plan
from zap.assembly.inference import Inference
from zap.assembly.plan import Connection
from zap.assembly.pose import Pose
from zap.cell.load import load_cell
from zap.cell.model import Obstacle
from zap.cli.main import main
from zap.perception.locate import locate_parts
from zap.robot.execution.progress import load_progress
from zap.robot.executor import execute
from zap.robot.stops import Stopped
from zap.sim.scene import part_pose
from zap.sim.trial import Outcome
from zap.sim.workcell import SimulatedCell

CELL = load_cell()


class Bench:
    def __init__(self, plan, folder):
        self.plan, self.file, self.sim = plan, folder / "progress.json", SimulatedCell(plan, CELL)
        self.log, self.cancel = [], threading.Event()

    def run(self, plan=None, cell=CELL, resume=False, **once):
        """Each keyword is a phase, with what happens when it is first entered."""

        def observer(status):
            self.log.append(status)
            once.pop(status.phase, lambda: None)()

        self.cancel.clear()
        execute(plan or self.plan, cell, self.sim.devices, self.file, resume, observer, self.cancel)

    def stops(self, code, **arguments):
        with pytest.raises(Stopped) as caught:
            self.run(**arguments)
        assert caught.value.code == code, caught.value
        self.sim.on_tick = lambda: None
        rest = [self.sim.poll() for _ in range(60)]
        assert not rest[0].moving
        assert rest[-1].joints == pytest.approx(rest[20].joints, abs=2e-3)

    def later(self, action, seconds=0.8):
        def arm():
            due = self.sim.data.time + seconds
            self.sim.on_tick = lambda: self.sim.data.time > due and action()

        return arm

    def shift(self, by):
        """Push the current step's part."""
        self.sim.data.joint(f"part/{self.log[-1].part}").qpos[:3] += by

    @property
    def assembled(self):
        return Outcome(self.sim.errors()).assembled

    def close(self):
        self.sim.close()


@pytest.fixture
def bench(tmp_path):
    with closing(Bench(two_pegs(), tmp_path)) as made:
        yield made


def test_the_command_builds_an_example_with_a_regrasp(tmp_path, capsys):
    assert main(["plan", "example:lamp", "--robot", "--out", str(tmp_path)]) == 0
    assert main(["execute", str(tmp_path), "--sim"]) == 0
    out = capsys.readouterr().out
    assert out.count("transfer") > out.count("inspect") == 3
    assert "Assembled" in out


def test_a_part_whose_pose_stays_in_doubt_is_laid_other_ways_but_never_inserted(bench, monkeypatch):
    def doubting(*arguments):
        return tuple(replace(seen, confidence=0.5) for seen in locate_parts(*arguments))

    monkeypatch.setattr("zap.robot.execution.vision.locate_parts", doubting)
    monkeypatch.setattr("zap.robot.execution.vision._LOOKS", 1)
    monkeypatch.setattr("zap.robot.execution.build._REGRASPS", 1)
    bench.stops("perception")
    phases = [status.phase for status in bench.log]
    assert "transfer" in phases
    assert "insert" not in phases


def test_it_refuses_before_any_motion(bench, tmp_path):
    plan, started = bench.plan, []
    bench.sim.start = started.append
    bench.stops("not_robot_ready", plan=replace(plan, level="stable"))
    bench.stops("not_robot_ready", plan=replace(plan, inference=Inference(accepted=False)))
    pair = ("board", "peg_1")
    glued = Assumption("joint", pair, "Glued.")
    clash = Assumption("clash", pair, "No hole.", True, "user", (0, 0, 0), 0.01, 0.002)
    press = Connection(pair, "press", holds=True)
    bench.stops("not_robot_ready", plan=replace(plan, status="conditional", assumptions=(glued,)))
    bench.stops("not_robot_ready", plan=replace(plan, assumptions=(glued,)))
    bench.stops("not_robot_ready", plan=replace(plan, assumptions=(clash,)))
    bench.stops("not_robot_ready", plan=replace(plan, connections=(press,)))
    step = replace(plan.steps[0], path=(Pose(0.2, 0, 0.05), Pose()))
    bench.stops("plan_invalid", plan=replace(plan, steps=(step, plan.steps[1])))
    shelf = Obstacle("shelf", CELL.fixture.pose @ Pose(z=0.15), (0.3, 0.3, 0.01))
    bench.stops("plan_invalid", cell=replace(CELL, obstacles=(shelf,)))
    bench.stops("not_ready", resume=True)
    assert started == []
    write_plan(replace(plan, level="stable"), tmp_path)
    assert main(["execute", str(tmp_path), "--sim"]) == 1


def test_cancel_stops_the_arm_and_keeps_the_part(bench):
    bench.stops("cancelled", transfer=bench.later(bench.cancel.set))
    assert bench.log[-1].phase == "transfer"
    bench.stops("not_ready", resume=True)
    assert bench.sim.state().holding


def test_a_push_on_the_wrist_stops_the_arm(bench):
    def push():
        bench.sim.data.body("robot/hand/left_inner_finger_pad").xfrc_applied[2] = 120

    bench.stops("force_limit", transfer=bench.later(push))
    assert bench.sim.state().holding


def test_stale_joint_states_stop_the_arm(bench):
    poll = bench.sim.poll

    def freeze():
        bench.sim.poll = lambda: poll()._replace(age=1.0)

    bench.stops("stale_state", transfer=bench.later(freeze))
    assert bench.sim.state().holding


def test_a_missed_grasp_and_a_dropped_part_are_retried(bench):
    def drop():
        bench.sim.move(0.085, 100)
        bench.sim.move(0, 100)

    def move_away():
        place = bench.sim.data.joint(f"part/{bench.log[-1].part}").qpos[:3]
        towards = CELL.parts_area.corners.mean(axis=0)[:2] - place[:2]
        bench.shift([*(0.1 * towards / np.linalg.norm(towards)), 0])

    bench.run(approach=move_away, transfer=drop)
    assert max(status.retries for status in bench.log) == 2
    assert bench.assembled


@pytest.mark.parametrize("phase", ["retreat", "inspect"])
def test_resuming_repeats_no_step(bench, phase):
    def interrupt():
        raise Stopped("cancelled", "at once")

    bench.stops("cancelled", **{phase: interrupt})
    if phase == "inspect":  # a start from the beginning finds a part missing, and loses nothing
        bench.stops("perception")
    bench.log.clear()
    bench.run(resume=True)
    assert {status.step for status in bench.log if status.phase == "grasp"} == {1}
    assert (bench.assembled, load_progress(bench.file, bench.plan)) == (True, 2)


def test_the_arm_is_told_the_true_scene_of_each_motion(bench):
    sim, start, scenes, seen = bench.sim, bench.sim.start, [], set()

    def compare(trajectory):
        scene, (_, part, phase, _) = scenes[-1], bench.log[-1]
        believed = {name: solid.pose for name, solid in scene.solids.items()}
        if scene.held:
            tool = sim.site.motions.kinematics.tool(trajectory.joints[0])
            believed[scene.held.name] = Pose.from_matrix(tool) @ scene.held.pose
        for each in bench.plan.assembly.parts:
            middle = each.mesh.vertices.mean(axis=0)  # the same for each symmetry
            true = part_pose(sim.data, each.name).apply(middle)
            assert believed[each.name].apply(middle) == pytest.approx(true, abs=0.004)
        assert "the fixture" in believed
        assert scene.gap == pytest.approx(sim.state().gap, abs=0.001)
        assert bool(scene.held) == sim.state().holding == (part not in scene.solids)
        seen.add((phase, *sorted(scene.touching)))
        start(trajectory)

    sim.expect, sim.start = scenes.append, compare
    bench.run()
    assert {each for each in seen if each[1:]} <= {
        ("confirm", "the table"),
        ("transfer", "the table"),  # putting a part down for another grasp
        ("insert", "board"),
    }
    assert {("transfer",), ("insert", "board")} <= seen


def test_the_search_finds_a_hole_that_has_no_chamfer(tmp_path):
    plan = planned(pegboard((0, 0, 20, 60), chamfer=0, lead_in=0.01))
    wrong = replace(CELL, fixture=replace(CELL.fixture, pose=Pose(0.0008) @ CELL.fixture.pose))
    with closing(Bench(plan, tmp_path)) as bench:
        bench.run(cell=wrong)
        assert bench.assembled
        assert max(status.retries for status in bench.log) == 0


def test_a_video_is_saved_and_never_overwrites(tmp_path, monkeypatch):
    monkeypatch.setattr("zap.sim.video._SPEED_UP", 50)
    write_plan(planned(pegboard((0, 0, 20, 60))), tmp_path)
    command = ["execute", str(tmp_path), "--sim", "--video", str(tmp_path / "build.mp4")]
    assert main(command) == 0
    video = cv2.VideoCapture(command[-1])
    assert video.get(cv2.CAP_PROP_FRAME_COUNT) > 5
    assert video.read()[1].std() > 10
    assert main(command) == 2
