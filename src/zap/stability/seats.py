"""Where a part that nothing drawn holds would stay all the same: a snug pocket, a magnet, glue."""

import re
from functools import cache
from typing import NamedTuple

import numpy as np

from zap.arrays import thinned
from zap.assembly.assumption import Assumption
from zap.assembly.limits import SMALL_KINDS
from zap.bitsets import members
from zap.product.liaisons import LiaisonGraph
from zap.words import millimetres

_OPPOSED = -0.9  # the cosine between two walls of a pocket
_STICKS = re.compile(r"magnet|glue|adhesive|tape|sticker|vhb|rubber|foot|feet", re.IGNORECASE)


class Seat(NamedTuple):
    host: int
    play: float | None  # between two opposite walls, if the host has them
    named: bool  # the part's name says that it sticks

    @property
    def evident(self) -> bool:
        return self.play is not None or self.named


class Seats:
    def __init__(self, graph: LiaisonGraph) -> None:
        self._graph, self._solids = graph, graph.solids
        self._hardware = self._solids.of_kind(*SMALL_KINDS)
        self.of = cache(self._find)

    def joint(self, part: int, seat: Seat) -> Assumption:
        names = own, host = self._solids.names[part], self._solids.names[seat.host]
        if self._solids.assembly.parts[part].kind == "screw":
            evidence = f"{own} goes through {host} into no thread that is drawn"
        elif seat.play is not None:
            evidence = f"{own} sits in {host} with {millimetres(round(seat.play, 5))} of play"
        elif seat.named:
            evidence = f"{own} lies on {host}, and by its name it sticks"
        else:
            evidence = f"{own} only lies on {host}, as if glued"
        reason = f"{evidence}. It would fall, so it is taken to stay there once it is in."
        by_name = seat.named and seat.play is None
        return Assumption("joint", names, reason, by="name" if by_name else "geometry")

    def _find(self, part: int) -> Seat | None:
        """In or on a larger part: the snuggest, or else the one that it touches most."""
        solids, graph = self._solids, self._graph
        named = bool(_STICKS.search(solids.names[part]))
        ranked = []
        for host in members(graph.neighbours[part] & ~self._hardware & ~graph.holding[part]):
            if self._hardware >> part & 1 or solids[host].diagonal > solids[part].diagonal:
                play, touch = self._play(part, host), len(graph.points(1 << part, 1 << host))
                rank = play is None, round(play or 0.0, 4), -touch
                ranked.append((rank, Seat(host, play, named)))
        return min(ranked, key=lambda each: each[0])[1] if ranked else None

    def _play(self, part: int, host: int) -> float | None:
        points = self._graph.points(1 << part, 1 << host)
        points = points[thinned(np.arange(len(points)), 200)]
        plays = np.add.outer(points.gaps, points.gaps)[points.normals @ points.normals.T < _OPPOSED]
        return max(float(plays.min()), 0.0) if len(plays) else None
