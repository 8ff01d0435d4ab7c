"""Composes the manual's pictures."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from zap.arrays import Floats, cross, frame, norm, unit
from zap.assembly.assumption import Assumption
from zap.assembly.model import Mesh
from zap.assembly.plan import Stance, Tool
from zap.report.bench import EYES, axes_for
from zap.report.items import Item
from zap.report.outline import Page
from zap.report.scene import (
    HEIGHT,
    WIDTH,
    Camera,
    Look,
    Picture,
    Prop,
    Ring,
    Scene,
    Tag,
    around,
    framing,
    looks_of,
    tool_props,
)
from zap.report.sight import Sight, Sketch
from zap.report.spread import Move, displacements, spread
from zap.report.viewpoint import ghosts_for

_SMALL = 0.07  # a part's radius as a share of the picture's height, below which it gets a close-up
_TINY = 0.025  # and a ring
_REGION = 0.4  # of the whole's picture: new parts that need less get the large one to themselves
_ARROW = 0.2  # the shortest, as a share of the radius of what is shown
_SQUARE = Mesh(
    np.array([[-1.0, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]), np.array([[0, 1, 2], [0, 2, 3]])
)


def whole(names: Iterable[str], sight: Sight, bench: Floats, marked: Iterable[str] = ()) -> Picture:
    looks, new = looks_of(("plain", names)), looks_of(("new", marked))
    scene = Scene(looks | new, frozenset(looks.keys() - new.keys() if new else ()))
    return Picture(scene, framing(sight.extremes(looks), axes_for(EYES[0], bench)))


def alone(name: str, sight: Sight) -> Picture:
    """Lying with its longest way across."""
    axes = axes_for(EYES[0], sight.sketches[name].axes @ sight.parts[name].pose.rotation.T)
    return Picture(Scene({name: "plain"}), framing(sight.cloud(name), axes))


def tool_alone(tool: Tool) -> Picture:
    prop = tool_props(tool)[0]._replace(matrix=np.eye(4))
    camera = framing(prop.mesh.vertices, axes_for(EYES[0], Sketch(prop.mesh).axes))
    return Picture(Scene({}, props=(prop,)), camera)


def place(assumption: Assumption, sight: Sight, bench: Floats) -> Picture | None:
    """None if it is only about parts that the plan leaves out."""
    named = [name for name in assumption.parts if name in sight.parts]
    if not named:
        return None
    axes = axes_for(EYES[0], bench)
    looks = looks_of(("plain", named), ("new", named[:1]))
    scene = Scene(looks, frozenset(named[1:]))
    if assumption.point is None or assumption.kind in ("bought", "separate"):
        return whole(sight.parts, sight, bench, named)
    point, radius = np.array(assumption.point), assumption.radius or 0.0
    smallest = min(sight.ball([name])[1] for name in named)
    camera = around(point, max(1.5 * smallest, 1.8 * radius), axes)
    return Picture(scene, camera, rings=(_ring(camera, point, radius),))


def clamping(page: Page, sight: Sight, bench: Floats, eye: Floats, stance: Stance) -> Picture:
    """The work over the table."""
    held = page.work.intersection(page.joins[0].step.hold) if page.joins[0].turn else ()
    looks = looks_of(("plain", page.work), ("held", held), ("clamped", [stance.onto]))
    points = sight.extremes(page.work) @ bench.T
    low, high = points.min(axis=0), points.max(axis=0)
    half = (high - low) / 2 + 0.14 * (high - low).max()
    table = np.eye(4)
    table[:3, :3] = bench.T * half
    height = max(min(stance.table, low[2]), low[2] - 0.3 * (high - low).max()) - 0.01 * half.max()
    table[:3, 3] = np.array([*(low + high)[:2] / 2, height]) @ bench
    corners = _SQUARE.vertices @ table[:3, :3].T + table[:3, 3]
    camera = framing(np.vstack([points @ bench, corners]), axes_for(eye, bench), 1.08)
    return Picture(Scene(looks, props=(Prop(_SQUARE, table, "table"),)), camera)


def with_turn(before: Picture, sight: Sight, was: Floats, bench: Floats) -> Picture:
    """Adds an arrow that takes the side which will be on top to the top."""
    turn = was.T @ bench
    axis = np.linalg.svd(turn - np.eye(3))[2][-1]
    start = unit(bench[2] - (bench[2] @ axis) * axis)
    across = cross(axis, start)
    angle = np.arctan2(was[2] @ across, was[2] @ start)
    if abs(angle) < 0.02:
        return before
    if abs(angle) > 3.1:  # either way will do, so go round the front
        angle = np.copysign(angle, across @ before.camera.axes[2])
    centre, radius = sight.ball(before.scene.looks)
    offsets = sight.extremes(before.scene.looks) - centre
    reach = max(1.15 * norm(cross(offsets, axis)).max(), 0.5 * radius)
    angles = np.linspace(0, angle, 24)[:, None]
    arc = centre + reach * (np.cos(angles) * start + np.sin(angles) * across)
    table = before.scene.props[0].matrix
    corners = _SQUARE.vertices @ table[:3, :3].T + table[:3, 3]
    camera = framing(np.vstack([offsets + centre, arc, corners]), before.camera.axes, 1.08)
    return replace(before, camera=camera, arrows=(camera.project(arc),))


def moves_of(page: Page, sight: Sight) -> list[Move]:
    """As they are drawn with all of the work."""
    return spread(page.joins, sight, _ARROW * sight.ball([*page.work, *page.added])[1])


def operation(
    page: Page,
    moves: Sequence[Move],
    held: Iterable[str],
    axes: Floats,
    sight: Sight,
    items: Mapping[str, Item],
) -> list[Picture]:
    """The parts on their way in, then any overview and close-up, and the result."""
    looks = looks_of(("plain", page.work), ("held", held), ("new", page.added))
    points = [sight.extremes(looks, displacements(moves)), sight.extremes(page.added)]
    camera = framing(np.vstack(points), axes)
    done, others = framing(sight.extremes(looks), axes), []
    tight = spread(page.joins, sight, _ARROW * sight.ball(page.added)[1])
    region = _near(tight, axes, sight, 1.7)
    if region.height < _REGION * camera.height:
        ring = _ring(done, region.centre, region.height / 2)
        others.append(Picture(Scene(looks), done, "Where", rings=(ring,)))
        moves, camera = tight, region
        done = framing(sight.extremes(page.added), axes)._replace(height=0.9 * region.height)
    if small := [move for move in moves if move.radius < _SMALL * camera.height]:
        near = _stack(small, moves, axes, sight)
        if (close := _near(near, axes, sight, 1.3)).height < 0.6 * camera.height:
            absent = displacements(moves).keys() - displacements(near).keys()
            shown = {name: look for name, look in looks.items() if name not in absent}
            others.append(
                replace(_on_the_way(near, shown, close, sight, items), caption="Close-up")
            )
    large = _on_the_way(moves, looks, camera, sight, items)
    return [large, *others, _result(page, looks, done, sight)]


def _near(moves: Sequence[Move], axes: Floats, sight: Sight, margin: float) -> Camera:
    """With enough round a small part to tell where it is."""
    moved = displacements(moves)
    points = [sight.extremes(moved, moved), *(move.arrow for move in moves)]
    if large := [name for name in moved if sight.parts[name].kind == "other"]:
        points.append(sight.extremes(large))
    camera = framing(np.vstack(points), axes, margin)
    return camera._replace(height=max(camera.height, 9 * min(move.radius for move in moves)))


def _on_the_way(
    moves: Sequence[Move],
    looks: dict[str, Look],
    camera: Camera,
    sight: Sight,
    items: Mapping[str, Item],
) -> Picture:
    moved = displacements(moves)
    ghosts = ghosts_for(moves, looks.keys() - moved.keys(), sight, camera.axes[2])
    unguided = (name for move in moves if not move.guided for name in sorted(move.join.moving))
    parts = [sight.parts[name] for name in unguided]  # their outlines show where they go
    outlines = tuple(Prop(part.mesh, part.pose.matrix, "new", ghost=True) for part in parts)
    arrows = tuple(camera.project(move.arrow) for move in moves)
    tiny = [move for move in moves if move.radius < _TINY * camera.height]
    single = {items[m.join.step.part]: m for m in moves if len(m.join.moving) == 1}
    tags = [_tag(item.letter, move, camera, sight) for item, move in single.items()]
    return Picture(
        Scene(looks, ghosts, moved, outlines),
        camera,
        arrows=arrows,
        rings=tuple(_ring(camera, _middle(move, sight), 1.3 * move.radius) for move in tiny),
        tags=tuple(_apart(tags)) if len(tags) > 1 else (),
    )


def _stack(small: list[Move], moves: Sequence[Move], axes: Floats, sight: Sight) -> list[Move]:
    """The small part that is nearest to the viewer, with those that stack up with it."""
    centres = {move: sight.ball(move.join.moving)[0] for move in moves}
    chosen = max(small, key=lambda move: round(centres[move] @ axes[2], 6))
    across = frame(chosen.way)[:2]
    stack = [
        m for m in moves if norm(across @ (centres[m] - centres[chosen])) < 0.4 * chosen.radius
    ]
    reach = 4 * max(move.radius for move in stack)
    stack = [move for move in stack if norm(centres[move] - centres[chosen]) < reach]
    own = {name for move in stack for name in move.join.moving}
    absent = {name for move in moves for name in move.join.moving} - own
    joins = [replace(move.join, still=move.join.still - absent) for move in stack]
    return spread(joins, sight, 1.4 * chosen.radius)


def _result(page: Page, looks: dict[str, Look], camera: Camera, sight: Sight) -> Picture:
    """With the tool at work, and seen through whatever hides a new part altogether."""
    names, eye = sorted(page.work), camera.axes[2]
    points = np.vstack([sight.samples(join.step.part) for join in page.joins])
    hiding = sight.hiding(names, {}, points + 1e-3 * camera.height * eye, eye[None])
    hiding = hiding.reshape(len(names), len(page.joins), -1)
    lost = hiding.any(axis=0).all(axis=1)
    covers = (hiding[:, lost].mean(axis=2) > 0.45).any(axis=1) & (lost.mean() >= 0.5)
    ghosts = frozenset(name for name, ghost in zip(names, covers, strict=True) if ghost)
    tools = [join.step.tool for join in page.joins if join.step.tool]
    props = tool_props(max(tools, key=lambda tool: float(eye @ tool.point), default=None))
    return Picture(Scene(looks, ghosts, props=props), camera, "Result")


def _middle(move: Move, sight: Sight) -> Floats:
    return move.pose.apply(sight.ball(move.join.moving)[0])


def _ring(camera: Camera, point: Floats, radius: float) -> Ring:
    return Ring(camera.project(point[None])[0], round(max(radius * HEIGHT / camera.height, 8), 1))


def _tag(text: str, move: Move, camera: Camera, sight: Sight) -> Tag:
    """Beside the part, square to its arrow."""
    surface = move.pose.apply(sight.samples(move.join.step.part))
    spots = np.array(camera.project(surface))
    x, y = camera.axes[:2] @ move.way
    side = unit(np.array([y, x]) + 1e-6)
    side *= np.sign(side @ (spots.mean(axis=0) - (WIDTH / 2, HEIGHT / 2))) or 1
    to = spots[(spots @ side).argmax()]
    at = (to + 26 * side).clip(10, (WIDTH - 10, HEIGHT - 10))
    return Tag(text, (at[0], at[1]), (to[0], to[1]))


def _apart(tags: list[Tag]) -> Iterable[Tag]:
    taken: list[Floats] = []
    for tag in tags:
        at = np.array(tag.at)
        step = np.array([18.0 if at[0] < WIDTH / 2 else -18.0, 0])
        while any(norm(at - other) < 17 for other in taken):
            at = at + step
        taken.append(at)
        yield tag._replace(at=(round(at[0], 1), round(at[1], 1)))
