"""Whether any order keeps some rules. Gravity, the table and the robot are left out."""

from collections.abc import Callable, Iterator
from functools import partial

from zap.assembly.limits import SMALL_KINDS
from zap.bitsets import around, component, singles
from zap.disassembly.blocking import Blocking
from zap.disassembly.greedy import disassemble
from zap.disassembly.groups import Group, divide
from zap.disassembly.restricted import Restricted
from zap.steering.steering import Steering

Product = tuple[int, int]  # parts that touch no others, and those of them that must stay

_SMALL = 11  # parts
_EFFORT = 30_000  # states times pieces: enough for every state of eleven pieces


def feasible(blocking: Blocking, steering: Steering, products: list[Product]) -> bool | None:
    """None if the search for an order was cut short."""
    if is_circular(steering, blocking.solids.everything):
        return False
    return _all(partial(_buildable, blocking, steering, *product) for product in products)


def is_circular(steering: Steering, parts: int) -> bool:
    """Whether the rules alone put some part before itself."""
    while parts and (first := [p for p in singles(parts) if not steering.overtaken(p, parts & ~p)]):
        parts &= ~sum(first)
    return bool(parts)


def _all(questions: Iterator[Callable[[], bool | None]]) -> bool | None:
    answer: bool | None = True
    for question in questions:
        if (found := question()) is False:
            return False
        answer = answer and found
    return answer


def _buildable(blocking: Blocking, steering: Steering, parts: int, kept: int) -> bool | None:
    """Of single parts, or else with subassemblies.

    Seeking those under rules that conflict takes long, so a large product keeps the ones that it
    has without any rule on the order.
    """
    restricted = Restricted(blocking, [steering])
    plain = Group(parts, [*singles(parts & ~kept), *filter(None, [kept])], kept)
    if answer := _Orders(restricted, steering, plain, kept).exist():
        return answer
    dividing = restricted if parts.bit_count() <= _SMALL else blocking
    if len(groups := divide(dividing, parts, kept, steering.subassemblies)) == 1:
        return answer
    return _all(_Orders(restricted, steering, each, kept & each.parts).exist for each in groups)


class _Orders:
    """Of one group's pieces. They are sought backwards, by taking the group apart."""

    def __init__(self, blocking: Restricted, steering: Steering, group: Group, kept: int) -> None:
        self._blocking, self._steering, self._whole = blocking, steering, group.parts
        solids, pieces = blocking.solids, group.pieces
        sizable = group.parts & ~solids.of_kind(*SMALL_KINDS) or group.parts
        self._kept = next((piece for piece in pieces if piece & kept), 0)
        bases = [self._kept] if kept else [piece for piece in pieces if piece & sizable]
        self._bases = [base for base in bases if not steering.directed(base)]
        rank = {index: place for place, index in enumerate(solids.largest(group.parts))}
        loose = (piece for piece in pieces if piece != self._kept)
        self._loose = sorted(loose, key=lambda piece: -rank[piece.bit_length() - 1])

    def exist(self) -> bool | None:
        if disassemble(self._blocking, self._loose, self._kept).stuck:
            return False
        if not (base := next(filter(self._reaches_all, reversed(self._bases)), 0)):
            return False
        others = [piece for piece in self._loose if piece != base]
        taken = disassemble(self._blocking, others, base, linked=True)
        likely = [*(removal.group for removal in taken.removals), *taken.stuck]
        return self._search([*likely, *([] if self._kept else [base])])

    def _reaches_all(self, work: int) -> bool:
        """Whether each piece can touch the work when its turn comes, if nothing collides."""
        neighbours, waiting = self._blocking.graph.neighbours, self._whole & ~work
        if self._steering.overtaken(work, waiting):
            return False
        while waiting:
            near = around(self._whole & ~waiting, neighbours) & waiting
            ready = (p for p in self._loose if p & near)
            if not (new := sum(p for p in ready if not self._steering.overtaken(p, waiting & ~p))):
                return False
            waiting &= ~new
        return True

    def _search(self, pieces: list[int]) -> bool | None:
        seen, stack = {self._whole}, [self._without_one(self._whole, pieces)]
        while stack and len(seen) < 4 * len(pieces) + _EFFORT / len(pieces):
            self._blocking.solids.deadline.check()
            if (rest := next(stack[-1], None)) is None:
                stack.pop()
            elif rest in self._bases:
                return True
            elif rest not in seen:
                seen.add(rest)
                stack.append(self._without_one(rest, pieces))
        return None if stack else False

    def _without_one(self, present: int, pieces: list[int]) -> Iterator[int]:
        blocking, neighbours = self._blocking, self._blocking.graph.neighbours
        for piece in (piece for piece in pieces if piece & present and piece != present):
            rest = present & ~piece
            if (
                not self._steering.veto(piece, rest)
                and not self._steering.interrupted(piece, rest, self._whole)
                and next(blocking.free(piece, rest, blocking.motions(piece)), None)
                and component(self._kept or rest & -rest, rest, neighbours) == rest
            ):
                yield rest
