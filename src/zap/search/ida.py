"""The Iterative Decision Aggregator: propose, verify, then commit or backtrack."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from zap.assembly.assumption import Assumption
from zap.assembly.limits import MAX_HELD
from zap.assembly.plan import Attempt, Rejection, Stance, Step
from zap.search.cost import Cost, Costing
from zap.search.proposer import Proposal, Proposer, Situation
from zap.search.tree import Observer, Progress, Tree
from zap.twin.verdict import Query, Task, Verdict, Verifier

_CURABLE = ("table", "clamp", "stability", "gravity")  # by a hold or a turn
_TURN_WIDTH = 4  # candidates for which a turn is sought that saves holds
_TURN_EFFORT = 6
_EXPLAINED = 6  # choices of the proposer, in each draft
_LIGHT_WORK = 12  # pieces; beyond that the statics take ever longer


class Tier(NamedTuple):
    """What a step may cost. All candidates are tried in one tier before any in the next."""

    most_held: int | None
    turn: bool


@dataclass(frozen=True)
class Policy:
    """How one depth-first run searches."""

    tiers: tuple[Tier, ...]
    dead_ends: int | None  # how many it may back out of; None for an exhaustive search
    look_ahead: bool = True


@dataclass(frozen=True)
class Node:
    """A state of the work, and the way there."""

    stance: Stance
    placed: tuple[str, ...] = ()
    steps: tuple[Step, ...] = ()
    attempts: tuple[int, ...] = ()  # for the base, and then for each step
    cost: Cost = Cost()  # noqa: RUF009 (a tuple)
    ranking: tuple[Proposal, ...] = ()
    joints: tuple[Assumption, ...] = ()  # those that this order has brought


@dataclass(frozen=True)
class Actors:
    proposer: Proposer
    verifier: Verifier
    tree: Tree
    observer: Observer
    ask_every_step: bool = False


class Ida:
    """Searches one task. `best` is always the cheapest complete order found so far."""

    def __init__(self, actors: Actors, costing: Costing, index: int, task: Task) -> None:
        self._actors, self._costing, self._index, self.task = actors, costing, index, task
        self.best: Node | None = None
        self.confirmed = False
        self.simulated = False  # the simulation has overruled the statics, so it judges every step
        self.finished: tuple[Stance, ...] = ()  # the last stance of each earlier task
        self.joints: tuple[Assumption, ...] = ()  # those of the earlier tasks
        self.deepest: Node | None = None
        self.spent = 0.0  # about one for each stance in which the verifier has tried a step

    def run(self, stance: Stance, policy: Policy, until: float = math.inf) -> int:
        """Search from one stance for something cheaper than `best`.

        Gives up when `spent` passes `until`. Returns the number of pieces that it got to.
        """
        stack = [self._children(Node(stance), policy)]
        seen: dict[tuple[frozenset[str], Stance], Cost] = {}
        dead_ends, depth, advancing = 0, 0, False
        while stack and self.spent <= until:
            node = next(stack[-1], None)
            if node is None:
                stack.pop()
                dead_ends += advancing
                self._actors.tree.backtracks += advancing
                advancing = False
                if policy.dead_ends is not None and dead_ends > policy.dead_ends:
                    break
                continue
            state = frozenset(node.placed), node.stance
            if (state in seen and seen[state] <= node.cost) or not self._promising(node.cost):
                continue
            seen[state], depth = node.cost, max(depth, len(node.placed))
            advancing = self._reach(node)
            if advancing:
                stack.append(self._children(node, policy))
            elif policy.dead_ends is None:
                break
        return depth

    def draft(self, assume: bool = False) -> None:
        """Have the verifier arrange the proposer's whole ranking at once."""
        stance, tree = self.task.stances[0], self._actors.tree
        ranking = self._ranked(Node(stance, (self.task.piece_of(stance.onto),)), ())
        names = (*ranking.placed, *(proposal.part for proposal in ranking.ranking))
        query = replace(self._query(Node(stance), names), draft=True, assume=assume)
        tree.verifier_calls += 1
        if not (verdicts := self._actors.verifier.judge(query)):
            return
        assert verdicts[1].step
        node = Node(verdicts[1].step.stance, ranking=ranking.ranking, joints=verdicts[0].joints)
        passed_over: set[str] = set()
        for verdict in verdicts:
            if node.placed and not assume and len(passed_over) < _EXPLAINED:
                wanted = (each.part for each in node.ranking if each.part not in passed_over)
                if (first := next(wanted, verdict.candidate)) != verdict.candidate:
                    passed_over.add(first)
                    self._explain(node, first)
            node = self._commit(node, verdict, self._record(node, verdict))
        self._complete(node)

    def _explain(self, node: Node, candidate: str) -> None:
        """Record what is wrong with a choice of the proposer that a draft has passed over."""
        self._actors.tree.verifier_calls += 1
        query = replace(self._query(node, (candidate,)), later_turns=True, simulated=False)
        for verdict in self._actors.verifier.judge(query):
            if verdict.rejection:
                self._record(node, verdict)

    def confirm(self) -> bool:
        """Simulate the best order if it claims to be stable. False if that added holds."""
        if self.best is None or self.confirmed or self.best.cost.unstable:
            return True
        best, tree, joints = self.best, self._actors.tree, (*self.joints, *self.best.joints)
        tree.verifier_calls += 1
        verdicts = self._actors.verifier.confirm(self._index, best.steps, joints)
        steps = []
        for parent, verdict, step in zip(best.attempts, verdicts, best.steps, strict=False):
            if verdict.rejection:
                tree.add(Attempt(parent, step.part, step.stance, verdict.rejection))
                self.simulated = True
            steps.append(verdict.step or step)
        cost = self._costing.cost(tuple(steps), joints)
        self.best, self.confirmed = replace(best, steps=tuple(steps), cost=cost), True
        return cost <= best.cost

    def _reach(self, node: Node) -> bool:
        """Note a new state. False if it is complete."""
        if self.deepest is None or len(node.placed) > len(self.deepest.placed):
            self.deepest = node
        if len(node.placed) == len(self.task.pieces):
            self._complete(node)
        return len(node.placed) < len(self.task.pieces)

    def _complete(self, node: Node) -> None:
        node = replace(node, cost=self._costing.cost(node.steps, (*self.joints, *node.joints)))
        if self.best is None or self._merit(node) < self._merit(self.best):
            self.best, self.confirmed = node, False

    def _merit(self, node: Node) -> tuple[bool, float]:
        return node.cost.unstable, self._costing.estimate(node.steps)

    def _promising(self, cost: Cost) -> bool:
        return self.best is None or cost < self.best.cost

    def _children(self, node: Node, policy: Policy) -> Iterator[Node]:
        if not node.placed:
            base, loosest = (
                [self.task.piece_of(node.stance.onto)],
                Tier(policy.tiers[-1].most_held, False),
            )
            yield from (child for child, _ in self._try(node, base, loosest, policy) if child)
            return
        if not node.ranking or self._actors.ask_every_step:
            node = self._ranked(node, ())
        hopeful = [proposal.part for proposal in node.ranking]
        for tier in policy.tiers:
            least = MAX_HELD + 1 if tier.most_held is None else tier.most_held
            floor = node.cost.plus(least, tier.turn)
            if not hopeful or not self._promising(floor):
                continue
            width = _TURN_WIDTH if tier.turn and tier.most_held is not None else len(hopeful)
            candidates, untried, hopeful = hopeful[:width], hopeful[width:], []
            for child, verdict in self._try(node, candidates, tier, policy):
                if child:
                    yield child
                    if not self._promising(floor):
                        return
                elif verdict.rejection and verdict.rejection.check in _CURABLE:
                    hopeful.append(verdict.candidate)
            hopeful += untried

    def _try(
        self, node: Node, candidates: list[str], tier: Tier, policy: Policy
    ) -> Iterator[tuple[Node | None, Verdict]]:
        """Each verdict, with the state that it leads to if it is a pass."""
        query = replace(
            self._query(node, tuple(candidates)),
            most_held=tier.most_held,
            turn=tier.turn,
            later_turns=any(other.turn for other in policy.tiers),
            look_ahead=policy.look_ahead,
            exhaustive=policy.dead_ends is None,
        )
        while query.candidates:
            self._actors.tree.verifier_calls += 1
            verdicts = self._actors.verifier.judge(query)
            tried = [v for v in verdicts if not v.rejection or v.rejection.check != "connection"]
            weight = max(1.0, len(node.placed) / _LIGHT_WORK) ** 2
            self.spent += len(tried) * weight * (_TURN_EFFORT if tier.turn else 1)
            rejections = tuple(verdict.rejection for verdict in verdicts if verdict.rejection)
            for verdict in verdicts:
                index = self._record(node, verdict)
                child = None if verdict.rejection else self._commit(node, verdict, index)
                if child and verdict.step and len(child.ranking) > 1:
                    contradicted = rejections or child.stance != node.stance
                    child = self._ranked(child, rejections) if contradicted else child
                yield child, verdict
            query = replace(query, candidates=query.candidates[len(verdicts) :])

    def _query(self, node: Node, candidates: tuple[str, ...]) -> Query:
        query = Query(self._index, node.stance, node.placed, candidates)
        return replace(query, simulated=self.simulated, finished=self.finished, joints=self.joints)

    def _record(self, node: Node, verdict: Verdict) -> int:
        tree = self._actors.tree
        stance = verdict.step.stance if verdict.step else node.stance
        parent = node.attempts[-1] if node.attempts else None
        attempt = Attempt(parent, verdict.candidate, stance, verdict.rejection)
        pieces = len(self.task.pieces)
        self._actors.observer(Progress(attempt, verdict.step, node.placed, pieces, tree.backtracks))
        return tree.add(attempt)

    def _commit(self, node: Node, verdict: Verdict, attempt: int) -> Node:
        name, step = verdict.candidate, verdict.step
        child = replace(
            node,
            placed=(*node.placed, name),
            attempts=(*node.attempts, attempt),
            ranking=tuple(proposal for proposal in node.ranking if proposal.part != name),
        )
        if step is None:
            return child
        reason = next((each.reason for each in node.ranking if each.part == name), "")
        step = replace(step, rationale=f"{step.rationale} {reason}".strip())
        turn = step.stance != node.stance
        cost = node.cost.plus(len(step.hold), turn, len(step.carry))
        return replace(child, stance=step.stance, steps=(*node.steps, step), cost=cost)

    def _ranked(self, node: Node, rejections: tuple[Rejection, ...]) -> Node:
        """Whatever the proposer answers, each remaining piece is ranked exactly once."""
        remaining = tuple(name for name in self.task.pieces if name not in node.placed)
        answer = self._actors.proposer.rank(
            Situation(node.stance, node.placed, remaining, rejections)
        )
        ranking: dict[str, Proposal] = {}
        for proposal in (*answer, *map(Proposal, remaining)):
            if proposal.part in remaining:
                ranking.setdefault(proposal.part, proposal)
        return replace(node, ranking=tuple(ranking.values()))
