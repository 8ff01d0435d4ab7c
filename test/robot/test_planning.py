from dataclasses import replace

import mujoco
import numpy as np
import pytest
import trimesh
from robot_kits import block, kit, pegboard, planned, two_pegs

from zap.assembly.folder import read_plan, write_plan
from zap.assembly.plan import Connection
from zap.assembly.pose import Pose
from zap.cell import model as cells
from zap.cell.load import load_cell
from zap.check import check_plan
from zap.cli.main import main
from zap.deadline import Deadline
from zap.examples import example
from zap.examples.shapes import rectangle, socket
from zap.robot.collision import World
from zap.robot.execution.timing import JOINT_SPEED, timed
from zap.robot.kinematics import Kinematics
from zap.robot.model import LINKS, hand_meshes, pad_reach, robot_spec
from zap.robot.planning.fixture import fixture_for, manifold_of
from zap.robot.planning.motion import GripperLoad, Motions
from zap.robot.planning.ready import for_robot

CELL = load_cell()


def test_kinematics_agree_with_the_makers_description():
    model, kinematics = robot_spec().compile(), Kinematics(CELL)
    data = mujoco.MjData(model)
    for joints in kinematics.park + np.random.default_rng(0).uniform(-0.4, 0.4, (20, 6)):
        data.qpos[:6] = joints
        mujoco.mj_kinematics(model, data)
        frames = kinematics.frames(joints)
        for name, frame in zip(LINKS, frames[:7], strict=True):
            assert data.body(name).xpos == pytest.approx(frame[:3, 3], abs=1e-6)
            assert data.body(name).xmat == pytest.approx(frame[:3, :3].ravel(), abs=1e-6)
        assert kinematics.follow(frames[-1:])[0] == pytest.approx(joints, abs=1e-6)


def test_singular_and_distant_poses_are_refused():
    kinematics = Kinematics(CELL)
    for joint in (2, 4):
        joints = kinematics.park.copy()
        joints[joint] *= 0.02
        assert kinematics.follow(kinematics.tool(joints[None])) is None
    assert kinematics.follow(Pose(1.5, 0, 0.2).matrix[None]) is None


@pytest.mark.parametrize("gap", [0.01, 0.05, 0.085])
def test_the_pads_are_where_the_formula_says(gap):
    pad = max(hand_meshes(gap), key=lambda mesh: mesh.vertices[:, 2].max()).vertices
    assert np.abs(pad[:, 0]).min() == pytest.approx(gap / 2, abs=1e-4)
    assert pad[:, 2].mean() == pytest.approx(pad_reach(gap), abs=1e-4)


def test_a_transit_goes_round_a_thin_wall_at_reduced_speed():
    motions = Motions(CELL, Deadline())
    start = np.array([-1.2, -1.5, 1.9, -1.97, -1.57, 0])
    end = start * (-0.7, 1, 1, 1, 1, 1)
    wall = World({"wall": cells.block(Pose(0.6, 0, 0.42), (0.5, 0.0001, 0.42))})
    assert motions.blocked(wall, np.linspace(start, end, 200), GripperLoad(0.08)).other == "wall"
    corners = motions.transit(wall, start, end, GripperLoad(0.08))
    assert corners[[0, -1]] == pytest.approx(np.array([start, end]))
    for index in range(len(corners) - 1):
        trajectory = timed(corners[index : index + 2])
        assert motions.blocked(wall, trajectory.joints[::3], GripperLoad(0.08)) is None
        assert np.abs(trajectory.velocities).max() <= JOINT_SPEED * 1.001


def test_the_order_changes_when_the_gripper_cannot_get_in():
    """The sleeve clears the peg, which then stands too deep for the fingers."""
    board = block(120, 120, 0, 20) - socket(rectangle(20, 20), 20, 5)
    sleeve = block(60, 60, 20, 90) - block(24, 24, 0, 100)
    plan = planned(kit(board=board, sleeve=sleeve, peg=block(20, 20, 5, 60)))
    assert [step.part for step in plan.steps] == ["peg", "sleeve"]
    assert plan.level == "robot-ready"


def heavy(assembly):
    return replace(assembly, parts=tuple(replace(p, density=20000) for p in assembly.parts))


BOARD = block(150, 150, 0, 20)
IMPOSSIBLE = {
    "too wide": kit(board=BOARD, it=block(100, 100, 20, 120)),
    "too heavy": heavy(kit(board=BOARD, it=block(70, 70, 20, 90))),
    "second hand": kit(board=BOARD, it=block(100, 30, 20, 50, x=110)),
    "no declared joint": kit(board=BOARD, it=block(30, 30, 19.5, 50)),
    "gripper would hit": kit(board=BOARD - block(21, 21, 5, 30), it=block(20, 20, 5, 19)),
}


@pytest.mark.parametrize("why", IMPOSSIBLE)
def test_no_plan_names_the_part_and_why(why):
    plan = planned(IMPOSSIBLE[why])
    assert (plan.status, plan.steps, plan.blocked.kind) == ("no_plan", (), "robot")
    assert "it" in plan.blocked.parts
    assert why in plan.blocked.reason


def test_a_fixture_out_of_reach():
    far = replace(CELL, fixture=replace(CELL.fixture, pose=Pose(1.05, -0.6, 0.01)))
    assert "out of reach" in planned(two_pegs().assembly, far).blocked.reason


def test_one_hopeless_part_does_not_make_the_search_try_every_order():
    pegs = [(x, y, 16, 50) for x in (-55, 0, 55) for y in (-55, 55)]
    plan = planned(pegboard(*pegs, (0, 0, 12, 12)))
    assert plan.blocked.parts[0] == "peg_7"
    assert len(plan.attempts) < 100


def with_grasps(plan, change):
    step = plan.steps[0]
    step = replace(step, grasps=tuple(change(grasp) for grasp in step.grasps))
    return replace(plan, steps=(step, *plan.steps[1:]))


EDITS = {
    "do not hold": lambda p: with_grasps(p, lambda g: replace(g, pose=Pose(z=0.1) @ g.pose)),
    "pads": lambda p: with_grasps(p, lambda g: replace(g, width=g.width + 0.004)),
    "no grasp": lambda p: replace(p, steps=tuple(replace(s, grasps=()) for s in p.steps)),
    "on the fixture": lambda p: replace(p, placement=Pose(z=0.05) @ p.placement),
    "stores its cell": lambda p: replace(p, cell=None),
}


@pytest.mark.parametrize("words", EDITS)
def test_check_rejects_a_false_claim(words):
    faults = check_plan(EDITS[words](two_pegs())).faults
    assert [fault.claim for fault in faults if words in fault.reason][:1] == ["robot"]


def test_a_saved_plan_holds_and_gives_a_kit(tmp_path, capsys):
    assert main(["plan", "example:stool", "--robot", "--out", str(tmp_path)]) == 0
    assert read_plan(tmp_path).level == "robot-ready"
    assert main(["check", str(tmp_path)]) == 0
    assert main(["kit", str(tmp_path)]) == 0
    rows = [line.split(",") for line in (tmp_path / "kit/kit.csv").read_text().splitlines()[1:]]
    assert [row[1] for row in rows] == ["1", "3", "1", "1"]
    solids = [trimesh.load(tmp_path / "kit" / row[0]) for row in rows]
    assert solids[1].extents.max() == pytest.approx(150, abs=0.01)
    assert all(solid.is_volume and solid.body_count == 1 for solid in solids)
    (tmp_path / "kit" / rows[0][0]).write_text("edited by the user")
    assert main(["kit", str(tmp_path)]) == 2
    assert "differs" in capsys.readouterr().err


def test_the_fixture_takes_a_round_base_only_the_right_way_round():
    plan = planned(example("lamp"))
    fixture, base = fixture_for(CELL, plan.assembly, "base", plan.placement), plan.assembly.parts[0]
    pocket = manifold_of(fixture.mesh)
    seated = manifold_of(base.placed).transform(
        (fixture.pose.inverse() @ plan.placement).matrix[:3]
    )
    assert (pocket ^ seated).volume() < 1e-10
    for moved in (seated.rotate((0, 0, 15)), seated.translate((0.0005, 0, 0))):
        assert (pocket ^ moved).volume() > 2e-9


def test_a_cell_needs_the_robot_option(tmp_path, capsys):
    assert main(["plan", "example:lamp", "--cell", "cell.yaml", "--out", str(tmp_path)]) == 2
    assert "--robot" in capsys.readouterr().err
    write_plan(replace(two_pegs(), cell={"table": 1}), tmp_path)
    assert main(["check", str(tmp_path)]) == 2


def test_a_press_fit_however_slight_is_for_the_robot_only_with_a_declared_joint():
    pair = ("board", "peg_1")
    plan = replace(two_pegs(), level="stable", connections=(Connection(pair, "press", True),))
    refused = for_robot(plan, load_cell())
    assert (refused.status, refused.steps, refused.blocked.parts) == ("no_plan", (), pair)
    assert "press fit" in refused.blocked.reason
    declared = replace(plan, assembly=replace(plan.assembly, joints=(pair,)))
    assert for_robot(declared, load_cell()).level == "robot-ready"
