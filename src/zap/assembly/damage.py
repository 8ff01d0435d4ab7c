"""Values in a saved plan that mean nothing. What is only a false claim is left to `zap check`."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import is_dataclass
from itertools import chain
from typing import Any

import numpy as np

from zap.assembly.model import Assembly
from zap.assembly.plan import Plan
from zap.assembly.pose import Pose

_LARGEST = 1e8  # of any number: metres that are still on the map, and kg/m³
_REACH = 1000  # sizes from the product, beyond which nothing belongs to its plan
_CELL = 20.0  # metres: the cell's own reach, however small the product
_UNIT = 1e-3  # the rounding of a unit vector or a quaternion
_CELL_UNIT = 0.01  # people type those of a cell
_PAIRS = ("flex", "clash", "gap", "joint")
_OF_THE_SOURCE = ("bought", "omit")  # they may name parts that the plan does not have


def damage_in_parts(assembly: Assembly) -> str | None:
    """The first fault, as a phrase. With none, the parts can be placed and measured."""
    return next(_part_faults(assembly), None)


def damage_in(plan: Plan) -> str | None:
    """The first fault outside the parts, which must be sound."""
    faults = _numbers(plan), _lengths(plan), _names(plan), _steps(plan), _references(plan)
    return next(chain(*faults), None)


def _part_faults(assembly: Assembly) -> Iterator[str]:
    if not assembly.parts:
        yield "the plan has no parts"
    yield from (f"two parts are named {n!r}" for n, k in Counter(assembly.names).items() if k > 1)
    for index, part in enumerate(assembly.parts):
        for key in ("pose", "color", "density"):
            yield from _wild(getattr(part, key), f"parts[{index}].{key}", _LARGEST)
        if part.density <= 0:
            yield f"`parts[{index}].density` is not positive"
        if np.abs(part.mesh.vertices).max() > _LARGEST or not np.ptp(part.mesh.vertices, 0).any():
            yield f"the mesh or the origin of {part.name!r} is out of range"


def _numbers(plan: Plan) -> Iterator[str]:
    assembly = plan.assembly
    farthest = max(np.abs(part.placed.vertices).max() for part in assembly.parts)
    # A rotation about a far axis has a far translation.
    reach = 4 * farthest + _REACH * assembly.size + _CELL
    for key in ("steps", "interferences", "assumptions", "blocked", "attempts", "placement"):
        yield from _wild(getattr(plan, key), key, reach)
    yield from _wild(assembly.flex, "assembly.flex", reach)
    yield from _wild(assembly.friction, "assembly.friction", _LARGEST)
    yield from _wild(plan.inference, "inference", _LARGEST)
    yield from _wild(plan.cell, "cell", _LARGEST)


def _wild(value: Any, at: str, most: float) -> Iterator[str]:
    """Numbers beyond `most`, and poses that are none, anywhere inside `value`."""
    if isinstance(value, float):
        if abs(value) > most:
            yield f"`{at}` is {value:g}, which is out of range"
    elif isinstance(value, dict) or is_dataclass(value):
        for key, item in (value if isinstance(value, dict) else vars(value)).items():
            yield from _wild(item, f"{at}.{key}", most)
    elif isinstance(value, tuple | list):
        if _bad_quaternion(value):
            yield f"`{at}` has no unit quaternion"
        for index, item in enumerate(value):
            yield from _wild(item, f"{at}[{index}]", most)


def _bad_quaternion(value: tuple[Any, ...] | list[Any]) -> bool:
    if isinstance(value, Pose):
        return not _is_unit(value[3:], _UNIT)
    # The cell is plain JSON here, in which only a pose has seven numbers.
    is_pose = isinstance(value, list) and [isinstance(v, int | float) for v in value] == [True] * 7
    return is_pose and not _is_unit(value[3:], _CELL_UNIT)


def _is_unit(vector: Any, error: float = _UNIT) -> bool:
    return abs(math.hypot(*vector) - 1) <= error


def _lengths(plan: Plan) -> Iterator[str]:
    assembly = plan.assembly
    for key in ("tolerance", "contact_gap"):
        if not 0 <= (length := getattr(plan, key)) <= assembly.size:
            yield f"`{key}` is {length:g}, and must be between 0 and the assembly's size"
    if assembly.friction < 0:
        yield "`assembly.friction` is negative"
    if assembly.up and not _is_unit(assembly.up):
        yield "`assembly.up` is not a unit vector"
    sides = sum(np.ptp(part.placed.vertices, axis=0).max() for part in assembly.parts)
    if plan.complete and assembly.size > _REACH * sides:
        yield f"the parts lie {assembly.size:g} m apart"
    for index, each in enumerate(plan.assumptions):
        if min(each.radius or 0, each.depth or 0) < 0:
            yield f"`assumptions[{index}]` has a negative length"


def _names(plan: Plan) -> Iterator[str]:
    assembly = plan.assembly
    groups: dict[str, Sequence[tuple[str, ...]]] = {
        "steps": [(s.part, s.onto, *s.hold, *s.carry) for s in plan.steps],
        "interferences": [each.parts for each in plan.interferences],
        "connections": [each.parts for each in plan.connections],
        "assumptions": [() if a.kind in _OF_THE_SOURCE else a.parts for a in plan.assumptions],
        "attempts": [(each.part, each.stance.onto) for each in plan.attempts],
        "assembly.joints": assembly.joints,
        "assembly.flex": [pair[:2] for pair in assembly.flex],
    }
    used = {f"{key}[{i}]": names for key, group in groups.items() for i, names in enumerate(group)}
    used["assembly.done"] = assembly.done
    used["assembly.base"] = (assembly.base,) if assembly.base else ()
    used["blocked"] = plan.blocked.parts if plan.blocked else ()
    known = set(assembly.names)
    for at, names in used.items():
        yield from (f"`{at}` names {n!r}, which is no part" for n in names if n not in known)


def _steps(plan: Plan) -> Iterator[str]:
    for index, step in enumerate(plan.steps):
        if not _is_unit(step.up):
            yield f"`steps[{index}].up` is not a unit vector"
        if len(step.path) < 2:
            yield f"`steps[{index}].path` has fewer than two poses"
        if any(grasp.width <= 0 for grasp in step.grasps):
            yield f"`steps[{index}]` has a grasp with no width"


def _references(plan: Plan) -> Iterator[str]:
    for index, each in enumerate(plan.assumptions):
        if each.kind in _PAIRS and (len(each.parts), len(set(each.parts))) != (2, 2):
            yield f"`assumptions[{index}]` must name one pair"
    for index, attempt in enumerate(plan.attempts):
        if attempt.parent is not None and not 0 <= attempt.parent < index:
            yield f"`attempts[{index}].parent` is no earlier attempt"
        if not _is_unit(attempt.stance.up):
            yield f"`attempts[{index}].stance.up` is not a unit vector"
