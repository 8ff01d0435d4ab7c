"""What the viewer can show: a page for each step, candidate and member of a stuck group."""

from dataclasses import dataclass, replace

from zap.assembly.assumption import Assumption, alike
from zap.assembly.plan import Blocked, Join, Plan, Rejection, Stance, Step, joins
from zap.report.text import headline
from zap.tools.names import name_of
from zap.twin.verdict import Verdict

Names = frozenset[str]
Numbered = tuple[tuple[int, Assumption], ...]  # with the numbers that are printed

_ASSUMPTIONS = 3  # in a caption; the report has them all


@dataclass(frozen=True)
class Page:
    caption: str
    stance: Stance | None = None
    work: Names = frozenset()
    moving: Names = frozenset()
    step: Step | None = None
    rejection: Rejection | None = None
    assumptions: Numbered = ()

    @property
    def involves_robot(self) -> bool:
        if self.rejection:
            return bool(self.rejection.grasp or self.rejection.joints)
        return bool(self.step and self.step.grasps)


def pages_of(plan: Plan) -> list[list[Page]]:
    """By step and then by candidate, as the Browse service counts them."""
    if plan.blocked:
        return _failure(plan, plan.blocked)
    last = plan.steps[-1].stance if plan.steps else None
    numbered = tuple((group.number, each) for group in alike(plan) for each in group.members)
    whole = Page(_headline(plan), last, frozenset(plan.assembly.names), assumptions=numbered)
    groups = {name: frozenset({name}) for name in plan.assembly.names}
    pages = [[whole, *_rejected(plan, None, Page("The base"), groups)]]
    parents = {attempt.step: attempt.parent for attempt in plan.attempts}
    for index, join in enumerate(joins(plan.steps, plan.assembly.done)):
        title, step = f"Step {index + 1} of {len(plan.steps)}", join.step
        page = Page(title, step.stance, join.still, join.moving, step)
        others = _rejected(plan, parents[index], page, groups) if index in parents else []
        hold = f" Hold {', '.join(step.hold)}." if step.hold else ""
        tool = f" Tool: {name_of(step.tool)}." if step.tool else ""
        caption, made = f"{title}: {step.rationale}{hold}{tool}", _relied_on(numbered, join)
        pages.append([replace(page, caption=caption, assumptions=made), *others])
        groups.update(dict.fromkeys(join.still | join.moving, join.still | join.moving))
    return pages


def _relied_on(numbered: Numbered, join: Join) -> Numbered:
    """Those about the parts that move and no parts that are yet to come."""
    there = join.moving | join.still
    return tuple((n, a) for n, a in numbered if join.moving & {*a.parts} and there >= {*a.parts})


def _headline(plan: Plan) -> str:
    waiting = [each.reason for each in plan.assumptions if not each.accepted]
    more = [f"And {len(waiting) - _ASSUMPTIONS} more."] if len(waiting) > _ASSUMPTIONS else []
    assumed = ["Assumed:", *waiting[:_ASSUMPTIONS], *more] if waiting else []
    return " ".join([headline(plan), *assumed])


def _rejected(plan: Plan, parent: int | None, page: Page, groups: dict[str, Names]) -> list[Page]:
    tried = [(a, a.rejection) for a in plan.attempts if a.parent == parent and a.rejection]
    return [
        Page(
            f"{page.caption}, rejected {number} of {len(tried)}: {rejection.reason}",
            attempt.stance,
            page.work,
            groups.get(attempt.part, frozenset()),
            rejection=rejection,
        )
        for number, (attempt, rejection) in enumerate(tried, 1)
    ]


def _failure(plan: Plan, blocked: Blocked) -> list[list[Page]]:
    stance = plan.attempts[-1].stance if plan.attempts else None
    stuck = frozenset(blocked.parts)
    pages = [[Page(blocked.reason, stance, stuck)]]
    for name in dict.fromkeys([*(each.part for each in blocked.rejections), *blocked.parts]):
        tried = [rejection for rejection in blocked.rejections if rejection.part == name]
        member = Page(f"{name} is in the stuck group.", stance, stuck - {name}, frozenset({name}))
        captions = (f"{name}, try {n} of {len(tried)}: {r.reason}" for n, r in enumerate(tried, 1))
        tries = zip(captions, tried, strict=True)
        pages.append([replace(member, caption=c, rejection=r) for c, r in tries] or [member])
    return pages


class SearchPages:
    """Pages of a running search. Its feedback names a subassembly by one member."""

    def __init__(self) -> None:
        self._built: list[Names] = []

    def note_built(self, pieces: list[str]) -> None:
        group = self._parts(pieces, among=pieces)
        if group not in self._built:
            self._built.append(group)

    def page(self, placed: list[str], stance: Stance, verdict: Verdict) -> Page:
        name, step, rejection = verdict.candidate, verdict.step, verdict.rejection
        work, moving = (self._parts(pieces, [*placed, name]) for pieces in (placed, [name]))
        passed = step.rationale if step else f"{name} is the base."
        return Page(
            rejection.reason if rejection else passed, stance, work, moving, step, rejection
        )

    def _parts(self, pieces: list[str], among: list[str]) -> Names:
        """A group that holds two of the pieces is the one being built, not a piece of it."""
        inner = (g for g in self._built if len(among) > 1 and len(g.intersection(among)) == 1)
        return frozenset(pieces).union(*(group for group in inner if group.intersection(pieces)))
