"""Text for the PDF, in any script and never taken for markup."""

from functools import cache
from html import escape
from importlib.resources import files
from itertools import groupby

from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import Paragraph

REGULAR, BOLD = "DejaVuSans", "DejaVuSans-Bold"
INK, SOFT = "#1c242d", "#5b6673"
_HAN, _HANGUL = "STSong-Light", "HYGothic-Medium"  # every reader of PDF brings its own of these


@cache
def load_fonts() -> frozenset[int]:
    """Registers the fonts, and returns the characters of the two that are embedded."""
    folder = files("matplotlib") / "mpl-data/fonts/ttf"
    fonts = [TTFont(name, str(folder / f"{name}.ttf")) for name in (REGULAR, BOLD)]
    for font in (*fonts, UnicodeCIDFont(_HAN), UnicodeCIDFont(_HANGUL)):
        pdfmetrics.registerFont(font)
    return frozenset(fonts[0].face.charToGlyph)


def paragraph(
    text: str, size: float = 11, bold: bool = False, colour: str = INK, centred: bool = False
) -> Paragraph:
    known = load_fonts()

    def font(character: str) -> str:
        if ord(character) in known or ord(character) > 0xFFFF:
            return BOLD if bold else REGULAR
        return _HANGUL if "\uac00" <= character <= "\ud7a3" else _HAN

    runs = groupby((each if each.isprintable() else " " for each in text), font)
    markup = "".join(f'<font name="{name}">{escape("".join(run))}</font>' for name, run in runs)
    style = ParagraphStyle(
        "", fontName=REGULAR, fontSize=size, leading=1.3 * size, textColor=colour, alignment=centred
    )
    return Paragraph(markup, style)
