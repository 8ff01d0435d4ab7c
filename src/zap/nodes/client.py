"""Call the plan and execute actions from Python, without the plumbing."""

import math
import os
import secrets
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import rclpy
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import Vector3
from rclpy.action import ActionClient
from rclpy.action.client import ClientGoalHandle
from rclpy.qos import QoSProfile
from unique_identifier_msgs.msg import UUID

from zap.errors import ZapError
from zap.nodes.bringup.graph import NAMESPACE
from zap.nodes.common.base import Peer, Spinner, eventually
from zap.nodes.convert import to_msg
from zap_interfaces import msg
from zap_interfaces.action import ExecutePlan, PlanAssembly
from zap_interfaces.srv import Proceed

Goal: TypeAlias = PlanAssembly.Goal
Result: TypeAlias = PlanAssembly.Result
Feedback: TypeAlias = PlanAssembly.Feedback
OnFeedback = Callable[[Any], None]


class Client:
    """It spins in a thread of its own, so it may be called from a script or from any callback."""

    def __init__(self, acceptance_timeout: float = 30.0) -> None:
        """A node has that many seconds to appear, and as many to accept a goal or a cancel."""
        self._timeout = acceptance_timeout
        os.environ.setdefault("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
        context = rclpy.Context()
        context.init(args=[])
        self.node = rclpy.create_node(f"zap_client_{secrets.token_hex(3)}", context=context)
        self._spinner = Spinner(self.node)
        self._answers = self.node.create_client(Proceed, f"{NAMESPACE}/executor/proceed")
        self._planning = self.action("ida", PlanAssembly, "plan_assembly")
        self._executing = self.action("executor", ExecutePlan, "execute_plan")

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._spinner.close()

    def is_connected(self) -> bool:
        return self._planning.is_connected()

    def wait_until_ready(self, timeout: float = 30.0) -> None:
        """Wait for all that planning needs. Raises `ZapError` with what is still missing."""
        if not eventually(lambda: not self._planning.fault and self.is_connected(), timeout):
            raise ZapError(f"the graph is not ready: {self._planning.fault}")

    def wait_for_executor(self) -> None:
        self._executing.wait()

    def plan(self, on_feedback: OnFeedback | None = None, **goal: Any) -> Result:
        """Send a goal and wait for its result."""
        return self.start(on_feedback, **goal).result()

    def start(self, on_feedback: OnFeedback | None = None, **goal: Any) -> "Running":
        """`goal` names the goal's fields, with values as in `Options`. A path may be a `Path`."""
        return self._planning.send(goal, on_feedback)

    def execute(self, on_feedback: OnFeedback | None = None, **goal: Any) -> ExecutePlan.Result:
        """Have the robot build the plan with that `plan_id`, or in that `folder`."""
        return self.start_executing(on_feedback, **goal).result()

    def start_executing(self, on_feedback: OnFeedback | None = None, **goal: Any) -> "Running":
        return self._executing.send(goal, on_feedback)

    def proceed(self, question: str) -> None:
        """Allow what the feedback with this `question` waits for. It does not block."""
        self._answers.call_async(Proceed.Request(question=question))

    def action(self, node: str, kind: Any, name: str) -> "_Server":
        """Any action of the graph, to `send` goals to."""
        return _Server(self._spinner, node, kind, name, self._timeout)


class _WholeFeedback(ActionClient):  # type: ignore[misc]
    """rclpy takes one feedback message at a time, and drops those that the result overtakes."""

    async def execute(self, taken_data: dict[str, Any]) -> None:
        batches = [taken_data]
        while "result" in taken_data and "feedback" in batches[-1]:
            batches.append(self.take_data())
        for batch in batches:
            if "feedback" in batch:
                await super().execute({"feedback": batch.pop("feedback")})
        for batch in batches:
            await super().execute(batch)


class _Server(Peer):
    """A node and its action."""

    def __init__(self, spinner: Spinner, name: str, kind: Any, action: str, timeout: float) -> None:
        self.spinner, self.kind, self.timeout = spinner, kind, timeout
        topic, queue = f"{NAMESPACE}/{action}", QoSProfile(depth=500)
        self.action = _WholeFeedback(spinner.node, kind, topic, feedback_sub_qos_profile=queue)
        super().__init__(spinner.node, name)  # last: see `Peer`

    def is_connected(self) -> bool:
        return bool(self.instance and self.action.server_is_ready())

    def wait(self) -> None:
        if not eventually(self.is_connected, self.timeout):
            raise ZapError(f"the node {self.name} is not running")

    def send(self, fields: dict[str, Any], on_feedback: OnFeedback | None) -> "Running":
        kind = self.kind.Goal
        goal = kind(**{name: _field(kind, name, value) for name, value in fields.items()})
        self.wait()
        return Running(self, goal, on_feedback)


class Running:
    """A goal that has been sent."""

    def __init__(self, server: _Server, goal: Any, listener: OnFeedback | None) -> None:
        self._server, self._instance = server, server.instance
        self._failure, self._result = "has stopped", None
        goal_id = UUID(uuid=list(secrets.token_bytes(16)))
        # The goal can be cancelled by its id alone, even if its acceptance never arrives.
        self._cancel = ClientGoalHandle(server.action, goal_id, None).cancel_goal_async
        hear = listener and (lambda message: listener(message.feedback))
        accepting = self._ask(partial(server.action.send_goal_async, goal, hear, goal_id))
        try:
            if handle := self._wait(accepting, server.timeout):
                self._result = self._ask(handle.get_result_async)
            elif self._alive():
                self._failure = f"has not accepted the goal within {server.timeout:g} s"
        finally:
            if self._result is None and accepting is not None:
                self._withdraw(accepting)

    def done(self) -> bool:
        return self._result is None or self._result.done() or not self._alive()

    def result(self) -> Any:
        """Wait for the end. Ctrl-C cancels the goal."""
        try:
            response = self._wait(self._result)
        except KeyboardInterrupt:
            self.cancel()
            raise
        if response is None:
            return self._failed(self._failure)
        if response.status != GoalStatus.STATUS_SUCCEEDED and not response.result.error_code:
            return self._failed("has lost the goal")
        return response.result

    def cancel(self) -> None:
        if not self.done():
            self._wait(self._ask(self._cancel), self._server.timeout)

    def _withdraw(self, accepting: Any) -> None:
        """A node that wakes up later must not start what the caller was told has failed."""
        self._ask(self._cancel)
        accepting.add_done_callback(lambda _: self._cancel())

    def _failed(self, how: str) -> Any:
        """The result that the server cannot give."""
        kind, name = self._server.kind.Result, self._server.name
        code = getattr(kind, f"{name.upper()}_FAILED")
        return kind(error_code=code, error_msg=f"the node {name} {how}")

    def _alive(self) -> bool:
        if not self._server.spinner.is_alive():
            raise ZapError("the client has been closed, or one of its callbacks has failed")
        return bool(self._instance) and self._server.instance == self._instance

    def _ask(self, request: Callable[[], Any]) -> Any:
        """In the spinning thread, or rclpy may drop a response that comes too quickly."""
        return self._wait(self._server.spinner.node.executor.create_task(request))

    def _wait(self, future: Any, timeout: float = math.inf) -> Any:
        """None if the server dies first, or the time runs out."""
        if future is None:
            return None
        done, end = threading.Event(), time.monotonic() + timeout
        if not future.done():
            future.add_done_callback(lambda _: done.set())
        while not (future.done() or done.wait(0.05)) and self._alive() and time.monotonic() < end:
            pass
        return future.result()


def _field(goal: Any, name: str, value: Any) -> Any:
    """Generated messages do not check types, and abort the process on a wrong one."""
    kinds = goal.get_fields_and_field_types()
    if name not in kinds:
        raise TypeError(f"a goal has no field {name!r}, only {', '.join(kinds)}")
    if value is None:
        return getattr(goal(), name)
    if name == "rules":
        return [to_msg(wish, msg.Wish) for wish in value]
    if name == "up":
        return Vector3(**dict(zip("xyz", map(float, value), strict=True)))
    if kinds[name] == "uint8" and isinstance(value, bool):
        return Goal.ON if value else Goal.OFF
    return {"string": str, "double": float, "boolean": bool}.get(kinds[name], int)(value)


def error_name(result: Any) -> str:
    """The name of a result's error code, in lower case."""
    names = (name for name in dir(type(result)) if name.isupper())
    return next(name for name in names if getattr(result, name) == result.error_code).lower()
