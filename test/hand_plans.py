"""Small plans written by hand, in millimetres, with known answers."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from manifold3d import CrossSection, Manifold
from scipy.spatial.transform import Rotation

from zap.arrays import as_vector
from zap.assembly.assumption import Assumption
from zap.assembly.limits import contact_gap, default_tolerance
from zap.assembly.model import Assembly, Mesh, Part
from zap.assembly.plan import Connection, Interference, Plan, Step
from zap.assembly.pose import IDENTITY, Pose
from zap.check import check_plan

MM = 0.001


def box(low, high):
    return Manifold.cube(np.subtract(high, low)).translate(low)


def rod(radius, bottom, top, sides=32, at=(0, 0)):
    return Manifold.cylinder(top - bottom, radius, radius, sides).translate((*at, bottom))


def thread(radius, bottom, top, pitch=4.0):
    """A right-handed round thread: a circle, 1 mm off the axis, twisted upwards."""
    turns = (top - bottom) / pitch
    circle = CrossSection.circle(radius, 24).translate((1, 0))
    solid = Manifold.extrude(circle, top - bottom, int(24 * turns), 360 * turns)
    return solid.rotate((0, 0, 360 * bottom / pitch)).translate((0, 0, bottom))


def moves(*offsets):
    """A path in straight legs. The offsets lead away from the assembled place."""
    return (*(Pose(*(MM * np.array(offset)).tolist()) for offset in offsets[::-1]), IDENTITY)


def unscrewing(turns, pitch=4.0):
    twist = np.array([0, 0, pitch * MM, 0, 0, 2 * np.pi])
    poses = [Pose.exp(turn * twist) for turn in np.arange(turns, 0, -0.25)]
    return (Pose(z=60 * MM) @ poses[0], *poses, IDENTITY)


DOWN = moves((0, 0, 120))


def assume(kind, *parts, at=None, radius=None, depth=None, accepted=False):
    point = at and as_vector(MM * np.array(at, float))
    lengths = {"radius": radius and MM * radius, "depth": depth and MM * depth}
    return Assumption(kind, parts, "Taken for granted.", accepted, point=point, **lengths)


def hand_plan(
    solids, steps, level="sequenced", overlaps=(), kinds=(), holding=(), assumed=(), **declared
):
    """Each step is (part, path), and may end with a dict of further fields. Up is z."""
    parts = []
    for name, solid in solids.items():
        mesh = solid.to_mesh64()
        vertices = MM * np.array(mesh.vert_properties)[:, :3]
        mesh = Mesh(vertices, np.array(mesh.tri_verts, np.int64))
        parts.append(Part(name, mesh, kind=dict(kinds).get(name, "other")))
    assembly = Assembly("by hand", tuple(parts), **declared)
    table = min(float(part.mesh.vertices[:, 2].min()) for part in parts)
    made = [
        replace(Step(part, parts[0].name, path, (0, 0, 1), table, (), "By hand."), **dict(*more))
        for part, path, *more in steps
    ]
    gap = contact_gap(0, assembly.size)
    bridged = [{*each.parts} for each in assumed if each.kind == "gap"]
    connections = [
        Connection((a, b), "contact", {a, b} in map(set, holding))
        for a, b in combinations(solids, 2)
        if {a, b} in bridged or solids[a].min_gap(solids[b], 2 * gap / MM) <= gap / MM
    ]
    return Plan(
        assembly,
        "planned" if all(each.accepted for each in assumed) else "conditional",
        default_tolerance(assembly.size),
        gap,
        level,
        tuple(made),
        tuple(Interference((a, b), depth * MM) for a, b, depth in overlaps),
        tuple(connections),
        tuple(assumed),
    )


def scrambled(plan, seed=0):
    """The same plan at a random place and orientation. Every other mesh takes that pose in."""
    random = np.random.default_rng(seed)
    frame = Pose(*random.normal(size=3), *Rotation.from_rotvec(random.normal(size=3)).as_quat())

    def moved(step):
        up = frame.rotation @ step.up
        path = tuple(frame @ pose @ frame.inverse() for pose in step.path)
        return replace(step, path=path, up=as_vector(up), table=step.table + up @ frame.position)

    def placed(index, part):
        if index % 2:
            return replace(part, pose=frame @ part.pose)
        mesh = Mesh(frame.apply(part.placed.vertices), part.mesh.faces)
        return replace(part, mesh=mesh, pose=IDENTITY)

    parts = tuple(placed(*each) for each in enumerate(plan.assembly.parts))
    assumptions = tuple(
        replace(each, point=each.point and as_vector(frame.apply(np.array(each.point))))
        for each in plan.assumptions
    )
    assembly, steps = replace(plan.assembly, parts=parts), tuple(map(moved, plan.steps))
    return replace(plan, assembly=assembly, steps=steps, assumptions=assumptions)


FRAMES = pytest.mark.parametrize("frame", [lambda plan: plan, scrambled], ids=["plain", "tilted"])


def claims(plan):
    """Those that do not hold."""
    return {fault.claim for fault in check_plan(plan).faults}


def lidded_box(order=("cube", "lid")):
    solids = {
        "box": box((-50, -50, 0), (50, 50, 40)) - box((-45, -45, 5), (45, 45, 41)),
        "cube": box((-45, -45, 5), (-15, -15, 35)),  # snug in a corner
        "lid": box((-50, -50, 40), (50, 50, 45)),
    }
    return hand_plan(solids, [(name, DOWN) for name in order], "stable")


def screw(path, phase=0, level="sequenced", overlaps=()):
    """A bolt in a nut, with nothing under it."""
    nut = box((-50, -50, 20), (50, 50, 26)) - thread(6.1, 16, 28)
    nut += box((40, -50, 0), (50, 50, 20))
    bolt = thread(6, 20, 28).rotate((0, 0, phase))
    return hand_plan({"nut": nut, "bolt": bolt}, [("bolt", path)], level, overlaps)
