import os
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import pytest
import trimesh
from model_server import ModelServer
from robot_kits import two_pegs
from ros_graph import PATIENCE, ZAP, Graph, private_domain
from shapes import assemble, box

from zap.assembly.assumption import Assumption
from zap.assembly.folder import to_stl, write_plan

HERE = Path(__file__).parent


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
    paths = [str(HERE / "no_shared_disk"), os.environ.get("PYTHONPATH", "")]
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
    models.faults, models.script, models.order = {}, {}, list
    models.received.clear()
    with Client(PATIENCE) as client:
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


@pytest.fixture(scope="package")
def dead_end(private):
    """A goal with no plan: the greedy search puts the cover on before the cube under it."""
    solids = {
        "base": box(0, 60, 0, 60, 0, 10) + box(20, 40, 20, 40, 9, 15),
        "cover": box(5, 55, 5, 55, 10, 40) - box(9, 51, 9, 51, 9, 36),
        "cube": box(25, 35, 25, 35, 15, 25),
    }
    (folder := private / "covered").mkdir()
    for part in assemble(solids).parts:
        (folder / f"{part.name}.stl").write_bytes(to_stl(part.mesh, 0.0))
    return {"source": folder, "units": "m", "base": "base", "greedy": True}


@pytest.fixture(scope="package")
def conditional(tmp_path_factory):
    """The folder of a plan that is robot-ready, but for an assumption that is not accepted."""
    glue = Assumption("joint", ("peg_1", "board"), "Nothing else keeps it in.")
    folder = tmp_path_factory.mktemp("conditional")
    write_plan(replace(two_pegs(), status="conditional", assumptions=(glue,)), folder)
    return folder


@pytest.fixture(scope="package")
def foreign_workspace(tmp_path_factory):
    """Its folder, an environment without our workspace, and its running build."""
    from ament_index_python import get_package_prefix

    folder = tmp_path_factory.mktemp("foreign")
    shutil.copytree(HERE.parents[1] / "src/zap_interfaces", folder / "src/zap_interfaces")
    shutil.copytree(HERE / "foreign", folder / "src/foreign")
    ours, environment = str(Path(get_package_prefix("zap_interfaces")).parent), dict(os.environ)
    for name in (name for name in environment if name.endswith("PATH")):
        paths = environment[name].split(os.pathsep)
        environment[name] = os.pathsep.join(path for path in paths if not path.startswith(ours))
    command = ["nice", "-n", "5", sys.executable, "-m", "colcon", "build"]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=folder, env=environment, **output) as build:
        yield folder, environment, build
        if build.poll() is None:
            build.send_signal(signal.SIGINT)


@pytest.fixture(scope="package", autouse=True)
def early_build(request):
    """The other tests mostly wait, so that build runs beside them."""
    if any("foreign_workspace" in item.fixturenames for item in request.session.items):
        request.getfixturevalue("foreign_workspace")
