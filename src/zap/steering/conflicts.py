"""Which rules are in force: all that must be kept, and the soft ones that can be."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import NamedTuple, TypeVar

import numpy as np

from zap.assembly.plan import Blocked, Rejection
from zap.assembly.rules import Unmet
from zap.bitsets import singles
from zap.disassembly.blocking import Blocking
from zap.disassembly.greedy import disassemble
from zap.disassembly.groups import divide
from zap.disassembly.restricted import Restricted
from zap.steering.clauses import Clause, clauses_of
from zap.steering.feasible import Product, feasible, is_circular
from zap.steering.steering import Steering
from zap.wishes import Wish
from zap.words import listing

T = TypeVar("T")

_NARROWING = 20_000  # trials, times the square of the number of parts


class Settled(NamedTuple):
    steering: Steering
    unmet: tuple[Unmet, ...] = ()
    blocked: Blocked | None = None

    def restrict(self, blocking: Blocking) -> Blocking:
        return Restricted(blocking, [self.steering]) if self.steering.clauses else blocking


NO_RULES = Settled(Steering())


def settle(blocking: Blocking, products: list[Product]) -> Settled:
    """Earlier soft wishes win over later ones."""
    rules = blocking.solids.assembly.rules
    stated = {wish.parts for wish in rules.wishes if wish.kind == "subassembly"}
    groups = (Wish("subassembly", parts) for parts in rules.subassemblies if parts not in stated)
    wishes = [*rules.wishes, *groups]
    return _Court(blocking, products, wishes).settle() if wishes else NO_RULES


class _Court:
    def __init__(self, blocking: Blocking, products: list[Product], wishes: list[Wish]) -> None:
        self._blocking, self._products, self._solids = blocking, products, blocking.solids
        self._clauses = {wish: clauses_of(wish, blocking.graph) for wish in wishes}
        self._answers: dict[frozenset[Clause], bool | None] = {}
        self._nested = any(len(divide(blocking, *product)) > 1 for product in products)
        for clause in self._of(wishes):
            if clause.wish.direction:
                blocking.add(clause.part, blocking.slides(-np.array([clause.wish.direction]))[0])

    def settle(self) -> Settled:
        kept, unmet = [wish for wish in self._clauses if not wish.soft], []
        if blocked := self._objection(kept, []):
            return Settled(Steering(), blocked=blocked)
        for wish in (wish for wish in self._clauses if wish.soft):
            if objection := self._objection([wish], kept):
                unmet.append(Unmet(wish, objection.reason))
            else:
                kept.append(wish)
        return Settled(Steering(self._of(kept), self._nested), tuple(unmet))

    def _objection(self, new: list[Wish], kept: list[Wish]) -> Blocked | None:
        if idle := next((w for w in new if w.others and not self._clauses[w]), None):
            cause = "touches any of the others" if idle.touching else "is apart from the others"
            reason = f'The rule "{idle}" binds nothing: none of its parts {cause}.'
            return Blocked("connection", (*idle.parts, *idle.others), reason)
        if not self._clash(self._of([*kept, *new])) or self._clash([]):
            return None
        alone = next(([wish] for wish in new if self._clash(self._of([wish]))), None)
        wishes = alone or smallest([*new, *kept], lambda some: self._clash(self._of(some)))
        pairs = [each for clause in self._of(wishes) for each in clause.split()]
        trials = count()  # on a large product, the parts are narrowed down only so far
        allowed = _NARROWING / len(self._solids) ** 2
        fewest = smallest(pairs, lambda some: next(trials) < allowed and self._clash(some))
        return self._conflict(wishes, fewest)

    def _of(self, wishes: Sequence[Wish]) -> list[Clause]:
        return [clause for wish in wishes for clause in self._clauses[wish]]

    def _clash(self, clauses: Sequence[Clause]) -> bool:
        """In doubt, the search itself decides."""
        if (key := frozenset(clauses)) not in self._answers:
            self._answers[key] = feasible(
                self._blocking, Steering(clauses, self._nested), self._products
            )
        return self._answers[key] is False

    def _conflict(self, wishes: list[Wish], clauses: list[Clause]) -> Blocked:
        solids, parts = self._solids, 0
        for clause in clauses:
            parts |= clause.parts
        others, cause = self._cause(Steering(clauses, self._nested), parts)
        texts = list(dict.fromkeys(f'"{wish}"' for wish in wishes))
        rules = f"The rule {texts[0]} cannot be kept"
        if len(texts) > 1:
            rules = f"The rules {listing(texts, len(texts))} cannot be kept together"
        rejections = (
            Rejection(
                "rule",
                solids.named(clause.part)[0],
                solids.named(clause.parts & ~(clause.part & -clause.part)),
                f'"{clause.wish}" binds {listing(solids.named(clause.parts))}.',
            )
            for clause in clauses
        )
        return Blocked(
            "path", solids.named(parts | others), f"{rules}: {cause}.", tuple(rejections)
        )

    def _cause(self, steering: Steering, parts: int) -> tuple[int, str]:
        """In words, with any further parts that it takes."""
        solids, assembly = self._solids, self._solids.assembly
        names = listing(solids.named(parts))
        if is_circular(steering, parts):
            return 0, f"each of {names} would have to wait for another"
        done = solids.mask(assembly.done)
        start = done or solids.mask(filter(None, [assembly.base]))
        if start & parts and (steering.overtaken(start, ~start) or steering.directed(start)):
            state = "done already" if done else "fixed as the base"
            return 0, f"{listing(solids.named(start & parts))} is {state}"
        if stuck := self._stuck(steering, start or 1 << solids.largest(solids.everything)[0]):
            return stuck, f"one of {listing(solids.named(stuck))} would have no way in"
        return 0, f"no order was found for {names} in which each part touches the work and fits in"

    def _stuck(self, steering: Steering, base: int) -> int:
        """The fewest parts that do not come apart, or off the base."""
        blocking = Restricted(self._blocking, [steering])

        def stuck(pieces: list[int], kept: int = base) -> bool:
            return bool(disassemble(blocking, pieces, kept).stuck)

        loose = disassemble(blocking, singles(self._solids.everything & ~base), base).stuck
        fewest = smallest(loose, stuck)
        if disassemble(self._blocking, fewest, base).stuck:  # as a subassembly is, with no rule
            return 0
        return sum(fewest) | (base if fewest and not stuck(fewest, 0) else 0)


def smallest(items: Sequence[T], clash: Callable[[list[T]], bool]) -> list[T]:
    """Some of `items` that clash, and from which none can be left out. All together must clash."""
    needed: list[T] = []
    rest = list(items)
    while rest and not clash(needed):
        low, high = 0, len(rest)  # the shortest start of `rest` that clashes ends on a needed one
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if clash([*needed, *rest[:middle]]) else (middle, high)
        needed.insert(0, rest[low])
        rest = rest[:low]
    return needed
