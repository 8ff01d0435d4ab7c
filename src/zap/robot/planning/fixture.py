"""Where the product stands in the cell, and the printed fixture that holds its base."""

import math
from itertools import product

import numpy as np
from manifold3d import CrossSection, JoinType, Manifold, ManifoldError, Mesh64
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import ConvexHull

from zap.arrays import Floats, frame
from zap.assembly.model import Assembly, Mesh
from zap.assembly.plan import Stance
from zap.assembly.pose import Pose
from zap.cell.model import Cell, Solid

FLOOR = 0.008  # the fixture's slab, whose top is the plan's table
BOLT_INSET = 0.015  # from the plate's edges to the four M6 bolts

_CLEARANCE, _ROOM = 0.00015, 0.002  # round the base, and round the other parts
_WALL, _DEPTH, _KEY = 0.005, 0.006, 0.003
_TALL = 2.0


def placement_in(cell: Cell, assembly: Assembly, stance: Stance) -> Pose:
    """The assembly frame in the cell: the base in the middle of the plate, square to its sides."""
    turn = frame(np.array(stance.up))
    outline = assembly.part(stance.onto).placed.vertices @ turn[:2].T
    outline = outline[ConvexHull(outline, qhull_options="QJ").vertices]
    angles = np.radians(np.arange(0, 180, 1.0))
    sides = np.ptp(outline @ [np.cos(angles), np.sin(angles)], axis=0)
    angle = angles[np.argmin((sides * np.roll(sides, 90)).round(5) + 1e-4 * sides.round(3))]
    yaw = Pose(qz=-math.sin(angle / 2), qw=math.cos(angle / 2)).rotation
    outline = outline @ yaw[:2, :2].T
    matrix = np.eye(4)
    matrix[:3, :3] = yaw @ turn
    matrix[:3, 3] = *-(outline.min(axis=0) + outline.max(axis=0)) / 2, FLOOR - stance.table
    return cell.fixture.pose @ Pose.from_matrix(matrix)


def fixture_for(
    cell: Cell, assembly: Assembly, base: str, placement: Pose, printed: bool = False
) -> Solid:
    """A slab with a pocket in the shape of the base, and keys that enter its hollows.

    `printed` adds the bolt holes, and an arrow along the plate's x axis.
    """
    local = cell.fixture.pose.inverse() @ placement
    meshes = {p.name: Mesh(local.apply(p.placed.vertices), p.mesh.faces) for p in assembly.parts}
    held = meshes.pop(base)
    low, height = held.vertices[:, 2].min(), np.ptp(held.vertices[:, 2])
    top = low + min(_DEPTH, height / 2)
    foot = _below(held, top)
    outline = foot.project().hull()
    nest = _grown(outline, _WALL).extrude(top)
    body = nest - _shaft(foot, _CLEARANCE)
    key_top = min(low + _KEY, top)
    hollows = outline - _grown(_below(held, key_top).project(), _CLEARANCE)
    body += _grown(_grown(hollows, -0.001), 0.001).extrude(key_top)  # none too thin to print
    for mesh in meshes.values():
        if mesh.vertices[:, 2].min() < top:
            body -= _shaft(_below(mesh, top), _ROOM).translate((0, 0, -_CLEARANCE))
    plate = CrossSection.square(cell.fixture.size[:2], center=True)
    body += (plate + _grown(outline, _WALL)).extrude(FLOOR)
    if printed:
        x, y = np.divide(cell.fixture.size[:2], 2) - BOLT_INSET
        hole = Manifold.cylinder(_TALL, 0.0033, quality=32)
        hole += Manifold.cylinder(_TALL, 0.0058, quality=32).translate((0, 0, 0.003))
        for corner in product((-x, x), (-y, y), (0.0,)):
            body -= hole.translate(corner)
        arrow = CrossSection.circle(0.005, 3).translate((x + 0.008, y - 0.015))
        body -= arrow.extrude(_TALL).translate((0, 0, FLOOR - 0.001))
    return Solid(mesh_of(body.simplify(1e-6)), cell.fixture.pose)


def manifold_of(mesh: Mesh) -> Manifold:
    """Empty unless the mesh is closed, but for simple holes."""
    mended = _patched(mesh)
    vertices = np.array(mended.vertices, np.float64, order="C")
    try:
        return Manifold(Mesh64(vertices, np.array(mended.faces, np.uint64, order="C")))
    except ManifoldError:
        return Manifold()


def mesh_of(solid: Manifold) -> Mesh:
    triangles = solid.to_mesh64()
    return Mesh(np.array(triangles.vert_properties[:, :3]), np.array(triangles.tri_verts, np.int64))


def _patched(mesh: Mesh) -> Mesh:
    """With a fan of triangles over each hole."""
    edges, count = mesh.faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), len(mesh.vertices)
    rim = edges[~np.isin(edges @ (count, 1), edges @ (1, count))]
    _, holes = connected_components(coo_matrix((np.ones(len(rim)), rim.T), (count, count)))
    hubs = np.unique(holes, return_index=True)[1][holes[rim[:, 0]]]
    fans = np.c_[rim[:, ::-1], hubs][(rim != hubs[:, None]).all(axis=1)]
    return Mesh(mesh.vertices, np.r_[mesh.faces, fans])


def _below(mesh: Mesh, height: float) -> Manifold:
    solid = manifold_of(mesh)
    solid = Manifold.hull_points(mesh.vertices) if solid.is_empty() else solid
    return solid.trim_by_plane((0, 0, -1), -height)


def _shaft(solid: Manifold, clearance: float) -> Manifold:
    """The room that a solid needs to come down from above."""
    angles = np.arange(8) * math.tau / 8
    ring = clearance * np.c_[np.cos(angles), np.sin(angles), np.zeros(8)]
    points: Floats = (mesh_of(solid.hull()).vertices[:, None] + ring).reshape(-1, 3)
    return Manifold.hull_points(np.r_[points, points + np.array([0, 0, _TALL])])


def _grown(section: CrossSection, by: float) -> CrossSection:
    return section.offset(by, JoinType.Miter, 2.0)
