"""Draws a picture's scene with rays, so that it needs no display. static/painter.js is its twin."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene
from numpy.typing import NDArray
from PIL import Image, ImageColor

from zap.arrays import Bools, cross, unit
from zap.assembly.model import Assembly
from zap.report.scene import COLOURS, HEIGHT, WIDTH, Camera, Picture, Prop

_LIGHT = unit(np.array([-0.35, 0.6, 0.72]))
_INK, _GHOST_INK = (28, 36, 45), 0.55  # the latter darkens a ghost's own colour
_GHOST = 0.28  # opacity


class Layer(NamedTuple):
    """What each pixel sees of some shapes."""

    shape: NDArray[np.int32]  # its index, or -1
    depth: NDArray[np.float32]  # in pixels, away from the viewer
    colour: NDArray[np.uint8]
    edge: Bools


def draw(picture: Picture, assembly: Assembly, width: int) -> Image.Image:
    solid, *ghosts = layers(picture, assembly, width)
    pixels = solid.colour
    pixels[solid.edge] = _INK
    for ghost in ghosts:
        before = ghost.depth < solid.depth - 0.5
        own = ghost.colour[before]
        mixed = (1 - _GHOST) * pixels[before] + _GHOST * own
        pixels[before] = np.where(ghost.edge[before][:, None], _GHOST_INK * own + 50, mixed)
    return Image.fromarray(pixels)


def layers(picture: Picture, assembly: Assembly, width: int) -> list[Layer]:
    """The solid shapes, then any plain ghosts and other ones. Numbered as in `Scene.shapes`."""
    shapes = list(picture.scene.shapes(assembly))
    size = (width * HEIGHT // WIDTH, width)
    levels = np.array([shape.ghost * (1 + (shape.look != "plain")) for shape in shapes])
    return [_layer(shapes, levels == n, picture.camera, size) for n in sorted({0, *levels})]


def _layer(shapes: Sequence[Prop], chosen: Bools, camera: Camera, size: tuple[int, int]) -> Layer:
    pieces = [
        _triangles(shape, camera, size) if drawn else np.zeros((0, 3, 3), np.float32)
        for shape, drawn in zip(shapes, chosen, strict=True)
    ]
    triangles = np.concatenate(pieces)
    face, depth = _cast(triangles, size)
    # One more row stands for the background, which has the index -1.
    owners = np.repeat([*range(len(shapes)), -1], [*map(len, pieces), 1]).astype(np.int32)
    sides = np.diff(triangles, axis=1).astype(float)
    normals = unit(cross(sides[:, 0], sides[:, 1])) * (1, -1, -1)
    normals = np.vstack([normals * np.where(normals[:, 2:] < 0, -1, 1), (0, 0, 1)])
    paints = np.array([*(ImageColor.getrgb(COLOURS[shape.look]) for shape in shapes), (255,) * 3])
    tones = 0.68 + 0.32 * np.maximum(normals @ _LIGHT, 0)
    tones[-1] = 1
    colours = (paints[owners] * tones[:, None]).astype(np.uint8)
    edge = _edges(face, depth, owners, normals.astype(np.float32))
    return Layer(owners[face], depth, colours.take(face, axis=0), edge)


def _triangles(shape: Prop, camera: Camera, size: tuple[int, int]) -> NDArray[np.float32]:
    """Those in the picture, in pixels: right, down and away."""
    axes = camera.axes * np.array([[1], [-1], [-1]]) * size[0] / camera.height
    shift = axes @ (shape.matrix[:3, 3] - camera.centre) + (size[1] / 2, size[0] / 2, 0)
    points = (shape.mesh.vertices @ (axes @ shape.matrix[:3, :3]).T + shift).astype(np.float32)
    x, y, _ = points.T
    outside = ((x < 0) + 2 * (x > size[1]) + 4 * (y < 0) + 8 * (y > size[0]))[shape.mesh.faces]
    kept = shape.mesh.faces[outside[:, 0] & outside[:, 1] & outside[:, 2] == 0]
    triangles: NDArray[np.float32] = points.take(kept, axis=0)
    return triangles


def _cast(
    triangles: NDArray[np.float32], size: tuple[int, int]
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    face, depth = np.full(size, -1, np.int32), np.full(size, 1e9, np.float32)
    if not len(triangles):
        return face, depth
    scene = EmbreeScene(robust=True)
    TriangleMesh(scene, triangles)
    x, y, z = (triangles[..., axis] for axis in range(3))
    rows, columns = (
        slice(max(int(along.min()), 0), min(int(along.max()) + 1, count))
        for along, count in zip((y, x), size, strict=True)
    )
    origins = np.full((*face[rows, columns].shape, 3), z.min() - 1, np.float32)
    origins[..., 1], origins[..., 0] = np.mgrid[rows, columns] + 0.5
    away = np.zeros((origins.size // 3, 3), np.float32)
    away[:, 2] = 1
    hits = scene.run(origins.reshape(-1, 3), away, output=1)
    face[rows, columns] = hits["primID"].reshape(origins.shape[:2])
    depth[rows, columns] = hits["tfar"].reshape(origins.shape[:2]) + z.min() - 1
    depth[face < 0] = 1e9
    return face, depth


def _edges(
    face: NDArray[np.int32],
    depth: NDArray[np.float32],
    owners: NDArray[np.int32],
    normals: NDArray[np.float32],
) -> Bools:
    """Outlines of shapes, two pixels wide, and creases and steps within one."""
    edge, faces, depths = np.zeros(face.size, bool), face.ravel(), depth.ravel()
    for stride in (1, face.shape[1]):
        here = np.flatnonzero(faces[:-stride] != faces[stride:])
        if stride == 1:
            here = here[(here + 1) % face.shape[1] != 0]
        a, b = faces[here], faces[here + stride]
        facing = np.maximum(normals[a, 2], normals[b, 2])
        flattest = np.minimum(normals[a, 2], normals[b, 2]).clip(min=0.1 * facing)
        step = np.abs(depths[here] - depths[here + stride]) * flattest > 2
        outline = (owners[a] != owners[b]) | step
        edge[here[outline | ((normals[a] * normals[b]).sum(axis=1) < 0.8)]] = True
        edge[here[outline] + stride] = True
    return edge.reshape(face.shape)
