"""Subscriptions that are read when they are wanted. The UR sends 500 messages a second on each."""

from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy


class _Unspun(ReentrantCallbackGroup):  # type: ignore[misc]
    def can_execute(self, entity: Any) -> bool:
        return False


class Inbox:
    """DDS keeps the last `depth` messages, at no cost to Python."""

    def __init__(
        self, node: Node, kind: Any, topic: str, depth: int = 1, lossy: bool = True
    ) -> None:
        reliability = ReliabilityPolicy.BEST_EFFORT if lossy else ReliabilityPolicy.RELIABLE
        quality, self._depth = QoSProfile(depth=depth, reliability=reliability), depth
        self._subscription = node.create_subscription(
            kind, topic, lambda _: None, quality, callback_group=_Unspun()
        )

    def take(self) -> list[Any]:
        """What has come since the last call, oldest first."""
        source, messages = self._subscription, list[Any]()
        with source.handle:
            while len(messages) < self._depth and (
                taken := source.handle.take_message(source.msg_type, False)
            ):
                messages.append(taken[0])
        return messages


def now(node: Node) -> float:
    return float(node.get_clock().now().nanoseconds / 1e9)


def measured(node: Node, message: Any) -> float:
    """The time of a message's header. A clock that runs ahead cannot keep it fresh."""
    stamp = message.header.stamp
    return min(float(stamp.sec + stamp.nanosec / 1e9), now(node))
