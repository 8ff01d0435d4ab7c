"""The parser, the proposer and the verifier that the pipeline calls, here or in other nodes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol, runtime_checkable

from zap.assembly.model import Assembly
from zap.assembly.plan import Operation, Step
from zap.cell.model import Cell
from zap.deadline import Deadline
from zap.options import Options
from zap.search.geometric import GeometricProposer
from zap.search.proposer import Proposer
from zap.search.shuffled import RandomProposer
from zap.twin.verdict import Verifier
from zap.vlm.manual import Manual
from zap.vlm.parser import parse


@dataclass(frozen=True)
class Problem:
    """What one run is to plan."""

    assembly: Assembly
    options: Options
    cell: Cell | None  # if the plan is to be robot-ready
    deadline: Deadline  # of the search, which ends before the time limit
    provisional: bool = False  # a model is yet to add to the assembly


@runtime_checkable
class Narrator(Protocol):
    """A proposer that also has words for the plan."""

    def narrate(
        self, steps: Sequence[Step], operations: Sequence[Operation]
    ) -> tuple[tuple[str, ...], tuple[Operation, ...]]:
        """A reason for each step, which may be empty, and the operations in its own words."""
        ...


class Services(Protocol):
    """Those of one problem. Each keeps its deadline, by raising `OutOfTime`."""

    @property
    def cameras(self) -> bool:
        """Whether the parts are to be found on the table."""
        ...

    def capture(self) -> None:
        """Find the parts on the table, and keep their pictures for `parse`."""
        ...

    def parse(self) -> Manual: ...

    def amended(self, problem: Problem) -> "Services":
        """Those of the problem that replaces a provisional one."""
        ...

    def proposer(self, manual: Manual) -> Proposer:
        """For one search. Read its `notes` afterwards."""
        ...

    def verifier(self) -> Verifier:
        """With a cell it also requires a grasp and an arm motion."""
        ...


@dataclass(frozen=True)
class LocalServices:
    """Plain objects in this process. Each imports what is slow only when it is called."""

    problem: Problem
    cameras = False

    def capture(self) -> None:
        """Only the graph has cameras."""

    def parse(self) -> Manual:
        return parse(self.problem.assembly, self.problem.options, self.problem.deadline)

    def amended(self, problem: Problem) -> "LocalServices":
        return LocalServices(problem)

    def proposer(self, manual: Manual) -> Proposer:
        options = self.problem.options
        plain = (
            RandomProposer(options.seed)
            if options.proposer == "random"
            else GeometricProposer(self.problem.assembly)
        )
        if not options.model:
            return plain
        from zap.vlm.planner import ModelProposer

        return ModelProposer(manual, options, plain, self.problem.deadline)

    def verifier(self) -> Verifier:
        from zap.twin.verifier import Twin

        assembly, deadline, handling = self.problem.assembly, self.problem.deadline, None
        if self.problem.cell:
            from zap.robot.planning.handling import RobotHandling

            handling = partial(RobotHandling, cell=self.problem.cell, deadline=deadline)
        return Twin(assembly, self.problem.options.tolerance, deadline, handling)
