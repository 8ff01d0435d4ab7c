import os
from importlib.util import find_spec
from pathlib import Path

import pytest
import trimesh
from model_server import ModelServer
from ros_graph import PATIENCE, ZAP, Graph, private_domain


class WithoutRos(pytest.File):
    def collect(self):
        pytest.skip("ROS is not sourced: run `make setup` and `source install/setup.bash`")


def pytest_pycollect_makemodule(module_path, parent):
    if not find_spec("rclpy") and not os.environ.get("CI"):
        return WithoutRos.from_parent(parent, path=module_path)
    return None


@pytest.fixture(scope="package")
def models():
    with ModelServer() as server:
        yield server


@pytest.fixture(scope="package")
def private(tmp_path_factory):
    """A folder that only ida can read."""
    return tmp_path_factory.mktemp("private")


@pytest.fixture(scope="package")
def graph(tmp_path_factory, models, private):
    folder, domain = tmp_path_factory.mktemp("graph"), private_domain()
    paths = [str(Path(__file__).with_name("no_shared_disk")), os.environ.get("PYTHONPATH", "")]
    environment = {
        **models.environment,
        "XDG_CACHE_HOME": str(folder),
        "ZAP_TEST_PRIVATE": str(private),
        "PYTHONPATH": os.pathsep.join(paths),
    }
    with Graph([*ZAP, "up"], folder, domain | environment) as running:
        running.domain = domain
        yield running
        assert running.interrupt() == 0
        assert "Traceback" not in running.log
        assert not running.survivors()


@pytest.fixture
def zap(graph, models, monkeypatch):
    """A new client of the running graph."""
    from zap.nodes.client import Client

    for name, value in graph.domain.items():
        monkeypatch.setenv(name, value)
    models.faults, models.order = {}, list
    models.received.clear()
    with Client() as client:
        client.wait_until_ready(PATIENCE)
        yield client


@pytest.fixture(scope="package")
def sealed(private):
    """A cube inside a closed box, which nobody can assemble."""
    folder, cavity = private / "sealed", trimesh.creation.box([20.1] * 3)
    folder.mkdir()
    cavity.invert()
    (trimesh.creation.box([40] * 3) + cavity).export(folder / "box.stl")
    trimesh.creation.box([20] * 3).export(folder / "cube.stl")
    return folder
