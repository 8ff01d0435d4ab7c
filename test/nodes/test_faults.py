"""A goal ends soon, and with the right code, whatever happens to the graph."""

import secrets
import time

import pytest
from ros_graph import PATIENCE, eventually, simulate

from zap.nodes.client import Result


def stalled(zap, models):
    """A goal from the cameras that waits for the planner's model, which does not answer."""
    models.faults["order"] = "hang"
    running = zap.start(model="openai:m", dossiers=False, robot=False, goal=secrets.token_hex())
    eventually(lambda: models.about("order") or running.done())
    assert not running.done(), running.result().error_msg
    return running


def ends_within(seconds, running, cause):
    start = time.monotonic()
    cause()
    result = running.result()
    assert time.monotonic() - start < seconds
    return result


def test_a_second_goal_is_busy_and_cancel_is_quick(zap, models):
    running = stalled(zap, models)
    assert zap.plan(source="example:car").error_code == Result.BUSY
    assert not running.done()
    assert ends_within(1, running, running.cancel).error_code == Result.CANCELLED
    assert zap.plan(source="example:car").error_code == Result.NONE


def test_a_goal_cancelled_at_once_leaves_nothing(zap, models, tmp_path):
    models.faults["part"] = "hang"
    running = zap.start(source="example:car", model="openai:m", out=tmp_path / "plan")
    assert ends_within(1, running, running.cancel).error_code == Result.CANCELLED
    assert zap.plan(source="example:car").error_code == Result.NONE
    assert not (tmp_path / "plan").exists()


@pytest.mark.parametrize("node", ["capture", "parser", "planner", "verifier", "ida"])
def test_a_killed_node_ends_the_goal_and_is_restarted(zap, graph, models, node):
    result = ends_within(5, stalled(zap, models), graph.node(node).kill)
    assert result.error_code == getattr(Result, f"{node.upper()}_FAILED"), result.error_msg
    assert node in result.error_msg
    time.sleep(0.5)  # for ida's next status
    zap.wait_until_ready(PATIENCE)
    assert (again := zap.plan(robot=False)).error_code == Result.NONE, again.error_msg


def test_a_frozen_node_counts_as_dead(zap, graph, models):
    verifier = graph.node("verifier")
    try:
        result = ends_within(5, stalled(zap, models), verifier.suspend)
    finally:
        verifier.resume()
    assert result.error_code == Result.VERIFIER_FAILED


def test_a_stopped_camera_ends_only_goals_that_use_it(zap, models):
    running = stalled(zap, models)
    try:
        result = ends_within(5, running, lambda: simulate(zap, "stopped_cameras", ["side"]))
        assert result.error_code == Result.CAMERA_FAILED
        assert "'side'" in result.error_msg
        assert zap.plan(cameras=False).error_code == Result.NONE
    finally:
        simulate(zap, "stopped_cameras", [""])
    assert (again := zap.plan(robot=False)).error_code == Result.NONE, again.error_msg


def test_a_partial_kit_is_an_error(zap):
    assert "Did you mean 'foot_ring'" in simulate(zap, "missing_parts", ["footring"]).reason
    assert simulate(zap, "missing_parts", ["foot_ring"]).successful
    try:
        result = zap.plan()
    finally:
        simulate(zap, "missing_parts", [""])
    assert result.error_code == Result.KIT_MISMATCH, result.error_msg
    assert "'foot_ring' is missing" in result.error_msg
    assert not result.folder
