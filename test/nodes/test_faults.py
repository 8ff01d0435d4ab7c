"""A goal ends with the right code, whatever happens to the graph.

The model never answers, so only the fault can end a goal. bench/graph.py says how soon it does.
"""

import secrets

import pytest
from ros_graph import PATIENCE, eventually, kill, simulate

from zap.errors import ZapError
from zap.nodes.client import Client, Result


def stalled(zap, models):
    """A goal from the cameras that waits for the planner's model, which does not answer."""
    models.faults["order"] = "hang"
    running = zap.start(model="openai:m", dossiers=False, robot=False, goal=secrets.token_hex())
    eventually(lambda: models.about("order") or running.done())
    assert not running.done(), running.result().error_msg
    return running


def once_free(zap):
    """The result of a small goal, as soon as no other is running."""

    def attempt():
        result = zap.plan(source="example:lamp")
        return result.error_code != Result.BUSY and result

    return eventually(attempt)


def ended_by(running, cause):
    cause()
    return running.result()


def test_a_second_goal_is_busy_and_cancel_does_not_wait_for_the_model(zap, models):
    running = stalled(zap, models)
    assert zap.plan(source="example:car").error_code == Result.BUSY
    assert not running.done()
    assert ended_by(running, running.cancel).error_code == Result.CANCELLED
    assert zap.plan(source="example:car").error_code == Result.NONE


def test_a_goal_cancelled_at_once_leaves_nothing(zap, models, tmp_path):
    models.faults["part"] = "hang"
    running = zap.start(source="example:car", model="openai:m", out=tmp_path / "plan")
    assert ended_by(running, running.cancel).error_code == Result.CANCELLED
    assert zap.plan(source="example:car").error_code == Result.NONE
    assert not (tmp_path / "plan").exists()


@pytest.mark.parametrize("node", ["capture", "parser", "planner", "verifier", "ida"])
def test_a_killed_node_ends_the_goal_and_is_restarted(zap, graph, models, node):
    running = stalled(zap, models)
    wait_for_restart = kill(zap, graph, node)
    result = running.result()
    assert result.error_code == getattr(Result, f"{node.upper()}_FAILED"), result.error_msg
    assert node in result.error_msg
    wait_for_restart()
    again = zap.plan(robot=False) if node == "capture" else zap.plan(source="example:lamp")
    assert again.error_code == Result.NONE, again.error_msg


def test_a_frozen_node_counts_as_dead(zap, graph, models):
    verifier = graph.node("verifier")
    try:
        result = ended_by(stalled(zap, models), verifier.suspend)
    finally:
        verifier.resume()
    assert result.error_code == Result.VERIFIER_FAILED


def test_a_goal_that_is_not_accepted_in_time_fails_and_never_runs(zap, graph, models, tmp_path):
    models.faults["part"] = "hang"
    ida = graph.node("ida")
    with Client(acceptance_timeout=0.2) as hasty:
        hasty.wait_until_ready(PATIENCE)
        ida.suspend()
        try:
            result = hasty.plan(source="example:car", model="openai:m", out=tmp_path / "plan")
        finally:
            ida.resume()
        assert result.error_code == Result.IDA_FAILED
        assert "not accepted the goal within 0.2 s" in result.error_msg
    assert once_free(zap).error_code == Result.NONE
    assert not (tmp_path / "plan").exists()


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_failing_feedback_callback_does_not_hang_the_caller(zap):
    with Client() as failing, pytest.raises(ZapError, match="callbacks has failed"):
        failing.plan(lambda feedback: 1 / 0, source="example:car")
    assert once_free(zap).error_code == Result.NONE


def test_a_stopped_camera_ends_only_goals_that_use_it(zap, models):
    running = stalled(zap, models)
    try:
        result = ended_by(running, lambda: simulate(zap, "stopped_cameras", ["side"]))
        assert result.error_code == Result.CAMERA_FAILED
        assert "'side'" in result.error_msg
        assert zap.plan(cameras=False).error_code == Result.NONE
    finally:
        simulate(zap, "stopped_cameras", [""])
    zap.wait_until_ready(PATIENCE)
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
