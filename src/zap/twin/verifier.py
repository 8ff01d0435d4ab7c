"""The digital twin: the verdict on each step that IDA proposes."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from zap.assembly.model import Assembly
from zap.assembly.plan import MAX_TOLERANCE, Rejection, Stance, Step
from zap.deadline import Deadline
from zap.geometry.motion import Motion
from zap.twin.blocking import Blocking
from zap.twin.explain import Explainer
from zap.twin.fit import Fit
from zap.twin.flex import advice
from zap.twin.layout import Group, divide, possible_bases, stances, ups
from zap.twin.lookahead import LookAhead, Rules
from zap.twin.paths import Paths
from zap.twin.support import Load, Support
from zap.twin.untie import untie
from zap.twin.verdict import Handling, Query, Survey, Task, Verdict


def default_tolerance(assembly: Assembly) -> float:
    """A hair under the format's limit, so that single-precision meshes cannot tip it over."""
    return MAX_TOLERANCE * assembly.size * (1 - 1e-4)


class Twin:
    """Implements `Verifier`. `handling` adds a robot's checks to those of the parts alone."""

    def __init__(
        self,
        assembly: Assembly,
        tolerance: float | None = None,
        deadline: Deadline | None = None,
        handling: Handling | None = None,
    ) -> None:
        self._assembly, self._handling = assembly, handling
        self._tolerance = tolerance or default_tolerance(assembly)
        self._deadline = deadline or Deadline()
        self._overruled = False
        self._groups: list[Group] = []
        self._look_aheads: list[LookAhead] = []
        self._pieces: list[dict[str, int]] = []

    def survey(self) -> Survey:
        fit, base = self._fit, self._assembly.base
        survey = Survey(fit.tolerance, fit.gap, fit.interferences(), ())
        if knot := untie(self._blocking):
            return replace(survey, blocked=self._explain.knot(knot, advice(self._blocking, knot)))
        self._groups = divide(self._blocking, fit.everything, fit.mask([base] if base else []))
        self._look_aheads = [LookAhead(self._blocking, self._paths, g.pieces) for g in self._groups]
        self._pieces = [{self._explain.lead(p): p for p in g.pieces} for g in self._groups]
        return replace(survey, tasks=tuple(map(self._task, range(len(self._groups)))))

    def judge(self, query: Query) -> tuple[Verdict, ...]:
        pieces = self._pieces[query.task]
        work = sum(pieces[name] for name in query.placed)
        verdicts: list[Verdict] = []
        for name in query.candidates:
            self._deadline.check()
            outcome = self._step(query, work, pieces[name]) if work else self._start(query)
            if not isinstance(outcome, Rejection):
                return (*verdicts, Verdict(name, outcome))
            verdicts.append(Verdict(name, rejection=outcome))
        return tuple(verdicts)

    def confirm(self, task: int, steps: tuple[Step, ...]) -> tuple[Verdict, ...]:
        fit, verdicts = self._fit, []
        work, stance = fit.mask([steps[0].onto]), steps[0].stance
        for step in steps:
            piece = self._pieces[task][step.part]
            loads = self._loads(work, piece, step.stance, turned=step.stance != stance)
            held, rejection = fit.mask(step.hold), None
            if fell := self._support.fallen(loads, held):
                self._overruled = True
                rejection = self._explain.falls(piece, fell, simulated=True)
                held = self._holds(loads, None) or 0
            verdicts.append(Verdict(step.part, replace(step, hold=fit.named(held)), rejection))
            work, stance = work | piece, step.stance
        return tuple(verdicts)

    @cached_property
    def _fit(self) -> Fit:
        return Fit(self._assembly, self._tolerance, self._deadline)

    @cached_property
    def _blocking(self) -> Blocking:
        return Blocking(self._fit, self._assembly.up)

    @cached_property
    def _paths(self) -> Paths:
        return Paths(self._blocking)

    @cached_property
    def _support(self) -> Support:
        return Support(self._fit)

    @cached_property
    def _explain(self) -> Explainer:
        return Explainer(self._blocking, self._paths)

    def _fixed(self, task: int) -> Assembly:
        """The user's base and up bind only the main group."""
        main = task == len(self._groups) - 1
        return self._assembly if main else replace(self._assembly, base=None, up=None)

    def _task(self, task: int) -> Task:
        fit, group, fixed = self._fit, self._groups[task], self._fixed(task)
        bases = [fit.index[fixed.base]] if fixed.base else possible_bases(fit, group)
        best = stances(fit, group, bases, [fixed.up] if fixed.up else ups(self._blocking))
        others = [name for base in bases if (name := fit.names[base]) not in {s.onto for s in best}]
        fallbacks = tuple(replace(best[0], onto=name) for name in others)
        return Task(tuple(self._pieces[task]), tuple(best), fallbacks)

    def _start(self, query: Query) -> Rejection | None:
        """Whether the finished group could stand this way, and be built up from this base."""
        base, parts = self._fit.mask([query.stance.onto]), self._groups[query.task].parts
        if query.look_ahead and query.most_held is not None and not query.later_turns:
            loads = self._loads(base, parts, query.stance, turned=False)
            if self._holds(loads, query.most_held) is None:
                loose = self._support.unsupported(loads[0])
                return self._explain.unsteady(query.stance.onto, loose)
        if self._handling and (rejection := self._handling.load(query.stance)):
            return rejection
        return self._dead_end(query, 0, base)

    def _step(self, query: Query, work: int, piece: int) -> Step | Rejection:
        if not self._fit.touches(piece, work):
            return self._explain.no_contact(piece)
        stances = self._turns(query, work, piece) if query.turn else iter([query.stance])
        rejection = None
        for stance in stances:
            outcome = self._insert(replace(query, stance=stance), work, piece)
            if isinstance(outcome, Step) or outcome.check in ("path", "look-ahead"):
                return outcome
            rejection = rejection or outcome
        return rejection or self._explain.no_turn(piece)

    def _insert(self, query: Query, work: int, piece: int) -> Step | Rejection:
        stance, fit = query.stance, self._fit
        motions = self._free_motions(piece, work, stance)
        motion = next(motions, None)
        if not motion:
            return self._explain.no_path(piece, work, stance)
        path = self._paths.path(piece, work, motion)
        loads = self._loads(work, piece, stance, turned=query.turn)
        held = self._holds(loads, query.most_held)
        if held is None:
            loose = self._support.unsupported(loads[0]) or self._support.unsupported(loads[-1])
            return replace(self._explain.falls(piece, loose), path=path)
        if rejection := self._dead_end(query, work, piece):
            return replace(rejection, path=path)
        outcome = self._handled(query, work, piece, motion, fit.named(held))
        while isinstance(outcome, Rejection) and (motion := next(motions, None)):
            if isinstance(
                other := self._handled(query, work, piece, motion, fit.named(held)), Step
            ):
                return other
        return outcome

    def _handled(
        self, query: Query, work: int, piece: int, motion: Motion, hold: tuple[str, ...]
    ) -> Step | Rejection:
        stance, lead = query.stance, self._explain.lead(piece)
        later = self._groups[query.task].parts & ~work
        carried = Load(piece, self._fit.mask([lead]), stance.up, -np.inf)
        carry = self._support.holds([carried], None, simulated=True) or 0
        step = Step(
            part=lead,
            onto=stance.onto,
            path=self._paths.path(piece, work, motion),
            up=stance.up,
            table=stance.table,
            hold=hold,
            rationale=self._explain.rationale(piece, work, later, motion, stance.up),
            carry=self._fit.named(carry),
        )
        return self._handling.insert(step, self._fit.named(work)) if self._handling else step

    def _free_motions(self, piece: int, work: int, stance: Stance) -> Iterator[Motion]:
        motions = self._paths.for_step(piece, work, stance.up, stance.table)
        return self._blocking.free(piece, work, motions)

    def _dead_end(self, query: Query, work: int, piece: int) -> Rejection | None:
        if not query.look_ahead:
            return None
        up, table = query.stance.up, query.stance.table
        rules = Rules(up, table, linked=not query.exhaustive)
        if query.later_turns:
            fixed, parts = self._fixed(query.task).up, self._groups[query.task].parts
            lowest = self._fit.span(parts, np.array(fixed))[0] if fixed else None
            rules = rules._replace(up=fixed or ups(self._blocking)[0], table=lowest)
        stuck = self._look_aheads[query.task].shut_out(work, piece, rules)
        return self._explain.shuts_out(piece, work, stuck, up) if stuck else None

    def _turns(self, query: Query, work: int, piece: int) -> Iterator[Stance]:
        """Other stances for one step. Those that later steps can keep come first."""
        fit, fixed, current = self._fit, self._fixed(query.task), query.stance
        levelled = [
            Stance(current.onto, up, fit.span(parts, np.array(up))[0])
            for parts in (self._groups[query.task].parts, work | piece)
            for up in ([fixed.up] if fixed.up else ups(self._blocking))
        ]
        levelled = list(dict.fromkeys(levelled))
        yield from (stance for stance in levelled if stance != current)
        for stance in [] if fixed.base else levelled:
            if next(self._free_motions(piece, work, stance), None):
                # Clamp something that would otherwise fall.
                loads = self._loads(work, piece, stance, turned=True)
                loose = (
                    self._support.unsupported(loads[0]) | self._support.unsupported(loads[1])
                ) & work
                yield from (replace(stance, onto=fit.names[i]) for i in fit.largest(loose)[:2])

    def _loads(self, work: int, piece: int, stance: Stance, turned: bool) -> list[Load]:
        """What must stand: the work with the piece, and after a turn also before it goes in."""
        after = Load(work | piece, self._fit.mask([stance.onto]), stance.up, stance.table)
        return [after, after._replace(work=work)] if turned else [after]

    def _holds(self, loads: list[Load], most: int | None) -> int | None:
        """Once the simulation has overruled the statics, it checks every answer from then on."""
        return self._support.holds(loads, most, simulated=self._overruled)
