"""Loose parts: as many of each as `assembly.yaml` counts, and the mates that it pins."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from zap.arrays import as_vector
from zap.assembly.model import Assembly, Part
from zap.assembly.read import limits
from zap.assembly.read.flatten import COPY_MARK
from zap.assembly.read.settings import Pin, Selector
from zap.errors import InputError


@dataclass(frozen=True)
class Kit:
    """The parts' poses say nothing of the product."""

    assembly: Assembly
    pins: tuple[Pin, ...] = ()


def counted_parts(parts: Sequence[Part], counts: Mapping[str, int]) -> list[Part]:
    """The parts, with numbered copies in place of those that have a count."""
    selector = Selector(parts)
    wanted = {name: n for key, n in counts.items() for name in selector.select([key], "counts")}
    limits.PARTS.check(sum(wanted.get(part.name, 1) for part in parts))
    many = {name for name, count in wanted.items() if count > 1}
    copies = [
        replace(part, name=f"{part.name}{COPY_MARK}{number}") if part.name in many else part
        for part in parts
        for number in range(1, wanted.get(part.name, 1) + 1)
    ]
    if len({part.name for part in copies}) < len(copies):
        raise InputError("`counts`: a numbered copy would have the name of another part")
    return copies


def named_pins(parts: Sequence[Part], pins: Sequence[Pin]) -> tuple[Pin, ...]:
    """The pins with a part's name for each pattern, and with `at` in the frame of its mesh."""
    selector, poses = Selector(parts), {part.name: part.pose for part in parts}
    found = []
    for pin in pins:
        to = selector.select([pin.to], "mates")[0]
        at = pin.at and as_vector(poses[to].inverse().apply(np.array(pin.at) / 1000))
        found.append(Pin(selector.select([pin.part], "mates")[0], to, at))
    return tuple(found)
