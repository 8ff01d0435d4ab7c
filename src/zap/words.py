"""Small pieces of the sentences that users read."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence


def listing(names: Sequence[str], most: int = 6) -> str:
    """`a, b and c`, with a count in place of a long tail."""
    shown = [*names[: most - 1], f"{len(names) - most + 1} more"] if len(names) > most else names
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def tallied(labels: Iterable[str]) -> list[str]:
    """Each label once, as `3 × label` if it comes more often."""
    return [label if n == 1 else f"{n} × {label}" for label, n in Counter(labels).items()]


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def millimetres(metres: float) -> str:
    return f"{float(f'{metres * 1000:.3g}'):g} mm"


def rounded_up(metres: float) -> float:
    """To two digits, so that a length is the same wherever it is shown or typed."""
    step = 10.0 ** (math.floor(math.log10(metres)) - 1)
    return float(f"{math.ceil(metres / step - 0.01) * step:.2g}")


def dimensions(sides: Iterable[float]) -> str:
    """`80 × 60 × 12.5 mm`, from metres."""
    return " × ".join(f"{float(f'{side * 1000:.4g}'):g}" for side in sides) + " mm"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"
