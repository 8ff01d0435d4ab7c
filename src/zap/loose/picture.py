"""A picture of a whole assembly, from above and from below, for people and for models."""

import colorsys
import io

import numpy as np
from PIL import Image

from zap.arrays import Floats, norm, unit
from zap.assembly.model import Assembly
from zap.geometry.axes import frame_towards
from zap.geometry.features import measure
from zap.perception.viewed import viewed_mesh
from zap.vlm.views import PIXELS, shade

_VIEWS = (((0.61, -1.0, 0.67), (1.0, 0.61, 0.0)), ((-0.61, 1.0, -0.53), (-1.0, -0.61, 0.0)))


def draw(assembly: Assembly) -> bytes:
    """A PNG. Parts with no colour of their own get one by their number."""
    axes = _upright(assembly)
    points = np.vstack([part.placed.vertices for part in assembly.parts]) @ axes.T
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    width = 2.07 * norm(points - middle).max()
    across = (np.arange(PIXELS) + 0.5) / PIXELS - 0.5
    pixels = np.stack([*np.meshgrid(across, -across), np.ones((PIXELS, PIXELS))], axis=-1)
    cameras = (frame_towards(unit(np.array(eye)), np.array(right)) @ axes for eye, right in _VIEWS)
    views = [_view(assembly, c, middle @ axes + width * pixels @ c, width) for c in cameras]
    buffer = io.BytesIO()
    Image.fromarray(np.hstack(views).astype(np.uint8)).save(buffer, "PNG")
    return buffer.getvalue()


def _upright(assembly: Assembly) -> Floats:
    """Axes, as rows, that go with the largest part, whose place is the same in every choice."""
    part = max(assembly.parts, key=lambda part: viewed_mesh(part.mesh).areas.sum())
    axes = (part.pose @ measure(part.mesh).frame).rotation.T
    up = np.array(assembly.up or (0.0, 0.0, 1.0))
    nearest = int(np.abs(axes @ up).argmax())
    return frame_towards(axes[nearest] * np.sign(axes[nearest] @ up), axes[int(nearest == 0)])


def _view(assembly: Assembly, camera: Floats, origins: Floats, width: float) -> Floats:
    depth, normal, color = np.full(origins.shape[:2], np.inf), *np.zeros((2, *origins.shape))
    for number, part in enumerate(assembly.parts):
        seen = camera @ part.pose.rotation
        rays = np.broadcast_to(-seen[2], origins.shape)
        distance, facing = viewed_mesh(part.mesh).hits(part.pose.inverse().apply(origins), rays)
        nearer = distance < depth
        depth[nearer], normal[nearer] = distance[nearer], facing[nearer] @ seen.T
        color[nearer] = part.color or colorsys.hsv_to_rgb((0.58 + 0.382 * number) % 1, 0.55, 0.95)
    return shade(normal, np.where(np.isinf(depth), np.nan, depth / width), color)
