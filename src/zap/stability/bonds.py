"""Which parts of the work move as one body: by a thread, a press fit, a joint or a clamp."""

from functools import cache, lru_cache

import numpy as np

from zap.arrays import Floats, frame
from zap.bitsets import component, components, mask_of, members
from zap.product.liaisons import LiaisonGraph
from zap.product.solids import Link

Joints = frozenset[Link]  # pairs that are assumed to hold, beyond those of the graph

_AXIAL = 0.5  # the least cosine between a screw's axis and a face that bears its pull
_STATIONS, _SPOKES = 12, 16
_SURROUNDS = 0.56  # of the spokes from a screw's axis: so many meet a part that it goes through


class Bonds:
    def __init__(self, graph: LiaisonGraph) -> None:
        self.graph, solids = graph, graph.solids
        screws, nuts = solids.of_kind("screw"), solids.of_kind("nut")
        self.stacks: dict[int, Stack] = {}  # by the screw, or whatever else has a nut on it
        for link, liaison in graph.liaisons.items():
            for fit in (fit for fit in liaison.fits if fit.kind != "sliding"):
                shaft, anchor = link if fit.shaft_part.name == solids.names[link[0]] else link[::-1]
                if screws >> shaft & 1 or (nuts >> anchor & 1 and fit.kind == "thread"):
                    stack = Stack(graph, shaft, fit.hole.start, fit.hole.axis)
                    self.stacks.setdefault(shaft, stack).anchors |= 1 << anchor
        self.bodies = lru_cache(maxsize=1 << 14)(self._bodies)

    def clamps(self, work: int) -> list[int]:
        """Each tightened screw, with all that it clamps."""
        return [
            stack.clamped(work & stack.region)
            for screw, stack in self.stacks.items()
            if work >> screw & 1 and work & stack.anchors
        ]

    def threaded(self, moving: int, still: int) -> bool:
        """Whether a screw on one side is screwed into the other."""
        return any(
            own >> screw & 1 and stack.anchors & other
            for screw, stack in self.stacks.items()
            for own, other in ((moving, still), (still, moving))
        )

    def attached(self, parts: int, work: int, joints: Joints = frozenset()) -> int:
        """`parts`, and all of the work that is one body with any of them."""
        return parts | sum(body for body in self.bodies(work, joints) if body & parts)

    def _bodies(self, work: int, joints: Joints) -> tuple[int, ...]:
        holding = list(self.graph.holding)
        pairs = (pair for i, j in joints if (pair := 1 << i | 1 << j) & work == pair)
        for bonded in (*self.clamps(work), *pairs):
            for part in members(bonded):
                holding[part] |= bonded
        return tuple(components(work, holding))


class Stack:
    """The parts round one screw."""

    def __init__(self, graph: LiaisonGraph, screw: int, point: Floats, axis: Floats) -> None:
        self._graph, self.screw, self._point, self.axis = graph, screw, point, axis
        self.anchors = 0  # what it is screwed into
        self.clamped, self._pressed = cache(self._clamped), cache(self._find_pressed)
        self._found: tuple[int, int] | None = None

    @property
    def region(self) -> int:
        """All that may bear on what it clamps."""
        return self._extent()[1]

    def _extent(self) -> tuple[int, int]:
        """The parts that it goes through, and those with all that they touch."""
        if self._found is None:
            passed, region, waiting = 0, 1 << self.screw, [self.screw]
            while waiting:
                fresh = self._graph.neighbours[waiting.pop()] & ~region
                through = [part for part in members(fresh) if self._passes_through(part)]
                passed, region = passed | mask_of(through), region | fresh
                waiting += through
            self._found = passed, region
        return self._found

    def _clamped(self, work: int) -> int:
        """The parts in an unbroken stack round the screw, with the two that it ends on."""
        own = 1 << self.screw
        ends = component(own, work, self._graph.holding)
        starts = (self._graph.neighbours[self.screw] | own) & ends
        down = self._stacked(starts, ends, work, 1)
        up = self._stacked(starts | down & ends, ends, work, -1)
        down |= self._stacked(up & ends, ends, work, 1)
        return down & up | (down | up | starts) & ends

    def _stacked(self, starts: int, ends: int, work: int, sign: int) -> int:
        """What `starts` press on one way along the axis, through the parts round the screw."""
        passed, found, waiting = self._extent()[0], 0, list(members(starts))
        while waiting:
            fresh = self._pressed(waiting.pop(), sign) & work & (passed | ends) & ~found
            found |= fresh
            waiting += members(fresh & passed)
        return found

    def _find_pressed(self, part: int, sign: int) -> int:
        pressed = 0
        for _, other, liaison in self._graph.between(1 << part, self.region):
            pushes = liaison.contact.points.normals @ self.axis * (sign if other < part else -sign)
            pressed |= bool((pushes > _AXIAL).any()) << other
        return pressed

    def _passes_through(self, part: int) -> bool:
        solids, axis = self._graph.solids, self.axis
        box = solids[part].box
        own, theirs = solids.span(1 << self.screw, axis), box.corners @ axis
        low, high = max(own[0], theirs.min()), min(own[1], theirs.max())
        heights = low + (high - low) * (np.arange(_STATIONS) + 0.5) / _STATIONS
        centres = self._point + np.outer(heights - self._point @ axis, axis)
        if high - low < solids.tolerance or box.distance(centres).min() > solids.tolerance:
            return False
        angles = 2 * np.pi * (np.arange(_SPOKES) + 0.3) / _SPOKES
        spokes = np.stack([np.cos(angles), np.sin(angles)], axis=1) @ frame(axis)[:2]
        rays = np.repeat(centres, _SPOKES, axis=0), np.tile(spokes, (_STATIONS, 1))
        surface = solids[part].surface
        met = np.isfinite(surface.cast(*rays)) & ~surface.leaves(*rays)
        return bool(met.reshape(-1, _SPOKES).mean(axis=1).max() > _SURROUNDS)
