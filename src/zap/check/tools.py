"""Whether each step's tool has room, by FCL."""

import math
from collections.abc import Iterator

import numpy as np

from zap.assembly.plan import Join, Tool
from zap.check.body import Body, box_gap
from zap.check.piece import Piece
from zap.check.result import Fault
from zap.check.scene import Scene
from zap.check.surface import Surface
from zap.tools.names import name_of
from zap.tools.shapes import DESIGNS, joined, pose_of, room_of


class Tools:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._surfaces: dict[tuple[str, float], list[Surface]] = {}
        assumed = (each.parts for each in scene.plan.assumptions if each.kind == "tool")
        self._excused = set[str]().union(*assumed)

    def faults(self, join: Join) -> Iterator[Fault]:
        if not (tool := join.step.tool):
            return
        name, work = tool.part or join.step.part, join.moving | join.still
        if reason := self._malformed(tool, name, work):
            yield Fault("tool", f"the tool {reason}", (join.step.part,))
        elif name not in self._excused:
            bodies = [Body(surface, pose_of(tool)) for surface in self._shapes(tool)]
            for piece in self._scene.group(work - {name}):
                if any(_meet(body, piece) for body in bodies):
                    reason = f"the {name_of(tool)} at {name!r} runs into {piece.name!r}"
                    yield Fault("tool", reason, (name, piece.name), point=tool.point)

    def _malformed(self, tool: Tool, name: str, work: frozenset[str]) -> str | None:
        if tool.kind not in DESIGNS:
            return f"is of no known kind: {tool.kind!r}"
        aimed = abs(math.hypot(*tool.axis) - 1) < 1e-3
        if not (aimed and 0 < tool.size < math.inf):
            return "needs a size, and a unit vector as its axis"
        if tool.handle and np.linalg.norm(np.cross(tool.axis, tool.handle)) < 0.5:
            return "has a handle that is not across its axis"
        if name not in work:
            return f"works on {name!r}, which is no part of this work"
        piece = self._scene.pieces[name]
        if piece.nearest(np.array([tool.point])).distance[0] > math.dist(piece.low, piece.high):
            return f"is not at {name!r}"
        return None

    def _shapes(self, tool: Tool) -> list[Surface]:
        if (key := (tool.kind, tool.size)) not in self._surfaces:
            prisms = room_of(*key, self._scene.tolerance)
            self._surfaces[key] = [Surface(joined((prism,))) for prism in prisms]
        return self._surfaces[key]


def _meet(tool: Body, piece: Piece) -> bool:
    if box_gap(tool, piece) > 0:
        return False
    nested = piece.contains(tool.vertices[:1])[0] or tool.contains(piece.vertices[:1])[0]
    return bool(nested) or tool.crosses(piece)
