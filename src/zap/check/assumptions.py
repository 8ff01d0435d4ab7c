"""Whether a plan's assumptions are well formed, and say what its geometry shows."""

import math
from collections.abc import Iterator

from zap.arrays import as_vector
from zap.assembly.assumption import Assumption
from zap.assembly.plan import Plan, joins
from zap.check.result import Fault
from zap.check.scene import Scene
from zap.words import millimetres as mm

_OF_A_PAIR = ("flex", "clash", "gap", "joint")


def malformed_assumptions(plan: Plan) -> Iterator[Fault]:
    """The faults that need no geometry."""
    waiting = [each for each in plan.assumptions if not each.accepted]
    if plan.status == "planned" and waiting:
        reason = f"the status is planned, but a {waiting[0].kind} assumption is not accepted"
        yield Fault("assumption", reason, waiting[0].parts)
    if plan.status == "conditional" and not waiting:
        yield Fault("assumption", "the status is conditional, but every assumption is accepted")
    for number, each in enumerate(plan.assumptions, 1):
        for reason in (*_naming(plan, each), *_lengths(each)):
            yield Fault("assumption", f"assumption {number} ({each.kind}) {reason}", each.parts)


def false_assumptions(scene: Scene) -> Iterator[Fault]:
    for each in scene.plan.assumptions:
        if each.kind == "separate":
            own = frozenset(each.parts)
            for pair in scene.between(own, frozenset(scene.pieces) - own):
                if scene.clearly_touches(pair):
                    reason = "{!r} and {!r} are said to be separate, but touch".format(*pair.names)
                    yield Fault("assumption", reason, pair.names, point=as_vector(pair.closest[1]))
        elif each.kind in ("flex", "clash") and each.radius:
            first = scene.pieces[each.parts[0]]
            if each.radius > math.dist(first.low, first.high) + 2 * scene.gap(first):
                reason = (
                    f"a {each.kind} reaches {mm(each.radius)}, far beyond all of {first.name!r}"
                )
                yield Fault("assumption", reason, each.parts, point=each.point)
        elif each.kind in ("gap", "joint") and not (pair := scene.pair(*each.parts)).touches:
            distance, point = pair.closest
            said = f"a gap of {mm(each.depth or 0)}" if each.kind == "gap" else "a joint"
            reason = "{!r} and {!r} are said to have ".format(*each.parts)
            reason += f"{said}, but are {mm(distance)} apart"
            yield Fault("assumption", reason, each.parts, point=as_vector(point))


def _naming(plan: Plan, assumption: Assumption) -> Iterator[str]:
    kind, named = assumption.kind, set(assumption.parts)
    present = sorted(named.intersection(plan.assembly.names))
    if kind in _OF_A_PAIR and not len(named) == len(assumption.parts) == 2:
        yield "must name exactly one pair"
    elif not named:
        yield "names no parts"
    elif kind == "omit":
        yield from (f"leaves out {name!r}, which is among the parts" for name in present)
    elif kind == "bought":
        if len(present) > 1:  # the one entry may bear a member's name
            yield f"must be one part, but has both {present[0]!r} and {present[1]!r}"
    elif missing := named.difference(present):
        yield f"names {min(missing)!r}, which is not among the parts"
    elif kind == "separate" and not _is_built_alone(plan, frozenset(named)):
        yield "names parts that are not built as one group of their own"


def _is_built_alone(plan: Plan, names: frozenset[str]) -> bool:
    done = plan.assembly.done
    groups = [frozenset(done), *(join.moving | join.still for join in joins(plan.steps, done))]
    last = next((group for group in groups[::-1] if group & names), frozenset([min(names)]))
    return last == names != frozenset(plan.assembly.names)


def _lengths(assumption: Assumption) -> Iterator[str]:
    kind, point, radius, depth = (
        assumption.kind,
        assumption.point,
        assumption.radius,
        assumption.depth,
    )
    lengths = [length for length in (radius, depth) if length is not None]
    if not all(0 <= length < math.inf for length in (*lengths, *map(abs, point or ()))):
        yield "has a length that is negative or not finite"
    if kind in ("flex", "gap") and depth is None:
        yield "has no depth"
    if (kind == "clash" or (kind == "flex" and point)) and (point is None or radius is None):
        yield "has no point and radius"
