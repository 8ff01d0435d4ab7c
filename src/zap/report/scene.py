"""What a picture shows, apart from how it is drawn. The page and the PDF both draw these."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from zap.arrays import Floats
from zap.assembly.model import Assembly, Mesh
from zap.assembly.plan import Tool
from zap.assembly.pose import IDENTITY, Pose
from zap.tools.shapes import mesh_of, pose_of

Look = Literal["plain", "new", "held", "clamped", "wrong", "other", "tool", "table"]

# No part is drawn in its own colour, which could be taken for one of these.
COLOURS: dict[Look, str] = {
    "plain": "#e6e9ed",
    "new": "#ffa336",
    "held": "#6eb0ff",
    "clamped": "#7fd0a0",
    "wrong": "#f2564d",
    "other": "#b18cf2",
    "tool": "#6f7b8a",
    "table": "#f5ecd9",
}
MARK = "#b3261e"  # of arrows and rings
WIDTH, HEIGHT = 400, 300  # of every picture, in the units of its marks: x right, y down

Point = tuple[float, float]


class Prop(NamedTuple):
    """A shape that is no part in its place: a tool, the gripper, the table."""

    mesh: Mesh
    matrix: Floats
    look: Look
    ghost: bool = False


@dataclass(frozen=True)
class Scene:
    """Parts with no look are left out. Ghosts are seen through."""

    looks: Mapping[str, Look]
    ghosts: frozenset[str] = frozenset()
    moved: Mapping[str, Pose] = field(default_factory=dict)  # away from their assembled places
    props: tuple[Prop, ...] = ()

    def shapes(self, assembly: Assembly) -> Iterator[Prop]:
        """Everything in it, the parts first."""
        for part in assembly.parts:
            if look := self.looks.get(part.name):
                matrix = self.moved.get(part.name, IDENTITY).matrix @ part.pose.matrix
                yield Prop(part.mesh, matrix, look, part.name in self.ghosts)
        yield from self.props


class Camera(NamedTuple):
    """It has no perspective."""

    axes: Floats  # rows: right, up, and towards the viewer
    centre: Floats
    height: float  # of what the picture shows

    def project(self, points: Floats) -> list[Point]:
        flat = (points - self.centre) @ self.axes[:2].T * (HEIGHT / self.height)
        placed = (flat * (1, -1) + (WIDTH / 2, HEIGHT / 2)).round(1)
        return [(x, y) for x, y in placed.tolist()]


class Ring(NamedTuple):
    """Draws the eye to something small."""

    centre: Point
    radius: float


class Tag(NamedTuple):
    """An item's letter, with a line to it."""

    text: str
    at: Point
    to: Point


@dataclass(frozen=True)
class Picture:
    scene: Scene
    camera: Camera
    caption: str = ""
    arrows: tuple[list[Point], ...] = ()
    rings: tuple[Ring, ...] = ()
    tags: tuple[Tag, ...] = ()


def looks_of(*entries: tuple[Look, Iterable[str]]) -> dict[str, Look]:
    """Later entries win."""
    return {name: look for look, names in entries for name in names}


def tool_props(tool: Tool | None) -> tuple[Prop, ...]:
    if not tool:
        return ()
    mesh, back = _tool_shape(tool.kind, tool.size)
    return (Prop(mesh, pose_of(tool).matrix @ back, "tool"),)


@cache
def _tool_shape(kind: str, size: float) -> tuple[Mesh, Floats]:
    """One mesh for all its uses, and what takes that to the tool's own frame."""
    tool = Tool(kind, size, (0.0, 0.0, 0.0), (0.0, 0.0, 1.0))
    return mesh_of(tool), pose_of(tool).inverse().matrix


def framing(points: Floats, axes: Floats, margin: float = 1.16) -> Camera:
    seen = points @ axes.T
    low, high = seen.min(axis=0), seen.max(axis=0)
    height = max(high[1] - low[1], (high[0] - low[0]) * HEIGHT / WIDTH, 1e-9)
    return Camera(axes, (low + high) / 2 @ axes, margin * float(height))


def around(point: Floats, radius: float, axes: Floats) -> Camera:
    return Camera(axes, np.asarray(point), 2 * radius)
