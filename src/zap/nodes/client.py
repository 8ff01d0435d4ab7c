"""Call the plan action from Python, without the plumbing."""

import os
import secrets
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import rclpy
from geometry_msgs.msg import Vector3
from rclpy.action import ActionClient
from rclpy.qos import QoSProfile

from zap.errors import ZapError
from zap.nodes.base import Peer, Spinner
from zap.nodes.graph import NAMESPACE
from zap_interfaces.action import PlanAssembly

Goal: TypeAlias = PlanAssembly.Goal
Result: TypeAlias = PlanAssembly.Result
Feedback: TypeAlias = PlanAssembly.Feedback
OnFeedback = Callable[[Feedback], None]


class Client:
    """It spins in a thread of its own, so it may be called from a script or from any callback."""

    def __init__(self) -> None:
        os.environ.setdefault("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
        context = rclpy.Context()
        context.init(args=[])
        self.node = rclpy.create_node(f"zap_client_{secrets.token_hex(3)}", context=context)
        self.ida = Peer(self.node, "ida")
        self.action = ActionClient(
            self.node,
            PlanAssembly,
            f"{NAMESPACE}/plan_assembly",
            feedback_sub_qos_profile=QoSProfile(depth=500),
        )
        self._spinner = Spinner(self.node)

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._spinner.close()

    def wait_until_ready(self, timeout: float = 30.0) -> None:
        """Wait for every node and camera. Raises `ZapError` with what is still missing."""
        if not _eventually(lambda: not self.ida.fault and self.is_connected(), timeout):
            raise ZapError(f"the graph is not ready: {self.ida.fault}")

    def plan(self, on_feedback: OnFeedback | None = None, **goal: Any) -> Result:
        """Send a goal and wait for its result. Ctrl-C cancels it."""
        running = self.start(on_feedback, **goal)
        try:
            return running.result()
        except KeyboardInterrupt:
            running.cancel()
            raise

    def start(self, on_feedback: OnFeedback | None = None, **goal: Any) -> "Running":
        """`goal` names the goal's fields. A switch may be a bool, a path a `Path`, `up` a tuple."""
        message = Goal(**{name: _field(name, value) for name, value in goal.items()})
        if not _eventually(self.is_connected, 30.0):
            raise ZapError("the node ida is not running")
        return Running(self, message, on_feedback or (lambda _: None))

    def is_connected(self) -> bool:
        return bool(self.ida.instance and self.action.server_is_ready())


class Running:
    """A goal that has been sent."""

    def __init__(self, client: Client, goal: Goal, listener: OnFeedback) -> None:
        self._executor, self._ida, self._instance = (
            client.node.executor,
            client.ida,
            client.ida.instance,
        )
        send = partial(client.action.send_goal_async, goal, lambda sent: listener(sent.feedback))
        self._handle = self._wait(self._ask(send))
        self._result = self._handle and self._ask(self._handle.get_result_async)

    def done(self) -> bool:
        return self._result is None or self._result.done() or self._ida.instance != self._instance

    def result(self) -> Result:
        """Wait for the end. A dead ida cannot answer, so its error code is made here."""
        if response := self._result and self._wait(self._result):
            return response.result
        return Result(error_code=Result.IDA_FAILED, error_msg="the node ida has stopped")

    def cancel(self) -> None:
        if self._handle:
            self._wait(self._ask(self._handle.cancel_goal_async))

    def _ask(self, request: Callable[[], Any]) -> Any:
        """In the spinning thread, or rclpy may drop a response that comes too quickly."""
        return self._wait(self._executor.create_task(request))

    def _wait(self, future: Any) -> Any:
        """None if ida dies first."""
        if future is None:
            return None
        done = threading.Event()
        future.add_done_callback(lambda _: done.set())
        while not done.wait(0.05) and self._ida.instance == self._instance:
            pass
        return future.result()


def _field(name: str, value: Any) -> Any:
    """Generated messages do not check types, and abort the process on a wrong one."""
    kinds = Goal.get_fields_and_field_types()
    if name not in kinds:
        raise TypeError(f"a goal has no field {name!r}, only {', '.join(kinds)}")
    if value is None:
        return getattr(Goal(), name)
    if name == "up":
        return Vector3(**dict(zip("xyz", map(float, value), strict=True)))
    if kinds[name] == "uint8" and isinstance(value, bool):
        return Goal.ON if value else Goal.OFF
    return {"string": str, "double": float}.get(kinds[name], int)(value)


def _eventually(condition: Callable[[], bool], timeout: float) -> bool:
    end = time.monotonic() + timeout
    while not (met := condition()) and time.monotonic() < end:
        time.sleep(0.02)
    return met
