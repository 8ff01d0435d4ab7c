"""The fewest parts to take off to reach one, and the plan that puts them back."""

import threading
from dataclasses import replace
from pathlib import Path

from zap import pipeline
from zap.assembly.model import Assembly
from zap.assembly.plan import Plan, joins
from zap.assembly.read.steered import selected
from zap.assembly.rules import Rules
from zap.deadline import Deadline
from zap.errors import InputError, OutOfTime, ZapError
from zap.options import Options
from zap.product.assumed import assumed
from zap.twin.access import access_to
from zap.twin.verifier import Twin
from zap.wishes import Wish
from zap.words import listing

_CUT_SHORT = "The search for parts to take off was cut short, so fewer may do."


def service(
    source: str | Path,
    part: str,
    options: Options | None = None,
    *,
    out: str | Path | None = None,
    cancel: threading.Event | None = None,
) -> Plan:
    """`removal` lists what comes off, `part` last. The rest is `done`, and `steps` is the way back.

    All else is as in `plan`.
    """
    options, folder = options or Options(), None if out is None else Path(out)
    if options.loose:
        raise InputError("a product is serviced as it is assembled: leave out --loose")
    errand = _Service(part, options)
    return pipeline.run(source, options, folder, pipeline.Listener(), cancel, errand=errand)


class _Service(pipeline.Errand):
    def __init__(self, part: str, options: Options) -> None:
        self._part, self._options, self._fewest = part, options, True

    def narrowed(self, assembly: Assembly, deadline: Deadline) -> Assembly:
        """The settings' rules and way up are for the first build. Only wanted directions stay."""
        self._part, *more = found = selected([self._part], assembly.parts)
        if more:
            raise InputError(f"name one part to reach, not all of {listing(found)}")
        wishes = tuple(wish for wish in assembly.rules.wishes if wish.kind == "direction")
        up = assembly.up if self._options.up else None
        whole = replace(assembly, done=(), base=None, up=up, rules=Rules(wishes))
        try:
            return self._opened(whole, assembly.base, deadline)
        except OutOfTime:
            limit = f"the time limit of {self._options.time_limit:g} s"
            raise OutOfTime(f"no way to {self._part} was found within {limit}") from None

    def finished(self, plan: Plan) -> Plan:
        if not plan.complete:
            return plan
        moved = ((j.step.onto, *sorted(j.moving)) for j in joins(plan.steps, plan.assembly.done))
        off = (name for names in moved for name in names if name not in plan.assembly.done)
        back = dict.fromkeys([self._part, *off])
        notes = plan.notes if self._fewest else (*plan.notes, _CUT_SHORT)
        return replace(plan, removal=tuple(back)[::-1], notes=notes)

    def _opened(self, whole: Assembly, base: str | None, deadline: Deadline) -> Assembly:
        model, blocked = Twin(whole, self._options.tolerance, deadline).surveyed()
        if blocked:
            return whole  # the search says why
        solids, named = model.solids, replace(whole, done=(self._part,))
        if not (unit := assumed(named, model.graph.assumptions).done):
            raise InputError(f"{self._part} is no part of the product: it is omitted")
        (self._part,) = unit
        if not (access := access_to(model, solids.mask(unit))):
            raise ZapError(f"no way was found to take {self._part} off")
        self._fewest, done = access.fewest, solids.named(solids.everything & ~access.parts)
        later = solids.named(access.parts & ~access.piece)
        first = [Wish("before", unit, later, text=f"{self._part} first")] if later else []
        rules = Rules((*whole.rules.wishes, *first))
        return replace(whole, done=done, base=base if base in done else None, rules=rules)
