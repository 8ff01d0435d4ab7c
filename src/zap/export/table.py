"""The operations, the parts list and the tools, as one table for a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterator

from zap.assembly.estimate import TURN, step_seconds
from zap.assembly.plan import Plan
from zap.report.items import Item, items_of
from zap.report.outline import Page, outline, quantities
from zap.tools.names import name_of

_COLUMNS = (
    *("row", "step", "operation", "item", "part", "part_number", "kind", "quantity"),
    *("tool", "torque_nm", "seconds", "note", "names"),
)
# What a spreadsheet would take for a formula, a number, a date or a truth value.
_NOT_TEXT = re.compile(
    r"\s*[=+\-@'].*|[\W\d]*\d(e[+-]?\d+|\s*[ap]m|\W*)|true|false"
    r"|[\W\d]*(jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)[\W\d]*",
    re.IGNORECASE | re.DOTALL,
)

_Row = dict[str, str | float | None]


def to_csv(plan: Plan) -> bytes:
    items = items_of(plan)
    times, pages = step_seconds(plan), outline(plan, items)
    rows = [row for page in pages for row in _page_rows(page, _seconds(page, times), items)]
    rows += [
        {"row": "part", **_item_row(item, [part.name for part in item.parts])}
        for item in dict.fromkeys(items.values())
    ]
    tools = dict.fromkeys(name_of(step.tool) for step in plan.steps if step.tool)
    rows += [{"row": "tool", "tool": name} for name in tools]
    file = io.StringIO()
    writer = csv.DictWriter(file, _COLUMNS)
    writer.writeheader()
    writer.writerows({key: _cell(value) for key, value in row.items()} for row in rows)
    return file.getvalue().encode("utf-8-sig")  # Excel needs the mark to read it as UTF-8


def _seconds(page: Page, times: list[float]) -> float:
    """A step's time includes its clamping, which has a page of its own here."""
    clamping = TURN * (page.joins[0].turn or not page.joins[0].still_was)
    return sum(times[n] for n in page.steps) - clamping if page.kind == "operation" else clamping


def _page_rows(page: Page, seconds: float, items: dict[str, Item]) -> Iterator[_Row]:
    """One for each item that it uses. The time is in the first, so that the column adds up."""
    single = [name for group in page.fetched if len(group) == 1 for name in group]
    rows: list[_Row] = [
        {"part": "subassembly", "quantity": 1, "names": "; ".join(sorted(group))}
        for group in page.fetched
        if len(group) > 1
    ]
    for item in quantities(single, items):
        names = [name for name in single if items[name] is item]
        used = (join.step.tool for join in page.joins if join.step.part in names)
        tools = dict.fromkeys(name_of(tool) for tool in used if tool)
        rows.append({**_item_row(item, names), "tool": "; ".join(tools)})
    first, *rest = rows or [{}]
    notes = " ".join(filter(None, [page.caution, str(first.get("note", ""))]))
    for row in ({**first, "seconds": round(seconds, 1), "note": notes}, *rest):
        yield {"row": page.kind, "step": page.number, "operation": page.title, **row}


def _item_row(item: Item, names: list[str]) -> _Row:
    parts = [part for part in item.parts if part.name in names]
    torques = sorted({part.torque for part in parts if part.torque})
    return {
        "item": item.letter,
        "part": item.label,
        "part_number": item.number,
        "kind": parts[0].kind,
        "quantity": len(names),
        "torque_nm": torques[0] if len(torques) == 1 else " or ".join(map(str, torques)),
        "note": " ".join(dict.fromkeys(part.note for part in parts if part.note)),
        "names": "; ".join(names),
    }


def _cell(value: str | float | None) -> str | float | None:
    return f"'{value}" if isinstance(value, str) and _NOT_TEXT.fullmatch(value) else value
