"""Benchmark results as Markdown tables."""

import math
from statistics import median

from zap.assembly.plan import LEVELS, Level
from zap.bench.run import Row

_TIERS = {"2–5 parts": (0, 5), "6–10": (6, 10), "11–30": (11, 30), "over 30": (31, math.inf)}

ROW_HEADER = (
    f"| {'Assembly':32} | Parts | {'Outcome':13} | Holds | Turns |  CPU s |   MB | Calls | Remark\n"
    f"|{'-' * 34}|------:|{'-' * 15}|------:|------:|-------:|-----:|------:|---"
)


def row_line(row: Row) -> str:
    return (
        f"| {row.case.name:32} | {row.parts:5} | {row.outcome:13} | {row.holds:5} | {row.turns:5} "
        f"| {row.seconds:6.2f} | {row.megabytes:4.0f} | {row.verifier_calls:5} | {row.remark}"
    )


def rates(rows: list[Row], level: Level) -> str:
    """The share that reaches `level`, by category and number of parts, as in the paper."""
    tiers = {**_TIERS, "up to 30": (0, 30), "All": (0, math.inf)}
    categories = sorted({row.case.category for row in rows} - {"all"})
    lines = [f"| {level.capitalize()} | {' | '.join(tiers)} |", "|---" * (len(tiers) + 1) + "|"]
    for category in [*categories, "all"]:
        chosen = [row for row in rows if category in (row.case.category, "all")]
        groups = ([r for r in chosen if low <= r.parts <= high] for low, high in tiers.values())
        lines.append(f"| {category} | {' | '.join(_rate(group, level) for group in groups)} |")
    return "\n".join(lines)


def costs(rows: list[Row]) -> str:
    seconds = [row.seconds for row in rows]
    return (
        f"CPU time: median {median(seconds):.2f} s, at most {max(seconds):.1f} s. "
        f"Memory: at most {max(row.megabytes for row in rows):.0f} MB. "
        f"Verifier calls: median {median(row.verifier_calls for row in rows):.0f}."
    )


def _rate(rows: list[Row], level: Level) -> str:
    """Conditional plans are counted apart, and are not in the share."""
    reached = [row for row in rows if row.level in LEVELS[LEVELS.index(level) :]]
    conditional = sum(row.conditional for row in reached)
    planned, apart = len(reached) - conditional, f" + {conditional} conditional" * bool(conditional)
    return f"{planned}/{len(rows)} ({planned / len(rows):.0%}){apart}" if rows else "–"
