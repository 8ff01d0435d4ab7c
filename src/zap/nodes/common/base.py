"""What all nodes share: parameters, a status that others can watch, and a thread to spin in."""

import threading
import time
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

from rclpy.duration import Duration
from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.executors import ShutdownException, SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, LivelinessPolicy, QoSProfile
from rclpy.task import Future

from zap.nodes.bringup.graph import NAMESPACE
from zap.nodes.common.parameters import DESCRIPTORS, defaults
from zap_interfaces.msg import NodeStatus

T = TypeVar("T")

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)

# DDS's own threads renew the lease, so a node that is busy in compiled code still counts as alive.
_STATUS = QoSProfile(
    depth=1,
    durability=DurabilityPolicy.TRANSIENT_LOCAL,
    liveliness=LivelinessPolicy.AUTOMATIC,
    liveliness_lease_duration=Duration(seconds=3),
)


class ZapNode(Node):  # type: ignore[misc]
    def __init__(self, name: str) -> None:
        super().__init__(name, namespace=NAMESPACE)
        self._instance, self._thread = uuid.uuid4().hex, ThreadPoolExecutor(1)
        self.create_timer(0.25, self.report)

    @cached_property
    def _status(self) -> Any:
        """Made after the services, so that whoever hears the status has discovered them.

        Those of a killed instance linger, and make a client believe that it can already send.
        """
        return self.create_publisher(NodeStatus, "~/status", _STATUS)

    def parameter(self, name: str) -> Any:
        if not self.has_parameter(name):
            self.declare_parameter(name, defaults()[name], DESCRIPTORS[name])
        return self.get_parameter(name).value

    def fault(self) -> str:
        """Why the node cannot work now, if it cannot."""
        return ""

    def report(self) -> None:
        self._status.publish(NodeStatus(instance=self._instance, fault=self.fault()))

    async def in_background(self, work: Callable[[], T]) -> T:
        """Keeps the node's callbacks running. Works take turns, and must raise nothing."""
        future = Future(executor=self.executor)

        def run() -> None:
            future.set_result(work())
            self.executor.wake()

        self._thread.submit(run)
        return cast(T, await future)

    def close(self) -> None:
        """Called once, from another thread, before the node stops spinning."""


class Peer:
    """Watches another node.

    Make it after the clients of that node. DDS announces a process's readers in order, so once
    the status has arrived, the node also knows where to send its responses and feedback.
    """

    def __init__(self, node: Node, name: str) -> None:
        # Fast DDS miscounts the living publishers of a topic that one process watches twice.
        watches = _WATCHES.setdefault(node, {})
        self.name, self._watch = name, watches.get(name) or _Watch(node, name)
        watches[name] = self._watch

    @property
    def instance(self) -> str:
        """Empty if the node is not running. It changes when the node is restarted."""
        return self._watch.status.instance if self._watch.alive else ""

    @property
    def fault(self) -> str:
        return self._watch.status.fault if self.instance else f"the node {self.name} is not running"


class _Watch:
    def __init__(self, node: Node, name: str) -> None:
        # The event of a node that runs already can be missed, so its status alone must do.
        self.status, self.alive = NodeStatus(), True
        events = SubscriptionEventCallbacks(liveliness=self._on_liveliness)
        topic = f"{NAMESPACE}/{name}/status"
        node.create_subscription(
            NodeStatus, topic, self._on_status, _STATUS, event_callbacks=events
        )

    def _on_status(self, status: NodeStatus) -> None:
        self.status = status

    def _on_liveliness(self, event: Any) -> None:
        self.alive = event.alive_count > 0
        if not self.alive:
            self.status = NodeStatus()


_WATCHES: WeakKeyDictionary[Node, dict[str, _Watch]] = WeakKeyDictionary()


class Spinner(threading.Thread):
    """Runs a node's callbacks, one at a time, until it is closed."""

    def __init__(self, node: Node) -> None:
        super().__init__(daemon=True)
        self.node, self._closing = node, False
        self._executor = SingleThreadedExecutor(context=node.context)
        self._executor.add_node(node)
        self.start()

    def run(self) -> None:
        with suppress(ShutdownException):
            while not self._closing:
                self._executor.spin_once()

    def close(self) -> None:
        """Also leaves the graph, so that others see the node go at once."""
        self._closing = True
        self._executor.wake()
        self.join(2)
        if not self.is_alive():
            self._executor.shutdown()
            self.node.destroy_node()
            self.node.context.shutdown()


def eventually(condition: Callable[[], object], timeout: float, period: float = 0.02) -> bool:
    end = time.monotonic() + timeout
    while not (met := condition()) and time.monotonic() < end:
        time.sleep(period)
    return bool(met)
