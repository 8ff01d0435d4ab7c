"""A node that works on ida's jobs. Its services compute in a thread, so it can hear a cancel."""

import threading
from collections import deque
from collections.abc import Callable
from functools import cached_property
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from std_msgs.msg import String

from zap.assembly.model import Assembly
from zap.cell.model import Cell
from zap.deadline import Deadline
from zap.errors import Cancelled, InputError
from zap.nodes.common.base import LATCHED, ZapNode
from zap.nodes.common.faults import explain
from zap.nodes.convert import assembly_from_msg, from_json
from zap.options import Options
from zap.services import LocalServices, Problem
from zap_interfaces import msg

_PATIENCE = 10.0  # seconds by which a job's geometry may trail the first request


class Job:
    """A job's message, decoded when it is needed."""

    def __init__(self, message: msg.Job) -> None:
        self._message = message
        self.id: str = message.id
        self.provisional: bool = message.provisional
        self.deadline = Deadline.after(message.time_left)
        self.state: Any = None  # the node's own, dropped with the job

    @cached_property
    def assembly(self) -> Assembly:
        return assembly_from_msg(self._message.assembly)

    @cached_property
    def options(self) -> Options:
        return from_json(self._message.options, Options)

    @cached_property
    def cell(self) -> Cell:
        return from_json(self._message.cell, Cell)

    @property
    def services(self) -> LocalServices:
        cell = self.cell if self.options.robot else None
        return LocalServices(Problem(self.assembly, self.options, cell, self.deadline))

    def prepared(self, by: str) -> Any:
        if self.state is None:
            raise InputError(f"call {by} first")
        return self.state


class Worker(ZapNode):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._name = name
        self._job: Job | None = None
        self._ended: deque[str] = deque(maxlen=100)
        self._changed = threading.Condition()
        self.create_subscription(msg.Job, "job", self._on_job, LATCHED)
        self.create_subscription(String, "job_ended", lambda id: self._end(id.data), LATCHED)

    def serve(
        self, kind: Any, name: str, answer: Callable[[Job, Any], Any], final: bool = False
    ) -> None:
        """`answer` takes the job and the request to a response. What it raises becomes a code.

        With `final`, it waits for the job that replaces a provisional one.
        """

        def work(request: Any) -> Any:
            try:
                return answer(self._find(request.job_id, final), request)
            except Exception as error:
                return kind.Response(**explain(error, self, self._name))

        async def callback(request: Any, _: Any) -> Any:
            return await self.in_background(lambda: work(request))

        self.create_service(kind, f"~/{name}", callback, callback_group=ReentrantCallbackGroup())

    def _find(self, job_id: str, final: bool) -> Job:
        def current() -> Job | None:
            job = self._job
            return job if job and job.id == job_id and not (final and job.provisional) else None

        with self._changed:
            self._changed.wait_for(lambda: current() or job_id in self._ended, _PATIENCE)
            if job := current():
                return job
        raise Cancelled(f"{self._name} has no job {job_id!r}")

    def _on_job(self, message: msg.Job) -> None:
        with self._changed:
            if self._job and self._job.id != message.id:
                self._end(self._job.id)
            if message.id not in self._ended:
                self._job = Job(message)
                self._changed.notify_all()

    def _end(self, job_id: str) -> None:
        with self._changed:
            self._ended.append(job_id)
            if self._job and self._job.id == job_id:
                self._job.deadline.cancel.set()
                self._job = None
            self._changed.notify_all()
