"""The executor's arm, gripper and cameras, as `sim_cell` serves them."""

import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from rclpy.client import Client

from zap.cell.camera import Frame
from zap.cell.model import Cell
from zap.deadline import Deadline
from zap.nodes.base import Peer
from zap.nodes.faults import Fault
from zap.nodes.feed import Feed
from zap.robot.devices import ArmState, GripperState, Trajectory
from zap.robot.stops import Stopped
from zap_interfaces.srv import Operate

_ASK = Operate.Request


class SimDevices:
    """Implements `Arm`, `Gripper` and `Cameras`, for one build."""

    def __init__(self, client: Client, sim: Peer, feed: Feed, cell: Cell, stop: Deadline) -> None:
        if not (sim.instance and client.service_is_ready()):
            raise Stopped("not_ready", "there is no robot: the node sim_cell is not running")
        self._client, self._sim, self._instance = client, sim, sim.instance
        self._feed, self._cell, self._stop = feed, cell, stop
        self._last = Operate.Response()

    def prepare(self, folder: Path, done: int) -> None:
        self._call(command=_ASK.PREPARE, folder=str(folder), done=done)

    def start(self, trajectory: Trajectory) -> None:
        arrays = {name: rows.ravel().tolist() for name, rows in trajectory._asdict().items()}
        self._call(command=_ASK.START, **arrays)

    def poll(self) -> ArmState:
        state = self._call(command=_ASK.POLL)
        return ArmState(state.joints, state.force, 0.0, state.moving)

    def stop(self) -> None:
        with suppress(Stopped):  # a simulation that has gone moves nothing
            self._call(command=_ASK.STOP)

    def move(self, gap: float, force: float) -> None:
        self._call(command=_ASK.GRIP, gap=float(gap), force=float(force))

    def state(self) -> GripperState:
        return GripperState(self._last.gap, self._last.holding)

    def capture(self) -> tuple[Frame, ...]:
        self._call(command=_ASK.LOOK)
        try:
            return self._feed.frames(self._cell, self._stop)
        except Fault as fault:
            raise Stopped("perception", str(fault)) from None

    def _call(self, **request: Any) -> Operate.Response:
        future, answered = self._client.call_async(_ASK(**request)), threading.Event()
        future.add_done_callback(lambda _: answered.set())
        while not answered.wait(0.05):
            if self._sim.instance != self._instance:
                self._client.remove_pending_request(future)
                raise Stopped("stale_state", "the arm has stopped reporting: sim_cell has gone")
        self._last = future.result()
        if self._last.error_msg:
            raise Stopped("not_ready", self._last.error_msg)
        return self._last
