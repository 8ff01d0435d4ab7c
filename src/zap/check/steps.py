"""The claims of each step."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from zap.arrays import Floats, as_vector
from zap.assembly.limits import START_CLEARANCE
from zap.assembly.model import Mesh
from zap.assembly.plan import Join
from zap.check.body import Body
from zap.check.fixture import Fixture
from zap.check.gravity import Gravity
from zap.check.holds import Holds
from zap.check.result import Fault
from zap.check.scene import Scene
from zap.check.surface import Surface, convex_hull
from zap.check.sweep import Sweeps
from zap.check.tools import Tools
from zap.words import millimetres as mm

_PRESSED = 1.2  # of the tightness that makes a press fit, for the benefit of doubt
_ROBOT_GAP = 0.002  # metres: the furthest from its drawn place that a robot leaves a part


def step_faults(scene: Scene, sweeps: Sweeps, holds: Holds) -> Iterator[Fault]:
    """This also takes `holds` through the steps."""
    gravity, fixture, level = Gravity(scene, holds), Fixture(scene), scene.plan.level
    tools, done = Tools(scene), frozenset(scene.plan.assembly.done)
    holds.join(scene.between(done, done), frozenset(), [])
    for index, join in enumerate(scene.joins):
        faults = [fault for check in (_start, _table, _touch) for fault in check(scene, join)]
        legs, still = scene.way_out(join), scene.group(join.still)
        for piece in scene.group(join.moving):
            faults += sweeps.collisions(piece, still, legs)
        faults += (*fixture.faults(join), *tools.faults(join))
        faults += gravity.before(join) if level != "sequenced" else ()
        holds.join(scene.between(join.moving, join.still), join.moving, legs)
        faults += gravity.after(join) if level != "sequenced" else ()
        faults += _for_a_robot(scene, join) if level == "robot-ready" else ()
        yield from (replace(fault, step=index) for fault in faults)


def _corners(scene: Scene, names: frozenset[str]) -> Floats:
    return np.concatenate([piece.hull for piece in scene.group(names)])


def _start(scene: Scene, join: Join) -> Iterator[Fault]:
    start, needed = join.step.path[0], 0.999 * START_CLEARANCE * scene.size
    moving, still = start.apply(_corners(scene, join.moving)), _corners(scene, join.still)
    way = scene.way_out(join)[-1].linear
    if (moving @ way).min() - (still @ way).max() > needed * np.linalg.norm(way):
        return  # a plane across the path lies between them
    if (gap := _hull_gap(moving, still)) < needed:
        part, needed = join.step.part, START_CLEARANCE * scene.size
        yield Fault(
            "start", f"{part!r} starts {mm(gap)} from the work's hull, not {mm(needed)}", (part,)
        )


def _hull_gap(*groups: Floats) -> float:
    # A point twice over lets a single triangle have a hull too.
    clouds = [np.concatenate([cloud, cloud[:1]]) for cloud in groups]
    hulls = [convex_hull(cloud) for cloud in clouds]
    nested = any(
        (hull.equations @ [*(other[0] - cloud.mean(axis=0)), 1] < 0).all()
        for hull, cloud, other in zip(hulls, clouds, clouds[::-1], strict=True)
    )
    first, second = (
        Body(Surface(Mesh(h.points + c.mean(axis=0), h.simplices)))
        for c, h in zip(clouds, hulls, strict=True)
    )
    return 0.0 if nested else first.distance(second)[0]


def _table(scene: Scene, join: Join) -> Iterator[Fault]:
    step, up = join.step, np.array(join.step.up)
    lowest = (_corners(scene, frozenset(scene.pieces)) @ up).min()
    if step.table < lowest - scene.tolerance:
        yield Fault("table", f"the table is {mm(lowest - step.table)} below the finished assembly")
    for piece in scene.group(join.moving | join.still):
        legs = scene.way_out(join) if piece.name in join.moving else []
        heights = [leg.lowest(leg.start.apply(piece.hull), up) for leg in legs]
        below = step.table - min([(piece.hull @ up).min(), *heights])
        if below > scene.tolerance + piece.noise:
            reason = f"{piece.name!r} goes {mm(below)} below the table"
            point = as_vector(piece.hull[(piece.hull @ up).argmin()])
            yield Fault("table", reason, (piece.name,), point=point, depth=float(below))


def _touch(scene: Scene, join: Join) -> Iterator[Fault]:
    if not any(scene.between(join.moving, join.still)):
        part = join.step.part
        reason, point = f"{part!r} touches nothing that it is joined to", scene.pieces[part].centre
        yield Fault("connection", reason, (part,), point=as_vector(point))


def _for_a_robot(scene: Scene, join: Join) -> Iterator[Fault]:
    """What rules a robot out, whatever its cell."""
    for each in scene.plan.assumptions:
        if join.moving.isdisjoint(each.parts) or join.still.isdisjoint(each.parts):
            continue
        if each.kind == "clash" or (each.kind == "gap" and (each.depth or 0) > _ROBOT_GAP):
            reason = "{!r} and {!r} have a {} that no robot may take on".format(
                *each.parts, each.kind
            )
            yield Fault("robot", reason, each.parts, point=each.point)
    flexing = [{first, second} for first, second, _ in scene.plan.assembly.flex]
    for pair in scene.between(join.moving, join.still):
        declared = scene.is_joint(pair) or {*pair.names} in flexing
        if pair.tightness > _PRESSED and not declared:
            reason = "{!r} and {!r} are a press fit with no declared joint".format(*pair.names)
            point = as_vector(pair.closest[1])
            yield Fault("robot", f"{reason}, so a robot would jam", pair.names, point=point)
