"""hardware:=mock: real moveit_py and the drivers' interfaces, over the simulated cell."""

import json
import os
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager

import msgspec
import numpy as np
import pytest
from action_msgs.srv import CancelGoal
from robot_kits import pegboard, planned
from ros_graph import PATIENCE, ZAP, Graph, call, eventually, private_domain, simulate, zap_up
from shape_msgs.msg import SolidPrimitive
from std_srvs.srv import Trigger

from zap.assembly.folder import write_plan
from zap.assembly.pose import Pose
from zap.cell.arm import FINGERTIPS
from zap.cell.load import load_cell
from zap.cell.model import block
from zap.cli.main import main
from zap.nodes import drivers
from zap.nodes.client import Client
from zap.nodes.common.base import Peer
from zap.nodes.convert import pose_to_msg, scene_to_msg, trajectory_fields
from zap.nodes.drivers.robotiq import TopicGripper
from zap.nodes.drivers.ur import Readings
from zap.robot.devices import Held, Scene
from zap.robot.execution.timing import timed
from zap.robot.kinematics import Kinematics
from zap.robot.stops import Stopped
from zap_interfaces.action import ExecutePlan
from zap_interfaces.srv import CheckMotion

CELL, Result = load_cell(), ExecutePlan.Result
PARK = np.array(CELL.robot.park)
ABSENT = drivers.missing("mock", CELL)
pytestmark = pytest.mark.skipif(bool(ABSENT), reason=f"not installed: {', '.join(ABSENT)}")


@contextmanager
def launched(folder, gripper):
    cell = msgspec.to_builtins(CELL) | {"gripper": {"driver": gripper}}
    (folder / "cell.yaml").write_text(json.dumps(cell))
    settings = (
        "/**: {ros__parameters: {frame_rate: 1.0, max_frame_age: 20.0, startup_timeout: 90.0}}"
    )
    (folder / "zap.yaml").write_text(settings)
    command = zap_up(hardware="mock", cell="cell.yaml", params_file="zap.yaml")
    with pytest.MonkeyPatch.context() as patch:
        for name, value in private_domain().items():
            patch.setenv(name, value)
        with Graph(command, folder, {}) as graph, Client() as graph.zap:
            graph.readings = Readings(graph.zap.node)
            graph.peers = [
                Peer(graph.zap.node, name) for name in ("sim_cell", "executor", "moveit")
            ]
            eventually(lambda: all(peer.instance for peer in graph.peers))
            yield graph
            assert graph.interrupt() == 0
            assert "Traceback" not in graph.log
            assert not graph.survivors()


@pytest.fixture(scope="class")
def running_graph(tmp_path_factory):
    with launched(tmp_path_factory.mktemp("mock"), "robotiq_85_driver") as graph:
        yield graph


@pytest.fixture
def mock(running_graph):
    eventually(lambda: all(peer.instance for peer in running_graph.peers))
    simulate(running_graph.zap, "robot_state", "running")
    simulate(running_graph.zap, "speed_slider", 1.0)
    return running_graph


@pytest.fixture(scope="module")
def peg(tmp_path_factory):
    folder = tmp_path_factory.mktemp("peg")
    write_plan(planned(pegboard((0, 0, 20, 60))), folder)
    return folder


def joints(graph):
    eventually(lambda: graph.readings.joints()[1] < 0.5)
    return graph.readings.joints()[0]


def under_way(graph, folder):
    """A build whose arm has begun its first motion, slowly enough to have 20 s of it left."""
    simulate(graph.zap, "speed_slider", 0.1)
    heard = []
    running = graph.zap.start_executing(heard.append, folder=folder)
    eventually(lambda: running.done() or (heard and heard[-1].phase == "approach"))
    eventually(lambda: running.done() or np.abs(joints(graph) - PARK).max() > 0.02)
    assert not running.done(), running.result().error_msg
    return running


def assert_stopped_for_good(graph):
    """At full speed, a trajectory that was left to the controller would now go on."""
    time.sleep(0.5)
    rest = joints(graph)
    assert np.abs(rest - PARK).max() < 0.5
    simulate(graph.zap, "speed_slider", 1.0)
    eventually(lambda: all(peer.instance for peer in graph.peers))
    time.sleep(2)
    assert joints(graph) == pytest.approx(rest, abs=0.003)


def assert_the_fingers_halt(graph, folder):
    """Their first motion would take the knuckles from 0 to 0.5."""

    def knuckle():
        return graph.readings.joints((drivers.KNUCKLE,))[0][0]

    heard = []
    running = graph.zap.start_executing(heard.append, folder=folder)
    eventually(lambda: heard and heard[-1].phase == "approach" and knuckle() > 0.02)
    running.cancel()
    assert running.result().error_code == Result.CANCELLED
    time.sleep(2)
    assert 0 < knuckle() < 0.4


def judge(graph):
    verdict = call(graph.zap.node, Trigger, "/zap/sim_cell/judge")
    assert verdict.success, verdict.message
    print(verdict.message)


class TestWithTheGrippersTopics:
    def test_moveit_refuses_all_contact_but_that_of_mates(self, mock):
        kinematics = Kinematics(CELL)
        tool = Pose.from_matrix(kinematics.tool(PARK))
        peg = Held("base", *block(Pose(z=0.25), (0.02, 0.02, 0.1)))  # named like a link
        board = block(tool @ Pose(z=0.28), (0.1, 0.1, 0.01))  # 20 mm from the peg's end

        def refusal(depth, solids, gap=0.02, held=None, touching=()):
            poses = np.array([(tool @ Pose(z=z)).matrix for z in np.linspace(0, depth, 30)])
            scene = scene_to_msg(Scene(solids, gap, held, frozenset(touching)))
            fields = trajectory_fields(timed(kinematics.follow(poses, PARK)))
            fields |= {"motion": uuid.uuid4().hex, "scene": [scene]}
            return call(mock.zap.node, CheckMotion, "/zap/moveit/check", **fields).error_msg

        before = joints(mock)
        assert refusal(0.03, {"board": board}) == ""
        assert "would hit board" in refusal(0.03, {"board": board}, held=peg)
        assert refusal(0.03, {"board": board}, held=peg, touching=["board"]) == ""
        assert "would hit board" in refusal(0.03, {"board": board}, held=peg)
        assert "hit other" in refusal(0.03, {"other": board}, held=peg, touching=["board"])
        assert "hit board" in refusal(0.11, {"board": board}, held=peg, touching=["board"])
        assert refusal(0.11, {}) == ""
        assert "hit the table" in refusal(tool.z - 0.16, {})
        between = {"base": block(tool @ Pose(z=0.2), (0.04, 0.01, 0.02))}
        assert "hit base" in refusal(0.03, between, gap=0.02)
        assert refusal(0.03, between, gap=0.06) == ""
        assert joints(mock) == pytest.approx(before, abs=1e-3)  # no permit was given

        from moveit_msgs.msg import CollisionObject

        theirs = CollisionObject(id="theirs", pose=pose_to_msg(tool @ Pose(z=0.2)))
        theirs.header.frame_id, theirs.primitive_poses = "world", [pose_to_msg(Pose())]
        theirs.primitives = [SolidPrimitive(type=SolidPrimitive.SPHERE, dimensions=[0.02])]
        publisher = mock.zap.node.create_publisher(CollisionObject, "/collision_object", 10)
        eventually(lambda: publisher.publish(theirs) or "another program" in refusal(0.03, {}))
        theirs.operation = CollisionObject.REMOVE
        eventually(lambda: publisher.publish(theirs) or not refusal(0.03, {}))

    @pytest.mark.parametrize(
        ("state", "code"),
        [
            ("protective_stop", Result.PROTECTIVE_STOP),
            ("emergency_stop", Result.EMERGENCY_STOP),
            ("paused", Result.PAUSED),
            ("program_stopped", Result.PROGRAM_STOPPED),
            ("silent", Result.STALE_STATE),
        ],
    )
    def test_a_stop_of_the_robot_ends_the_build(self, mock, peg, state, code):
        running = under_way(mock, peg)
        simulate(mock.zap, "robot_state", state)
        assert running.result().error_code == code, running.result().error_msg
        if state != "silent":
            assert mock.zap.execute(folder=peg, resume=True).error_code == code
        simulate(mock.zap, "robot_state", "running")
        assert_stopped_for_good(mock)

    def test_a_pause_counts_even_if_it_is_over_before_the_arm_moves(self, mock, peg):
        heard = []
        running = mock.zap.start_executing(heard.append, folder=peg)
        eventually(lambda: heard)
        simulate(mock.zap, "robot_state", "paused")
        time.sleep(0.3)
        simulate(mock.zap, "robot_state", "running")
        assert running.result().error_code == Result.PAUSED, running.result().error_msg
        assert joints(mock) == pytest.approx(PARK, abs=0.003)

    @pytest.mark.parametrize(
        ("node", "code"), [("executor", Result.EXECUTOR_FAILED), ("moveit", Result.MOVEIT_FAILED)]
    )
    def test_either_process_stops_the_arm_when_the_other_dies(self, mock, peg, node, code):
        running = under_way(mock, peg)
        mock.node(node).kill()
        assert running.result().error_code == code, running.result().error_msg
        assert_stopped_for_good(mock)

    @pytest.mark.parametrize("node", ["executor", "moveit"])
    def test_a_process_that_freezes_and_thaws_does_not_go_on(self, mock, peg, node):
        running, process = under_way(mock, peg), mock.node(node)
        process.suspend()
        try:
            time.sleep(2.5)
            rest = joints(mock)
            time.sleep(1)
            assert joints(mock) == pytest.approx(rest, abs=0.003)
        finally:
            process.resume()
        assert running.result().error_code != Result.NONE
        assert_stopped_for_good(mock)
        assert joints(mock) == pytest.approx(rest, abs=0.003)

    def test_a_motion_that_another_program_cancels_ends_the_build(self, mock, peg):
        running = under_way(mock, peg)
        assert call(mock.zap.node, CancelGoal, f"{drivers.TRAJECTORY}/_action/cancel_goal")
        assert running.result().error_code == Result.ARM_FAULT, running.result().error_msg
        assert_stopped_for_good(mock)

    def test_a_stop_halts_the_fingers_too(self, mock, peg):
        assert_the_fingers_halt(mock, peg)

    def test_the_command_builds_a_whole_example(self, mock, tmp_path):
        assert main(["plan", "example:lamp", "--robot", "--out", str(tmp_path)]) == 0
        command = [*ZAP, "execute", tmp_path, "--real"]
        done = subprocess.run(command, capture_output=True, text=True, timeout=10 * PATIENCE)
        assert done.returncode == 0, done.stdout + done.stderr
        assert "in the simulated cell" in done.stdout
        judge(mock)


def test_another_program_can_plan_with_the_cells_description(tmp_path):
    program = """
import os, sys
from geometry_msgs.msg import PoseStamped
from moveit.planning import MoveItPy

moveit = MoveItPy("theirs", launch_params_filepaths=[sys.argv[1]])
arm, goal = moveit.get_planning_component("ur_manipulator"), PoseStamped()
goal.header.frame_id, goal.pose.position.x, goal.pose.position.z = "world", 0.5, 0.2
goal.pose.orientation.x, goal.pose.orientation.w = 1.0, 0.0
arm.set_start_state(configuration_name="park")
arm.set_goal_state(pose_stamped_msg=goal, pose_link="tcp")
points = arm.plan().trajectory.get_robot_trajectory_msg().joint_trajectory.points
print("Ends at", list(points[-1].positions), flush=True)
os._exit(0)
"""
    assert main(["urdf", str(tmp_path / "a cell")]) == 0
    command = [sys.executable, "-c", program, tmp_path / "a cell/moveit.yaml"]
    out = subprocess.check_output(command, env=os.environ | private_domain(), timeout=PATIENCE)
    end = Kinematics(CELL).tool(np.array(json.loads(out.partition(b"Ends at")[2])))
    assert end[:3] @ (0, 0, FINGERTIPS, 1) == pytest.approx((0.5, 0, 0.2), abs=0.002)


def test_a_build_with_the_grippers_action_is_stopped_and_resumed(peg, tmp_path):
    with launched(tmp_path, "ros2_control") as graph:
        running = under_way(graph, peg)
        running.cancel()
        assert running.result().error_code == Result.CANCELLED
        assert_stopped_for_good(graph)
        result = graph.zap.execute(folder=peg, resume=True)
        assert result.error_code == Result.NONE, result.error_msg
        judge(graph)
        assert_the_fingers_halt(graph, peg)


def test_a_gripper_that_is_silent_faulty_or_stuck_is_named(monkeypatch):
    from robotiq_85_msgs.msg import GripperStat

    for name, value in private_domain().items():
        monkeypatch.setenv(name, value)
    with Client() as zap:
        gripper, stat = TopicGripper(zap.node, 5.0), GripperStat(is_ready=True, position=0.02)
        with pytest.raises(Stopped, match="sends nothing"):
            gripper.move(0.085, 100)
        publisher = zap.node.create_publisher(GripperStat, drivers.GRIPPER_STATE, 10)

        def report():
            stat.header.stamp, stat.requested_position = zap.node.get_clock().now().to_msg(), 0.085
            publisher.publish(stat)

        zap.node.create_timer(0.02, report)
        time.sleep(1)
        with pytest.raises(Stopped, match="do not open"):
            gripper.move(0.085, 100)
        stat.fault_status = 14
        with pytest.raises(Stopped, match="fault 14") as caught:
            gripper.move(0.085, 100)
        assert caught.value.code == "gripper_fault"
