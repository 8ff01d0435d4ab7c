"""Serves the plan action, by calling the other nodes."""

import threading
import time
from functools import partial
from pathlib import Path
from typing import Any

from rclpy.task import Future
from std_msgs.msg import String

from zap.assembly.read import read_kit
from zap.cell.load import load_cell
from zap.errors import Cancelled, ZapError
from zap.nodes.common.actions import serve_action
from zap.nodes.common.base import LATCHED, ZapNode
from zap.nodes.common.faults import GoalError, explain
from zap.nodes.common.plan_goal import PlanGoal
from zap.nodes.common.plan_run import Outlets, PlanRun
from zap.nodes.common.remote import SERVICES, Remote
from zap.options import Options
from zap_interfaces import msg
from zap_interfaces.action import PlanAssembly

_RESTART = 4.0  # seconds that a new goal waits for a node that has gone


class IdaNode(ZapNode):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._launched = self._read_parameters()
        self._started_by = time.monotonic() + self.parameter("startup_timeout")
        self._remotes = [Remote(self, name) for name in SERVICES]
        self._unseen = set(self._remotes)
        self._outlets = partial(
            Outlets,
            self.create_publisher(msg.Job, "job", LATCHED).publish,
            self.create_publisher(String, "job_ended", LATCHED).publish,
            self.create_publisher(msg.Findings, "findings", LATCHED).publish,
        )
        self._run: PlanRun | None = None
        self._outcome = Future()
        self._runner: threading.Thread | None = None
        self._settling = threading.Lock()
        serve_action(
            self,
            PlanAssembly,
            "plan_assembly",
            self._execute,
            cancel=lambda: self._interrupt(Cancelled("cancelled")),
        )

    def fault(self) -> str:
        """What the graph lacks. This is also when a running goal's nodes are checked."""
        if self._run and (fault := self._run.fault()):
            self._interrupt(fault)
        absent = {remote: fault for remote in self._remotes if (fault := remote.absence())}
        self._unseen &= absent.keys()
        return "; ".join(map(str, absent.values()))

    def close(self) -> None:
        self._interrupt(GoalError.of_node("ida", "the node ida is shutting down"))
        if self._runner:
            self._runner.join(2)  # lets it end an importer's process, or finish saving

    def _read_parameters(self) -> PlanGoal:
        source, cell = self.parameter("source"), self.parameter("cell") or None
        units, model, parser = (
            self.parameter(n) or None for n in ("units", "model", "parser_model")
        )
        options = Options(units=units, model=model, parser_model=parser)
        load_cell(cell)
        read_kit(source, options.units)  # a mistake shows now, not at the first goal
        return PlanGoal(source, options, True, cell, Path(self.parameter("plans_folder")))

    async def _execute(self, goal: Any) -> PlanAssembly.Result:
        run = self._run = PlanRun(self._outlets(goal.publish_feedback))
        self._outcome = Future(executor=self.executor)
        self._runner = threading.Thread(
            target=self._work, args=(run, goal.request, self._outcome), daemon=True
        )
        self._runner.start()
        result = await self._outcome
        run.end(result.error_msg)
        self._run = None
        if result.folder:
            self.get_logger().info(f"saved {result.folder}")
        return result

    def _work(self, run: PlanRun, goal: PlanAssembly.Goal, outcome: Future) -> None:
        ready_by = max(time.monotonic() + _RESTART, self._started_by if self._unseen else 0)
        try:
            result = run.work(self._launched.amended(goal, run.id), self._remotes, ready_by)
        except Exception as error:
            result = PlanAssembly.Result(**explain(error, self, "ida"))
        self._settle(outcome, result)

    def _interrupt(self, error: ZapError) -> bool:
        """End the goal now. Its thread may take a moment longer, but is heard no more."""
        result = PlanAssembly.Result(**explain(error, self, "ida"))
        with self._settling:
            if not self._run or self._outcome.done() or not self._run.interrupt():
                return False
            self._outcome.set_result(result)
        self.executor.wake()
        return True

    def _settle(self, outcome: Future, result: PlanAssembly.Result) -> None:
        with self._settling:
            if not outcome.done():  # or the node may be gone by now
                outcome.set_result(result)
                self.executor.wake()
