"""Whether the steps keep the user's rules."""

from collections.abc import Iterator

from zap.assembly.kept import Replay
from zap.assembly.plan import Plan
from zap.check.result import Fault
from zap.wishes import Wish


def rule_faults(plan: Plan) -> Iterator[Fault]:
    """Which parts touch is taken from `connections`, which are checked too."""
    rules, replay = plan.assembly.rules, Replay(plan)
    stated = {wish.parts for wish in rules.wishes if wish.kind == "subassembly"}
    groups = (Wish("subassembly", parts) for parts in rules.subassemblies if parts not in stated)
    for wish in (*rules.wishes, *groups):
        if unknown := {*wish.parts, *wish.others}.difference(plan.assembly.names):
            yield Fault("rule", f'the rule "{wish}" names {min(unknown)!r}, which is no part')
        elif breach := replay.breach(wish):
            reason = f'the rule "{wish}" is broken: {breach.reason}'
            yield Fault("rule", reason, breach.parts, breach.step)
