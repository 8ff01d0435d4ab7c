"""From a file's tree to a list of parts with unique names and rigid poses."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from zap.arrays import Floats
from zap.assembly.model import Mesh, Part
from zap.assembly.pose import Pose
from zap.assembly.read import limits
from zap.assembly.read.tree import CadNode, left_out, transformed
from zap.errors import InputError

COPY_MARK = "~"  # between a repeated name and its number
_Placed = tuple[CadNode, Floats, tuple[str, ...]]


def flatten(root: CadNode) -> list[Part]:
    """The parts in the tree's order. Any scale or mirroring goes into the meshes."""
    leaves = list(placed(_renamed(_unwrapped(_pruned(root) or CadNode(root.name)))))
    limits.PARTS.check(len(leaves))
    limits.TRIANGLES.check(sum(len(node.mesh.faces) for node, _, _ in leaves if node.mesh))
    content = cache(lambda mesh: hash((mesh.vertices.tobytes(), mesh.faces.tobytes())))
    meshes: dict[tuple[int, str, bytes], Mesh] = {}  # copies of a mesh are instances too
    parts = []
    for node, matrix, parents in leaves:
        assert node.mesh
        pose, stretch = _split(matrix, node.name)
        # Rounding takes out the noise of a rotation that was written with few digits.
        scale = abs(stretch[:3, :3]).max()
        key = content(node.mesh), f"{scale:.5g}", ((stretch[:3, :3] / scale).round(4) + 0).tobytes()
        if key not in meshes:
            meshes[key] = transformed(node.mesh, stretch)
        parts.append(Part(node.name, meshes[key], pose, node.color, parents=parents[1:]))
    return parts


def empty_nodes(root: CadNode) -> tuple[str, ...]:
    """A note on those that `flatten` leaves out."""
    empty = (node.name for node in root.walk() if not (node.mesh or node.children))
    return left_out("Left out because they have no surfaces", empty)


def extent(root: CadNode) -> Floats:
    """The sides of the tree's axis-aligned box."""
    boxes = []
    for node, matrix, _ in placed(root):
        assert node.mesh
        points = transformed(node.mesh, matrix).vertices
        boxes += [points.min(axis=0), points.max(axis=0)]
    sides: Floats = np.ptp(boxes, axis=0) if boxes else np.zeros(3)
    return sides


def placed(
    node: CadNode, outer: Floats | None = None, parents: tuple[str, ...] = ()
) -> Iterator[_Placed]:
    matrix = node.matrix if outer is None else outer @ node.matrix
    if node.mesh:
        yield node, matrix, parents
    for child in node.children:
        yield from placed(child, matrix, (*parents, node.name))


def _pruned(node: CadNode) -> CadNode | None:
    """The tree without empty branches, and with meshes on its leaves only."""
    children = tuple(filter(None, map(_pruned, node.children)))
    if node.mesh and children:
        own = CadNode(node.name, mesh=node.mesh, color=node.color)
        return CadNode(f"{node.name} assembly", node.matrix, children=(own, *children))
    return replace(node, children=children) if node.mesh or children else None


def _unwrapped(root: CadNode) -> CadNode:
    """The first node with more than one child: those round it say nothing."""
    while len(root.children) == 1 and root.children[0].children:
        root = replace(root.children[0], matrix=root.matrix @ root.children[0].matrix)
    return root


def _renamed(root: CadNode) -> CadNode:
    """Number the names that repeat, in the tree's order."""
    nodes = list(root.walk())[1:]
    counts = Counter(map(_label, nodes))
    parts = Counter(_label(node) for node in nodes if node.mesh)
    numbers: Counter[str] = Counter()

    def rename(node: CadNode) -> CadNode:
        name = label = _label(node)
        if (parts if node.mesh else counts)[label] > 1:
            while name in counts:
                numbers[label] += 1
                name = f"{label}{COPY_MARK}{numbers[label]}"
        return replace(node, name=name, children=tuple(map(rename, node.children)))

    return replace(root, children=tuple(map(rename, root.children)))


def _label(node: CadNode) -> str:
    """The name without control characters, which would act on a terminal."""
    name = "".join(c if c.isprintable() or c == "\u3000" else " " for c in node.name)
    return name if name.strip() else "part" if node.mesh else "subassembly"


def _split(matrix: Floats, name: str) -> tuple[Pose, Floats]:
    """A rigid pose, and the stretch that comes before it."""
    if not np.isfinite(matrix).all() or np.linalg.det(matrix) == 0:
        raise InputError(f"part {name!r} has a placement with NaN values or a scale of zero")
    rotation, upper = np.linalg.qr(matrix[:3, :3])
    signs = np.sign(np.diag(upper))
    signs[0] *= np.sign(np.linalg.det(rotation * signs))
    rigid, stretch = matrix.copy(), np.eye(4)
    rigid[:3, :3] = rotation * signs
    stretch[:3, :3] = signs[:, None] * upper
    return Pose.from_matrix(rigid), stretch
