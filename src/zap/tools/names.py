"""A tool in words."""

from bisect import bisect

from zap.assembly.plan import Tool
from zap.words import millimetres

_TORX = {
    6: 1.7,
    8: 2.31,
    10: 2.74,
    15: 3.27,
    20: 3.86,
    25: 4.43,
    30: 5.52,
    40: 6.65,
    45: 7.82,
    50: 8.83,
}
_PHILLIPS = (2.1, 3.2, 5.2)  # mm of thread, from which the next number is needed


def name_of(tool: Tool) -> str:
    """As in a list of tools: "2.5 mm hex key"."""
    kind, size, mm = tool.kind, millimetres(tool.size), 1000 * tool.size
    if kind.endswith("torx driver"):
        return f"T{min(_TORX, key=lambda number: abs(_TORX[number] - mm))} {kind}"
    if kind.endswith("cross driver"):
        return f"PH{bisect(_PHILLIPS, mm)} {kind}"
    if kind.removeprefix("long ").removeprefix("offset ") in ("driver", "soldering tip"):
        return f"{kind} for a {size} thread"
    if kind == "press":
        return f"press with a {size} punch"
    if kind == "press sleeve":
        return f"press with a sleeve over {size}"
    return f"{size} {kind}"
