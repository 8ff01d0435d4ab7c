"""What every reader returns: a tree of named, placed meshes."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from zap.arrays import Floats, Ints, Vector
from zap.assembly.model import Mesh
from zap.assembly.read import limits
from zap.assembly.repair import concatenate, repair
from zap.errors import InputError
from zap.words import listing


@dataclass(frozen=True, eq=False)
class CadNode:
    """A part if it has a mesh, and a subassembly if it has children. Lengths are the file's."""

    name: str
    matrix: Floats = field(default_factory=lambda: np.eye(4))  # into the parent's frame
    mesh: Mesh | None = None
    color: Vector | None = None
    children: tuple["CadNode", ...] = ()
    bodies: tuple["CadNode", ...] = ()  # what the mesh could be split into
    is_body: bool = False  # of its parent, and no product of its own

    def walk(self) -> Iterator["CadNode"]:
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass(frozen=True)
class Document:
    """The content of one file."""

    root: CadNode
    unit: float | None = None  # metres per length in `root`, if the file says
    written_unit: float | None = None  # the file's own unit, if the importer has converted it
    notes: tuple[str, ...] = ()  # on what was left out
    referred: tuple[str, ...] = ()  # the names of other files that it includes

    def scale(self, override: float | None) -> float | None:
        """Metres per length in `root`, when the user says that the file's unit is `override`."""
        if override and self.unit and self.written_unit:
            return self.unit * override / self.written_unit
        return override or self.unit


class NodeCounter:
    """Stops a reader whose instances of instances multiply, or contain themselves."""

    def __init__(self) -> None:
        self.count = 0

    def visit(self, depth: int) -> None:
        self.count += 1
        limits.NODES.check(self.count)
        limits.NESTING.check(depth)


def solid(pieces: list[tuple[Floats, Ints]], name: str = "") -> Mesh:
    """Check and repair the vertices and triangles that make up one part."""
    subject = f"part {name!r}" if name else "the mesh"
    limits.TRIANGLES.check(sum(len(faces) for _, faces in pieces))
    meshes = [Mesh(np.asarray(v, float), np.asarray(f, np.int64)) for v, f in pieces if len(f)]
    for mesh in meshes:
        if mesh.faces.min() < 0 or mesh.faces.max() >= len(mesh.vertices):
            raise InputError(f"{subject} has triangles whose vertices are missing; is it cut off?")
        if not np.isfinite(mesh.vertices).all():
            raise InputError(f"{subject} has NaN or infinite coordinates")
    if not meshes:
        raise InputError(f"{subject} has no triangles")
    whole = concatenate(meshes)
    repaired = repair(whole.vertices, whole.faces)
    if len(repaired.faces) == 0:
        raise InputError(f"{subject} has only triangles without area")
    return repaired


def transformed(mesh: Mesh, matrix: Floats) -> Mesh:
    """The mesh under any affine map, still facing outwards."""
    faces = mesh.faces if np.linalg.det(matrix) > 0 else mesh.faces[:, [0, 2, 1]].copy()
    return Mesh(mesh.vertices @ matrix[:3, :3].T + matrix[:3, 3], faces)


def merged_bodies(node: CadNode, body: re.Pattern[str]) -> CadNode:
    """Make the children that are only the node's own bodies, by their names, into its mesh."""
    bodies = [c for c in node.children if body.fullmatch(c.name) and not c.children]
    meshes = [transformed(c.mesh, c.matrix) for c in bodies if c.mesh]
    if not meshes or node.mesh:
        return node
    children = tuple(child for child in node.children if child not in bodies)
    return replace(node, mesh=concatenate(meshes), color=bodies[0].color, children=children)


def split(node: CadNode, wanted: Callable[[CadNode], bool]) -> CadNode:
    """Make a part of each body of the wanted nodes, and of all that is in them."""
    chosen = wanted(node)
    children = tuple(
        split(child, (lambda _: True) if chosen else wanted) for child in node.children
    )
    if chosen and node.bodies:
        return replace(node, mesh=None, bodies=(), children=node.bodies + children)
    return replace(node, children=children)


def split_lone_part(root: CadNode) -> CadNode:
    """A file with one product, and so no assembly, has its parts as bodies."""
    node = root
    while len(node.children) == 1 and not node.mesh:
        node = node.children[0]
    lone = all(child.is_body for child in node.children)
    return split(root, lambda _: True) if lone else root


def left_out(why: str, names: Iterable[str]) -> tuple[str, ...]:
    """A note, unless there are no names."""
    listed = listing(list(dict.fromkeys(name or "unnamed nodes" for name in names)), 12)
    return (f"{why}: {listed}.",) if listed else ()


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name before any complaint about it."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
