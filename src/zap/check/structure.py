"""The claims of a plan that need no geometry."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from zap.assembly.plan import Join, Plan, joins
from zap.check.assumptions import malformed_assumptions
from zap.check.operations import operation_faults
from zap.check.result import Fault

_ROUNDING = 1e-5


def structure_faults(plan: Plan) -> Iterator[Fault]:
    """With none of these, the rest of the plan can be measured."""
    for reason in _plan_reasons(plan):
        yield Fault("structure", reason)
    if not plan.complete:
        return
    yield from malformed_assumptions(plan)
    yield from operation_faults(plan)
    for index, join in enumerate(joins(plan.steps, plan.assembly.done)):
        for reason in (*_step_reasons(plan, join), *_path_reasons(plan, join)):
            yield Fault("structure", reason, (join.step.part, join.step.onto), index)


def _plan_reasons(plan: Plan) -> Iterator[str]:
    assembly, names = plan.assembly, plan.assembly.names
    if not plan.complete:
        why = f": {plan.blocked.reason}" if plan.blocked else ""
        yield f"there is no plan to check (status {plan.status}){why}"
        return
    if plan.level is None:
        yield "the plan claims no level"
    if not (0 <= plan.tolerance < math.inf and plan.contact_gap >= 0):
        yield "the tolerance and the contact gap must be finite and not negative"
    if not assembly.friction >= 0:
        yield "the friction is negative"
    for part in assembly.parts:
        if not (part.density > 0 and len(part.mesh.vertices) >= 3):
            yield f"{part.name!r} has no density or no surface"
    yield from (f"two parts are named {name!r}" for name, n in Counter(names).items() if n > 1)
    apart = [each.parts for each in plan.assumptions if each.kind == "separate"]
    if len(plan.steps) != len(names) - len(apart) - max(len(set(assembly.done)), 1):
        yield f"{len(names)} parts cannot be joined in {len(plan.steps)} steps"
    used = {name for step in plan.steps for name in (step.part, step.onto)}
    used = used.union(assembly.done, *apart)
    if len(unplaced := [name for name in names if name not in used]) > 1 or not apart:
        yield from (f"no step places {name!r}" for name in unplaced if len(names) > 1)
    if plan.removal and sorted(plan.removal) != sorted(set(names).difference(assembly.done)):
        yield "the parts to take off are not those that the steps put back"
    listed = (
        entry.parts for entries in (plan.interferences, plan.connections) for entry in entries
    )
    pairs = (*assembly.joints, *assembly.flex, *listed)
    yield from (f"{pair[0]!r} is paired with itself" for pair in pairs if pair[0] == pair[1])
    named = used.union(*(pair[:2] for pair in pairs))
    yield from (f"{name!r} is not among the parts" for name in sorted(named - set(names)))


def _step_reasons(plan: Plan, join: Join) -> Iterator[str]:
    step, base, up = join.step, plan.assembly.base, plan.assembly.up
    if join.moving == join.still:
        yield f"{step.part!r} and {step.onto!r} are joined already"
    if not (abs(np.linalg.norm(step.up) - 1) < _ROUNDING and math.isfinite(step.table)):
        yield "up must be a unit vector, and the table's height finite"
    if stray := set(step.hold) - join.moving - join.still:
        yield f"{min(stray)!r} is held but is no part of this work"
    if stray := set(step.carry) - join.moving:
        yield f"{min(stray)!r} is carried but does not move"
    if base in join.moving | join.still and step.onto != base:
        yield f"the base was fixed as {base!r}, but {step.onto!r} is clamped"
    if up and base in join.still and not np.allclose(step.up, up, atol=_ROUNDING):
        yield f"up was fixed as {up}, but is {step.up}"
    if plan.level == "robot-ready" and (step.hold or join.turn or step.onto != plan.steps[0].onto):
        yield "a robot-ready plan has no holds and no turns"


def _path_reasons(plan: Plan, join: Join) -> Iterator[str]:
    path = np.array(join.step.path)
    if len(path) < 2:
        yield "the path has fewer than two poses"
    elif (
        not np.isfinite(path).all() or np.abs(np.linalg.norm(path[:, 3:], axis=1) - 1).max() > 1e-3
    ):
        yield "a pose of the path is not finite or has no unit quaternion"
    elif np.abs(path[-1, :6] / np.repeat([plan.assembly.size, 1], 3)).max() > _ROUNDING / 10:
        yield "the path does not end at the assembled pose"
    elif any(abs((b @ a.inverse()).qw) < 5e-8 for a, b in pairwise(join.step.path)):
        yield "a leg of the path is half a turn, so its direction is not defined"
