"""Assemblies with known answers, drawn in millimetres."""

from dataclasses import replace

import numpy as np
from manifold3d import CrossSection, Manifold
from scipy.spatial.transform import Rotation

from zap.assembly.limits import default_tolerance
from zap.assembly.model import Assembly, Part
from zap.assembly.repair import repair
from zap.check import check_plan
from zap.deadline import Deadline
from zap.options import Options
from zap.product.liaisons import LiaisonGraph
from zap.product.solids import Solids
from zap.search.geometric import GeometricProposer
from zap.search.planner import search
from zap.twin.verifier import Twin


def box(x0, x1, y0, y1, z0, z1):
    return Manifold.cube((x1 - x0, y1 - y0, z1 - z0)).translate((x0, y0, z0))


def rod(radius, z0, z1, sides=32):
    return Manifold.cylinder(z1 - z0, radius, radius, sides).translate((0, 0, z0))


def ring(major, minor):
    return CrossSection.circle(minor, 16).translate((major, 0)).revolve(32)


def twisted(section, z0, z1, pitch, per_turn=32):
    """`section` turning as it rises, once per `pitch`; left-handed if that is negative."""
    turns = (z1 - z0) / pitch
    solid = section.extrude(z1 - z0, max(4, round(abs(turns) * per_turn)), 360 * turns)
    return solid.rotate((0, 0, 360 * z0 / pitch)).translate((0, 0, z0))


def thread(radius, z0, z1, pitch):
    return twisted(CrossSection.circle(radius, 32).translate((1.0, 0)), z0, z1, pitch)


def assemble(solids, seed=0, scale=None, kinds=(), **settings):
    """Seed 0 leaves the assembly as drawn. Any other turns, scales and moves it at random."""
    random = np.random.default_rng(seed)
    turn = Rotation.from_quat(random.normal(size=4)) if seed else Rotation.identity()
    factor = np.exp(random.uniform(-1, 2.5)) if seed else 1
    scale = 1e-3 * (scale or factor)
    shift = random.normal(size=3) * 200 * bool(seed)
    parts = []
    for name, solid in solids.items():
        mesh = solid.to_mesh64()
        vertices = (turn.apply(np.array(mesh.vert_properties[:, :3])) + shift) * scale
        mesh = repair(vertices, np.array(mesh.tri_verts, np.int64))
        parts.append(Part(name, mesh, kind=dict(kinds).get(name, "other")))
    assembly = Assembly("test", tuple(parts), **settings)
    return replace(assembly, up=assembly.up and tuple(turn.apply(assembly.up).tolist()))


def solve(assembly, proposer=None, seconds=300, **options):
    """Plan, and require the independent check to agree with whatever is claimed."""
    twin = Twin(assembly, deadline=Deadline.after(seconds))
    plan = search(assembly, proposer or GeometricProposer(assembly), twin, Options(**options))
    if plan.complete:
        assert (faults := check_plan(plan).faults) == (), faults
    return plan


def order(plan):
    return [step.part for step in plan.steps]


def liaisons(assembly):
    return LiaisonGraph.of(Solids(assembly, default_tolerance(assembly.size), Deadline()))
