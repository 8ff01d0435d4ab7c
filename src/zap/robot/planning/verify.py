"""Verifies the robot's part of a saved plan, in its own cell or in another."""

from collections.abc import Iterator

import numpy as np

from zap.assembly.plan import Grasp, Plan, Step
from zap.cell.load import cell_from
from zap.cell.model import Cell
from zap.deadline import Deadline
from zap.robot.collision import World
from zap.robot.planning.fixture import placement_in
from zap.robot.planning.grasps import Pinch
from zap.robot.planning.handling import explain
from zap.robot.planning.motion import Obstruction
from zap.robot.planning.refusal import refusal_of
from zap.robot.planning.selection import GraspSelector
from zap.robot.planning.site import Site, mass_of

_SLACK = 1e-4  # metres, and radians


def site_of(plan: Plan, cell: Cell, deadline: Deadline) -> Site:
    """The product stands on the fixture's plate as it did in the plan's own cell."""
    assert plan.cell is not None and plan.placement is not None
    placement = cell.fixture.pose @ cell_from(plan.cell).fixture.pose.inverse() @ plan.placement
    return Site(cell, plan.assembly, plan.steps[0].onto, placement, deadline)


def robot_faults(
    plan: Plan, cell: Cell | None, deadline: Deadline
) -> Iterator[tuple[int | None, str]]:
    """Each fault, with the index of its step. The plan's structure must be sound."""
    if plan.cell is None or plan.placement is None:
        yield None, "a robot-ready plan stores its cell and the assembly's place in it"
        return
    own = cell_from(plan.cell)
    wanted = placement_in(own, plan.assembly, plan.steps[0].stance)
    # The heading and the place on the plate are free; the way up and the height are not.
    rows = [(own.fixture.pose.inverse() @ pose).matrix[2] for pose in (plan.placement, wanted)]
    if np.abs(rows[0] - rows[1]).max() > _SLACK:
        yield None, "the assembly's place in the cell does not put its table on the fixture"
        return
    if refusal := refusal_of(plan):
        yield None, refusal.reason
    site, work = site_of(plan, cell or own, deadline), [plan.steps[0].onto]
    if not site.holds_base():
        yield None, f"no fixture can hold {work[0]!r} and leave room for the other parts"
    for index, step in enumerate(plan.steps):
        yield from ((index, reason) for reason in _step_faults(site, step, site.world(work)))
        work.append(step.part)


def _step_faults(site: Site, step: Step, world: World) -> Iterator[str]:
    if step.part in world.solids or step.carry:
        yield f"{step.part!r} moves as a subassembly, which needs a second hand"
    elif not step.grasps:
        yield f"{step.part!r} has no grasp"
    elif obstruction := site.path_hit(step):
        yield explain(obstruction)
    else:
        selector = GraspSelector(site, step, world)
        for number, grasp in enumerate(step.grasps, 1):
            if reason := _grasp_fault(site, step, world, selector, grasp):
                yield f"grasp {number} of {step.part!r} fails: {reason}"


def _grasp_fault(
    site: Site, step: Step, world: World, selector: GraspSelector, grasp: Grasp
) -> str | None:
    part = selector.part
    pinch, mass = Pinch((part.pose.inverse() @ grasp.pose).matrix, grasp.width), mass_of(part)
    if mass > site.cell.robot.capacity or not selector.grips.sound(pinch, mass):
        return "the pads do not hold the part there"
    place = site.insertion(world, step, pinch)
    if isinstance(place, Obstruction):
        return explain(place)
    downs = np.concatenate([selector.rests.alike(down) for down in selector.rests.downs])
    steepest = downs[np.argsort(-downs @ pinch.tool[:3, 2])]
    if not any(selector.fetches(pinch, place, down) for down in steepest):
        return "the arm cannot bring the part from the parts area"
    return None
