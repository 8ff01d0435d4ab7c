"""The manual on A4."""

import io
from collections.abc import Iterator, Sequence
from typing import Any

from PIL import Image
from reportlab.lib.pagesizes import A4
from reportlab.lib.units import mm
from reportlab.platypus import (
    BaseDocTemplate,
    CondPageBreak,
    Flowable,
    Frame,
    KeepInFrame,
    PageBreak,
    PageTemplate,
    Spacer,
    Table,
)

from zap.assembly.plan import Plan
from zap.export.figure import Figure
from zap.export.lettering import REGULAR, SOFT, load_fonts, paragraph
from zap.export.raster import draw
from zap.report.instructions import LEGEND, Author, Entry, Instructions, Proviso, Sheet
from zap.report.scene import COLOURS, Picture
from zap.report.wording import Line

_MARGIN = 14 * mm
_WIDTH, _HEIGHT = A4[0] - 2 * _MARGIN, A4[1] - 2 * _MARGIN
_BARS = {"hold": COLOURS["held"], "note": SOFT, "caution": COLOURS["wrong"]}
_TOP = ("VALIGN", (0, 0), (-1, -1), "TOP")
_CENTRE = ("ALIGN", (0, 0), (-1, -1), "CENTER")


def to_pdf(plan: Plan) -> bytes:
    load_fonts()
    manual, file = Author(plan).instructions(), io.BytesIO()
    document = BaseDocTemplate(file, pagesize=A4, title=manual.title, author="", invariant=True)
    frame = Frame(_MARGIN, _MARGIN, _WIDTH, _HEIGHT, 0, 0, 0, 0)
    document.addPageTemplates(PageTemplate(frames=frame, onPage=_footer))
    document.build(list(_Layout(plan).story(manual)))
    return file.getvalue()


class _Layout:
    def __init__(self, plan: Plan) -> None:
        self._assembly = plan.assembly
        self._thumbnails: dict[tuple[int, int], Image.Image] = {}

    def story(self, manual: Instructions) -> Iterator[Flowable]:
        yield paragraph(manual.title, 26, bold=True)
        yield from (paragraph(fact, 12, colour=SOFT) for fact in manual.facts)
        yield self._figure(manual.cover, (110 if manual.provisos else 130) * mm)
        for title, entries in (("Parts", manual.parts), ("Tools", manual.tools)):
            if entries:
                yield from (*_heading(title), self._grid(entries, 5, 28 * mm))
        if manual.provisos:
            yield from _heading("Confirm before you start")
            yield from map(self._proviso, manual.provisos)
        if manual.removal:
            yield from _heading("First take these off, in this order")
            yield self._grid(manual.removal, 2, 80 * mm)
        for sheet in manual.sheets:
            yield PageBreak()
            yield KeepInFrame(_WIDTH, _HEIGHT, list(self._sheet(sheet, len(manual.sheets))))

    def _sheet(self, sheet: Sheet, total: int) -> Iterator[Flowable]:
        page = sheet.page
        number = [paragraph(str(page.number), 26, True), paragraph(f"of {total}", 8, colour=SOFT)]
        middle = ("VALIGN", (0, 0), (-1, -1), "MIDDLE")
        title = [number, paragraph(page.title, 17, bold=True)]
        yield Table([title], [24 * mm, _WIDTH - 24 * mm], style=[middle])
        if sheet.entries:
            yield self._grid(sheet.entries, 6, 22 * mm)
        yield from map(_line, sheet.lines)
        yield Spacer(0, 2 * mm)
        first, *rest = sheet.pictures
        if page.kind == "operation":
            yield self._figure(first, 164 * mm)
            cell = _WIDTH / max(len(rest), 2)
            yield Table([[self._figure(each, cell - 5 * mm, True) for each in rest]], cell)
        else:
            width = 140 * mm if rest else _WIDTH
            yield from (self._figure(each, width) for each in sheet.pictures)

    def _grid(self, entries: Sequence[Entry], columns: int, width: float) -> Table:
        cells = [list(self._entry(entry, width)) for entry in entries]
        columns = min(columns, len(cells))
        rows = [cells[start : start + columns] for start in range(0, len(cells), columns)]
        rows[-1] += [[]] * (columns - len(rows[-1]))
        cell = min(_WIDTH / columns, 1.5 * width)
        return Table(rows, cell, style=[_TOP, _CENTRE], hAlign="LEFT")

    def _entry(self, entry: Entry, width: float) -> Iterator[Flowable]:
        yield Figure(entry.picture, width, self._thumbnail)
        yield paragraph(entry.amount, 11, bold=True, centred=True)
        yield paragraph(_cut(entry.label, 120), 8.5, centred=True)
        yield paragraph(_cut(entry.detail, 120), 7.5, colour=SOFT, centred=True)

    def _proviso(self, proviso: Proviso) -> Table:
        picture, box = proviso.picture, paragraph(proviso.box, bold=True)
        figure = self._figure(picture, 40 * mm, framed=True) if picture else ""
        cells = [box, paragraph(_cut(proviso.text, 2000), 10), figure]
        return Table([cells], [19 * mm, _WIDTH - 64 * mm, 45 * mm], style=[_TOP])

    def _figure(self, picture: Picture, width: float, framed: bool = False) -> Figure:
        return Figure(picture, width, lambda it, pixels: draw(it, self._assembly, pixels), framed)

    def _thumbnail(self, picture: Picture, pixels: int) -> Image.Image:
        key = id(picture), pixels
        if key not in self._thumbnails:
            self._thumbnails[key] = draw(picture, self._assembly, pixels)
        return self._thumbnails[key]


def _heading(title: str) -> list[Flowable]:
    return [Spacer(0, 3 * mm), CondPageBreak(50 * mm), paragraph(title, 16, bold=True)]


def _line(line: Line) -> Table:
    bar = [("LINEBEFORE", (0, 0), (0, 0), 3, _BARS[line.kind])] if line.kind in _BARS else []
    text = f"⚠ {line.text}" if line.kind == "caution" else line.text
    return Table([[paragraph(text, bold=line.kind == "caution")]], _WIDTH, style=bar)


def _cut(text: str, most: int) -> str:
    """A row of a table has to fit on one page."""
    return text if len(text) <= most else f"{text[: most - 1]}…"


def _footer(canvas: Any, document: Any) -> None:
    canvas.setFont(REGULAR, 8)
    for index, (look, words) in enumerate(LEGEND.items()):
        left = _MARGIN + 26 * mm * index
        canvas.setFillColor(COLOURS[look])
        canvas.circle(left + 4, 9 * mm + 3, 3.5, stroke=0, fill=1)
        canvas.setFillColor(SOFT)
        canvas.drawString(left + 11, 9 * mm, words)
    canvas.drawRightString(_MARGIN + _WIDTH, 9 * mm, f"Page {document.page}")
