"""Goes through every claim of a plan."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product

import numpy as np

from zap.arrays import Floats, as_vector
from zap.assembly.limits import START_CLEARANCE
from zap.assembly.model import Mesh
from zap.assembly.plan import MAX_TOLERANCE, Join, Plan, joins
from zap.cell.model import Cell
from zap.check.body import Body, box_gap, convex_hull
from zap.check.gravity import Gravity
from zap.check.legs import legs_of
from zap.check.result import Fault, Result
from zap.check.scene import Scene
from zap.check.structure import structure_faults
from zap.check.sweep import collision
from zap.deadline import Deadline
from zap.words import millimetres as mm


def check_plan(plan: Plan, deadline: Deadline | None = None, cell: Cell | None = None) -> Result:
    """Verify all that `plan` claims, from its meshes alone. `cell` replaces the plan's own."""
    if faults := tuple(structure_faults(plan)):
        return Result(faults)
    deadline = deadline or Deadline()
    faults = tuple(_faults(Scene(plan, deadline)))
    if plan.level == "robot-ready":
        from zap.robot.planning.verify import robot_faults  # slow to import

        faults += tuple(
            Fault("robot", why, step=i) for i, why in robot_faults(plan, cell, deadline)
        )
    return Result(faults, tuple(_notes(plan)))


def _notes(plan: Plan) -> Iterator[str]:
    default = MAX_TOLERANCE * plan.assembly.size
    if plan.tolerance > default * 1.001:
        yield f"The tolerance is {mm(plan.tolerance)}, above the default of {mm(default)}."
    for first, second, overlap in plan.assembly.flex:
        yield f"{first!r} and {second!r} are declared to flex by {mm(overlap)}."
    for first, second in plan.assembly.joints:
        yield f"{first!r} and {second!r} are declared to hold once joined."
    for entry in plan.interferences:
        yield f"{entry.parts[0]!r} and {entry.parts[1]!r} overlap by {mm(entry.depth)} in place."


def _faults(scene: Scene) -> Iterator[Fault]:
    yield from _interferences(scene)
    gravity = Gravity(scene)
    checks = [_start, _table, _connection, _path]
    for index, join in enumerate(joins(scene.plan.steps)):
        faults = [fault for check in checks for fault in check(scene, join)]
        if scene.plan.level != "sequenced":
            faults += gravity.faults(join)
        yield from (replace(fault, step=index) for fault in faults)


def _interferences(scene: Scene) -> Iterator[Fault]:
    listed = {frozenset(entry.parts): entry.depth for entry in scene.plan.interferences}
    for first, second in combinations(scene.pieces.values(), 2):
        names = (first.name, second.name)
        claimed = listed.get(frozenset(names))
        if claimed is None and box_gap(first, second) > -scene.noise:
            continue
        overlap = scene.overlap(first, second)
        if claimed is None:
            wrong = overlap.depth > 1.25 * scene.tolerance
        else:
            wrong = abs(overlap.depth - claimed) > scene.tolerance + 0.25 * overlap.depth
        if wrong:
            said = "does not list that" if claimed is None else f"says {mm(claimed)}"
            reason = f"{names[0]!r} and {names[1]!r} overlap by {mm(overlap.depth)} in place"
            point = as_vector(overlap.point)
            yield Fault("interference", f"{reason}, but the plan {said}", names, point=point)


def _corners(scene: Scene, names: frozenset[str]) -> Floats:
    return np.concatenate([piece.hull for piece in scene.group(names)])


def _start(scene: Scene, join: Join) -> Iterator[Fault]:
    groups = (join.step.path[0].apply(_corners(scene, join.moving)), _corners(scene, join.still))
    # A point twice over lets a single triangle have a hull too.
    clouds = [np.concatenate([cloud, cloud[:1]]) for cloud in groups]
    hulls = [convex_hull(cloud) for cloud in clouds]
    first, second = (Body("hull", Mesh(c, h.simplices)) for c, h in zip(clouds, hulls, strict=True))
    nested = any(
        (hull.equations @ [*(other[0] - cloud.mean(axis=0)), 1] < 0).all()
        for hull, cloud, other in zip(hulls, clouds, clouds[::-1], strict=True)
    )
    gap, needed = 0.0 if nested else first.distance(second)[0], START_CLEARANCE * scene.size
    if gap < needed - 5 * scene.noise:
        reason = f"{join.step.part!r} starts {mm(gap)} from the work's hull, not {mm(needed)}"
        yield Fault("start", reason, (join.step.part,))


def _table(scene: Scene, join: Join) -> Iterator[Fault]:
    step, up = join.step, np.array(join.step.up)
    lowest = (_corners(scene, frozenset(scene.pieces)) @ up).min()
    if step.table < lowest - scene.tolerance:
        yield Fault("table", f"the table is {mm(lowest - step.table)} below the finished assembly")
    legs = legs_of(step.path)
    for piece in scene.group(join.moving | join.still):
        places = [piece.hull]
        if piece.name in join.moving:
            error = scene.tolerance / 20
            places += [
                at for leg in legs for at in leg.stations(leg.start.apply(piece.hull), error)
            ]
        below = step.table - min((points @ up).min() for points in places)
        if below > scene.tolerance + scene.noise:
            yield Fault("table", f"{piece.name!r} goes {mm(below)} below the table", (piece.name,))


def _connection(scene: Scene, join: Join) -> Iterator[Fault]:
    pairs = product(scene.group(join.moving), scene.group(join.still))
    if not any(scene.touch(*pair) for pair in pairs):
        part = join.step.part
        yield Fault("connection", f"{part!r} touches nothing that it is joined to", (part,))


def _path(scene: Scene, join: Join) -> Iterator[Fault]:
    legs = legs_of(join.step.path[::-1])
    for moving, still in product(scene.group(join.moving), scene.group(join.still)):
        if fault := collision(scene, moving, still, legs):
            yield fault
