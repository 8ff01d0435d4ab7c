"""What the planner needs of this package: an assembly to plan, and the files that show it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from zap.assembly.assumption import Assumption
from zap.assembly.inference import Choice, Inference
from zap.assembly.model import Assembly
from zap.assembly.plan import Blocked, Plan
from zap.assembly.read.kit import Kit
from zap.deadline import Deadline
from zap.errors import InputError, OutOfTime
from zap.loose.glb import to_glb
from zap.loose.infer import Candidate, Unplaceable, infer, omissions
from zap.options import Options
from zap.search.planner import out_of_budget
from zap.vlm.picture import draw
from zap.words import counted, listing


@dataclass(frozen=True)
class Inferred:
    """Plan `assembly` as usual and `mark` the plan, unless there is a `refusal` to give instead."""

    assembly: Assembly
    inference: Inference
    notes: tuple[str, ...] = ()
    refusal: Plan | None = None
    omitted: tuple[Assumption, ...] = ()  # the parts that have no place

    def assuming(self, plan: Plan) -> Plan:
        """A plan that leaves parts out is only ever conditional."""
        if not self.omitted:
            return plan
        status = "conditional" if plan.complete else plan.status
        return replace(plan, status=status, assumptions=(*self.omitted, *plan.assumptions))

    def mark(self, plan: Plan) -> Plan:
        choices = tuple(self._for(choice, plan.assembly) for choice in self.inference.choices)
        inference = replace(self.inference, choices=choices)
        return replace(plan, inference=inference, notes=(*self.notes, *plan.notes))

    def _for(self, choice: Choice, planned: Assembly) -> Choice:
        """A plan has a bought unit as one part, under the name of its first member."""
        if planned.names == self.assembly.names:
            return choice
        pairs = zip(self.assembly.parts, choice.poses, strict=True)
        moves = {part.name: pose @ part.pose.inverse() for part, pose in pairs}
        return replace(choice, poses=tuple(moves[p.name] @ p.pose for p in planned.parts))


def put_together(kit: Kit, options: Options, deadline: Deadline) -> Inferred:
    try:
        inference, candidates = infer(kit, options, deadline)
    except (Unplaceable, OutOfTime) as error:
        plan = out_of_budget(kit.assembly, options)
        if isinstance(error, Unplaceable):
            plan = replace(plan, status="no_plan", blocked=error.blocked)
        else:
            reason = (
                f"The time limit of {options.time_limit:g} s passed before the parts had places."
            )
            plan = replace(plan, blocked=Blocked("pose", kit.assembly.names, reason))
        return Inferred(kit.assembly, Inference(), refusal=replace(plan, inference=Inference()))
    chosen, advice = options.choice or 1, list[str]()
    if chosen > len(candidates):
        found = counted(len(candidates), "way")
        raise InputError(f"there is no choice {chosen}: the parts go together in {found}")
    if options.model and not options.choice:
        from zap.loose.advice import advise  # the SDKs are slow to import

        chosen, advice = advise(candidates, options, deadline)
    inference = replace(inference, chosen=chosen, accepted=bool(options.choice))
    candidate = candidates[chosen - 1]
    left = [name for name in kit.assembly.names if name not in candidate.names]
    notes = (*_notes(inference, candidate), *advice)
    return Inferred(candidate.assembly, inference, notes, omitted=omissions(left))


def files(assembly: Assembly, inference: Inference) -> dict[str, bytes]:
    """Each choice as a source and as a picture, and the one that is planned as `assembly.glb`."""
    found = {}
    for number, choice in enumerate(inference.choices, 1):
        product = _as_chosen(assembly, choice)
        found[f"choices/{number}.glb"], found[f"choices/{number}.png"] = (
            to_glb(product),
            draw(product),
        )
        if number == inference.chosen:
            found["assembly.glb"] = found[f"choices/{number}.glb"]
    return found


def _as_chosen(assembly: Assembly, choice: Choice) -> Assembly:
    posed = zip(assembly.parts, choice.poses, strict=True)
    return replace(assembly, parts=tuple(replace(part, pose=pose) for part, pose in posed))


def _notes(inference: Inference, candidate: Candidate) -> Iterator[str]:
    which = f"choice {inference.chosen} of {len(inference.choices)}"
    if inference.ambiguous:
        yield f"The assembly is ambiguous, and this is {which}. {' '.join(inference.doubts)}"
    elif inference.chosen == 1:
        yield "The assembly was inferred, and no other was found that fits as well."
    else:
        yield f"This is {which}. Choice 1 fits better."
    if turning := inference.choices[inference.chosen - 1].turning:
        yield f"The fits leave the angle of {listing(turning)} free, so it is a guess."
    if centred := candidate.named(candidate.freedom.centred):
        yield f"Nothing stops {listing(centred)} from sliding, so the middle is a guess."
    if not inference.accepted:
        yield (
            "No robot will build this until you accept it: look at the choices in the report, "
            f"and plan again with --choice {inference.chosen} or another number."
        )
