"""Run a reader in a child process, so that it can be killed and its crash is an ordinary error."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from zap.assembly.read import limits
from zap.deadline import Deadline
from zap.errors import InputError

T = TypeVar("T")

_COMMAND = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]


def read_in_child(reader: Callable[[Path], T], path: Path, deadline: Deadline) -> T:
    """Call `reader(path)`. It must be importable, and raise only `InputError`."""
    started = time.monotonic()
    with tempfile.TemporaryFile() as request, tempfile.TemporaryFile() as answer:
        pickle.dump((reader, path, min(deadline.remaining, limits.READ_SECONDS)), request)
        request.seek(0)
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        child = subprocess.Popen(
            _COMMAND, stdin=request, stdout=answer, stderr=subprocess.DEVNULL, env=environment
        )
        try:
            while child.poll() is None:
                deadline.check()
                if time.monotonic() - started > limits.READ_SECONDS:
                    raise InputError(f"the importer did not finish in {limits.READ_SECONDS:g} s")
                time.sleep(0.01)
        finally:
            child.kill()
            child.wait()
        deadline.check()
        if code := child.returncode:
            cause = signal.strsignal(-code) if code < 0 else f"exit status {code}"
            raise InputError(f"the importer crashed ({cause}); the file may be damaged")
        answer.seek(0)
        result: T | InputError = pickle.load(answer)
    if isinstance(result, InputError):
        raise result
    return result


def serve() -> None:
    """The child's side. Importers print, so the answer takes over standard output."""
    with os.fdopen(os.dup(1), "wb") as answer:
        os.dup2(2, 1)
        reader, path, seconds = pickle.load(sys.stdin.buffer)
        signal.alarm(int(seconds) + 2)  # ends the child even if its parent has been killed
        try:
            result = reader(path)
        except InputError as error:
            result = error
        pickle.dump(result, answer)
    os._exit(0)  # an importer takes long to free its memory
