"""A plan's assumptions, with like ones together."""

from typing import NamedTuple

from zap.assembly.assumption import Assumption
from zap.assembly.plan import Plan


class Assumed(NamedTuple):
    number: int  # as `zap accept` counts
    members: tuple[Assumption, ...]

    @property
    def kind(self) -> str:
        return self.members[0].kind

    @property
    def accepted(self) -> bool:
        return all(each.accepted for each in self.members)

    @property
    def text(self) -> str:
        more = f" The same in {len(self.members)} places." if len(self.members) > 1 else ""
        return self.members[0].reason + more


def assumed(plan: Plan) -> list[Assumed]:
    return [Assumed(n, (each,)) for n, each in enumerate(plan.assumptions, 1)]
