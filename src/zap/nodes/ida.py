"""Serves the plan action, by calling the other nodes."""

import threading
import time
from functools import partial
from pathlib import Path
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.qos import QoSProfile
from rclpy.task import Future
from std_msgs.msg import String

from zap.assembly.read import read_kit
from zap.cell.load import load_cell
from zap.errors import Cancelled, ZapError
from zap.nodes.base import LATCHED, ZapNode
from zap.nodes.faults import Code, Fault, explain
from zap.nodes.goal import Order
from zap.nodes.remote import SERVICES, Remote
from zap.nodes.run import Outlets, Run
from zap.options import Options
from zap_interfaces import msg
from zap_interfaces.action import PlanAssembly

_RESTART = 4.0  # seconds that a new goal waits for a node that has gone
_RESULTS_KEPT = 10  # seconds


class Ida(ZapNode):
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
        self._run: Run | None = None
        self._goal: Any = None
        self._outcome = Future()
        self._runner: threading.Thread | None = None
        self._settling = threading.Lock()
        self._server = ActionServer(
            self,
            PlanAssembly,
            "plan_assembly",
            self._execute,
            callback_group=ReentrantCallbackGroup(),
            cancel_callback=self._on_cancel,
            feedback_pub_qos_profile=QoSProfile(depth=500),
            result_timeout=_RESULTS_KEPT,
        )

    def fault(self) -> str:
        """What the graph lacks. This is also when a running goal's nodes are checked."""
        if self._run and (fault := self._run.fault()):
            self._interrupt(fault)
        absent = {remote: fault for remote in self._remotes if (fault := remote.absence())}
        self._unseen &= absent.keys()
        return "; ".join(map(str, absent.values()))

    def close(self) -> None:
        self._interrupt(Fault.of_node("ida", "the node ida is shutting down"))
        if self._runner:
            self._runner.join(2)  # lets it end an importer's process, or finish saving

    def _read_parameters(self) -> Order:
        source, cell = self.parameter("source"), self.parameter("cell") or None
        units, model, parser = (
            self.parameter(n) or None for n in ("units", "model", "parser_model")
        )
        options = Options(units=units, model=model, parser_model=parser)
        load_cell(cell)
        read_kit(source, options.units)  # a mistake shows now, not at the first goal
        return Order(source, options, True, cell, Path(self.parameter("plans_folder")))

    async def _execute(self, goal: Any) -> PlanAssembly.Result:
        if self._run:
            goal.abort()
            return PlanAssembly.Result(error_code=Code.BUSY, error_msg="another goal is running")
        run = self._run = Run(self._outlets(goal.publish_feedback))
        self._goal, self._outcome = goal, Future(executor=self.executor)
        self._runner = threading.Thread(
            target=self._work, args=(run, goal.request, self._outcome), daemon=True
        )
        self._runner.start()
        if goal.is_cancel_requested:
            self._interrupt(Cancelled("cancelled"))
        result = await self._outcome
        run.end(result.error_msg)
        self._run = self._goal = None
        if result.error_code == Code.CANCELLED and goal.is_cancel_requested:
            goal.canceled()
        elif result.error_code:
            self.get_logger().warning(f"{run.id}: {result.error_msg}")
            goal.abort()
        else:
            self.get_logger().info(f"{run.id}: saved a {result.plan.level} plan in {result.folder}")
            goal.succeed()
        return result

    def _work(self, run: Run, goal: PlanAssembly.Goal, outcome: Future) -> None:
        ready_by = max(time.monotonic() + _RESTART, self._started_by if self._unseen else 0)
        try:
            result = run.work(self._launched.amended(goal, run.id), self._remotes, ready_by)
        except Exception as error:
            result = PlanAssembly.Result(**explain(error, self, "ida"))
        self._settle(outcome, result)

    def _on_cancel(self, goal: Any) -> CancelResponse:
        too_late = goal is self._goal and not self._interrupt(Cancelled("cancelled"))
        return CancelResponse.REJECT if too_late else CancelResponse.ACCEPT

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
            if not outcome.done():
                outcome.set_result(result)
        self.executor.wake()
