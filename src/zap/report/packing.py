"""Meshes for the page, each about its first vertex, and few enough triangles to open quickly."""

from typing import Any

import numpy as np

from zap.assembly.model import Mesh

TRIANGLES = 500_000  # about 6 MB
_DETAILED = 2000  # a mesh with fewer is never coarsened


def packed(meshes: list[Mesh]) -> list[dict[str, Any]]:
    shown = [Mesh(mesh.vertices - mesh.vertices[0], mesh.faces) for mesh in meshes]
    for cells in (512, 256, 128, 64, 32):
        if sum(len(mesh.faces) for mesh in shown) <= TRIANGLES:
            break
        shown = [_coarse(mesh, cells) if len(mesh.faces) > _DETAILED else mesh for mesh in shown]
    return [_packed(mesh) for mesh in shown]


def _coarse(mesh: Mesh, cells: int) -> Mesh:
    """Merges the vertices in each cell of a grid on its box."""
    low, sides = mesh.vertices.min(axis=0), np.ptp(mesh.vertices, axis=0)
    cell = ((mesh.vertices - low) / np.maximum(sides, 1e-12) * (cells - 1)).round().astype(np.int64)
    _, first, merged = np.unique(
        cell @ (1, cells, cells**2), return_index=True, return_inverse=True
    )
    faces = merged[mesh.faces]
    return Mesh(mesh.vertices[first], faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)])


def _packed(mesh: Mesh) -> dict[str, Any]:
    """Vertices get 16 bits along each side of their box, which no picture can tell from more."""
    points = mesh.vertices
    low, high = points.min(axis=0), points.max(axis=0)
    scale = np.maximum(high - low, 1e-12) / 0xFFFF
    wide = len(points) > 0xFFFF
    return {
        "low": low,
        "scale": scale,
        "vertices": ((points - low) / scale).round().astype("<u2").tobytes(),  # base 64 in JSON
        "faces": mesh.faces.astype("<u4" if wide else "<u2").tobytes(),
        "wide": wide,
    }
