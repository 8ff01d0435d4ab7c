"""Pictures of a part alone, in its canonical frame. Rays need no display."""

import io
import math
from collections.abc import Sequence

import numpy as np
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene
from PIL import Image, ImageDraw

from zap.arrays import Floats, Vector, dot, unit
from zap.assembly.model import Mesh
from zap.geometry.axes import frame_towards
from zap.geometry.features.feature import steps
from zap.vlm.manual import Dossier, Views
from zap.words import millimetres

PIXELS = 256
# Front, side and top, each from a little aside, so that between them they show all six ends.
_VIEWPOINTS = unit(np.array([[0.31, -1.0, 0.37], [-1.0, 0.61, -0.53], [0.23, 0.29, 1.0]]))
_RIGHTS = np.array([[1.0, 0.31, 0.0], [-0.61, -1.0, 0.0], [1.0, 0.0, 0.0]])
_LIGHT = unit(np.array([-0.29, 0.47, 1.0]))
_GREY = (0.72, 0.72, 0.72)


def draw_views(mesh: Mesh, dossier: Dossier) -> Views:
    """`mesh` is that of the dossier's first part. The three views share one scale."""
    vertices = dossier.frames[dossier.parts[0]].inverse().apply(mesh.vertices)
    width = 2.0937 * np.linalg.norm(vertices, axis=1).max()
    vertices /= width
    scene = EmbreeScene(robust=True)
    TriangleMesh(scene, vertices.astype(np.float32), mesh.faces.astype(np.int32))
    a, b, c = vertices[mesh.faces.T]
    normals = unit(np.cross(b - a, c - a))
    across = (np.arange(PIXELS) + 0.5) / PIXELS - 0.5
    pixels = np.stack([*np.meshgrid(across, -across), np.ones((PIXELS, PIXELS))], axis=-1)
    views = []
    for eye, right in zip(_VIEWPOINTS, _RIGHTS, strict=True):
        camera = frame_towards(eye, right)
        origins = (pixels.reshape(-1, 3) @ camera).astype(np.float32)
        hits = scene.run(origins, np.tile(-eye.astype(np.float32), (len(origins), 1)), output=1)
        face = hits["primID"].reshape(PIXELS, PIXELS)
        depth = np.where(face < 0, np.nan, hits["tfar"].reshape(PIXELS, PIXELS))
        picture = shade((normals @ camera.T)[face], depth, dossier.phys_prop.rgb or _GREY)
        views.append(png(with_scale(picture, width)))
    return tuple(views)


def with_scale(pixels: Floats, width: float) -> Image.Image:
    """The picture, which is `width` metres wide, with a bar of a round length in its corner."""
    picture = Image.fromarray(pixels.astype(np.uint8))
    decade = 10 ** math.floor(math.log10(0.2137 * width))
    length = max(step * decade for step in (1, 2, 5) if step * decade <= 0.2137 * width)
    pen, bottom = ImageDraw.Draw(picture), picture.height - 5
    pen.line((4, bottom, 3 + round(picture.width * length / width + 0.0137), bottom), "black", 3)
    pen.text((4, bottom - 4), millimetres(length), "black", anchor="lb", font_size=13)
    return picture


def side_by_side(views: Views) -> bytes:
    """One picture, which costs a model far less than three."""
    sheet = Image.new("RGB", (PIXELS * len(views), PIXELS), "white")
    for index, view in enumerate(views):
        picture = Image.open(io.BytesIO(view))
        picture.thumbnail((PIXELS, PIXELS))
        sheet.paste(picture, (index * PIXELS, (PIXELS - picture.height) // 2))
    return png(sheet)


def in_rows(pictures: Sequence[bytes]) -> bytes:
    """One picture of numbered rows, for a server that takes no more."""
    rows, margin = [Image.open(io.BytesIO(picture)) for picture in pictures], 32
    size = margin + max(row.width for row in rows), sum(row.height for row in rows)
    sheet, top = Image.new("RGB", size, "white"), 0
    for number, row in enumerate(rows, 1):
        sheet.paste(row, (margin, top))
        ImageDraw.Draw(sheet).text((2, top + 2), str(number), "black", font_size=20)
        top += row.height
    return png(sheet)


def shade(normal: Floats, depth: Floats, color: Vector | Floats) -> Floats:
    """A few tones, with lines on outlines and creases: legible, and steady under noise."""
    empty = np.isnan(depth)
    line = np.zeros_like(empty)
    for axis in (0, 1):
        step = np.abs(np.roll(depth, 1, axis) - depth) * np.abs(normal[..., 2])
        crease = dot(normal, np.roll(normal, 1, axis)) < 0.81
        line |= (empty != np.roll(empty, 1, axis)) | ~empty & (crease | (step > 2.37 / PIXELS))
    tone = 0.4 + 0.6 / 8 * steps(np.abs(normal @ _LIGHT), 1 / 8)
    picture: Floats = tone[..., None] * (50 + 195 * np.array(color))
    picture[empty], picture[line] = 255, 20
    return picture


def png(picture: Image.Image) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, "PNG")
    return buffer.getvalue()
