"""What the assembler is told on a page, in plain words."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from zap.arrays import Floats
from zap.assembly.assumption import Alike
from zap.assembly.plan import Join, Plan
from zap.report.items import Item
from zap.report.outline import Page, quantities, times
from zap.report.spread import Move
from zap.tools.names import name_of
from zap.words import listing, millimetres

_VERBS = {
    ("nut", "thread"): "Screw on",
    ("washer", ""): "Put on",
    ("screw", ""): "Push in",
    ("pin", ""): "Push in",
}
_BY_FIT = {"thread": "Screw in", "press": "Press in", "": "Fit"}
_REMINDERS = {
    "flex": "{} has to give way to pass {}.",
    "clash": "As drawn, {} collides with {}: make room if it does.",
    "gap": "{} joins {}, though the drawing shows a gap.",
    "joint": "Fix {} to {}, so that it stays.",
}


class Line(NamedTuple):
    kind: Literal["do", "hold", "note", "caution"]
    text: str


class Wording:
    def __init__(self, plan: Plan, items: Mapping[str, Item], pages: Sequence[Page]) -> None:
        self._plan, self._items, self._pages = plan, items, pages
        self._parts = {part.name: part for part in plan.assembly.parts}

    def named(self, names: Iterable[str]) -> str:
        counts = quantities(sorted(names), self._items)
        return listing([f"{times(n, item.label)} ({item.letter})" for item, n in counts.items()], 4)

    def clamping(self, page: Page, clearance: float) -> Iterator[Line]:
        """`clearance` is between the work and the table."""
        join = page.joins[0]
        if page.kind == "clamp" and page.number > 1:
            yield Line("do", f"Set the work from step {page.number - 1} aside.")
        if join.turn and (loose := page.work.intersection(join.step.hold)):
            yield Line("hold", f"Hold {self.named(loose)} while you turn the work.")
        yield Line("do", f"Clamp {self.named([join.step.onto])} this way up.")
        if clearance > 0.001:
            room = millimetres(math.ceil(1000 * clearance - 0.01) / 1000)
            yield Line("do", f"Leave {room} free beneath it, for later parts.")
        if len(page.work) == 1:
            yield from self._notes(page.work)

    def operation(
        self, page: Page, moves: Sequence[Move], bench: Floats, axes: Floats
    ) -> list[Line]:
        """Left and right are those of the picture, whose camera has `axes`."""
        lines = [Line("caution", page.caution)] if page.caution else []
        sides: dict[tuple[str, Item | Join], list[Move]] = {}
        for move in moves:
            join = move.join
            what = self._items[join.step.part] if len(join.moving) == 1 else join
            sides.setdefault((self._verb(join), what), []).append(move)
        lines += [self._adding(page, verb, like, bench, axes) for (verb, _), like in sides.items()]
        lines += [*self._holds(page), *self._tightening(page)]
        single = [join.step.part for join in page.joins if len(join.moving) == 1]
        return list(dict.fromkeys([*lines, *self._reminders(page), *self._notes(single)]))

    def _adding(
        self, page: Page, verb: str, moves: list[Move], bench: Floats, axes: Floats
    ) -> Line:
        join = moves[0].join
        what = self.named(move.join.step.part for move in moves)
        if len(join.moving) > 1:
            origin = page.origins.get(join.moving)
            what = f"the subassembly from step {origin}" if origin else "what is already assembled"
        sides = Counter(_side(move.way, bench, axes) for move in moves)
        where = listing([f"{n} {side}" if len(sides) > 1 else side for side, n in sides.items()])
        text = f"{verb} {what}{':' * (len(sides) > 1)} {where}."
        if not all(move.straight for move in moves):
            turns = any(pose[3:] != join.step.path[-1][3:] for pose in join.step.path)
            text = f"{verb} {what} along the arrow{', turning it on the way' * turns}."
        if join.step.carry:
            text += f" Keep {self.named(join.step.carry)} in place as it moves."
        return Line("do", text)

    def _verb(self, join: Join) -> str:
        if join.step.tool and "soldering" in join.step.tool.kind:
            return "Melt in"
        fits = {
            each.kind
            for each in self._plan.connections
            if not join.moving.isdisjoint(each.parts) and not join.still.isdisjoint(each.parts)
        }
        fit = "thread" if "thread" in fits else "press" if "press" in fits else ""
        kind = self._parts[join.step.part].kind if len(join.moving) == 1 else "other"
        if fit == "thread" and kind == "other":
            turns = any(pose[3:] != join.step.path[-1][3:] for pose in join.step.path)
            return "Screw on" if turns else "Fit"
        return _VERBS.get((kind, fit), _BY_FIT[fit])

    def _tightening(self, page: Page) -> Iterator[Line]:
        for join in page.joins:
            tool = join.step.tool
            part = self._parts[(tool and tool.part) or join.step.part]
            newton_metres = part.torque or self._parts[join.step.part].torque
            item = self._items[part.name]
            using = f" with the {name_of(tool)}" if tool else ""
            torque = f" to {newton_metres:g} N·m" if newton_metres else ""
            if torque or (tool and part.kind in ("screw", "nut")):
                yield Line("do", f"Tighten {item.label} ({item.letter}){using}{torque}.")
            elif tool:
                yield Line("do", f"For {item.label} ({item.letter}), use the {name_of(tool)}.")

    def _holds(self, page: Page) -> Iterator[Line]:
        kept = set(page.joins[-1].step.hold)
        if brief := {name for join in page.joins for name in join.step.hold} - kept:
            labels = listing(list({self.named([name]): 0 for name in sorted(brief)}), 4)
            yield Line("hold", f"Hold {labels} in place as you work.")
        until: dict[int | None, list[str]] = {}
        for name in sorted(kept):
            until.setdefault(self._released(name, page), []).append(name)
        for number, names in until.items():
            end = f"until step {number} is done" if number else "from now on: nothing fastens it"
            yield Line("hold", f"Keep hold of {self.named(names)} {end}.")

    def _released(self, name: str, page: Page) -> int | None:
        for later in self._pages[page.number :]:
            last = later.joins[-1]
            there = later.kind == "operation" and name in last.still | last.moving
            if there and name not in last.step.hold:
                return later.number
        return None

    def _reminders(self, page: Page) -> Iterator[Line]:
        for each in self._plan.assumptions:
            meets = any(
                not join.moving.isdisjoint(each.parts) and not join.still.isdisjoint(each.parts)
                for join in page.joins
            )
            if meets and each.kind in _REMINDERS:
                yield Line("note", _REMINDERS[each.kind].format(*map(self.named, zip(each.parts))))
            elif each.kind == "tool" and any(j.step.part == each.parts[0] for j in page.joins):
                yield Line("note", f"No usual tool has room at {self.named(each.parts[:1])}.")

    def _notes(self, names: Iterable[str]) -> Iterator[Line]:
        parts = (self._parts[name] for name in names)
        return (Line("note", f"{self.named([p.name])}: {p.note}") for p in parts if p.note)


def assumed(group: Alike) -> str:
    """It names the parts, unless the reason does."""
    shown, count = group.deepest, len(group.members)
    pairs = zip(shown.parts[:2], group.labels, strict=False)
    named = count == 1 and all(any(each in shown.reason for each in pair) for pair in pairs)
    subject = times(count, listing(list(dict.fromkeys(group.labels)), 3))
    text = shown.reason if named else f"{subject}: {shown.reason}"
    return (
        f"{text} Left out: {listing(shown.parts, 3)}." if named and group.kind == "omit" else text
    )


def _side(way: Floats, bench: Floats, axes: Floats) -> str:
    rise, right = way @ bench[2], way @ axes[0]
    if abs(rise) > 0.9:
        return "from above" if rise > 0 else "from below"
    near = way @ np.cross(axes[0], bench[2])
    across, along = "right" if right > 0 else "left", "front" if near > 0 else "back"
    side = f"from the {across if abs(right) > abs(near) else along}"
    return side if abs(rise) < 0.25 else f"{side}, slanting {'down' if rise > 0 else 'up'}"
