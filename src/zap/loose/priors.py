"""Priors on a whole assembly's layout. `layout_prior` orders rivals, and removes no doubt."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product

import numpy as np

from zap.arrays import Floats, norm
from zap.loose.ports import Port, moved
from zap.loose.space import Joint, SearchSpace

SYMMETRY, SPREAD, GATHERED = 0.1, 0.05, 0.05  # for each part
DOWNWARDS = 0.05  # for each bolt
HEAD_UNDER = 0.25  # of the score, for each bolt
_MIRRORS = np.array(list(product((1, -1), repeat=3)))[1:]


def layout_prior(space: SearchSpace, places: Sequence[int]) -> float:
    """Identical parts are symmetric and wide-set, empty sockets near, and bolts point down."""
    kinds = np.array([space.places[place].kind for place in places])
    centres = _centres(space, places)
    scale, alike = space.pieces[0].scale, kinds[:, None] == kinds
    images = centres * _MIRRORS[:, None]  # in the root's own planes
    misses = np.where(alike, norm(images[:, :, None] - centres), np.inf).min(axis=2)
    symmetry = np.exp(-misses / (0.0137 * scale)).mean()
    spread = (norm(centres[:, None] - centres) * alike).sum() / alike.sum() / scale
    scatter = _scatter(space, places) / scale
    down = _underside(space, places)[:3, 2]
    downwards = sum(tip[:3, 2] @ down for _, _, tip in _bolts(space, places))
    layout = SYMMETRY * symmetry + SPREAD * spread - GATHERED * scatter
    return float(len(places) * layout + DOWNWARDS * downwards)


def misplaced_heads(space: SearchSpace, places: Sequence[int]) -> float:
    """A bolt that passes right through and has no nut is there to fix the product down.

    This is what the score loses for those whose heads are under it.
    """
    bolts = [bolt for bolt in _bolts(space, places) if not _takes_nut(space, places[bolt[0]])]
    if not bolts:
        return 0.0
    underside, count = _underside(space, places), 0
    for index, shaft, tip in bolts:
        touch, down = space.piece(places[index]).touch, underside[:3, 2]
        neck = (tip[:3, 3] - shaft.depth * tip[:3, 2] - underside[:3, 3]) @ down
        if tip[:3, 2] @ down < -0.99 and neck > -touch:
            links = (
                k
                for other in places
                if other != places[index]
                for k in space.scored(places[index], other).links
            )
            count += sum(link.depth for link in links) < shaft.depth - 2 * touch
    return HEAD_UNDER * count


def _centres(space: SearchSpace, places: Sequence[int]) -> Floats:
    return np.array([moved(space.places[p].pose, space.piece(p).centroid) for p in places])


def _bolts(space: SearchSpace, places: Sequence[int]) -> Iterator[tuple[int, Port, Floats]]:
    """The parts that are a head on one shaft: the index, the shaft, and the frame of its tip."""
    for index, place in enumerate(places):
        ports = [port for port in space.piece(place).prisms if port in space.used]
        for port in ports if len(ports) == 1 else ():
            if port.kind == "shaft" and not port.through and space.piece(place).is_about(port):
                yield index, port, space.places[place].pose @ port.frame


def _takes_nut(space: SearchSpace, place: int) -> bool:
    own = space.places[place].kind
    nuts = (kind for kind, piece in enumerate(space.pieces) if piece.is_nut and kind != own)
    return any(space.couplings[own, kind].plugs for kind in nuts)


def _underside(space: SearchSpace, places: Sequence[int]) -> Floats:
    """The frame of the face on which the assembly would stand: the outermost of the largest."""
    flats = [(f.length * f.width, f, p) for p in places for f in space.piece(p).flats[:4]]
    largest = max((area for area, _, _ in flats), default=0.0)
    frames = [space.places[p].pose @ f.frame for area, f, p in flats if area > 0.93 * largest]
    middle = _centres(space, places).mean(axis=0)
    return max(frames, key=lambda f: (f[:3, 3] - middle) @ f[:3, 2], default=np.zeros((4, 4)))


def _scatter(space: SearchSpace, places: Sequence[int]) -> float:
    """The mean distance between alike empty sockets of different parts.

    They are for some further part, which has to reach them all.
    """
    slack, empty = space.pieces[0].slack, _empty(space, places, space.joints(places))
    gaps = [
        norm(here - there)
        for (i, a, here), (j, b, there) in combinations(empty, 2)
        if i != j and a.is_like(b, slack)
    ]
    return float(np.mean(gaps)) if gaps else 0.0


def _empty(
    space: SearchSpace, places: Sequence[int], joints: list[Joint]
) -> Iterator[tuple[int, Port, Floats]]:
    """The index of the part, the socket, and where its mouth is."""
    for index, number in enumerate(places):
        place = space.places[number]
        frames = [place.back @ joint.link.frame for joint in joints if index in joint[:2]]
        for port in space.piece(number).prisms:
            along = (frame for frame in frames if abs(frame[:3, 2] @ port.frame[:3, 2]) > 0.99)
            if port in space.used and not port.male and not any(map(port.lines_up, along)):
                yield index, port, moved(place.pose, port.frame[:3, 3])
