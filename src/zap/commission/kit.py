"""What to print for a calibration."""

import io

from PIL import Image, ImageDraw, ImageOps

from zap.assembly.pose import IDENTITY, Pose
from zap.commission import board, tools
from zap.robot.planning.kit import Item, stl_of

_PER_METRE = 10_000
_PAGE = (2100, 2790)  # fits both A4 and Letter
_FLAT = Pose(qy=-(0.5**0.5), qw=0.5**0.5)  # the paddle's back on the printer's bed
_NOTE = "Print at actual size. Cut along the grey line, and glue the sheet flat on the paddle."


def calibration_kit() -> list[Item]:
    return [
        Item("board-x1.pdf", ("board",), _page()),
        Item("paddle-x1.stl", ("paddle",), stl_of(tools.paddle(), _FLAT)),
        Item("pointer-x1.stl", ("pointer",), stl_of(tools.pointer(), IDENTITY)),
    ]


def _page() -> bytes:
    sheet = ImageOps.expand(Image.fromarray(board.picture(_PER_METRE)), 2, fill=200)
    page, left = Image.new("L", _PAGE, 255), (_PAGE[0] - sheet.width) // 2
    page.paste(sheet, (left, 400))
    ImageDraw.Draw(page).text((left, 300), _NOTE, fill=0, font_size=40)
    file, undated = io.BytesIO(), {"creationDate": None, "modDate": None}
    # Black and white is stored without loss, where grey would become JPEG.
    page.convert("1").save(file, "PDF", resolution=_PER_METRE * 0.0254, **undated)
    return file.getvalue()
