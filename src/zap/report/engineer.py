"""The engineer's half of the page: the verdict, each step's reason, and what was rejected."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np

from zap.arrays import Floats, Vector, norm, unit
from zap.assembly.assumption import alike
from zap.assembly.plan import Attempt, Blocked, Join, Plan, Rejection, joins
from zap.assembly.pose import Pose
from zap.report.gallery import Gallery
from zap.report.items import Item
from zap.report.markup import Content, Html, bullets, section, tag
from zap.report.rejected import Clamping, placed_before, rejected_by_step
from zap.report.shots import Shots, stuck_looks
from zap.report.wording import assumed
from zap.tools.names import name_of
from zap.words import counted, duration, listing, millimetres

_LEVELS = {
    "sequenced": "Every step has a free path and ends touching the work. It may not stand.",
    "stable": "Every step has a free path and stands under gravity, with the holds that it lists.",
    "robot-ready": "Every step has a free path, stands by itself, and has a grasp and a motion.",
}
_CLAMPINGS, _REASONS = 5, 6  # the most that one step lists, and one clamping
_SETTING = re.compile(r"(\b[a-z_]+: [\[{].*)")  # YAML, to the end of its line


class Engineer:
    def __init__(
        self, plan: Plan, items: Mapping[str, Item], shots: Shots, gallery: Gallery
    ) -> None:
        self._plan, self._shots, self._gallery = plan, shots, gallery
        self._made = joins(plan.steps, plan.assembly.done)
        self._rejected = rejected_by_step(plan, items)

    def verdict(self) -> Iterator[Html]:
        plan = self._plan
        words = {"no_plan": "no plan", "out_of_budget": "out of time", "planned": plan.level}
        status = tag(
            f"span.status.{plan.status}", words.get(plan.status, f"conditional, {plan.level}")
        )
        yield tag("p", status, " ", _LEVELS.get(plan.level or ""))
        if plan.status == "conditional":
            yield tag("p.hold", "That is so only if the assumptions hold. No robot builds it yet.")
        if plan.assembly.goal:
            yield tag("p", f"Goal: {plan.assembly.goal}")
        yield tag("p.soft", " · ".join(self._facts()))

    def findings(self, films: list[list[int]], places: list[int]) -> Iterator[Content]:
        """`films` has the shots of each step, and `places` the shot of each assumption."""
        plan = self._plan
        if plan.blocked:
            yield section("blocked", "Why there is no plan", self._stuck(plan.blocked))
        yield section("assumptions", "Assumptions", self._assumptions(places))
        yield section(
            "rules", "Rules", bullets(dict.fromkeys(map(str, plan.assembly.rules.wishes)))
        )
        yield section("notes", "Notes", bullets(plan.notes))
        yield section("interferences", "Parts that overlap when assembled", self._overlaps())
        yield section("steps", "Steps", (self._step(*each) for each in enumerate(films)))
        if not plan.steps:
            yield section("tried", "Tried", self._rejections(self._rejected[0]))

    def _facts(self) -> Iterator[str]:
        plan = self._plan
        yield counted(len(plan.assembly.parts), "part")
        if plan.steps:
            yield counted(sum(join.turn for join in self._made), "turn")
            yield f"{counted(sum(bool(step.hold) for step in plan.steps), 'step')} with a hold"
        if plan.estimate:
            yield f"about {duration(plan.estimate)} by hand"
        yield f"tolerance {millimetres(plan.tolerance)}"
        yield f"contact gap {millimetres(plan.contact_gap)}"
        if plan.effort.seconds:
            yield f"searched for {plan.effort.seconds:.2g} s"
        yield counted(plan.effort.backtracks, "backtrack")

    def _stuck(self, blocked: Blocked) -> Iterator[Content]:
        for line in blocked.reason.splitlines():
            prose, *setting = _SETTING.split(line)
            yield tag("p", prose), (tag("pre", each) for each in setting if each)
        if blocked.parts and blocked.kind != "pose":
            names = [(" ", tag(f"bdi.key.{look}", n)) for n, look in stuck_looks(blocked).items()]
            yield tag("p", self._gallery.link(self._shots.stuck(blocked), "Stuck:", names))
        distinct = {each.reason: each for each in reversed(blocked.rejections)}
        yield bullets(
            self._gallery.link(self._shots.rejected(each, blocked.parts, None), _reason(each))
            for each in reversed(distinct.values())
        )

    def _assumptions(self, places: list[int]) -> Iterator[Html]:
        links = []
        for each, shot in zip(alike(self._plan), places, strict=True):
            state = f" ({each.kind}, {'' if each.accepted else 'not yet '}accepted)"
            links.append(tag("button.link", assumed(each), tag("span.soft", state), data_shot=shot))
        yield bullets(links, "ol")
        if self._plan.status == "conditional":
            yield tag("p", "In this report's folder, accept them all with:")
            yield tag("pre", "zap accept .")

    def _overlaps(self) -> Html:
        return bullets(
            self._gallery.link(
                self._shots.place(each.parts, each.point),
                f"{listing(each.parts)} overlap by {millimetres(each.depth)}.",
            )
            for each in sorted(self._plan.interferences, key=lambda each: -each.depth)
        )

    def _step(self, index: int, film: list[int]) -> Html:
        join = self._made[index]
        rest = sorted(join.moving - {join.step.part})
        title = f"{index + 1}. Add {join.step.part}{f' with {listing(rest)}' * bool(rest)}"
        return tag(
            "article.card.step",
            tag("h3", tag("button.link", title)),
            tag("div.words", _step_words(join)),
            self._rejections(self._rejected[index]),
            data_film=",".join(map(str, film)),
        )

    def _rejections(self, clampings: list[Clamping]) -> Content:
        if not clampings:
            return None
        total = counted(sum(each.tried for each in clampings), "rejected candidate")
        title = f"{total} from {len(clampings)} clampings" if len(clampings) > 1 else total
        rest = sum(each.tried for each in clampings[_CLAMPINGS:])
        return tag(
            "details.rejected",
            tag("summary", title),
            (self._clamping(*each) for each in enumerate(clampings[:_CLAMPINGS])),
            tag("p.soft", f"plan.json has {rest} more, from other clampings.") if rest else None,
        )

    def _clamping(self, rank: int, clamping: Clamping) -> Html:
        stance = clamping.stance
        title = f"{stance.onto} clamped with {direction(stance.up)} up"
        title += f"{', as in the plan' * clamping.own}: {clamping.tried}"
        rest = sum(map(len, clamping.reasons[_REASONS:]))
        return tag(
            "details",
            tag("summary", title),
            bullets(map(self._alike, clamping.reasons[:_REASONS])),
            tag("p.soft", f"plan.json has {rest} more, with rarer reasons.") if rest else None,
            open=None if rank else "",
        )

    def _alike(self, attempts: list[Attempt]) -> Html:
        first = attempts[0]
        assert first.rejection
        placed = placed_before(first, self._plan, self._made)
        shot = self._shots.rejected(first.rejection, placed, first.stance)
        more = tag("span.soft", f" And {len(attempts) - 1} like it.") if attempts[1:] else None
        return self._gallery.link(shot, _reason(first.rejection), more)


def _reason(rejection: Rejection) -> Content:
    part = "" if rejection.part in rejection.reason else f"{rejection.part}: "
    return part, rejection.reason, tag("span.soft", f" Check: {rejection.check}.")


def _step_words(join: Join) -> Iterator[Html]:
    step = join.step
    if join.turn or not join.still_was:
        verb = "Turn the work: clamp" if join.turn else "Clamp"
        yield tag("p.turn", f"{verb} {step.onto} with {direction(step.up)} up.")
    yield tag("p", step.rationale)
    yield tag("p.soft", _motion(step.path), f" Tool: {name_of(step.tool)}." if step.tool else "")
    if step.carry:
        yield tag("p.hold", f"Carry it by {listing([step.part, *step.carry])}.")
    if step.hold:
        yield tag("p.hold", f"Then hold {listing(step.hold, 12)}.")


def _motion(path: tuple[Pose, ...]) -> str:
    cosines = [abs(np.dot(a[3:], b[3:])) for a, b in pairwise(path)]
    angle = 2 * np.arccos(np.minimum(cosines, 1)).sum()
    if angle > 2 * np.pi:
        return f"Motion: screwed in by {angle / 2 / np.pi:.1f} turns."
    if angle > 0.01:
        return f"Motion: rotates by {np.degrees(angle):.0f}° on the way."
    legs = [b.position - a.position for a, b in pairwise(path)]
    words = (f"{millimetres(float(norm(leg)))} along {direction(unit(leg))}" for leg in legs)
    return f"Motion: {', then '.join(words)}."


def direction(vector: Vector | Floats) -> str:
    """In the source's frame."""
    for axis, value in zip("xyz", vector, strict=True):
        if abs(value) > 0.9999:
            return f"{'+' if value > 0 else '−'}{axis}"
    return f"({', '.join(f'{round(value, 2) + 0:.2f}' for value in vector)})"
