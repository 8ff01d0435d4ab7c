"""What the 3D view shows: a step, a turn, a rejected candidate or a place."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from itertools import cycle

import numpy as np

from zap.arrays import Floats, Vector, norm
from zap.assembly.inference import Choice
from zap.assembly.model import Mesh
from zap.assembly.plan import Blocked, Grasp, Plan, Rejection, Stance
from zap.assembly.pose import Pose
from zap.report.bench import EYES
from zap.report.instructions import Author, Sheet
from zap.report.scene import Look, Prop, Scene, looks_of, tool_props
from zap.report.spread import lengthened

Ball = tuple[Floats, float]
_STUCK: tuple[Look, ...] = ("wrong", "other", "new", "held", "clamped")


@dataclass(frozen=True)
class Shot:
    """The scene's props come in at the end of the path, and the hand goes along it."""

    scene: Scene
    bench: Floats
    view: Ball  # what has to be in sight
    eye: tuple[float, ...] = tuple(EYES[0])
    moving: frozenset[str] = frozenset()
    path: tuple[Pose, ...] = ()
    hand: Prop | None = None
    was: Floats | None = None  # the bench from which the work is turned
    point: Vector | None = None
    radius: float = 0.0  # of the ring round the point


class Shots:
    def __init__(self, plan: Plan, author: Author) -> None:
        self._plan, self._sight, self._benches = plan, author.sight, author.benches
        self._all = looks_of(("plain", plan.assembly.names))
        self.whole = Shot(Scene(self._all), self._benches.final, self._sight.ball(self._all))

    def of(self, sheet: Sheet) -> list[Shot]:
        """One for each step of an operation, all from the side of its picture."""
        page, first = sheet.page, sheet.page.joins[0]
        bench, eye = self._benches.of(first.step.up), tuple(sheet.eye)
        if page.kind != "operation":
            was = self._benches.of(first.still_was.up) if first.turn and first.still_was else None
            scene = Scene(sheet.pictures[-1].scene.looks)
            return [Shot(scene, bench, self._sight.ball(page.work), eye, was=was)]
        drawn = sheet.pictures[0].scene
        paths = {join: lengthened(join, self._sight) for join in page.joins}
        starts = {name: path[0] for join, path in paths.items() for name in join.moving}
        points = [self._sight.extremes(drawn.looks, moved) for moved in ({}, starts)]
        view, shots = _ball(np.vstack(points)), []
        for join in page.joins:
            step, looks = join.step, {n: drawn.looks[n] for n in join.still | join.moving}
            scene = Scene(looks, drawn.ghosts & page.work, props=tool_props(step.tool))
            hand = _hand(step.grasps[0]) if step.grasps else None
            shots.append(Shot(scene, bench, view, eye, join.moving, paths[join], hand))
        return shots

    def rejected(self, rejection: Rejection, placed: Iterable[str], stance: Stance | None) -> Shot:
        part, others = rejection.part, rejection.others
        looks = looks_of(("plain", placed), ("wrong", others), ("new", [part]))
        scene = Scene(looks, frozenset(looks) - {part}, props=tool_props(rejection.tool))
        shot = Shot(
            scene,
            self._benches.of(stance.up) if stance else self.whole.bench,
            self.whole.view,
            moving=frozenset([part]),
            path=rejection.path,
            hand=_hand(rejection.grasp) if rejection.grasp else None,
            point=rejection.point,
        )
        points = [self._sight.extremes([part, *others])]
        points += [pose.apply(self._sight.extremes([part])) for pose in rejection.path[:1]]
        centre, radius = _ball(np.vstack(points))
        return replace(shot, view=(centre, 1.2 * radius))

    def place(
        self, parts: Iterable[str], point: Vector | None, radius: float | None = None
    ) -> Shot:
        """Of an overlap or an assumption, which may name parts that the plan leaves out."""
        named = [name for name in parts if name in self._all]
        if not named:
            return self.whole
        looks = self._all | looks_of(("other", named), ("wrong", named[:1]))
        ghosts = frozenset(looks) - {min(named, key=lambda name: self._sight.ball([name])[1])}
        view = self._close(named, point, radius or 0.0)
        shot = Shot(Scene(looks, ghosts), self.whole.bench, view, point=point)
        return replace(shot, radius=radius or 0.0)

    def stuck(self, blocked: Blocked) -> Shot:
        """Close to where the parts clash."""
        if blocked.kind == "pose" or not blocked.parts:
            return self.whole
        overlaps = [each for each in self._plan.interferences if {*each.parts} <= {*blocked.parts}]
        points = [each.point for each in sorted(overlaps, key=lambda each: -each.depth)]
        points += [each.point for each in blocked.rejections]
        point = next(filter(None, points), None)
        looks = self._all | stuck_looks(blocked)
        ghosts = looks.keys() - set(blocked.parts)
        if len(blocked.parts) > 1:
            ghosts.add(self._sight.largest(blocked.parts))
        view = self._close(list(blocked.parts), point, 0.0)
        return Shot(Scene(looks, frozenset(ghosts)), self.whole.bench, view, point=point)

    def choice(self, choice: Choice) -> Shot:
        posed = zip(self._plan.assembly.parts, choice.poses, strict=True)
        moved = {part.name: pose @ part.pose.inverse() for part, pose in posed}
        scene = Scene(self._all | looks_of(("new", choice.differs)), moved=moved)
        return Shot(scene, self.whole.bench, _ball(self._sight.extremes(self._all, moved)))

    def _close(self, names: list[str], point: Vector | None, radius: float) -> Ball:
        centre, reach = self._sight.ball(names)
        if point is None:
            return centre, 1.5 * reach
        smallest = min(self._sight.ball([name])[1] for name in names)
        return np.array(point), max(2 * smallest, 2 * radius)


def stuck_looks(blocked: Blocked) -> dict[str, Look]:
    return dict(zip(blocked.parts, cycle(_STUCK)))


def _ball(points: Floats) -> Ball:
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    return centre, float(norm(points - centre).max())


def _hand(grasp: Grasp) -> Prop:
    return Prop(_hand_mesh(int(1000 * grasp.width)), grasp.pose.matrix, "tool", ghost=True)


@cache
def _hand_mesh(millimetres: int) -> Mesh:
    from zap.robot.model import hand_mesh  # slow to import

    return hand_mesh(millimetres / 1000)
