"""Infers the few `joint` assumptions without which a draft would not stand."""

from dataclasses import replace

from zap.assembly.assumption import Assumption
from zap.assembly.operations import operations_of, overheld, with_joints
from zap.assembly.plan import Step
from zap.bitsets import members
from zap.stability.seats import Seat
from zap.twin.draft import Draft
from zap.twin.model import Build
from zap.twin.staging import Staging
from zap.twin.trial import Trial
from zap.twin.verdict import Query

_ROUNDS = 4  # a joint may show that its host needs one too

Assumed = tuple[Assumption, ...]


def steadied(build: Build, query: Query, draft: Draft) -> tuple[tuple[Step, ...], Assumed]:
    """The draft's steps with new joints, or as they are if none would help."""
    joints = _Joints(build, query, draft)
    steps, assumed = draft.route.steps, joints.none
    for evident in (True, False):
        for _ in range(_ROUNDS):
            if not (more := joints.wanted(steps, assumed, evident)):
                break
            assumed += more
            steps = joints.staged(assumed) or steps
    if not assumed or joints.trouble(steps, assumed)[0]:
        return draft.route.steps, ()
    steps, assumed = joints.pruned(steps, assumed)
    excess, left = joints.trouble(draft.route.steps, ())
    # Where the level is not at stake, each joint must close a hold of its own.
    worthwhile = excess or len(assumed) <= len(left) - len(steps[-1].hold)
    return (steps, assumed) if worthwhile else (draft.route.steps, ())


class _Joints:
    none: Assumed = ()

    def __init__(self, build: Build, query: Query, draft: Draft) -> None:
        self._build, self._query, self._draft, self._model = build, query, draft, build.model
        self._placed = {i: k for k, piece in enumerate(draft.order) for i in members(piece)}

    def trouble(self, steps: tuple[Step, ...], assumed: Assumed) -> tuple[set[str], set[str]]:
        """The parts that are too many to hold, and those that are still held at the end."""
        model = self._model
        connections = with_joints(model.connections, (*self._query.joints, *assumed))
        operations = operations_of(model.solids.assembly, connections, steps)
        return overheld(operations, steps), set(steps[-1].hold)

    def wanted(self, steps: tuple[Step, ...], assumed: Assumed, evident: bool) -> Assumed:
        """A joint on weaker evidence is assumed only where the level depends on it."""
        excess, left = self.trouble(steps, assumed)
        held, found = self._model.solids.mask(excess | left if evident else excess), assumed
        for part in sorted(members(held), key=self._placed.__getitem__):
            seat = self._seat(part, found)
            if seat and (seat.evident or not evident):
                found += (self._model.seats.joint(seat),)
        return found[len(assumed) :]

    def staged(self, assumed: Assumed) -> tuple[Step, ...]:
        route = Staging(self._build, self._with(assumed), *self._draft[:2]).best()
        return route.steps if route else ()

    def pruned(self, steps: tuple[Step, ...], assumed: Assumed) -> tuple[tuple[Step, ...], Assumed]:
        """Without each joint that these stances can do without, those of hardware first."""
        left = self.trouble(steps, assumed)[1]
        for joint in sorted(assumed, key=self._doubt, reverse=True):
            fewer = tuple(each for each in assumed if each != joint)
            trial = self._weighed(steps, fewer)
            excess, held = self.trouble(trial, fewer)
            if not excess and (len(held) <= len(left) or self._doubt(joint)[0]):
                steps, assumed, left = trial, fewer, held
        return steps, assumed

    def _doubt(self, joint: Assumption) -> tuple[bool, bool]:
        solids = self._model.solids
        seat = self._model.seats.between(*(solids.index[name] for name in joint.parts))
        return not seat.evident, solids.assembly.parts[seat.part].kind == "washer"

    def _seat(self, part: int, assumed: Assumed) -> Seat | None:
        """The best that would join the part's body to what is there when it goes in."""
        model, placed = self._model, self._placed[part]
        work = sum(self._draft.order[: max(placed, 1) + 1])
        body = model.bonds.attached(1 << part, work, model.links(self._with(assumed).joints))
        hosts = work & ~body & ~model.solids.of_kind("screw", "washer") or work & ~body
        pairs = (
            model.solids.largest(1 << i | 1 << j) for i, j, _ in model.graph.between(body, hosts)
        )
        seats = (model.seats.between(smaller, larger) for larger, smaller in pairs)
        fixed = body >> self._draft.base & 1
        return None if fixed else min(seats, key=lambda seat: seat.doubt, default=None)

    def _weighed(self, steps: tuple[Step, ...], assumed: Assumed) -> tuple[Step, ...]:
        query, order, weighed = self._with(assumed), self._draft.order, []
        for index, (step, earlier) in enumerate(zip(steps, (steps[0], *steps), strict=False), 1):
            previous = earlier.stance if earlier.stance != step.stance else None
            trial = Trial(self._build, query, order[:index], order[index], step.stance, previous)
            named = self._model.solids.named
            weighed.append(replace(step, hold=named(trial.held or 0), carry=named(trial.carried)))
        return tuple(weighed)

    def _with(self, assumed: Assumed) -> Query:
        return replace(self._query, joints=(*self._query.joints, *assumed))
