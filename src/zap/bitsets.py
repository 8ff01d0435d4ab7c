"""Sets of parts as bit masks: bit i stands for the assembly's part i."""

from collections.abc import Iterable, Iterator, Sequence


def mask_of(indices: Iterable[int]) -> int:
    return sum(1 << index for index in set(indices))


def members(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def around(mask: int, neighbours: Sequence[int]) -> int:
    """Everything next to a member."""
    near = 0
    for index in members(mask):
        near |= neighbours[index]
    return near


def component(start: int, within: int, neighbours: Sequence[int]) -> int:
    """All of `within` that a chain of neighbours links to `start`."""
    found = frontier = start
    while frontier:
        frontier = around(frontier, neighbours) & within & ~found
        found |= frontier
    return found


def components(within: int, neighbours: Sequence[int]) -> list[int]:
    found = []
    while within:
        found.append(component(within & -within, within, neighbours))
        within &= ~found[-1]
    return found


def connected(mask: int, neighbours: Sequence[int]) -> bool:
    return component(mask & -mask, mask, neighbours) == mask


def singles(parts: int) -> list[int]:
    return [1 << index for index in members(parts)]
