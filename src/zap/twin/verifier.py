"""The digital twin: the verdict on each step that IDA proposes."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, cached_property

from zap.assembly.assumption import Assumption
from zap.assembly.model import Assembly
from zap.assembly.plan import Blocked, Rejection, Step
from zap.bitsets import components
from zap.deadline import Deadline
from zap.disassembly.groups import Divider
from zap.disassembly.unthreading import learn_unthreading
from zap.product.liaisons import LiaisonGraph
from zap.steering.conflicts import settle
from zap.tools.assumptions import assumptions_of, equipped
from zap.twin.checks import judge_base, judge_step
from zap.twin.draft import drafted
from zap.twin.joints import steadied
from zap.twin.model import Build, Model
from zap.twin.obstacles import clear_obstacles
from zap.twin.stances import task_of, turns
from zap.twin.trial import Trial
from zap.twin.verdict import Handling, Query, Survey, Verdict

_INCURABLE = ("connection", "path", "look-ahead", "rule", "tool")  # by any turn


class Twin:
    """Implements `Verifier`. `handling` adds a robot's checks to those of the parts alone."""

    def __init__(
        self,
        assembly: Assembly,
        tolerance: float | None = None,
        deadline: Deadline | None = None,
        handling: Callable[[Assembly], Handling] | None = None,
    ) -> None:
        self._assembly, self._handling = assembly, handling
        self._tolerance = tolerance
        self._deadline = deadline or Deadline()
        self._drafted = cache(drafted)

    def survey(self) -> Survey:
        model, blocked = self._surveyed
        graph = model.graph
        return Survey(
            tolerance=model.solids.tolerance,
            contact_gap=graph.contact_gap,
            interferences=graph.interferences(),
            tasks=() if blocked else tuple(map(task_of, self._builds)),
            blocked=blocked,
            connections=model.connections,
            assumptions=(*_still_needed(graph), *assumptions_of(model.toolbox, model.solids)),
            unmet=model.rules.unmet,
        )

    def surveyed(self) -> tuple[Model, Blocked | None]:
        """All that is known, for other questions than those of IDA."""
        return self._surveyed

    def judge(self, query: Query) -> tuple[Verdict, ...]:
        build = self._builds[query.task].relaxed if query.exhaustive else self._builds[query.task]
        if query.draft:
            return self._draft(build, replace(query, look_ahead=False))
        placed = tuple(map(build.piece_of, query.placed))
        verdicts: list[Verdict] = []
        for name in query.candidates:
            self._deadline.check()
            trial = Trial(build, query, placed, build.piece_of(name), query.stance)
            outcome = _step(trial) if placed else judge_base(trial)
            if not isinstance(outcome, Rejection):
                return (*verdicts, Verdict(name, outcome))
            verdicts.append(Verdict(name, rejection=outcome))
        return tuple(verdicts)

    def confirm(
        self, task: int, steps: tuple[Step, ...], joints: tuple[Assumption, ...] = ()
    ) -> tuple[Verdict, ...]:
        build, stance, verdicts = self._builds[task], steps[0].stance, []
        model, query = build.model, Query(task, stance, (), (), simulated=True, joints=joints)
        placed: tuple[int, ...] = (build.piece_of(stance.onto),)
        for step in steps:
            previous = stance if step.stance != stance else None
            trial = Trial(build, query, placed, build.piece_of(step.part), step.stance, previous)
            if fell := model.stability.fallen(trial.loads, model.solids.mask(step.hold)):
                held = replace(step, hold=model.solids.named(trial.held or 0))
                rejection = model.explain.falls(trial.piece, fell, simulated=True)
                verdicts.append(Verdict(step.part, held, rejection))
            else:
                verdicts.append(Verdict(step.part, step))
            placed, stance = (*placed, trial.piece), step.stance
        return tuple(verdicts)

    def _draft(self, build: Build, query: Query) -> tuple[Verdict, ...]:
        if not (draft := self._drafted(build, replace(query, assume=False))):
            return ()
        steps, joints = steadied(build, query, draft) if query.assume else (draft.route.steps, ())
        base = Verdict(build.model.explain.lead(draft.order[0]), joints=joints)
        return base, *(Verdict(step.part, step) for step in steps)

    @cached_property
    def _surveyed(self) -> tuple[Model, Blocked | None]:
        blocking, blocked = clear_obstacles(self._assembly, self._tolerance, self._deadline)
        handling = self._handling(blocking.solids.assembly) if self._handling else None
        if blocked:
            return Model(blocking, handling), blocked
        learn_unthreading(blocking)
        toolbox = equipped(blocking, starts := _starts(blocking.graph))
        rules = settle(blocking := toolbox.restrict(blocking), starts)
        return Model(rules.restrict(blocking), handling, rules, toolbox), rules.blocked

    @cached_property
    def _builds(self) -> list[Build]:
        """Separate products are built one by one. The main one is the last, and has the user's up.

        Within each, the base and up bind only the group that takes in all others.
        """
        model, assembly = self._surveyed[0], self._surveyed[0].solids.assembly
        solids, builds = model.solids, []
        done, base = solids.mask(assembly.done), solids.mask(filter(None, [assembly.base]))
        products = _products(model.graph, done)
        products.sort(key=lambda parts: (bool(parts & base), bool(parts & done), parts.bit_count()))
        timed = (w for w in assembly.rules.wishes if w.kind in ("direction", "right_after"))
        ruled = solids.mask(name for wish in timed for name in (*wish.parts, *wish.others))
        ruled = solids.everything if self._handling else ruled  # one arm builds no subassembly
        divider = Divider(
            model.blocking, model.bonds, model.seats, model.steering.subassemblies, ruled
        )
        for parts in products:
            if parts.bit_count() > 1:
                *others, main = divider.divide(parts, parts & done or parts & base)
                onto = assembly.base if parts & base else None
                up = assembly.up if parts == products[-1] else None
                for group in others:  # the user's own may have the base, or what is done
                    fixed = (onto, up) if group.parts & base else (None, None)
                    builds.append(Build(model, group, *fixed, group.parts & done))
                builds.append(Build(model, main, onto, up, parts & done))
        return builds


def _still_needed(graph: LiaisonGraph) -> Iterator[Assumption]:
    """A separate product is not built on its own if it is `done` together with another."""
    done = set(graph.solids.assembly.done)
    for each in graph.assumptions:
        if each.kind != "separate" or done.isdisjoint(each.parts) or done.issubset(each.parts):
            yield each


def _starts(graph: LiaisonGraph) -> list[tuple[int, int]]:
    """Each product, with the parts of it that the user has said to start from."""
    solids, assembly = graph.solids, graph.solids.assembly
    done, base = solids.mask(assembly.done), solids.mask(filter(None, [assembly.base]))
    return [(parts, parts & done or parts & base) for parts in _products(graph, done)]


def _products(graph: LiaisonGraph, done: int) -> list[int]:
    """The sets of parts that touch no other. What is assembled already counts as touching."""
    found = components(graph.solids.everything, graph.neighbours)
    joined = sum(parts for parts in found if parts & done)
    return [*(parts for parts in found if not parts & done), *filter(None, [joined])]


def _step(trial: Trial) -> Step | Rejection:
    """In the query's stance, or if it asks for a turn, in the first other one that passes."""
    if not trial.query.turn:
        return judge_step(trial)
    rejection = None
    for turned in turns(trial):
        outcome = judge_step(turned)
        if isinstance(outcome, Step) or outcome.check in _INCURABLE:
            return outcome
        rejection = rejection or outcome
    return rejection or trial.model.explain.no_turn(trial.piece)
