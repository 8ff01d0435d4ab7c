"""Serves the execute action. Nothing else moves the robot."""

import threading
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from zap.assembly.folder import read_plan
from zap.cell.load import load_cell
from zap.deadline import Deadline
from zap.errors import InputError
from zap.nodes.actions import serve_action
from zap.nodes.base import Peer, ZapNode
from zap.nodes.faults import in_words
from zap.nodes.feed import Feed
from zap.robot.progress import SIMULATED, load_progress
from zap.robot.stops import Stopped
from zap_interfaces.action import ExecutePlan
from zap_interfaces.srv import Operate

Result: TypeAlias = ExecutePlan.Result


class Executor(ZapNode):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._cell = load_cell(self.parameter("cell"))
        self._plans = Path(self.parameter("plans_folder")).expanduser()
        self._sim = Peer(self, "sim_cell")
        self._robot = self.create_client(Operate, "sim_cell/operate")
        self._feed: Feed | None = None  # images cost time, so only from the first build on
        self._cancel = threading.Event()
        serve_action(self, ExecutePlan, "execute_plan", self._execute, self._stop)

    def close(self) -> None:
        self._stop()

    def _stop(self) -> bool:
        self._cancel.set()
        return True

    async def _execute(self, goal: Any) -> Result:
        self._cancel = threading.Event()
        self._feed = self._feed or Feed(self, self._cell)
        return await self.in_background(partial(self._attempt, goal, self._feed))

    def _attempt(self, goal: Any, feed: Feed) -> Result:
        try:
            self._build(goal, feed)
        except Stopped as stop:
            return Result(error_code=getattr(Result, stop.code.upper()), error_msg=str(stop))
        except Exception as error:
            code = Result.INVALID_INPUT if isinstance(error, InputError) else Result.EXECUTOR_FAILED
            return Result(error_code=code, error_msg=in_words(error, self))
        return Result()

    def _build(self, goal: Any, feed: Feed) -> None:
        # These are slow to import, and the graph should start quickly.
        from zap.nodes.devices import SimDevices
        from zap.robot.devices import Devices
        from zap.robot.executor import Status, execute, require_executable

        def report(status: Status) -> None:
            goal.publish_feedback(ExecutePlan.Feedback(**status._asdict()))

        folder, resume = self._folder(goal.request), goal.request.resume
        plan, progress = read_plan(folder), folder / SIMULATED
        require_executable(plan)
        sim = SimDevices(self._robot, self._sim, feed, self._cell, Deadline(cancel=self._cancel))
        sim.prepare(folder, load_progress(progress, plan) if resume else 0)
        execute(plan, self._cell, Devices(sim, sim, sim), progress, resume, report, self._cancel)

    def _folder(self, request: ExecutePlan.Goal) -> Path:
        if bool(request.plan_id) == bool(request.folder):
            raise InputError("name the plan by either plan_id or folder")
        folder = Path(request.folder or self._plans / request.plan_id).expanduser().absolute()
        if request.plan_id and not folder.is_dir():
            raise InputError(f"{folder}: no such plan. One that was saved elsewhere needs `folder`")
        return folder
