"""What the user asks of the order, over the names of single parts."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from zap.wishes import Wish


@dataclass(frozen=True)
class Unmet:
    """A soft wish that was dropped."""

    wish: Wish
    reason: str

    def __str__(self) -> str:
        return f'The wish "{self.wish}" is not met. {self.reason}'


@dataclass(frozen=True)
class Rules:
    wishes: tuple[Wish, ...] = ()  # over patterns as read, and over names once `steered`
    subassemblies: tuple[tuple[str, ...], ...] = ()  # each is built on its own first
    unmet: tuple[Unmet, ...] = ()

    def dropping(self, unmet: Iterable[Unmet]) -> "Rules":
        unmet = tuple(unmet)
        gone = [each.wish for each in unmet]
        wishes = tuple(wish for wish in self.wishes if wish not in gone)
        apart = {wish.parts for wish in gone if wish.kind == "subassembly"}
        apart -= {wish.parts for wish in wishes if wish.kind == "subassembly"}
        groups = tuple(group for group in self.subassemblies if group not in apart)
        return Rules(wishes, groups, (*self.unmet, *unmet))

    def renamed(self, names: Mapping[str, str | None]) -> "Rules":
        """After parts were merged under a new name, or left out (None).

        A wish that has nothing left to order goes with them.
        """
        wishes = []
        for wish in self.wishes:
            parts, others = renamed(wish.parts, names), renamed(wish.others, names)
            enough = len(parts) > (wish.kind == "subassembly")
            if enough and (not wish.others or (others and len({*parts, *others}) > 1)):
                wishes.append(replace(wish, parts=parts, others=others))
        groups = (renamed(group, names) for group in self.subassemblies)
        return Rules(tuple(wishes), tuple(g for g in groups if len(g) > 1), self.unmet)


def renamed(parts: Iterable[str], names: Mapping[str, str | None]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (names.get(part, part) for part in parts))))
