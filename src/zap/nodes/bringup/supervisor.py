"""Keeps the graph's processes running, as `ros2 launch` does."""

import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping

from zap.errors import ZapError
from zap.nodes.bringup.graph import (
    DRIVER_GRACE,
    MISCONFIGURED,
    STOP_SIGNALS,
    Command,
    Graph,
    require_ros,
)

_GRACE = 5.0  # seconds in which a process may end by itself
_log = logging.getLogger(__name__)


class Supervisor:
    """A context in which the graph runs. A signal to stop raises `KeyboardInterrupt`."""

    def __init__(self, graph: Graph, drivers: Mapping[str, Command] | None = None) -> None:
        require_ros()
        self._graph, self._drivers = graph, drivers or {}
        self._processes: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> "Supervisor":
        os.environ.update(self._graph.environment)
        for number in STOP_SIGNALS:
            signal.signal(number, signal.default_int_handler)
        try:
            for name in self._graph.nodes:
                self._start(name)
            for name, command in self._drivers.items():  # once: a driver's start may move things
                self._processes[name] = subprocess.Popen(command)
            if self._graph.rviz:
                self._processes["rviz"] = subprocess.Popen(self._graph.rviz)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)  # a second Ctrl-C must not orphan anything
        for name, process in self._processes.items():
            # On SIGTERM, `ros2 launch` leaves its children running.
            process.send_signal(signal.SIGINT if name in self._drivers else signal.SIGTERM)
        end = time.monotonic() + (DRIVER_GRACE if self._drivers else _GRACE)
        for process in self._processes.values():
            try:
                process.wait(max(0.0, end - time.monotonic()))
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()

    def run(self, until: Callable[[], bool] = lambda: False) -> None:
        """Restart any node that ends. Returns on `until`; raises if a node cannot start."""
        while not until():
            time.sleep(0.25)
            for name in self._graph.nodes:
                status = self._processes[name].poll()
                if status == MISCONFIGURED:
                    raise ZapError(f"the node {name} cannot start")
                if status is not None:
                    _log.warning("%s has ended with status %d; starting it again", name, status)
                    self._start(name)

    def _start(self, name: str) -> None:
        command = [sys.executable, "-P", "-m", "zap.nodes", name, "--ros-args"]
        # The node inherits the block, so Ctrl-C cannot make its starting Python print a traceback.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            self._processes[name] = subprocess.Popen([*command, *self._graph.ros_arguments])
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
