"""The execute action, against the simulated cell."""

import subprocess
from typing import get_args

import pytest
import trimesh
from rclpy.time import Time
from ros_graph import PATIENCE, ZAP, call, eventually, listen
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger
from visualization_msgs.msg import MarkerArray

from zap.assembly.read import read_assembly
from zap.cell.load import load_cell
from zap.robot.stops import Code
from zap_interfaces.action import ExecutePlan

Result = ExecutePlan.Result


@pytest.fixture
def lamp(zap, tmp_path):
    """Its first step alone."""
    for part in map(read_assembly("example:lamp").part, ("base", "stem")):
        trimesh.Trimesh(part.placed.vertices, part.placed.faces).export(
            tmp_path / f"{part.name}.stl"
        )
    yield zap.plan(source=tmp_path, units="m", base="base", up=(0, 0, 1), robot=True)
    assert call(zap.node, Trigger, "/zap/sim_cell/reset").success


def from_now(zap, states, count):
    """The next states, and none that were still on their way."""
    now = zap.node.get_clock().now()

    def later():
        found = [s for s in states if Time.from_msg(s.header.stamp) > now]
        return found if len(found) >= count else None

    return eventually(later)


def test_every_stop_has_a_code():
    assert all(hasattr(Result, code.upper()) for code in get_args(Code))


def test_only_a_named_robot_ready_plan_is_built(zap):
    assert zap.execute().error_code == Result.INVALID_INPUT
    plain = zap.plan(source="example:lamp")
    assert zap.execute(plan_id=plain.plan_id).error_code == Result.NOT_ROBOT_READY


def test_a_conditional_plan_is_not_built(zap, conditional):
    result = zap.execute(folder=conditional)
    assert result.error_code == Result.NOT_ROBOT_READY
    assert "assumption" in result.error_msg


def test_a_build_is_cancelled_resumed_and_finished(zap, lamp):
    heard, states = [], []
    zap.node.create_subscription(JointState, "/joint_states", states.append, 10)
    robots = listen(zap.node, MarkerArray, "/zap/viewer/robot")
    running = zap.start_executing(heard.append, plan_id=lamp.plan_id)
    eventually(lambda: running.done() or len({tuple(each.position) for each in states}) > 3)
    eventually(lambda: running.done() or len({r.markers[-1].pose.position.x for r in robots}) > 1)
    assert not running.done(), running.result().error_msg
    assert zap.execute(plan_id=lamp.plan_id).error_code == Result.BUSY
    running.cancel()
    assert running.result().error_code == Result.CANCELLED
    after = from_now(zap, states, 3)
    assert after[0].position == after[-1].position != states[0].position
    assert not call(zap.node, Trigger, "/zap/sim_cell/judge").success

    heard.clear()
    result = zap.execute(heard.append, folder=lamp.folder, resume=True)
    assert result.error_code == Result.NONE, result.error_msg
    assert {"verify", "grasp", "insert", "inspect"} <= {each.phase for each in heard}
    verdict = call(zap.node, Trigger, "/zap/sim_cell/judge")
    assert verdict.success, verdict.message


def test_the_command_moves_only_what_its_operator_allows(zap, lamp):
    states = []
    zap.node.create_subscription(JointState, "/joint_states", states.append, 10)
    command = [*ZAP, "execute", lamp.folder, "--real", "--step"]
    done = subprocess.run(command, input="y\n\n", capture_output=True, text=True, timeout=PATIENCE)
    assert (done.returncode, done.stdout.count("Go? [y/N]")) == (1, 2), done.stderr
    assert "Stopped (cancelled)" in done.stderr
    assert done.stdout.index("set the fingers") < done.stdout.index("move the gripper to x")
    *arm, knuckle = from_now(zap, states, 1)[0].position
    assert arm == pytest.approx(load_cell().robot.park, abs=1e-3)
    assert knuckle > 0.1
