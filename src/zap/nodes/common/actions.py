"""What the two action servers share."""

from collections.abc import Awaitable, Callable
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import QoSProfile

_RESULTS_KEPT = 10  # seconds


def serve_action(
    node: Node,
    kind: Any,
    name: str,
    run: Callable[[Any], Awaitable[Any]],
    cancel: Callable[[], bool],
) -> ActionServer:
    """One goal at a time, which its error code ends. `cancel` says whether it will stop."""
    running = None

    async def execute(goal: Any) -> Any:
        nonlocal running
        if running is not None:
            result = kind.Result(error_code=kind.Result.BUSY, error_msg="another goal is running")
        elif goal.is_cancel_requested:
            result = kind.Result(error_code=kind.Result.CANCELLED, error_msg="cancelled")
        else:
            running = goal
            try:
                result = await run(goal)
            finally:
                running = None
        if result.error_code == kind.Result.CANCELLED and goal.is_cancel_requested:
            goal.canceled()
        elif result.error_code:
            node.get_logger().warning(result.error_msg)
            goal.abort()
        else:
            goal.succeed()
        return result

    def on_cancel(goal: Any) -> CancelResponse:
        return CancelResponse.REJECT if goal is running and not cancel() else CancelResponse.ACCEPT

    return ActionServer(
        node,
        kind,
        name,
        execute,
        callback_group=ReentrantCallbackGroup(),
        cancel_callback=on_cancel,
        feedback_pub_qos_profile=QoSProfile(depth=500),
        result_timeout=_RESULTS_KEPT,
    )
