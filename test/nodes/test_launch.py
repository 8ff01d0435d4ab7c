"""Starting and stopping the graph."""

import pytest
from ros_graph import (
    PATIENCE,
    Graph,
    eventually,
    kill,
    launchers,
    needs_launch,
    private_domain,
    ros2_launch,
    zap_up,
)

from zap.nodes.bringup.graph import NODES
from zap.nodes.client import Client, Result


@pytest.fixture(autouse=True)
def domain(monkeypatch):
    for name, value in private_domain().items():
        monkeypatch.setenv(name, value)


@launchers
def test_ctrl_c_during_a_goal_leaves_no_process_or_traceback(launcher, models, tmp_path):
    models.faults["part"] = "hang"
    models.received.clear()
    command = launcher(source="example:lamp", model="openai:launched", hardware="none")
    environment = models.environment | {"XDG_CACHE_HOME": str(tmp_path)}
    with Graph(command, tmp_path, environment) as graph, Client(PATIENCE) as zap:
        running = zap.start(cameras=False)
        assert eventually(lambda: models.about("part"))[0].model == "launched"
        assert len(graph.process.children()) == len(NODES) - 1
        assert graph.interrupt() == 0
        assert running.result().error_code != Result.NONE
        assert not graph.survivors()
        assert "Traceback" not in graph.log
        assert "RViz is skipped" in graph.log


@needs_launch
def test_ros2_launch_with_no_arguments(tmp_path):
    with Graph(ros2_launch(), tmp_path, {}) as graph, Client(PATIENCE) as zap:
        zap.wait_until_ready(PATIENCE)
        assert len(zap.plan().plan.steps) == 4
        assert {(name, "/zap") for name in NODES} <= set(zap.node.get_node_names_and_namespaces())
        wait_for_restart = kill(zap, graph, "verifier")
        assert zap.plan(cameras=False).error_code == Result.VERIFIER_FAILED
        wait_for_restart()
        assert zap.plan(cameras=False).error_code == Result.NONE
        assert graph.interrupt() == 0
        assert not graph.survivors()
        assert "Traceback" not in graph.log


@launchers
def test_a_mistake_stops_the_launch_and_is_named(launcher, tmp_path):
    settings = tmp_path / "mine.yaml"
    settings.write_text("/**: {ros__parameters: {max_frame_age: -1.0}}")
    command = launcher(params_file=settings, hardware="none")
    with Graph(command, tmp_path, {}) as graph:
        graph.process.wait(PATIENCE)
        assert "max_frame_age" in graph.log
        assert "Traceback" not in graph.log
        assert not graph.survivors()


def test_once_prints_the_plan_and_stops(tmp_path):
    with Graph(zap_up(once="plan", source="example:lamp"), tmp_path, {}) as graph:
        assert graph.process.wait(PATIENCE) == 0
        assert "lamp, 4 parts" in graph.log
        assert (tmp_path / "plan/report.html").exists()
        assert not graph.survivors()
