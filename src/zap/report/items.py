"""The parts list: identical parts are one item, with one letter."""

from collections import defaultdict
from dataclasses import dataclass, replace
from string import ascii_uppercase

from zap.assembly.model import Part
from zap.assembly.plan import Plan
from zap.product.kinds import recognised
from zap.product.kinds.identical import identical_parts

_LETTERS = [letter for letter in ascii_uppercase if letter not in "IO"]  # they look like 1 and 0


@dataclass(frozen=True, eq=False)
class Item:
    letter: str
    parts: tuple[Part, ...]

    @property
    def label(self) -> str:
        return self.parts[0].label or self.parts[0].name

    @property
    def number(self) -> str:
        return self.parts[0].number


def labelled(plan: Plan) -> Plan:
    """A version 1 plan, or another program's, gets kinds and labels."""
    if any(part.label for part in plan.assembly.parts):
        return plan
    return replace(plan, assembly=recognised(plan.assembly))


def items_of(plan: Plan) -> dict[str, Item]:
    """Each part's item. Both go in the order of first use."""
    used = (name for step in plan.steps for name in (step.onto, step.part))
    rank = {name: n for n, name in enumerate(dict.fromkeys([*used, *plan.assembly.names]))}
    groups: dict[tuple[int, str, str], list[Part]] = defaultdict(list)
    for shape, copies in enumerate(identical_parts(plan.assembly.parts)):
        for part in copies:
            groups[shape, part.label or part.name, part.number].append(part)
    ordered = sorted(groups.values(), key=lambda parts: min(rank[part.name] for part in parts))
    items = [Item(_letter(index), tuple(parts)) for index, parts in enumerate(ordered)]
    return {part.name: item for item in items for part in item.parts}


def _letter(index: int) -> str:
    before, last = divmod(index, len(_LETTERS))
    return (_letter(before - 1) if before else "") + _LETTERS[last]
