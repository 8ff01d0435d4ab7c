"""The time limit and the cancel request, which all long work polls."""

import math
import threading
import time
from dataclasses import dataclass, field

from zap.errors import Cancelled, OutOfTime


@dataclass(frozen=True)
class Deadline:
    """When to stop. The default never does."""

    end: float = math.inf  # on the monotonic clock
    cancel: threading.Event = field(default_factory=threading.Event)

    @classmethod
    def after(cls, seconds: float, cancel: threading.Event | None = None) -> "Deadline":
        return cls(time.monotonic() + seconds, cancel or threading.Event())

    @property
    def remaining(self) -> float:
        return max(0.0, self.end - time.monotonic())

    def check(self) -> None:
        """Raise `Cancelled` or `OutOfTime` if the work must stop."""
        if self.cancel.is_set():
            raise Cancelled("cancelled")
        if time.monotonic() >= self.end:
            raise OutOfTime("the time limit has passed")
