"""Crops of parts, and the marked-up picture that goes with an error."""

import io
import textwrap
from collections.abc import Mapping, Sequence

import numpy as np
from PIL import Image as Picture
from PIL import ImageDraw, ImageFont

from zap.arrays import Floats
from zap.cell.camera import Frame, Image
from zap.perception.results import PerceptionError, Problem, Sighting

_GOOD, _BAD = (60, 220, 90), (255, 70, 70)
_WIDTH, _LINE = 1280, 26


def crop(frame: Frame, points: Floats) -> Image:
    """A square piece of the colour image round the points, cut short at the image's edge."""
    low, high = _bounds(frame, points)
    half = max(0.6 * (high - low).max(), 16)
    size = frame.color.shape[1::-1]
    left, top = np.clip((low + high) / 2 - half, 0, np.subtract(size, 1)).astype(int)
    right, bottom = np.clip((low + high) / 2 + half, 1, size).astype(int)
    return frame.color[top:bottom, left:right].copy()


def failure(
    problems: Sequence[Problem],
    frames: Sequence[Frame],
    marks: Mapping[Problem | Sighting, Floats] | None = None,
    area: Floats | None = None,
) -> PerceptionError:
    """The error for these problems. `marks` gives the points to box; `area` is an outline."""
    marks = marks or {}
    labels = {problem: f"{number}. {problem.kind}" for number, problem in enumerate(problems, 1)}
    lines = [
        line
        for number, problem in enumerate(problems, 1)
        for line in textwrap.wrap(f"{number}. {problem.message}", 120, subsequent_indent="    ")
    ]
    font, small = ImageFont.load_default(20), ImageFont.load_default(13)
    panels = []
    for frame in frames:
        panel = Picture.fromarray(frame.color)
        pen = ImageDraw.Draw(panel)
        pen.text((10, 8), frame.camera.name, "white", font, stroke_width=2, stroke_fill="black")
        if area is not None:
            pen.polygon(frame.camera.project(area)[:, :2].ravel().tolist(), outline="yellow")
        for subject, points in marks.items():
            low, high = _bounds(frame, points)
            found = isinstance(subject, Sighting)
            label = subject.name if isinstance(subject, Sighting) else labels[subject]
            color = _GOOD if found else _BAD
            pen.rectangle((*(low - 6), *(high + 6)), outline=color, width=1 if found else 3)
            pen.text(
                tuple(low - 8),
                label,
                color,
                small if found else font,
                "lb",
                stroke_width=2,
                stroke_fill="black",
            )
        panels.append(panel)
    tops = np.cumsum([_LINE * (len(lines) + 1)] + [panel.height for panel in panels]).tolist()
    page = Picture.new(
        "RGB", (max([_WIDTH] + [panel.width for panel in panels]), tops[-1]), "white"
    )
    for index, line in enumerate(lines):
        ImageDraw.Draw(page).text((10, _LINE * index + 12), line, "black", font)
    for panel, top in zip(panels, tops, strict=False):
        page.paste(panel, (0, top))
    file = io.BytesIO()
    page.save(file, "PNG", compress_level=1)
    found_parts = tuple(subject for subject in marks if isinstance(subject, Sighting))
    return PerceptionError(tuple(problems), file.getvalue(), found_parts)


def _bounds(frame: Frame, points: Floats) -> tuple[Floats, Floats]:
    pixels = frame.camera.project(points)[:, :2]
    return pixels.min(axis=0), pixels.max(axis=0)
