"""The assembler's manual: every word and picture of it, for the report and for the PDF."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from zap.arrays import Floats
from zap.assembly.assumption import Alike, alike
from zap.assembly.plan import Plan, Tool
from zap.report import pictures
from zap.report.bench import EYES, Benches, axes_for, level
from zap.report.items import Item, items_of
from zap.report.outline import Page, outline, quantities
from zap.report.scene import Look, Picture
from zap.report.sight import Sight
from zap.report.viewpoint import best_eye
from zap.report.wording import Line, Wording, assumed
from zap.tools.names import name_of
from zap.words import counted, duration, millimetres

LEGEND: dict[Look, str] = {"new": "new part", "held": "hold it", "clamped": "clamp it"}


class Entry(NamedTuple):
    """A part, a subassembly or a tool to fetch."""

    picture: Picture
    label: str
    quantity: int = 0  # 0 for a tool
    letter: str = ""
    detail: str = ""

    @property
    def amount(self) -> str:
        """`C · 6 ×`"""
        return " · ".join(filter(None, [self.letter, f"{self.quantity} ×" * bool(self.quantity)]))


class Proviso(NamedTuple):
    """Like assumptions, for the assembler to confirm."""

    group: Alike
    text: str
    picture: Picture | None

    @property
    def box(self) -> str:
        return f"{'☑' if self.group.accepted else '☐'} {self.group.number}."


@dataclass(frozen=True)
class Sheet:
    """A page with its words and pictures. An operation's first picture is the large one."""

    page: Page
    entries: tuple[Entry, ...]
    lines: tuple[Line, ...]
    pictures: tuple[Picture, ...]
    eye: Floats  # in the bench's frame


@dataclass(frozen=True)
class Instructions:
    title: str
    facts: tuple[str, ...]
    cover: Picture
    parts: tuple[Entry, ...]
    tools: tuple[Entry, ...]
    provisos: tuple[Proviso, ...]
    removal: tuple[Entry, ...]  # in a service plan: what to take off first, in order
    sheets: tuple[Sheet, ...]


class Author:
    """Writes the manual of a plan. Without steps that has only its front matter."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self.sight, self.items = plan, Sight(plan.assembly), items_of(plan)
        self.benches = Benches(plan, self.sight)
        self._pages = outline(plan, self.items)
        self._wording = Wording(plan, self.items, self._pages)
        self._thumbnails = {
            item: pictures.alone(item.parts[0].name, self.sight)
            for item in dict.fromkeys(self.items.values())
        }
        self._tool_pictures: dict[str, Picture] = {}

    def instructions(self) -> Instructions:
        plan, names, bench = self._plan, self._plan.assembly.names, self.benches.final
        needed = (name for name in self.items if name not in plan.assembly.done)
        return Instructions(
            plan.assembly.name,
            tuple(self._facts()),
            pictures.whole(names, self.sight, bench),
            tuple(
                self._entry(item, count, self._size(item))
                for item, count in quantities(needed, self.items).items()
            ),
            self._tools(step.tool for step in plan.steps),
            tuple(
                Proviso(each, assumed(each), pictures.place(each.deepest, self.sight, bench))
                for each in alike(plan)
            ),
            tuple(self._removal()),
            tuple(self._sheets()),
        )

    def _facts(self) -> Iterator[str]:
        plan = self._plan
        facts = [counted(len(plan.assembly.parts), "part"), counted(len(self._pages), "step")]
        yield ", ".join([*facts, *([f"about {duration(plan.estimate)}"] if plan.estimate else [])])
        if plan.assembly.goal:
            yield plan.assembly.goal
        if plan.level == "sequenced":
            yield "The work may not stand by itself at every step. Have tape or a helper at hand."
        if plan.inference and not plan.inference.accepted:
            yield "The parts' places were worked out from their shapes. Confirm them first."

    def _entry(self, item: Item, count: int, *details: str) -> Entry:
        detail = " · ".join(filter(None, [item.number and f"No. {item.number}", *details]))
        return Entry(self._thumbnails[item], item.label, count, item.letter, detail)

    def _size(self, item: Item) -> str:
        """Tells like parts apart, since the small pictures are not to scale."""
        part = item.parts[0]
        return f"{millimetres(self.sight.length(part.name))} long" * (part.kind == "other")

    def _tools(self, tools: Iterable[Tool | None]) -> tuple[Entry, ...]:
        named = {name_of(tool): tool for tool in tools if tool}
        for name in named.keys() - self._tool_pictures.keys():
            self._tool_pictures[name] = pictures.tool_alone(named[name])
        return tuple(Entry(self._tool_pictures[name], name) for name in named)

    def _removal(self) -> Iterator[Entry]:
        left = list(self._plan.assembly.names)
        for name in self._plan.removal:
            picture = pictures.whole(left, self.sight, self.benches.final, [name])
            yield self._entry(self.items[name], 1)._replace(picture=picture)
            left.remove(name)

    def _sheets(self) -> Iterator[Sheet]:
        """A clamping is seen from the side from which the next operation is."""
        eye, clamping = EYES[0], None
        for page in self._pages:
            if page.kind != "operation":
                clamping = page
                continue
            sheet = self._operation(page, eye, fresh=bool(clamping))
            if clamping:
                yield self._clamping(clamping, eye, level(sheet.eye))
            eye, clamping = sheet.eye, None
            yield sheet

    def _fetched(self, page: Page) -> Iterator[Entry]:
        bench = self.benches.of(page.joins[0].step.up)
        for group in page.fetched:
            if len(group) > 1:
                origin = page.origins.get(group)
                label = f"From step {origin}" if origin else "Already assembled"
                yield Entry(pictures.whole(group, self.sight, bench), label, 1)
        single = (name for group in page.fetched if len(group) == 1 for name in group)
        yield from (self._entry(*each) for each in quantities(single, self.items).items())

    def _clamping(self, page: Page, last_eye: Floats, eye: Floats) -> Sheet:
        join = page.joins[0]
        bench = self.benches.of(join.step.up)
        shown = [pictures.clamping(page, self.sight, bench, eye, join.step.stance)]
        if join.still_was and join.still_was.up != join.step.up:
            was = self.benches.of(join.still_was.up)
            before = pictures.clamping(page, self.sight, was, level(last_eye), join.still_was)
            before = pictures.with_turn(before, self.sight, was, bench)
            after = ", ".join(filter(None, ["After", _seen_from(eye, level(last_eye)).lower()]))
            shown = [replace(before, caption="Before"), replace(shown[0], caption=after)]
        lowest = (self.sight.extremes(page.work) @ bench[2]).min()
        later = self.sight.extremes(self._until_turned(page)) @ bench[2]
        lines = self._wording.clamping(page, float(lowest - later.min()))
        return Sheet(page, tuple(self._fetched(page)), tuple(lines), tuple(shown), eye)

    def _until_turned(self, page: Page) -> frozenset[str]:
        """The work as it is when it next leaves the clamp."""
        work = page.work
        for later in self._pages[page.number :]:
            if later.kind != "operation":
                break
            work = work.union(later.added)
        return work

    def _operation(self, page: Page, last_eye: Floats, fresh: bool) -> Sheet:
        bench, sight = self.benches.of(page.joins[0].step.up), self.sight
        moves = pictures.moves_of(page, sight)
        eye = best_eye(moves, page.work, sight, bench, last_eye)
        axes = axes_for(eye, bench)
        earlier = self._plan.steps[page.steps[0] - 1].hold if page.steps[0] else ()
        held = page.work.intersection([*earlier, *(n for j in page.joins for n in j.step.hold)])
        large, *small = pictures.operation(page, moves, held, axes, sight, self.items)
        large = replace(large, caption=_seen_from(eye, eye if fresh else last_eye))
        entries = (*self._fetched(page), *self._tools(join.step.tool for join in page.joins))
        lines = self._wording.operation(page, moves, bench, axes)
        return Sheet(page, entries, tuple(lines), (large, *small), eye)


def _seen_from(eye: Floats, last: Floats) -> str:
    """Says that the viewer has moved, and not the work."""
    if eye[2] < 0:
        return "Seen from below"
    ahead = eye[:2] @ last[:2]
    if ahead > 0.1:
        return ""
    if ahead < -0.1:
        return "Seen from the opposite side"
    return f"Seen from further {'right' if last[0] * eye[1] > last[1] * eye[0] else 'left'}"
