"""What IDA asks of a verifier, and what it hears back."""

from dataclasses import dataclass
from typing import Protocol

from zap.assembly.assumption import Assumption
from zap.assembly.plan import Blocked, Connection, Interference, Rejection, Stance, Step
from zap.assembly.rules import Unmet


@dataclass(frozen=True)
class Task:
    """A group to build: the product, or a subassembly of it."""

    pieces: tuple[str, ...]  # what goes in: parts, and subassemblies by the name of one member
    stances: tuple[Stance, ...]  # the promising ways to start, best first
    fallbacks: tuple[Stance, ...] = ()  # one more for each other part that may be the base
    members: tuple[str, ...] = ()  # of the piece to start from, if that is assembled already

    def piece_of(self, onto: str) -> str:
        """The piece that a stance starts from."""
        return next(p for p in self.pieces if p in self.members) if onto in self.members else onto


@dataclass(frozen=True)
class Survey:
    """What the verifier knows before any step is tried."""

    tolerance: float
    contact_gap: float
    interferences: tuple[Interference, ...]
    tasks: tuple[Task, ...]  # each subassembly before the group that takes it; none if blocked
    blocked: Blocked | None = None
    notes: tuple[str, ...] = ()
    connections: tuple[Connection, ...] = ()
    assumptions: tuple[Assumption, ...] = ()
    unmet: tuple[Unmet, ...] = ()  # the soft wishes that no order keeps


@dataclass(frozen=True)
class Query:
    """Judge `candidates` in order, up to the first that passes.

    The verdicts depend on nothing but the query. With nothing placed, the one candidate is the
    base, and the look-ahead judges the stance. A draft is answered with a pass for each piece,
    from the base on, or with nothing.
    """

    task: int  # index in `Survey.tasks`
    stance: Stance
    placed: tuple[str, ...]
    candidates: tuple[str, ...]
    most_held: int | None = None  # None for any number
    turn: bool = False  # look for another stance for this step
    later_turns: bool = False  # the look-ahead may count on turns
    look_ahead: bool = True
    exhaustive: bool = False  # reject only what is certain to fail, however long the search gets
    simulated: bool = False  # MuJoCo judges stability too, not only the statics
    finished: tuple[Stance, ...] = ()  # the last stance of each earlier task
    joints: tuple[Assumption, ...] = ()  # those that earlier verdicts have brought
    draft: bool = False  # arrange all the candidates, as near to their order as is sensible
    assume: bool = False  # the draft may bring joints, if it does not stand without


@dataclass(frozen=True)
class Verdict:
    """A pass has no rejection, and has a step unless it is for the base."""

    candidate: str
    step: Step | None = None
    rejection: Rejection | None = None
    joints: tuple[Assumption, ...] = ()  # for a draft's base: what the draft takes for granted


class Handling(Protocol):
    """Whether a robot can do what the parts allow."""

    def load(self, stance: Stance) -> Rejection | None:
        """Why the cell cannot build the product in this stance, if it cannot."""
        ...

    def insert(self, step: Step, work: tuple[str, ...]) -> Step | Rejection:
        """The step with the robot's part in it added, or why the robot cannot do it."""
        ...


class Verifier(Protocol):
    def survey(self) -> Survey: ...

    def judge(self, query: Query) -> tuple[Verdict, ...]: ...

    def confirm(
        self, task: int, steps: tuple[Step, ...], joints: tuple[Assumption, ...] = ()
    ) -> tuple[Verdict, ...]:
        """Simulate each step under gravity.

        A step that fails has a rejection, and comes back with enough parts held to pass.
        """
        ...
