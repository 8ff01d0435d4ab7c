"""Send requests to a model: retries, the time limit, and errors that hold no key."""

import re
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import replace
from typing import TypeVar
from urllib.parse import urlsplit

from zap.deadline import Deadline
from zap.errors import OutOfTime
from zap.vlm.dialect import Dialect
from zap.vlm.provider import CUT_OFF, Failure, ModelError, ModelRequest, Reply, open_provider

T = TypeVar("T")

POLL = 0.05  # seconds between looks at the deadline
FIRST_PAUSE, LONGEST_PAUSE = 0.25, 8.0
_SECONDS = re.compile(r"\d+(\.\d+)?")
_TOO_LONG = re.compile(r"context|too (long|large|many)|token count", re.IGNORECASE)


class Unusable(Exception):
    """There is no answer to use. The message completes "the answer ..."."""


class ModelClient:
    """One model, shared by threads. Each request ends with a reply, `Unusable` or `ModelError`."""

    def __init__(self, model: str, deadline: Deadline) -> None:
        self.model, self.deadline = model, deadline
        self._provider = open_provider(model)
        address = urlsplit(self._provider.server)
        self.server = address.netloc.rpartition("@")[2] + address.path  # less any password
        self._reached = False
        self._dialect = Dialect(self._provider.thinks)

    def send(self, request: ModelRequest) -> Reply:
        pause, late = FIRST_PAUSE, "did not come in time"
        dialect, wasted = self._dialect, (0, 0)
        try:
            while True:
                sent = dialect.phrase(request)
                result = self._attempt(sent)
                if isinstance(result, Reply):
                    self._reached, self._dialect = True, dialect
                    used = wasted[0] + result.input_tokens, wasted[1] + result.output_tokens
                    if result.flaw == CUT_OFF and result.reasoned and not dialect.thinks:
                        dialect, wasted = replace(dialect, thinks=True), used
                        continue
                    return replace(result, input_tokens=used[0], output_tokens=used[1])
                if plainer := dialect.after(result, sent, request.max_tokens):
                    dialect = plainer
                    continue
                self._raise_unless_passing(result)
                late = f"did not come in time ({self._describe(result)})"
                asked = result.retry_after or ""
                self._sleep(max(pause, float(asked) if _SECONDS.fullmatch(asked) else 0))
                pause = min(2 * pause, LONGEST_PAUSE)
        except OutOfTime:
            raise Unusable(late) from None

    def scrub(self, text: str) -> str:
        """Servers may quote the key. A very short one is a placeholder, and would match words."""
        key = self._provider.key
        return text.replace(key, "[key]") if len(key) >= 8 else text

    def _attempt(self, request: ModelRequest) -> Reply | Failure:
        self.deadline.check()
        timeout = min(self.deadline.remaining + 1, 3600)
        future = in_background(lambda: self._provider.send(request, timeout))
        while not wait([future], POLL).done:
            self.deadline.check()
        try:
            return future.result()
        except Exception:  # the SDKs do not check a successful response, and fail on it in any way
            raise Unusable("was not in the protocol's form") from None

    def _raise_unless_passing(self, failure: Failure) -> None:
        status, where = failure.status, f"{self.model} at {self.server}"
        if not failure.connected and not self._reached:
            raise ModelError(f"{where}: cannot reach the server: {self._describe(failure)}")
        self._reached = True
        if status in (401, 403) or "API_KEY_INVALID" in failure.message:
            # Its message is left out, since it may show a part of the key.
            raise ModelError(f"{where}: the server refused the API key (HTTP {status})")
        if status == 404:
            raise ModelError(f"{where}: unknown model or wrong address ({self._describe(failure)})")
        if failure.spent:
            raise ModelError(f"{where}: the key's quota is spent ({self._describe(failure)})")
        if status is None or status in (408, 409, 429) or status >= 500:
            return
        if status == 413 or _TOO_LONG.search(failure.message):
            raise Unusable("could not be given, since the request is too long for the model")
        raise ModelError(f"{where}: the server refused the request ({self._describe(failure)})")

    def _describe(self, failure: Failure) -> str:
        message = one_line(self.scrub(failure.message))
        return f"HTTP {failure.status}: {message}" if failure.status else message

    def _sleep(self, seconds: float) -> None:
        if seconds >= self.deadline.remaining:
            raise OutOfTime
        self.deadline.cancel.wait(seconds)


def in_background(work: Callable[[], T]) -> "Future[T]":
    """Run `work` in a thread that does not hold up the exit: an HTTP call cannot be interrupted."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def one_line(text: str, limit: int = 300) -> str:
    """Others' text, safe for a terminal."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"
