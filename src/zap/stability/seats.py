"""Where a part that nothing drawn holds would stay all the same: a snug pocket, glue, screws."""

import re
from functools import cache
from typing import NamedTuple

import numpy as np

from zap.arrays import Floats, thinned
from zap.assembly.assumption import Assumption
from zap.assembly.limits import SMALL_KINDS
from zap.bitsets import members
from zap.geometry.rounds import rounds_of
from zap.product.liaisons import LiaisonGraph
from zap.words import millimetres

_OPPOSED = -0.9  # the cosine between two walls of a pocket
_PARALLEL = 0.99
_STICKS = re.compile(r"magnet|glue|adhesive|tape|sticker|vhb|rubber|foot|feet", re.IGNORECASE)


class Seat(NamedTuple):
    part: int
    host: int
    play: float | None  # between two opposite walls, if the host has them
    named: bool  # the part's name says that it sticks
    screw: bool
    holes: int  # of the part, that are in line with the host's
    touch: int  # contact points

    @property
    def evident(self) -> bool:
        return self.play is not None or self.named or self.screw or self.holes > 1

    @property
    def doubt(self) -> tuple[bool, int, float, int]:
        play = np.inf if self.play is None else round(self.play, 4)
        return not self.evident, -self.holes * (self.holes > 1), play, -self.touch


class Seats:
    def __init__(self, graph: LiaisonGraph) -> None:
        self._graph, self._solids = graph, graph.solids
        self._hardware = self._solids.of_kind(*SMALL_KINDS)
        self.of, self.between = cache(self._find), cache(self._measure)

    def joint(self, seat: Seat) -> Assumption:
        names = own, host = self._solids.names[seat.part], self._solids.names[seat.host]
        if seat.screw:
            evidence = f"{own} goes through {host}, and nothing is drawn that it tightens against"
        elif seat.holes > 1:
            evidence = f"{own} and {host} have {seat.holes} holes in line, as if for screws"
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
        """The best in a larger part."""
        solids, graph = self._solids, self._graph
        hosts = members(graph.neighbours[part] & ~self._hardware & ~graph.holding[part])
        small, size = self._hardware >> part & 1, solids[part].diagonal
        seats = (
            self.between(part, host) for host in hosts if small or solids[host].diagonal > size
        )
        return min(seats, key=lambda seat: seat.doubt, default=None)

    def _measure(self, part: int, host: int) -> Seat:
        named = bool(_STICKS.search(self._solids.names[part]))
        holes = 0 if self._hardware >> part & 1 else self._holes_in_line(part, host)
        touch = len(self._graph.points(1 << part, 1 << host))
        screw = self._solids.assembly.parts[part].kind == "screw"
        return Seat(part, host, self._play(part, host), named, screw, holes, touch)

    def _holes_in_line(self, part: int, host: int) -> int:
        """Those that meet end to end."""
        own, other = (self._mouths(index) for index in (part, host))
        reach = 4 * self._solids.gap(part, host)
        apart = np.linalg.norm(own[:, None, :3] - other[:, :3], axis=2)
        meet = (apart < reach) & (np.abs(own[:, 3:] @ other[:, 3:].T) > _PARALLEL)
        return len(np.unique(np.round(own[meet.any(axis=1), :3] / (2 * reach)), axis=0))

    def _mouths(self, index: int) -> Floats:
        """Each end of each hole, with its axis."""
        part = self._solids.assembly.parts[index]
        holes = [each.moved(part.pose) for each in rounds_of(part.mesh) if each.hole]
        return np.reshape([(*end, *h.axis) for h in holes for end in (h.start, h.end)], (-1, 6))

    def _play(self, part: int, host: int) -> float | None:
        points = self._graph.points(1 << part, 1 << host)
        points = points[thinned(np.arange(len(points)), 200)]
        plays = np.add.outer(points.gaps, points.gaps)[points.normals @ points.normals.T < _OPPOSED]
        return max(float(plays.min()), 0.0) if len(plays) else None
