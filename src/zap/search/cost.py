"""What IDA compares orders by. Both costs are in the seconds of `zap.assembly.estimate`."""

from typing import NamedTuple

from zap.assembly.assumption import Assumption
from zap.assembly.estimate import HOLD, OPEN_HOLD, TURN, Estimator
from zap.assembly.limits import MAX_HELD
from zap.assembly.model import Assembly
from zap.assembly.operations import operations_of, overheld, with_joints
from zap.assembly.plan import Connection, Step


class Cost(NamedTuple):
    """The holds and turns of an order so far, which bound the search. Compared field by field."""

    unstable: bool = False
    seconds: float = 0.0

    def plus(self, held: int, turn: bool, carried: int = 0) -> "Cost":
        seconds = self.seconds + HOLD * (held + carried) + TURN * turn
        return Cost(self.unstable or held > MAX_HELD, seconds)


class Costing:
    """Of complete orders."""

    def __init__(self, assembly: Assembly, connections: tuple[Connection, ...]) -> None:
        self._assembly, self._connections = assembly, connections
        self._estimator = Estimator(assembly)

    def cost(self, steps: tuple[Step, ...], joints: tuple[Assumption, ...]) -> Cost:
        """Here the holds that one operation releases count as one, and open ones cost more."""
        cost = Cost()
        for step, earlier in zip(steps, (steps[0], *steps), strict=False):
            cost = cost.plus(len(step.hold), step.stance != earlier.stance, len(step.carry))
        seconds = cost.seconds + OPEN_HOLD * len(steps[-1].hold)
        if not cost.unstable:
            return Cost(False, seconds)
        operations = operations_of(self._assembly, with_joints(self._connections, joints), steps)
        return Cost(bool(overheld(operations, steps)), seconds)

    def estimate(self, steps: tuple[Step, ...]) -> float:
        return sum(self._estimator.each(steps))
