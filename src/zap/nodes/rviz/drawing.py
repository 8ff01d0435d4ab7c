"""A page of a plan, and the cell round it, as markers."""

import json
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

import numpy as np
from visualization_msgs.msg import Marker

from zap.arrays import Floats, Vector, frame
from zap.assembly.model import Assembly, Mesh
from zap.assembly.plan import Tool
from zap.assembly.pose import IDENTITY, Pose
from zap.cell.model import Cell
from zap.nodes.common.frames import WORLD
from zap.nodes.convert import pose_from_msg
from zap.nodes.rviz.markers import WHITE, MeshFiles, Pen
from zap.nodes.rviz.pages import Page
from zap.tools.shapes import mesh_of, pose_of
from zap_interfaces import msg

ASSEMBLY, FIXTURE = "assembly", "fixture"  # frames

GREEN, RED, ORANGE, YELLOW = (0.1, 0.85, 0.25), (0.95, 0.12, 0.1), (1.0, 0.55, 0.0), (1.0, 0.9, 0.1)
_GREY, _BLUE, _TABLE = (0.72, 0.72, 0.7), (0.3, 0.6, 1.0), (0.16, 0.2, 0.18)
_STEEL, _VIOLET = (0.45, 0.55, 0.65), (0.8, 0.3, 1.0)
_SLAB = 0.02  # the table's thickness
_TURN_POINTS = 8  # in the line of a leg that turns


class Drawing:
    """Draws one assembly."""

    def __init__(self, assembly: Assembly, files: MeshFiles) -> None:
        self.assembly, self.labels = assembly, dict[str, str]()
        self._files, self._pen = files, Pen(ASSEMBLY, assembly.size, files)
        self._parts = {part.name: part for part in assembly.parts}
        self._centers = {p.name: _middle(p.placed.vertices) for p in assembly.parts}
        self._center = _middle(np.concatenate([p.placed.vertices for p in assembly.parts]))
        self._spans: dict[Vector, tuple[float, float]] = {}

    def read_dossiers(self, text: str | bytes) -> None:
        for dossier in json.loads(text)["dossiers"]:
            sides = " x ".join(
                f"{1000 * side:.0f}" for side in dossier["phys_prop"]["bounding_box"]
            )
            words = dossier["sem_sum"]
            label = f"{words['name']}, {words['material']}" if words else f"{sides} mm"
            self.labels.update({name: f"{name}: {label}" for name in dossier["parts"]})

    def placement(self, page: Page) -> Pose:
        """The assembly frame on the fixture, the way up that the page has it."""
        up, matrix = self._up(page), np.eye(4)
        matrix[:3, :3] = frame(np.array(up))
        x, y, _ = matrix[:3, :3] @ self._center
        matrix[:3, 3] = -x, -y, -(page.stance.table if page.stance else self._span(up)[0])
        return Pose.from_matrix(matrix)

    def page(self, page: Page) -> Iterator[Marker]:
        pen, rejection, up = self._pen, page.rejection, np.array(self._up(page))
        blockers = frozenset(rejection.others if rejection else ()) - page.moving
        for name in self._known(page.work - blockers):
            held = page.step and name in page.step.hold
            color = _BLUE if held else _muted(self._parts[name].color or _GREY)
            yield self._part("work", name, IDENTITY, (*color, 0.6 if rejection else 1.0))
        for name in self._known(blockers):  # fainter if it has yet to come
            yield self._part(
                "blocking", name, IDENTITY, (*ORANGE, 0.8 if name in page.work else 0.4)
            )
        for name in self._known(page.work | page.moving | blockers):
            yield pen.text("labels", self._centers[name], self.labels.get(name, name), 0.035)
        yield from self._ghost(page)
        yield from self._tool(page)
        yield from self._assumptions(page)
        if rejection and rejection.point:
            yield pen.dot("contact", rejection.point, (*YELLOW, 1.0))
        rise = self._span(self._up(page))[1] - self._center @ up + 0.4 * self.assembly.size
        ink = (1.0, 0.45, 0.4, 1.0) if rejection else WHITE
        yield pen.text("caption", self._center + rise * up, page.caption, 0.06, ink)

    def sightings(self, sightings: Sequence[msg.Sighting]) -> Iterator[Marker]:
        pen = Pen(WORLD, 1.0, self._files)
        for sighting in sightings:
            part, pose = self._parts[sighting.name], pose_from_msg(sighting.pose)
            yield pen.mesh("perceived", part.mesh, pose, (*(part.color or _GREY), 1.0))
            above = pose.apply(_middle(part.mesh.vertices)) + np.array([0.0, 0.0, 0.04])
            label = f"{self.labels.get(part.name, part.name)} ({sighting.confidence:.0%})"
            yield pen.text("perceived labels", above, label, 0.01)

    def _ghost(self, page: Page) -> Iterator[Marker]:
        """The candidate in its place and at the start of its path, and the line between."""
        outcome = page.rejection or page.step
        path, color = outcome.path if outcome else (), RED if page.rejection else GREEN
        names = self._known(page.moving)
        for name in names:
            yield self._part("ghost", name, IDENTITY, (*color, 0.7))
            if path:
                yield self._part("ghost", name, path[0], (*color, 0.35))
        if names and len(path) > 1:
            center = np.mean([self._centers[name] for name in names], axis=0)
            yield self._pen.line("path", (pose.apply(center) for pose in _along(path)), (*color, 1))

    def _tool(self, page: Page) -> Iterator[Marker]:
        if (outcome := page.rejection or page.step) and (tool := outcome.tool):
            color = RED if page.rejection else _STEEL
            yield self._pen.mesh("tool", _shape(tool.kind, tool.size), pose_of(tool), (*color, 0.8))

    def _assumptions(self, page: Page) -> Iterator[Marker]:
        """One that has no place of its own is marked at its first part, if that is in the plan."""
        for number, each in page.assumptions:
            centers = (self._centers[name] for name in each.parts if name in self._centers)
            if (at := each.point or next(centers, None)) is not None:
                color = (*(_GREY if each.accepted else _VIOLET), 0.5)
                yield self._pen.dot("assumptions", at, color, 2 * (each.radius or 0.0))
                yield self._pen.text("assumption labels", at, f"{number}: {each.kind}", 0.035)

    def _part(self, group: str, name: str, offset: Pose, color: tuple[float, ...]) -> Marker:
        part = self._parts[name]
        pose = part.pose if offset is IDENTITY else offset @ part.pose
        return self._pen.mesh(group, part.mesh, pose, color)

    def _known(self, names: frozenset[str]) -> list[str]:
        """A rejection may also name the table or the fixture."""
        return [name for name in self._parts if name in names]

    def _up(self, page: Page) -> Vector:
        return page.stance.up if page.stance else self.assembly.up or (0.0, 0.0, 1.0)

    def _span(self, up: Vector) -> tuple[float, float]:
        if up not in self._spans:
            heights = np.concatenate([part.placed.vertices @ up for part in self.assembly.parts])
            self._spans[up] = heights.min(), heights.max()
        return self._spans[up]


def draw_cell(cell: Cell) -> Iterator[Marker]:
    pen, plate = Pen(WORLD, 0.3), cell.fixture.size
    x, y, _ = cell.table.corners.mean(axis=0)
    sides = (*np.subtract(cell.table.high, cell.table.low), _SLAB)
    yield pen.box("cell", Pose(x, y, -_SLAB / 2), sides, (*_TABLE, 1.0))
    yield pen.box("cell", cell.fixture.pose @ Pose(z=-plate[2] / 2), plate, (*_GREY, 1.0))
    yield pen.line("cell", cell.parts_area.corners[[0, 1, 2, 3, 0]], (*_GREY, 1.0))


@cache
def _shape(kind: str, size: float) -> Mesh:
    """In the tool's own frame, so that all its uses share one file."""
    return mesh_of(Tool(kind, size, (0.0, 0.0, 0.0), (0.0, 0.0, 1.0), handle=(1.0, 0.0, 0.0)))


def _along(path: Sequence[Pose]) -> Iterator[Pose]:
    yield path[0]
    for start, end in pairwise(path):
        if start[3:] != end[3:]:
            yield from (start.towards(end, n / _TURN_POINTS) for n in range(1, _TURN_POINTS))
        yield end


def _middle(points: Floats) -> Floats:
    middle: Floats = (points.min(axis=0) + points.max(axis=0)) / 2
    return middle


def _muted(color: Vector) -> list[float]:
    """A red or green part must not look like a verdict."""
    return [0.3 * own + 0.7 * grey for own, grey in zip(color, _GREY, strict=True)]
