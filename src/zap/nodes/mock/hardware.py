"""Runs the simulation against the clock, behind the drivers' own interfaces."""

import time
from itertools import count

from zap.cell.model import Cell
from zap.nodes.common.base import ZapNode
from zap.nodes.mock.robotiq import MockRobotiq
from zap.nodes.mock.ur import MockUr
from zap.sim.physics import idle_model
from zap.sim.robot import POLL, SimulatedRobot

_MEMORY = 0.95  # of the pace, from tick to tick
_SLOW_TOPICS = 5  # ticks between their messages


class MockDrivers:
    """A busy computer slows the simulation down, which the speed scaling then shows."""

    def __init__(self, node: ZapNode, cell: Cell) -> None:
        self._node, self._cell = node, cell
        robot = SimulatedRobot(idle_model(cell), cell)
        self._arm, self._gripper = MockUr(node, robot), MockRobotiq(node, robot)
        self._ticks, self._last, self._period = count(), time.monotonic(), POLL
        node.create_timer(POLL, self._tick)

    def use(self, robot: SimulatedRobot | None) -> None:
        """None for a new robot in an empty cell."""
        robot = robot or SimulatedRobot(idle_model(self._cell), self._cell)
        self._arm.use(robot)
        self._gripper.use(robot)

    def _tick(self) -> None:
        before, self._last = self._last, time.monotonic()
        self._period = _MEMORY * self._period + (1 - _MEMORY) * (self._last - before)
        stamp, all_topics = (
            self._node.get_clock().now().to_msg(),
            next(self._ticks) % _SLOW_TOPICS == 0,
        )
        self._gripper.tick(stamp, all_topics)
        self._arm.tick(stamp, min(1.0, POLL / self._period), all_topics)
