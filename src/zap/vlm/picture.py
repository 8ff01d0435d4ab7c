"""A picture of a whole assembly, from above and from below, for people and for models."""

import colorsys
from collections.abc import Mapping

import numpy as np
from PIL import Image, ImageDraw
from scipy.ndimage import distance_transform_edt

from zap.arrays import Floats, Ints, norm, unit
from zap.assembly.model import Assembly
from zap.geometry.axes import frame_towards
from zap.geometry.features import measure
from zap.perception.viewed import viewed_mesh
from zap.vlm.views import PIXELS, png, shade, with_scale

_VIEWS = (((0.61, -1.0, 0.67), (1.0, 0.61, 0.0)), ((-0.61, 1.0, -0.53), (-1.0, -0.61, 0.0)))


def draw(assembly: Assembly, numbers: Mapping[str, int] | None = None) -> bytes:
    """A PNG. With `numbers`, by part name, it is larger, and shows each on its parts."""
    size = 2 * PIXELS if numbers else PIXELS
    axes = _upright(assembly)
    points = np.vstack([part.placed.vertices for part in assembly.parts]) @ axes.T
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    width = 2.07 * norm(points - middle).max()
    across = (np.arange(size) + 0.5) / size - 0.5
    pixels = np.stack([*np.meshgrid(across, -across), np.ones((size, size))], axis=-1)
    cameras = (frame_towards(unit(np.array(eye)), np.array(right)) @ axes for eye, right in _VIEWS)
    tags = [numbers[name] if numbers else index for index, name in enumerate(assembly.names)]
    sheet = Image.new("RGB", (len(_VIEWS) * size, size))
    for index, camera in enumerate(cameras):
        shaded, seen = _view(assembly, tags, camera, middle @ axes + width * pixels @ camera, width)
        view = with_scale(shaded, width)
        if numbers:
            _write_numbers(view, seen)
        sheet.paste(view, (index * size, 0))
    return png(sheet)


def _write_numbers(view: Image.Image, seen: Ints) -> None:
    pen = ImageDraw.Draw(view)
    for number in np.unique(seen[seen >= 0]):
        y, x = divmod(int(distance_transform_edt(seen == number).argmax()), view.width)
        pen.text(
            (x, y),
            str(number),
            "black",
            None,
            "mm",
            font_size=16,
            stroke_width=2,
            stroke_fill="white",
        )


def _upright(assembly: Assembly) -> Floats:
    """Axes, as rows, that go with the largest part, whose place is the same in every choice."""
    part = max(assembly.parts, key=lambda part: viewed_mesh(part.mesh).areas.sum())
    axes = (part.pose @ measure(part.mesh).frame).rotation.T
    up = np.array(assembly.up or (0.0, 0.0, 1.0))
    nearest = int(np.abs(axes @ up).argmax())
    return frame_towards(axes[nearest] * np.sign(axes[nearest] @ up), axes[int(nearest == 0)])


def _view(
    assembly: Assembly, tags: list[int], camera: Floats, origins: Floats, width: float
) -> tuple[Floats, Ints]:
    """The picture, and the tag of the part in each pixel. A tag colours a part that has none."""
    depth, normal, color = np.full(origins.shape[:2], np.inf), *np.zeros((2, *origins.shape))
    shown = np.full(depth.shape, -1)
    for number, part in zip(tags, assembly.parts, strict=True):
        seen = camera @ part.pose.rotation
        rays = np.broadcast_to(-seen[2], origins.shape)
        distance, facing = viewed_mesh(part.mesh).hits(part.pose.inverse().apply(origins), rays)
        nearer = distance < depth
        depth[nearer], normal[nearer] = distance[nearer], facing[nearer] @ seen.T
        color[nearer] = part.color or colorsys.hsv_to_rgb((0.58 + 0.382 * number) % 1, 0.55, 0.95)
        shown[nearer] = number
    return shade(normal, np.where(np.isinf(depth), np.nan, depth / width), color), shown
