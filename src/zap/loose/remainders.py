"""The ways to take a hypothesis partly apart, so that the search can rebuild it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, combinations, islice

from zap.bitsets import members
from zap.loose.mates import Mate
from zap.loose.space import SearchSpace, islands


def remainders(space: SearchSpace, places: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """What stays joined to the root without one part and its nuts, or one or two kinds."""
    joints = space.joints(places)
    kinds: Counter[int] = Counter()
    for index, place in enumerate(places[1:], 1):
        kinds[space.places[place].kind] |= 1 << index
    singles = {index: 1 << index for index in range(1, len(places))}
    for a, b, link in joints:
        for bolt, nut in ((a, b), (b, a)):
            if a and link.filled and space.piece(places[nut]).is_nut:
                singles[bolt] |= 1 << nut
    pairs = islice((a | b for a, b in combinations(kinds.values(), 2)), len(places))
    for gone in chain(singles.values(), kinds.values(), pairs):
        kept = islands(len(places), joints, without=gone)[0]
        yield tuple(places[index] for index in members(kept))


def rerooted(space: SearchSpace, places: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """The hypothesis without its root, which may be the misplaced part. A copy becomes the root."""
    root, *rest = (space.places[place] for place in places)
    for copy in islice((place for place in rest if place.kind == root.kind), 1):
        others = [(p.kind, [Mate(p.pose, p.pivot)]) for p in rest if p is not copy]
        seen = [places[0], *(space.number(*other, copy.back)[0] for other in others)]
        kept = islands(len(seen), space.joints(seen))[0]
        yield tuple(seen[index] for index in members(kept))
