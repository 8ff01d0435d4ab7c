"""Which bodies of one CAD component make one part."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import fcl
import igl
import numpy as np

from zap.arrays import Vector
from zap.assembly.model import Mesh
from zap.assembly.read.tree import CadNode
from zap.assembly.repair import concatenate

# What CAD programs call a body that nobody named: Body1, Körper2 (1), Cut-Extrude3[2].
_AUTOMATIC = re.compile(r"(?:NONE|SOLID|PartBody|.*[^\W\d]{3}\.?\d+)?(?: ?[(\[]\d+[)\]])*")
_OPEN = 0.01  # of the square root of its area: how long a closed surface's free edges may be
_FLAT = 0.25  # of its area: how much more of a surface may face one way than the other


@dataclass(frozen=True, eq=False)
class Body:
    name: str
    mesh: Mesh
    color: Vector | None
    error: float  # how far the triangles may lie from the true surface

    @cached_property
    def shape(self) -> fcl.CollisionObject:
        model = fcl.BVHModel()
        model.beginModel(len(self.mesh.faces), len(self.mesh.vertices))
        model.addSubModel(self.mesh.vertices, self.mesh.faces)
        model.endModel()
        return fcl.CollisionObject(model)


def component(name: str, bodies: Sequence[Body]) -> CadNode:
    """One part if the bodies all touch, and otherwise a subassembly of those that do."""
    leaves = {
        body: CadNode(_name(body, name, number), mesh=body.mesh, color=body.color, is_body=True)
        for number, body in enumerate(bodies, 1)
    }
    pieces = [_joined([leaves[body] for body in piece]) for piece in _touching(bodies)]
    if len(pieces) == 1:
        return replace(pieces[0], name=name, is_body=False)
    return CadNode(name, children=tuple(pieces))


def is_closed(mesh: Mesh) -> bool:
    free = np.diff(mesh.vertices[igl.boundary_facets(mesh.faces)[0]], axis=1)
    area = igl.doublearea(mesh.vertices, mesh.faces).sum() / 2
    return bool(np.linalg.norm(free, axis=-1).sum() <= _OPEN * np.sqrt(area))


def is_sheet(mesh: Mesh) -> bool:
    """Whether the surface is too open to be the skin of anything."""
    a, b, c = mesh.vertices[mesh.faces.T]
    normals = np.cross(b - a, c - a)
    return bool(np.linalg.norm(normals.sum(axis=0)) > _FLAT * np.linalg.norm(normals, axis=1).sum())


def _name(body: Body, owner: str, number: int) -> str:
    return f"{owner} body {number}" if _AUTOMATIC.fullmatch(body.name.strip()) else body.name


def _joined(leaves: list[CadNode]) -> CadNode:
    """One part, with the name and colour of its longest body."""
    if len(leaves) == 1:
        return leaves[0]
    meshes = [leaf.mesh for leaf in leaves if leaf.mesh]
    main = leaves[int(np.argmax([np.ptp(mesh.vertices, axis=0).sum() for mesh in meshes]))]
    return replace(main, mesh=concatenate(meshes), bodies=tuple(leaves))


def _touching(bodies: Sequence[Body]) -> list[list[Body]]:
    leader = {body: body for body in bodies}
    low = {body: body.mesh.vertices.min(axis=0) - body.error for body in bodies}
    high = {body: body.mesh.vertices.max(axis=0) + body.error for body in bodies}
    for a, b in combinations(bodies, 2):
        near = (low[a] <= high[b]).all() and (low[b] <= high[a]).all()
        if near and leader[a] is not leader[b] and _touch(a, b):
            leader |= {body: leader[a] for body in bodies if leader[body] is leader[b]}
    pieces: dict[Body, list[Body]] = {}
    for body in bodies:
        pieces.setdefault(leader[body], []).append(body)
    return list(pieces.values())


def _touch(a: Body, b: Body) -> bool:
    if fcl.collide(a.shape, b.shape) or fcl.distance(a.shape, b.shape) <= max(a.error, b.error):
        return True
    return _buried(a.mesh, b.mesh) or _buried(b.mesh, a.mesh)


def _buried(inner: Mesh, outer: Mesh) -> bool:
    return bool(igl.winding_number(outer.vertices, outer.faces, inner.vertices[:1])[0] > 0.5)
