"""The ways in which the 2F-85 can pinch a part."""

import math
from collections.abc import Iterable
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from zap.arrays import Bools, Floats, cross, dot, norm, thinned, unit
from zap.assembly.model import Mesh
from zap.cell.resting import body_of
from zap.geometry.surface import Surface
from zap.robot.collision import NEAR, collider_of, hand_collider
from zap.robot.model import PAD, STROKE, THINNEST, WIDEST, pad_reach
from zap.robot.planning.lines import Line, lines_through

GRIP_FORCE = 100.0  # N on each pad, of the gripper's 20 to 235
PAD_FRICTION = 0.6
INSERTION_FORCE = 10.0  # N

_SAFETY = 1.5
_PLAY = 0.012  # how much wider than the part the fingers open
_GIVE = 0.0005  # how far the rubber of a pad yields
_FLUSH, _SQUARING = 0.00006, 0.0025  # how close to a pad, over what radius, squares a part
_SQUARE = math.cos(math.radians(21))
_ANGLES, _RAISED, _LEVELLED = 16, 150, 6
_DEPTHS = (0.003, 0.008, 0.016)  # of the fingertips beyond the point that they pinch
_STEEPEST = math.cos(math.radians(58))  # of the gripper's lean from the vertical, at the table
_LEVEL = 0.55  # the sine of the slope at which the fingers may close on a lying part
_ROWS = PAD[1] / 2 - np.array([0.5, 2, 4, 6.5, 9.5, 13, 17, 22, 27, 32, 37]) / 1000  # from the tip
_CELLS = np.array(list(product(np.linspace(-PAD[0] / 2, PAD[0] / 2, 7), _ROWS)))


class Pinch(NamedTuple):
    """One grasp, in the frame of the part's mesh."""

    tool: Floats  # the pose of the gripper's frame
    width: float

    @property
    def opening(self) -> float:
        """The gap with which the fingers come and go."""
        return min(STROKE, round(self.width + _PLAY, 3))


class _Contacts(NamedTuple):
    """Grasps, with the middle and mean radius of the area that both pads press."""

    tools: Floats
    widths: Floats
    spots: Floats
    radii: Floats  # zero where the pads press nothing
    flush: Floats  # (n, 2): the radii of the area that lies flat on both, and so squares the part
    steady: Bools  # neither pad meets a slope, on which the part would turn


class Grips:
    """The candidate grasps of a mesh. `quality` is higher for large, flat, central contacts."""

    def __init__(self, mesh: Mesh, downs: list[Floats]) -> None:
        """`downs` are the ways in which it can lie."""
        self.mesh, self._surface = mesh, Surface(mesh.vertices, mesh.faces, closed=True)
        self._center, self._corners = body_of(mesh).center, body_of(mesh).corners
        found = _round(lines_through(self._surface, mesh, downs[:_LEVELLED]))
        sets = [found, *(self._raised(*found, down) for down in downs)]
        tools, widths = (np.concatenate(arrays) for arrays in zip(*sets, strict=True))
        closed = self._close(tools, widths)
        kept = closed.radii > 0
        self._contacts = _Contacts._make(values[kept] for values in closed)
        self.tools, self.widths = self._contacts.tools, self._contacts.widths
        self.steady = self._contacts.steady
        self._clear: dict[int, bool] = {}

    def __getitem__(self, index: int) -> Pinch:
        return Pinch(self.tools[index], float(self.widths[index]))

    @cached_property
    def quality(self) -> Floats:
        lever = norm(self._contacts.spots - self._center)
        square = np.minimum(self._contacts.flush / _SQUARING, 1).mean(axis=1)
        return np.asarray(np.minimum(self._contacts.radii, 0.008) / 0.008 + square - lever / 0.08)

    def ease(self, downs: Floats) -> Floats:
        """(downs, grasps): from 0 for a grasp that the table rules out, to 1 from above."""
        ease, room = self._at_table(self.tools, self.widths, downs)
        return np.asarray(ease * (room > 0))

    def strong(self, mass: float) -> Bools:
        """Which of them hold the part's weight and the insertion force, from any side."""
        return self._holds(self._contacts, mass)

    def clear(self, index: int) -> bool:
        """Whether only the pads touch the part."""
        if index not in self._clear:
            self._clear[index] = self._fits(self[index])
        return self._clear[index]

    def sound(self, pinch: Pinch, mass: float) -> bool:
        """All these tests, for a grasp from elsewhere."""
        if not 0 < pinch.width <= WIDEST:
            return False
        closed = self._close(pinch.tool[None], np.array([pinch.width]))
        error = np.abs(closed.tools[0] - pinch.tool).max() + abs(closed.widths[0] - pinch.width)
        return bool(error < _GIVE and self._holds(closed, mass)[0]) and self._fits(pinch)

    def _at_table(self, tools: Floats, widths: Floats, downs: Floats) -> tuple[Floats, Floats]:
        """How well the gripper is turned, and the room to spare between its tips and the table."""
        x, y, z = (downs @ tools[:, :3, axis].T for axis in range(3))
        tips = downs @ (tools[:, :3, 3] - self._center).T + z * (pad_reach(widths) + PAD[1] / 2)
        tips += np.abs(y) * PAD[0] / 2 + np.abs(x) * (widths / 2 + _PLAY)
        room = (downs @ self._corners.T).max(axis=1, keepdims=True) - tips - 1.2 * NEAR
        return z * (1 - np.abs(x)) ** 2 * ((z > _STEEPEST) & (np.abs(x) < _LEVEL)), room

    def _raised(self, tools: Floats, widths: Floats, down: Floats) -> tuple[Floats, Floats]:
        """The grasps that just meet the table, slid up the part's faces until they clear it."""
        (ease,), (room,) = self._at_table(tools, widths, down[None])
        low = thinned(np.flatnonzero((ease > 0) & (room < 0) & (room > -0.01)), _RAISED)
        tools, axes = tools[low], tools[low, :3, 0]
        slide = down - axes * (axes @ down)[:, None]
        tools[:, :3, 3] += slide * ((room[low] - NEAR / 2) / (slide @ down))[:, None]
        return tools, widths[low]

    def _fits(self, pinch: Pinch) -> bool:
        part, here = collider_of(self.mesh), np.eye(4)[None]
        gaps = pinch.width + 2 * NEAR + 0.002, pinch.opening
        return not any(hand_collider(gap, NEAR).meets(pinch.tool[None], part, here) for gap in gaps)

    def _holds(self, contacts: _Contacts, mass: float) -> Bools:
        """The load must lie inside the ellipsoid of what two soft pads can bear."""
        load, friction = _SAFETY * (9.81 * mass + INSERTION_FORCE), 2 * PAD_FRICTION * GRIP_FORCE
        lever, radii = self._center - contacts.spots, np.maximum(contacts.radii, 1e-6)
        twist = norm(cross(lever, contacts.tools[:, :3, 0])) / (friction * radii)
        pry = norm(lever) / (2 * GRIP_FORCE * radii + friction * contacts.widths / 2)
        bears = load * np.sqrt(friction**-2 + twist**2 + pry**2) <= 1
        return np.asarray(bears & (contacts.radii > 0))

    def _close(self, tools: Floats, widths: Floats) -> _Contacts:
        """Where the pads come to rest, measured with a grid of rays from each."""
        middles = tools[:, :3, 3] + tools[:, :3, 2] * pad_reach(widths)[:, None]
        points = middles[:, None] + _CELLS @ tools[:, :3, 1:3].transpose(0, 2, 1)
        sunk, slacks, touches = np.zeros(points.shape[:2]), [], []
        for side in (-1, 1):
            outward = np.broadcast_to(side * tools[:, None, :3, 0], points.shape)
            origins = points + outward * (widths[:, None, None] + _PLAY) / 2
            depth = self._surface.cast(origins.reshape(-1, 3), -outward.reshape(-1, 3))
            depth = depth.reshape(sunk.shape) - _PLAY / 2
            slacks.append(np.clip(depth.min(axis=1), -_PLAY / 4, _PLAY / 4))
            first = np.arange(len(depth)), depth.argmin(axis=1)
            touches.append(origins[first] - outward[first] * (slacks[-1][:, None] + _PLAY / 2))
            sunk = np.maximum(sunk, depth - slacks[-1][:, None])
            sunk[np.abs(slacks[-1]) >= _PLAY / 4] = np.inf
        pressed = sunk < _GIVE
        closed, centred = np.clip(widths - sum(slacks), 0, STROKE), tools.copy()
        centred[:, :3, 3] += tools[:, :3, 0] * (slacks[0] - slacks[1])[:, None] / 2
        centred[:, :3, 3] += tools[:, :3, 2] * (pad_reach(widths) - pad_reach(closed))[:, None]
        counts = pressed.sum(axis=1)
        weights = pressed / np.maximum(counts, 1)[:, None]
        spots = (weights[..., None] * points).sum(axis=1)
        radii = (weights * norm(points - spots[:, None])).sum(axis=1)
        usable = (counts >= 2) & (closed > THINNEST) & (closed <= WIDEST)
        square = usable.copy()
        for side, touch in zip((-1, 1), touches, strict=True):
            square[square] = self._faces(touch[square], side * tools[square, :3, 0])
        flush = (sunk < _FLUSH) & square[:, None]
        return _Contacts(centred, closed, spots, radii * usable, _spreads(flush), square)

    def _faces(self, points: Floats, directions: Floats) -> Bools:
        normals = self._surface.normals[self._surface.nearest(points).face]
        return np.asarray(dot(normals, directions) > _SQUARE)


def _spreads(cells: Bools) -> Floats:
    """The two principal radii of each set of a pad's cells, the lesser first."""
    weights = cells / np.maximum(cells.sum(axis=1, keepdims=True), 1)
    offsets = _CELLS - (weights @ _CELLS)[:, None]
    moments = np.einsum("nc,nci,ncj->nij", weights, offsets, offsets)
    return np.asarray(np.sqrt(np.abs(np.linalg.eigvalsh(moments))))


def _round(lines: Iterable[Line]) -> tuple[Floats, Floats]:
    """The tool's pose and the width for every approach round each line."""
    tools, widths = [np.empty((0, 4, 4))], [np.empty(0)]
    angles = np.repeat(np.arange(_ANGLES) * math.tau / _ANGLES, len(_DEPTHS))[:, None]
    depths = np.tile(_DEPTHS, _ANGLES)[:, None]
    for middle, axis, width, first in lines:
        second = unit(cross(axis, first))
        approach = np.cos(angles) * cross(second, axis) + np.sin(angles) * second
        tool = np.tile(np.eye(4), (len(angles), 1, 1))
        tool[:, :3, 0], tool[:, :3, 1], tool[:, :3, 2] = axis, cross(approach, axis), approach
        tool[:, :3, 3] = middle + approach * (depths - PAD[1] / 2 - pad_reach(np.array(width)))
        tools.append(tool)
        widths.append(np.full(len(tool), width))
    return np.concatenate(tools), np.concatenate(widths)
