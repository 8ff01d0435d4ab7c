"""Call the plan and execute actions from Python, without the plumbing."""

import os
import secrets
import threading
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import rclpy
from geometry_msgs.msg import Vector3
from rclpy.action import ActionClient
from rclpy.qos import QoSProfile
from unique_identifier_msgs.msg import UUID

from zap.errors import ZapError
from zap.nodes.bringup.graph import NAMESPACE
from zap.nodes.common.base import Peer, Spinner, eventually
from zap_interfaces.action import ExecutePlan, PlanAssembly
from zap_interfaces.srv import Proceed

Goal: TypeAlias = PlanAssembly.Goal
Result: TypeAlias = PlanAssembly.Result
Feedback: TypeAlias = PlanAssembly.Feedback
OnFeedback = Callable[[Any], None]

_QUIET = 0.1  # seconds without feedback, after which a result has no more to wait for


class Client:
    """It spins in a thread of its own, so it may be called from a script or from any callback."""

    def __init__(self) -> None:
        os.environ.setdefault("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
        context = rclpy.Context()
        context.init(args=[])
        self.node = rclpy.create_node(f"zap_client_{secrets.token_hex(3)}", context=context)
        self._planning = self.action("ida", PlanAssembly, "plan_assembly")
        self._executing = self.action("executor", ExecutePlan, "execute_plan")
        self._answers = self.node.create_client(Proceed, f"{NAMESPACE}/executor/proceed")
        self._spinner = Spinner(self.node)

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
        """`goal` names the goal's fields. A switch may be a bool, a path a `Path`, `up` a tuple."""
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
        return _Server(self.node, node, kind, name)


class _Server(Peer):
    """A node and its action."""

    def __init__(self, node: Any, name: str, kind: Any, action: str) -> None:
        super().__init__(node, name)
        self.node, self.kind, topic = node, kind, f"{NAMESPACE}/{action}"
        self.action = ActionClient(node, kind, topic)
        # rclpy drops the feedback that is still queued when the result comes, so take it here.
        self.listeners: dict[bytes, OnFeedback] = {}
        message, queue = kind.Impl.FeedbackMessage, QoSProfile(depth=500)
        node.create_subscription(message, f"{topic}/_action/feedback", self._hear, queue)

    def _hear(self, message: Any) -> None:
        if listener := self.listeners.get(bytes(message.goal_id.uuid)):
            listener(message.feedback)

    def is_connected(self) -> bool:
        return bool(self.instance and self.action.server_is_ready())

    def wait(self) -> None:
        if not eventually(self.is_connected, 30.0):
            raise ZapError(f"the node {self.name} is not running")

    def send(self, fields: dict[str, Any], on_feedback: OnFeedback | None) -> "Running":
        kind = self.kind.Goal
        goal = kind(**{name: _field(kind, name, value) for name, value in fields.items()})
        self.wait()
        return Running(self, goal, on_feedback)


class Running:
    """A goal that has been sent."""

    def __init__(self, server: _Server, goal: Any, listener: OnFeedback | None) -> None:
        self._server, self._instance, self._listener = server, server.instance, listener
        self._id, self._heard = secrets.token_bytes(16), threading.Event()
        if listener:
            server.listeners[self._id] = self._hear
        send = partial(server.action.send_goal_async, goal, goal_uuid=UUID(uuid=list(self._id)))
        self._handle = self._wait(self._ask(send))
        self._result = self._handle and self._ask(self._handle.get_result_async)

    def done(self) -> bool:
        return (
            self._result is None or self._result.done() or self._server.instance != self._instance
        )

    def result(self) -> Any:
        """Wait for the end. Ctrl-C cancels the goal."""
        try:
            response = self._wait(self._result)
            while self._listener and self._heard.wait(_QUIET):
                self._heard.clear()
            self._server.listeners.pop(self._id, None)
            if response:
                return response.result
        except KeyboardInterrupt:
            self.cancel()
            raise
        # A dead server cannot answer, so its error code is made here.
        kind, name = self._server.kind.Result, self._server.name
        code = getattr(kind, f"{name.upper()}_FAILED")
        return kind(error_code=code, error_msg=f"the node {name} has stopped")

    def cancel(self) -> None:
        if not self.done():
            self._wait(self._ask(self._handle.cancel_goal_async))

    def _hear(self, feedback: Any) -> None:
        assert self._listener
        self._listener(feedback)
        self._heard.set()

    def _ask(self, request: Callable[[], Any]) -> Any:
        """In the spinning thread, or rclpy may drop a response that comes too quickly."""
        return self._wait(self._server.node.executor.create_task(request))

    def _wait(self, future: Any) -> Any:
        """None if the server dies first."""
        if future is None:
            return None
        done = threading.Event()
        future.add_done_callback(lambda _: done.set())
        while not done.wait(0.05) and self._server.instance == self._instance:
            pass
        return future.result()


def _field(goal: Any, name: str, value: Any) -> Any:
    """Generated messages do not check types, and abort the process on a wrong one."""
    kinds = goal.get_fields_and_field_types()
    if name not in kinds:
        raise TypeError(f"a goal has no field {name!r}, only {', '.join(kinds)}")
    if value is None:
        return getattr(goal(), name)
    if name == "up":
        return Vector3(**dict(zip("xyz", map(float, value), strict=True)))
    if kinds[name] == "uint8" and isinstance(value, bool):
        return Goal.ON if value else Goal.OFF
    return {"string": str, "double": float, "boolean": bool}.get(kinds[name], int)(value)


def error_name(result: Any) -> str:
    """The name of a result's error code, in lower case."""
    names = (name for name in dir(type(result)) if name.isupper())
    return next(name for name in names if getattr(result, name) == result.error_code).lower()
