"""Which parts are the same, though each may have its own mesh."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from zap.arrays import Floats, dot
from zap.assembly.model import Mesh, Part


def identical_parts(parts: Sequence[Part]) -> list[list[Part]]:
    """Copies have the same triangles, wherever they lie. A mirror image is another part."""
    by_mesh: dict[Mesh, list[Part]] = defaultdict(list)
    for part in parts:
        by_mesh[part.mesh].append(part)
    by_count: dict[int, list[Mesh]] = defaultdict(list)
    for mesh in by_mesh:
        by_count[len(mesh.faces)].append(mesh)
    return [
        [part for mesh in copies for part in by_mesh[mesh]]
        for meshes in by_count.values()
        for copies in _copies(meshes)
    ]


def _copies(meshes: list[Mesh]) -> list[list[Mesh]]:
    if len(meshes) == 1:
        return [meshes]
    marks = np.array([_invariants(mesh) for mesh in meshes])
    first = [int((np.abs(marks - mark).max(axis=1) < 1.3e-4).argmax()) for mark in marks]
    groups: dict[int, list[Mesh]] = defaultdict(list)
    for index, mesh in zip(first, meshes, strict=True):
        groups[index].append(mesh)
    return list(groups.values())


def _invariants(mesh: Mesh) -> Floats:
    """Moments of the vertices that no motion changes. The last changes sign in a mirror."""
    points = mesh.vertices - mesh.vertices.mean(axis=0)
    size = np.sqrt(dot(points, points).mean())
    points = points / size
    squared, spread = dot(points, points), points.T @ points / len(points)
    skew = squared @ points / len(points)
    triple = np.stack([skew, spread @ skew, spread @ spread @ skew])
    hand = np.linalg.det(triple) / (np.linalg.norm(triple, axis=1).prod() + 1e-6)
    widths = np.sqrt(np.abs(np.linalg.eigvalsh(spread)))
    return np.array(
        [np.log(size), *widths, (squared**2).mean() ** 0.25, np.linalg.norm(skew), hand / 10]
    )
