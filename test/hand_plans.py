"""Small plans written by hand, in millimetres, with known answers."""

from dataclasses import replace

import numpy as np
from manifold3d import CrossSection, Manifold
from scipy.spatial.transform import Rotation

from zap.arrays import as_vector
from zap.assembly.model import Assembly, Mesh, Part
from zap.assembly.plan import Interference, Plan, Step
from zap.assembly.pose import IDENTITY, Pose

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


def hand_plan(solids, steps, level="sequenced", overlaps=(), **declared):
    """Each step is (part, path), and may end with a dict of further fields. Up is z."""
    parts = []
    for name, solid in solids.items():
        mesh = solid.to_mesh64()
        vertices = MM * np.array(mesh.vert_properties)[:, :3]
        parts.append(Part(name, Mesh(vertices, np.array(mesh.tri_verts, np.int64))))
    assembly = Assembly("by hand", tuple(parts), **declared)
    table = min(float(part.mesh.vertices[:, 2].min()) for part in parts)
    made = [
        replace(Step(part, parts[0].name, path, (0, 0, 1), table, (), "By hand."), **dict(*more))
        for part, path, *more in steps
    ]
    listed = tuple(Interference((a, b), depth * MM) for a, b, depth in overlaps)
    size = assembly.size
    return Plan(assembly, "planned", 0.001 * size, 0.005 * size, level, tuple(made), listed)


def scrambled(plan, seed=0):
    """The same plan at a random place, orientation and scale."""
    random = np.random.default_rng(seed)
    scale = 10 ** random.uniform(-1, 1)
    frame = Pose(*random.normal(size=3), *Rotation.from_rotvec(random.normal(size=3)).as_quat())

    def moved(step):
        scaled = (Pose(*(scale * pose.position), *pose[3:]) for pose in step.path)
        up = frame.rotation @ step.up
        path = tuple(frame @ pose @ frame.inverse() for pose in scaled)
        table = scale * step.table + up @ frame.position
        return replace(step, path=path, up=as_vector(up), table=table)

    parts = tuple(
        replace(part, mesh=Mesh(scale * part.placed.vertices, part.mesh.faces), pose=frame)
        for part in plan.assembly.parts
    )
    flex = tuple((a, b, scale * overlap) for a, b, overlap in plan.assembly.flex)
    return replace(
        plan,
        assembly=replace(plan.assembly, parts=parts, flex=flex),
        tolerance=scale * plan.tolerance,
        contact_gap=scale * plan.contact_gap,
        steps=tuple(map(moved, plan.steps)),
        interferences=tuple(replace(each, depth=scale * each.depth) for each in plan.interferences),
    )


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
