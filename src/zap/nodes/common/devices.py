"""The executor's devices: what a back end offers, and the simulated one."""

import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

from zap.arrays import Floats
from zap.cell.camera import Frame
from zap.cell.model import Cell
from zap.deadline import Deadline
from zap.errors import Cancelled
from zap.nodes.common.base import Peer, ZapNode
from zap.nodes.common.faults import GoalError
from zap.nodes.convert import trajectory_fields
from zap.nodes.drivers.feed import Feed
from zap.robot.devices import ArmState, Devices, Gripper, GripperState, Scene, Trajectory
from zap.robot.stops import Stopped
from zap_interfaces.srv import Operate

_ASK = Operate.Request


class Backend(Protocol):
    def connect(self, cancel: threading.Event) -> Devices: ...

    def gripper(self, cancel: threading.Event) -> Gripper: ...

    def joints(self) -> Floats: ...


class Simulator:
    """The node sim_cell."""

    def __init__(self, node: ZapNode) -> None:
        self._client = node.create_client(Operate, "sim_cell/operate")
        self._peer = Peer(node, "sim_cell")

    def prepare(self, folder: Path, done: int, keep: bool) -> None:
        self.call(command=_ASK.PREPARE, folder=str(folder), done=done, keep=keep)

    def call(self, **request: Any) -> Operate.Response:
        if not ((instance := self._peer.instance) and self._client.service_is_ready()):
            raise Stopped("not_ready", "there is no robot: the node sim_cell is not running")
        future, answered = self._client.call_async(_ASK(**request)), threading.Event()
        future.add_done_callback(lambda _: answered.set())
        while not answered.wait(0.05):
            if self._peer.instance != instance:
                self._client.remove_pending_request(future)
                raise Stopped("stale_state", "the arm has stopped reporting: sim_cell has gone")
        if future.result().error_msg:
            raise Stopped("not_ready", future.result().error_msg)
        return future.result()


class FeedCameras:
    """Implements `Cameras`, from the drivers' topics. A simulator draws only when it is told."""

    def __init__(self, node: ZapNode, cell: Cell, simulator: Simulator | None) -> None:
        self._node, self._cell, self._simulator = node, cell, simulator
        self._feed: Feed | None = None
        self._stop = Deadline()

    def watch(self, cancel: threading.Event) -> None:
        """Images cost time, so they are received only from the first goal on."""
        self._feed, self._stop = self._feed or Feed(self._node, self._cell), Deadline(cancel=cancel)

    def capture(self) -> tuple[Frame, ...]:
        assert self._feed
        if self._simulator:
            self._simulator.call(command=_ASK.LOOK)
        try:
            return self._feed.frames(self._cell, self._stop)
        except GoalError as fault:
            raise Stopped("perception", str(fault)) from None
        except Cancelled:
            raise Stopped("cancelled", "the goal was cancelled") from None


class SimBackend:
    """Implements `Backend`, `Arm` and `Gripper`, in step with sim_cell."""

    def __init__(self, simulator: Simulator, cameras: FeedCameras) -> None:
        self._simulator, self._cameras, self._last = simulator, cameras, Operate.Response()

    def connect(self, cancel: threading.Event) -> Devices:
        self.poll()
        return Devices(self, self, self._cameras)

    def gripper(self, cancel: threading.Event) -> Gripper:
        return self.connect(cancel).gripper

    def joints(self) -> Floats:
        return self.poll().joints

    def expect(self, scene: Scene) -> None:
        """The simulation has real contact instead."""

    def start(self, trajectory: Trajectory) -> None:
        self._last = self._simulator.call(command=_ASK.START, **trajectory_fields(trajectory))

    def poll(self) -> ArmState:
        state = self._last = self._simulator.call(command=_ASK.POLL)
        return ArmState(state.joints, state.force, 0.0, state.moving)

    def stop(self) -> None:
        with suppress(Stopped):  # a simulation that has gone moves nothing
            self._simulator.call(command=_ASK.STOP)

    def move(self, gap: float, force: float) -> None:
        self._last = self._simulator.call(command=_ASK.GRIP, gap=float(gap), force=float(force))

    def state(self) -> GripperState:
        return GripperState(self._last.gap, self._last.holding)
