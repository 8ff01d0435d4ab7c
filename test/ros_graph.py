"""Runs the real graph in a private ROS domain, and watches it as a user's program would."""

import fcntl
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest

ZAP = (Path(sys.executable).with_name("zap"),)
PATIENCE = 90  # seconds, for what has no time limit of its own: the machine may be busy


def private_domain():
    """One that no other run of the tests on this machine has, until this process ends."""
    folder = Path(tempfile.gettempdir(), f"zap-test-domains-{os.getuid()}")
    folder.mkdir(exist_ok=True)
    for domain in (20 + (os.getpid() + n) % 80 for n in range(80)):
        lease = os.open(folder / str(domain), os.O_CREAT)
        try:
            fcntl.flock(lease, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(lease)
            continue
        return {"ROS_DOMAIN_ID": str(domain), "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
    pytest.fail("every ROS domain is in use by other tests")


def eventually(condition, timeout=PATIENCE):
    end = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < end, "it never happened"
        time.sleep(0.02)
    return value


class Graph:
    """A launcher in a process group of its own, as in a terminal."""

    def __init__(self, command, folder, environment):
        self.home, self._log = folder, folder / "graph.log"
        hidden = {"DISPLAY": "", "WAYLAND_DISPLAY": ""}
        environment = {**os.environ, **hidden, "HOME": str(folder), **environment}
        with self._log.open("wb") as log:
            self.process = psutil.Popen(
                list(map(str, command)),
                env=environment,
                cwd=folder,
                stdout=log,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            if self.process.poll() is None:
                self.interrupt()
        finally:
            for process in self.survivors():
                process.kill()
            print(self.log)  # pytest shows it after a failure

    @property
    def log(self):
        return self._log.read_text()

    def node(self, name):
        (process,) = (child for child in self.process.children() if name in child.cmdline())
        return process

    def interrupt(self):
        """Press Ctrl-C."""
        os.killpg(self.process.pid, signal.SIGINT)
        return self.process.wait(PATIENCE)

    def survivors(self):
        found = []
        for process in psutil.process_iter():
            with suppress(ProcessLookupError, psutil.Error):
                if os.getsid(process.pid) == self.process.pid and process.status() != "zombie":
                    found.append(process)
        return found


def call(node, kind, service, **fields):
    client = node.create_client(kind, service)
    assert client.wait_for_service(PATIENCE)
    response = client.call(kind.Request(**fields), timeout_sec=PATIENCE)
    assert response is not None
    return response


def listen(node, kind, topic):
    """A list that fills with the topic's latched and later messages."""
    from rclpy.qos import DurabilityPolicy, QoSProfile

    heard = []
    latched = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    node.create_subscription(kind, topic, heard.append, latched)
    return heard


def kill(zap, graph, name):
    """Kill a node. Returns a function that waits until the graph is whole again."""
    from zap.nodes.common.base import Peer

    peer = Peer(zap.node, name)
    killed = eventually(lambda: peer.instance)
    graph.node(name).kill()

    def wait():
        eventually(lambda: peer.instance not in ("", killed))
        zap.wait_until_ready(PATIENCE)

    return wait


def simulate(zap, name, value):
    """Set a parameter of sim_cell."""
    from rcl_interfaces.srv import SetParameters
    from rclpy.parameter import Parameter

    parameters = [Parameter(name, value=value).to_parameter_msg()]
    response = call(zap.node, SetParameters, "/zap/sim_cell/set_parameters", parameters=parameters)
    return response.results[0]


def zap_up(**arguments):
    return [*ZAP, "up", *(f"--{name.replace('_', '-')}={text}" for name, text in arguments.items())]


def ros2_launch(**arguments):
    pairs = (f"{name}:={text}" for name, text in arguments.items())
    return ["ros2", "launch", "zap_bringup", "full.launch.py", *pairs]


# The checkout's own launch/ folder can be imported too, so look for a module inside.
HAS_LAUNCH = find_spec("launch") and find_spec("launch.launch_service") and shutil.which("ros2")
needs_launch = pytest.mark.skipif(not HAS_LAUNCH, reason="`ros2 launch` is not installed")
launchers = pytest.mark.parametrize(
    "launcher", [zap_up, pytest.param(ros2_launch, marks=needs_launch)]
)
