"""The assembler's half of the page: the manual."""

from collections.abc import Iterable, Iterator

from zap.report.gallery import Gallery
from zap.report.instructions import Entry, Instructions, Proviso, Sheet
from zap.report.markup import Content, Html, section, tag


def manual(
    instructions: Instructions, gallery: Gallery, films: list[list[int]], places: list[int]
) -> Iterator[Content]:
    """`films` has the shots of each sheet, and `places` the shot of each proviso."""
    yield from (tag("p.soft", fact) for fact in instructions.facts)
    yield tag("div.cover", gallery.figure(instructions.cover, "The finished product"))
    yield section("parts", "Parts", _entries(instructions.parts, gallery))
    yield section("tools", "Tools", _entries(instructions.tools, gallery))
    provisos = zip(instructions.provisos, places, strict=True)
    yield section("confirm", "Confirm before you start", (_proviso(*p, gallery) for p in provisos))
    removal = _entries(instructions.removal, gallery)
    yield section("removal", "First take these off, in this order", removal)
    for sheet, film in zip(instructions.sheets, films, strict=True):
        yield _sheet(sheet, film, gallery)


def _entries(entries: Iterable[Entry], gallery: Gallery) -> Content:
    cells = [
        tag(
            "li",
            gallery.figure(entry.picture, entry.label),
            tag("b", entry.amount),
            tag("bdi", entry.label),
            tag("small", entry.detail),
        )
        for entry in entries
    ]
    return tag("ul.entries", cells) if cells else None


def _proviso(proviso: Proviso, shot: int, gallery: Gallery) -> Html:
    group, text, picture = proviso
    return tag(
        "div.proviso",
        tag("button.link", tag("b", proviso.box), " ", text, data_shot=shot),
        gallery.figure(picture, f"The place of assumption {group.number}") if picture else None,
    )


def _sheet(sheet: Sheet, film: list[int], gallery: Gallery) -> Html:
    page = sheet.page
    title = tag(
        "button.link", tag("span.number", f"Step {page.number}:"), " ", tag("bdi", page.title)
    )
    return tag(
        f"article.card.sheet.{page.kind}",
        tag("h3", title),
        tag("div.words", (tag(f"p.{line.kind}", line.text) for line in sheet.lines)),
        _entries(sheet.entries, gallery),
        tag("div.pictures", (gallery.figure(p, p.caption or page.title) for p in sheet.pictures)),
        data_film=",".join(map(str, film)),
    )
