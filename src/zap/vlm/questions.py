"""Ask a model fixed questions, and get checked answers, from the disk cache if they are there."""

import contextlib
import hashlib
import json
import os
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_EXCEPTION, wait
from dataclasses import dataclass, field
from functools import partial
from importlib.resources import files
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, Generic, TypeVar

import msgspec

from zap.deadline import Deadline
from zap.vlm.client import ModelClient, Unusable, in_background, one_line
from zap.vlm.manual import Usage
from zap.vlm.provider import ModelRequest

PARALLEL = 8
TIME_SHARE = 0.5  # of the time left, so that the search can finish without the model


class Answer(msgspec.Struct, forbid_unknown_fields=True):
    """The base of every schema."""


A = TypeVar("A", bound=Answer)


@dataclass(frozen=True)
class Question(Generic[A]):
    prompt: str  # a file in prompts/
    content: tuple[str | bytes, ...]
    schema: type[A]
    check: Callable[[A], None]  # raises `Unusable`
    tokens: int  # that a full answer may need
    # By field: the only words that it takes. A server that holds to the schema allows no other.
    choices: Mapping[str, Sequence[str]] = field(default_factory=dict)


class Asker:
    """Questions to one model, and their cost."""

    def __init__(self, model: str, deadline: Deadline) -> None:
        self.model, self.usage = model, Usage()
        self._client = ModelClient(model, deadline)
        self._lock = threading.Lock()
        self.allow(deadline)

    def allow(self, deadline: Deadline) -> None:
        """Give the questions from now on their share of the time that is left."""
        self._client.deadline = Deadline.after(TIME_SHARE * deadline.remaining, deadline.cancel)

    def ask(self, questions: Sequence[Question[A]]) -> list[A | Unusable]:
        """Ask in parallel. The first `ModelError` ends all of it."""
        start, waiting = time.monotonic(), list(enumerate(questions))[::-1]
        answers: dict[int, A | Unusable] = {}
        workers = [
            in_background(partial(self._work, waiting, answers)) for _ in questions[:PARALLEL]
        ]
        try:
            for worker in wait(workers, return_when=FIRST_EXCEPTION).done:
                worker.result()
        finally:
            waiting.clear()
            self._count(Usage(seconds=time.monotonic() - start))
        return [answers[index] for index in range(len(questions))]

    def _work(
        self, waiting: list[tuple[int, Question[A]]], answers: dict[int, A | Unusable]
    ) -> None:
        while True:
            try:
                index, question = waiting.pop()
            except IndexError:
                return
            try:
                answers[index] = self._answer(question)
            except Unusable as error:
                answers[index] = error

    def _answer(self, question: Question[A]) -> A:
        prompt = files("zap.vlm").joinpath("prompts", f"{question.prompt}.md").read_text("utf-8")
        # The question itself follows the data, so that the data never has the last word.
        instructions, closing = map(str.strip, prompt.split("\n---\n"))
        content = (*question.content, closing)
        request = ModelRequest(instructions, content, _json_schema(question), question.tokens)
        identity = msgspec.json.encode([self._client.model, self._client.server, request])
        path = cache_folder() / f"{hashlib.sha256(identity).hexdigest()}.json"
        with contextlib.suppress(OSError, UnicodeError, Unusable):
            answer = self._checked(question, path.read_text("utf-8"))
            self._count(Usage(cached=1))
            return answer
        reply = self._client.send(request)
        self._count(Usage(1, 0, reply.input_tokens, reply.output_tokens))
        if reply.flaw:
            raise Unusable(reply.flaw)
        answer = self._checked(question, reply.text)
        _save(path, msgspec.json.encode(answer))
        return answer

    def _checked(self, question: Question[A], text: str) -> A:
        try:
            answer = msgspec.convert(_last_object(text), question.schema)
            scrubbed = self._client.scrub(msgspec.json.encode(answer).decode())
            answer = msgspec.json.decode(scrubbed, type=question.schema)
        except (AttributeError, ValueError, RecursionError, msgspec.DecodeError):
            raise Unusable("did not follow the schema") from None
        question.check(answer)
        return answer

    def _count(self, usage: Usage) -> None:
        with self._lock:
            self.usage += usage


def require_known(given: Sequence[str], known: Sequence[str], what: str) -> None:
    if invented := [name for name in given if name not in known]:
        raise Unusable(f"invented the {what} {one_line(invented[0], 60)!r}")


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "zap" / "answers"


def _save(path: Path, content: bytes) -> None:
    """Whole or not at all. A cache that cannot be written only costs calls."""
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=path.parent, delete=False) as file:
            file.write(content)
        Path(file.name).replace(path)


def _last_object(text: str) -> Any:
    """Where the schema is not enforced, an answer comes after thoughts, or in a code fence."""
    with contextlib.suppress(ValueError):
        return json.loads(text)
    text, found, end = text.rpartition("</think>")[2], None, 0
    while (start := text.find("{", end)) >= 0:
        try:
            found, end = json.JSONDecoder().raw_decode(text, start)
        except ValueError:
            end = start + 1
    return found


def _json_schema(question: Question[A]) -> dict[str, Any]:
    """Providers want the object itself at the root, not a reference to it."""
    definitions = msgspec.json.schema(question.schema)["$defs"]
    for definition in definitions.values():
        for name, value in definition["properties"].items():
            text = value.get("items", value)
            if words := question.choices.get(name):
                text["enum"] = list(words)
            elif name in question.choices:
                value["maxItems"] = 0
            if "enum" in text:
                text["type"] = "string"
    root: dict[str, Any] = definitions.pop(question.schema.__name__)
    return root | {"$defs": definitions}
