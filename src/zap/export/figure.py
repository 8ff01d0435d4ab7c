"""One of the manual's pictures on a PDF page: its scene as an image, and its marks as lines."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.platypus import Flowable

from zap.arrays import norm, unit
from zap.export.lettering import BOLD, INK, REGULAR, SOFT
from zap.report.scene import HEIGHT, MARK, WIDTH, Picture, Point

_DOTS = 2.3  # pixels for each point of the page


class Figure(Flowable):  # type: ignore[misc]
    def __init__(
        self,
        picture: Picture,
        width: float,
        paint: Callable[[Picture, int], Image.Image],
        framed: bool = False,
    ) -> None:
        super().__init__()
        self.width, self.height, self.hAlign = width, width * HEIGHT / WIDTH, "CENTER"
        self._picture, self._paint, self._framed = picture, paint, framed

    def draw(self) -> None:
        canvas, picture = self.canv, self._picture
        image = self._paint(picture, 4 * round(max(_DOTS * self.width, 240) / 4))
        canvas.drawImage(ImageReader(image), 0, 0, self.width, self.height)
        canvas.saveState()
        canvas.transform(self.width / WIDTH, 0, 0, -self.width / WIDTH, 0, self.height)
        _marks(canvas, picture, max(1.0, 300 / self.width) if self.width > 100 else 2.5)
        canvas.restoreState()
        if self._framed:
            canvas.setStrokeColor("#c5ccd4")
            canvas.rect(0, 0, self.width, self.height)
        if picture.caption:
            length = canvas.stringWidth(picture.caption, REGULAR, 9)
            canvas.setFillColor("white")
            canvas.rect(1, self.height - 15, length + 8, 14, stroke=0, fill=1)
            canvas.setFillColor(SOFT)
            canvas.setFont(REGULAR, 9)
            canvas.drawString(5, self.height - 11, picture.caption)


def _marks(canvas: Any, picture: Picture, scale: float) -> None:
    """`scale` keeps them legible in a small picture."""
    canvas.setLineJoin(1)
    for (x, y), radius in picture.rings:
        canvas.setStrokeColor(MARK)
        canvas.setLineWidth(0.9 * scale)
        canvas.circle(x, y, radius)
    for colour, width in (("white", 3.2), (MARK, 1.5)):
        canvas.setStrokeColor(colour)
        canvas.setFillColor(colour)
        for points in picture.arrows:
            _arrow(canvas, points, width * scale, 8 * scale)
    for text, (x, y), to in picture.tags:
        canvas.setStrokeColor(INK)
        canvas.setFillColor("white")
        canvas.setLineWidth(0.6 * scale)
        canvas.line(x, y, *to)
        canvas.circle(x, y, 7 * scale, fill=1)
        canvas.saveState()
        canvas.transform(scale, 0, 0, -scale, x, y)
        canvas.setFillColor(INK)
        canvas.setFont(BOLD, 8)
        canvas.drawCentredString(0, -2.9, text)
        canvas.restoreState()


def _arrow(canvas: Any, points: list[Point], width: float, head: float) -> None:
    line = np.array(points)
    tip, far = line[-1], norm(line - line[-1])
    head = min(head, 0.6 * far.max())
    shaft = line[: np.flatnonzero(far >= head)[-1] + 1]
    ahead = unit(tip - shaft[-1])
    neck, wing = tip - head * ahead, 0.38 * head * ahead[::-1] * (1, -1)
    for corners, closed in (([*shaft, neck], False), ([tip, neck + wing, neck - wing], True)):
        path = canvas.beginPath()
        path.moveTo(*corners[0])
        for corner in corners[1:]:
            path.lineTo(*corner)
        if closed:
            path.close()
        canvas.setLineWidth(width / 2 if closed else width)
        canvas.drawPath(path, fill=closed)
