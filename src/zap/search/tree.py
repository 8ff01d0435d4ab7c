"""The record of the search, and the events that it reports as it goes."""

from collections.abc import Callable
from dataclasses import dataclass, field

from zap.assembly.plan import Attempt, Step


@dataclass(frozen=True)
class Progress:
    """One candidate has been judged."""

    attempt: Attempt
    step: Step | None  # if it passed, and is not the base
    placed: tuple[str, ...]  # the pieces in the work before it
    pieces: int  # in the group that is being built
    backtracks: int


Observer = Callable[[Progress], None]


@dataclass
class Tree:
    """Every distinct attempt, in the order in which they were first made."""

    attempts: list[Attempt] = field(default_factory=list)
    verifier_calls: int = 0
    backtracks: int = 0
    _index: dict[Attempt, int] = field(default_factory=dict)

    def add(self, attempt: Attempt) -> int:
        if attempt not in self._index:
            self._index[attempt] = len(self.attempts)
            self.attempts.append(attempt)
        return self._index[attempt]
