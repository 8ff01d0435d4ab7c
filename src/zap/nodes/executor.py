"""Serves the actions that move the robot, one goal at a time. No other node starts a motion."""

import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from zap.assembly.contents import PROGRESS, SIMULATED_PROGRESS
from zap.assembly.folder import read_plan
from zap.cell.load import load_cell
from zap.errors import InputError
from zap.files import user_path
from zap.nodes import drivers
from zap.nodes.bringup.graph import ARGUMENTS
from zap.nodes.common.actions import serve_action
from zap.nodes.common.base import ZapNode
from zap.nodes.common.calibration import calibrate
from zap.nodes.common.devices import Backend, FeedCameras, SimBackend, Simulator
from zap.nodes.common.faults import in_words
from zap.nodes.common.questions import Questions
from zap.nodes.common.robot_access import RobotAccess
from zap.robot.execution.progress import load_progress
from zap.robot.stops import Stopped
from zap_interfaces.action import Calibrate, ExecutePlan

_STOPPING = 2.0  # seconds that a closing node waits for its goal to stop the robot


class ExecutorNode(ZapNode):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._cell, self._hardware = load_cell(self.parameter("cell")), self.parameter("hardware")
        self._plans = user_path(self.parameter("plans_folder"))
        self._simulator = None if self._hardware == "real" else Simulator(self)
        self._cameras = FeedCameras(self, self._cell, self._simulator)
        self._backend = self._choose_backend()
        self._cancel, self._busy = threading.Event(), threading.Lock()
        self._questions = Questions(self)
        self.serve(ExecutePlan, "execute_plan", self._build)
        self.serve(Calibrate, "calibrate", calibrate)

    def serve(self, kind: Any, name: str, work: Callable[[RobotAccess], Any]) -> None:
        """`work` runs in the background, and returns the result or raises."""
        serve_action(self, kind, name, partial(self._run, name, kind.Result, work), self._stop)

    def close(self) -> None:
        self._stop()
        self._busy.acquire(timeout=_STOPPING)

    def _choose_backend(self) -> Backend:
        if self._hardware not in (known := ARGUMENTS["hardware"].choices or ()):
            raise InputError(f"hardware must be one of {', '.join(known)}")
        if patience := drivers.PATIENCE.get(self._hardware):
            from zap.nodes.moveit.backend import DriverBackend  # it needs the drivers' messages

            return DriverBackend(self, self._cell, self._cameras, patience)
        assert self._simulator
        return SimBackend(self._simulator, self._cameras)

    def _stop(self) -> bool:
        self._cancel.set()
        return True

    async def _run(
        self, name: str, results: Any, work: Callable[[RobotAccess], Any], goal: Any
    ) -> Any:
        if not self._busy.acquire(blocking=False):
            return results(error_code=results.BUSY, error_msg="another goal is running")
        action = self.resolve_topic_name(name)
        access = RobotAccess(
            self, goal, self._cell, self._hardware, self._backend, self._questions, action
        )
        self._cancel = access.cancel
        self._cameras.watch(access.cancel)
        try:
            return await self.in_background(partial(self._attempt, results, work, access))
        finally:
            self._busy.release()

    def _attempt(
        self, results: Any, work: Callable[[RobotAccess], Any], access: RobotAccess
    ) -> Any:
        try:
            return work(access)
        except Stopped as stop:
            code = getattr(results, stop.code.upper(), results.EXECUTOR_FAILED)
            return results(error_code=code, error_msg=str(stop))
        except Exception as error:
            code = (
                results.INVALID_INPUT if isinstance(error, InputError) else results.EXECUTOR_FAILED
            )
            return results(error_code=code, error_msg=in_words(error, self))

    def _build(self, access: RobotAccess) -> ExecutePlan.Result:
        from zap.robot.executor import Status, execute, require_executable  # slow to import

        request, feedback = access.goal.request, dict[str, Any]()

        def report(status: Status) -> None:
            feedback.update(status._asdict())
            access.goal.publish_feedback(ExecutePlan.Feedback(**feedback))

        def ask(motion: str) -> None:
            if request.step:
                waiting = partial(ExecutePlan.Feedback, **feedback, motion=motion)
                # Polling ends the wait if the robot is stopped meanwhile.
                access.ask(lambda question: waiting(question=question), devices.arm.poll)

        folder = self._folder(request)
        plan, progress = (
            read_plan(folder),
            folder / (SIMULATED_PROGRESS if self._simulator else PROGRESS),
        )
        require_executable(plan)
        if load_cell(self.parameter("cell")) != self._cell:
            raise Stopped("not_ready", "the cell file has changed; start the launch again")
        if self._simulator:
            done = load_progress(progress, plan) if request.resume else 0
            self._simulator.prepare(folder, done, request.resume and self._hardware == "mock")
        devices = access.connect()
        execute(plan, self._cell, devices, progress, request.resume, report, access.cancel, ask)
        return ExecutePlan.Result(hardware=self._hardware)

    def _folder(self, request: ExecutePlan.Goal) -> Path:
        if bool(request.plan_id) == bool(request.folder):
            raise InputError("name the plan by either plan_id or folder")
        folder = user_path(request.folder or self._plans / request.plan_id).absolute()
        if request.plan_id and not folder.is_dir():
            raise InputError(f"{folder}: no such plan. One that was saved elsewhere needs `folder`")
        return folder
