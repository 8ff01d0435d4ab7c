"""Lets a goal wait for its operator."""

import threading
import uuid
from collections.abc import Callable
from typing import Any

from rclpy.node import Node

from zap_interfaces.srv import Proceed


class Questions:
    """Each answer names its question, so a late or repeated one allows nothing else."""

    def __init__(self, node: Node) -> None:
        self._open: dict[str, threading.Event] = {}
        node.create_service(Proceed, "~/proceed", self._proceed)

    def ask(self, announce: Callable[[str], None], watch: Callable[[], None]) -> None:
        """Returns when it is answered. `watch` raises to end the wait."""
        question, answered = uuid.uuid4().hex, threading.Event()
        self._open = {question: answered}
        try:
            announce(question)
            while not answered.wait(0.1):
                watch()
        finally:
            self._open = {}

    def _proceed(self, request: Proceed.Request, _: Any) -> Proceed.Response:
        if answered := self._open.pop(request.question, None):
            answered.set()
        return Proceed.Response(accepted=answered is not None)
