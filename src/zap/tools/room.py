"""Which parts are in a tool's way. That is pairwise, so it is found once, lazily."""

from functools import cached_property

import numpy as np

from zap.arrays import Floats, Ints
from zap.assembly.plan import Tool
from zap.bitsets import mask_of, members
from zap.geometry.surface import Surface
from zap.geometry.sweep import meetings
from zap.product.solids import Solids
from zap.tools.shapes import Prism, frame_of, room_of


class Room:
    """Of one tool, in one place. `corners` are those of each part's box."""

    def __init__(self, tool: Tool, solids: Solids, corners: Floats) -> None:
        self.tool, self._solids, self._corners = tool, solids, corners
        self._tested = self._blockers = 0

    def blocker(self, parts: int) -> int:
        """One of `parts` that is in the way, or none."""
        if known := self._blockers & parts:
            return known & -known
        for index in members(self._near & parts & ~self._tested):
            self._solids.deadline.check()
            self._tested |= 1 << index
            if self._meets(self._solids[index].surface):
                self._blockers |= 1 << index
                return 1 << index
        return 0

    def blockers(self, parts: int) -> int:
        return sum(self.blocker(1 << index) for index in members(self._near & parts))

    @cached_property
    def _frame(self) -> Floats:
        return frame_of(self.tool)

    @cached_property
    def _near(self) -> int:
        local = (self._corners - self.tool.point) @ self._frame.T
        lows, highs = local.min(axis=1), local.max(axis=1)
        boxes = map(_box, room_of(self.tool.kind, self.tool.size))
        near = np.any([((highs > low) & (lows < high)).all(axis=1) for low, high in boxes], axis=0)
        return mask_of(np.flatnonzero(near).tolist()) & ~self._solids.mask([self.tool.part])

    def _meets(self, surface: Surface) -> bool:
        """Each prism is its section, swept along the axis."""
        prisms = room_of(self.tool.kind, self.tool.size)
        vertices = (surface.vertices - self.tool.point) @ self._frame.T
        for prism in prisms:
            if len(triangles := vertices[_within(vertices, surface, prism)]):
                cap, length = prism.cap(prism.low), prism.high - prism.low
                if next(meetings(cap, triangles, length, self._solids.deadline), None):
                    return True
        start = prisms[0].cap(prisms[0].low)[0].mean(axis=0)
        around = (vertices.min(axis=0) < start).all() and (start < vertices.max(axis=0)).all()
        return bool(around and surface.contains((start @ self._frame + self.tool.point)[None])[0])


def _box(prism: Prism) -> tuple[Floats, Floats]:
    low, high = prism.outline.min(axis=0), prism.outline.max(axis=0)
    return np.array([*low, prism.low]), np.array([*high, prism.high])


def _within(vertices: Floats, surface: Surface, prism: Prism) -> Ints:
    """The faces that are not wholly beyond one side of the prism's box."""
    low, high = _box(prism)
    beyond = np.packbits(np.hstack([vertices < low, vertices > high]), axis=1).ravel()
    a, b, c = beyond[surface.faces.T]
    faces: Ints = surface.faces[a & b & c == 0]
    return faces
