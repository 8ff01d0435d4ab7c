"""What the user asks of the order, over the names of single parts."""

from dataclasses import dataclass

from zap.arrays import Vector


@dataclass(frozen=True)
class Rules:
    before: tuple[tuple[str, str], ...] = ()  # the first is in place before the second
    right_after: tuple[tuple[str, str], ...] = ()  # the first goes in straight after the second
    first: tuple[str, ...] = ()  # these go in before all others
    last: tuple[str, ...] = ()
    subassemblies: tuple[tuple[str, ...], ...] = ()  # each is built on its own first
    directions: tuple[tuple[str, Vector], ...] = ()  # the unit vector along which a part goes in
