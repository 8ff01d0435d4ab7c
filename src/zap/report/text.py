"""A plan in plain text."""

import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path

from zap.assembly.assumption import alike
from zap.assembly.plan import Plan, joins
from zap.report.items import Item, items_of, labelled
from zap.report.outline import Page, outline, quantities, times
from zap.report.wording import assumed
from zap.tools.names import name_of
from zap.words import counted, duration, listing, millimetres

_PAGES, _OVERLAPS, _REASONS = 40, 3, 6  # the most that are printed


def summary(plan: Plan, folder: Path | None = None) -> str:
    """Steps have the manual's numbers. With `folder`, it gives the command that accepts."""
    plan = labelled(plan)
    sections = _steps(plan), _blocked(plan), _rules(plan), _overlaps(plan)
    lines = [headline(plan), *(line for section in sections for line in section)]
    lines += [*(f"Note: {note}" for note in plan.notes), *_assumptions(plan, folder)]
    return "\n".join(map(_printable, lines))


def headline(plan: Plan) -> str:
    title = f"{_printable(plan.assembly.name)}, {counted(len(plan.assembly.parts), 'part')}"
    if not plan.complete:
        return f"{title}: {'no plan' if plan.status == 'no_plan' else 'out of time'}."
    holds = sum(len(step.hold) for step in plan.steps)
    turns = sum(join.turn for join in joins(plan.steps, plan.assembly.done))
    verdict = f"{plan.level}, with {counted(holds, 'hold')} and {counted(turns, 'turn')}."
    if plan.estimate:
        verdict += f" About {duration(plan.estimate)} by hand."
    if plan.status == "conditional":
        waiting = counted(sum(not each.accepted for each in alike(plan)), "assumption")
        return f"{title}: conditional on {waiting}, and then {verdict}"
    return f"{title}: {verdict}"


def _steps(plan: Plan) -> Iterator[str]:
    if plan.removal:
        yield f"Take off, in this order: {listing(plan.removal, len(plan.removal))}. Then:"
    items = items_of(plan)
    pages = outline(plan, items)
    shown = pages if len(pages) <= _PAGES else pages[: _PAGES - 10]
    yield from (f"{page.number:3}. {'; '.join(_page(page, items))}" for page in shown)
    if rest := len(pages) - len(shown):
        yield f"     The report has the other {rest} steps."


def _page(page: Page, items: Mapping[str, Item]) -> Iterator[str]:
    yield page.title
    first, last = page.joins[0], page.joins[-1].step
    if page.kind != "operation":
        was = first.still_was
        if was and was.onto != last.onto and was.up != last.up:
            yield f"clamp {items[last.onto].label}"
        return
    if tools := dict.fromkeys(name_of(j.step.tool) for j in page.joins if j.step.tool):
        yield listing(list(tools))
    if held := quantities(last.hold, items):
        yield f"hold {listing([times(count, item.label) for item, count in held.items()], 3)}"
    if page.caution:
        yield f"caution: {page.caution}"


def _blocked(plan: Plan) -> Iterator[str]:
    if plan.blocked:
        yield from plan.blocked.reason.splitlines()
        reasons = list(dict.fromkeys(each.reason for each in plan.blocked.rejections))
        yield from (f"  {reason}" for reason in reasons[:_REASONS])
        if rest := reasons[_REASONS:]:
            yield f"  The report lists {len(rest)} more."


def _rules(plan: Plan) -> Iterator[str]:
    if wishes := dict.fromkeys(map(str, plan.assembly.rules.wishes)):
        yield "Rules, as understood:"
        yield from (f"  {wish}" for wish in wishes)


def _overlaps(plan: Plan) -> Iterator[str]:
    """A screw in its thread or an insert in its boss is meant to overlap."""
    small = {part.name for part in plan.assembly.parts if part.kind in ("screw", "insert")}
    fits = [
        {*c.parts} for c in plan.connections if c.kind in ("thread", "press") and small & {*c.parts}
    ]
    odd = (found for found in plan.interferences if {*found.parts} not in fits)
    deepest = sorted(odd, key=lambda found: -found.depth)
    for found in deepest[:_OVERLAPS]:
        yield f"Overlap as drawn: {listing(found.parts)}, by {millimetres(found.depth)}."
    if more := deepest[_OVERLAPS:]:
        yield f"The report lists {counted(len(more), 'smaller overlap')}."


def _assumptions(plan: Plan, folder: Path | None) -> Iterator[str]:
    if plan.assumptions:
        yield "Assumptions:"
    for each in alike(plan):
        yield f"{each.number:3}. {each.kind}{' (accepted)' * each.accepted}, {assumed(each)}"
    if folder and plan.status == "conditional":
        path = f"./{folder}" if str(folder).startswith("-") else str(folder)
        yield f"If they hold, run: zap accept {shlex.quote(path)}   (add numbers to take only some)"


def _printable(line: str) -> str:
    """Names and models' replies must not reach the terminal as control codes."""
    return "".join(character if character.isprintable() else " " for character in line)
