"""Follows a goal that moves the robot, and puts its questions to the person at the terminal."""

import os
import queue
import select
import signal
import sys
import termios
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from zap.nodes.bringup.graph import STOP_SIGNALS

Reader = Callable[[str], str | None]  # from a prompt to its answer in lower case, if one comes


def converse(client: Any, start: Callable[..., Any], hear: Callable[[Any, Reader], bool]) -> Any:
    """The goal's result. `hear` takes each feedback, and says whether to go on."""
    heard: queue.SimpleQueue[Any] = queue.SimpleQueue()
    interrupted = threading.Event()
    client.wait_for_executor()
    for number in STOP_SIGNALS:  # an exception could come between the goal and its cancelling
        signal.signal(number, lambda *_: interrupted.set())
    running = start(heard.put)

    def over() -> bool:
        return interrupted.is_set() or bool(running.done())

    try:
        while not (over() and heard.empty()):
            try:
                feedback = heard.get(timeout=0.05)
            except queue.Empty:
                continue
            if not hear(feedback, partial(_read, over)):
                break
            if feedback.question:
                client.proceed(feedback.question)
    finally:  # the robot does not go on without its operator
        running.cancel()
    return running.result()


def _read(ended: Callable[[], bool], prompt: str) -> str | None:
    if sys.stdin.isatty():
        termios.tcflush(sys.stdin, termios.TCIFLUSH)  # a key pressed earlier allows nothing
    print(prompt, end="", flush=True)
    line = b""
    while not line.endswith(b"\n"):
        if ended():
            return None
        if select.select([sys.stdin], [], [], 0.1)[0]:
            if not (key := os.read(sys.stdin.fileno(), 1)):  # unbuffered, for `select`
                return None
            line += key
    return line.decode(errors="replace").strip().lower()
