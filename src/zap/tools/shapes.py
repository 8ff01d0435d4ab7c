"""How much room each kind of tool takes. The planner, the check and the pictures all use this.

A tool is a few prisms along z, which starts at `Tool.point`. A handle that swings is along x.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull

from zap.arrays import Floats, cross, unit
from zap.assembly.model import Mesh
from zap.assembly.plan import Tool
from zap.assembly.pose import Pose

MM = 1e-3
_LIFT = 0.2 * MM  # a tool starts this far off its point, and so clears what is flush with that
_SIDES = 12


class Barrel(NamedTuple):
    radius: float
    length: float
    bore: float = 0.0  # a radius


class Handle(NamedTuple):
    length: float
    width: float
    low: float
    high: float
    swing: float  # radians: the least that it must turn before it is set on afresh


class Design(NamedTuple):
    barrels: tuple[Barrel, ...]  # end to end
    handle: Handle | None = None


@dataclass(frozen=True, eq=False)
class Prism:
    outline: Floats  # (n, 2), convex and anticlockwise
    hole: Floats | None  # as many corners
    low: float
    high: float

    def cap(self, height: float) -> Floats:
        """Its section at a height, as triangles that face up."""
        outer = _at(self.outline, height)
        if self.hole is None:
            return np.stack(np.broadcast_arrays(outer[0], outer[1:-1], outer[2:]), axis=1)
        return _strip(outer, _at(self.hole, height))

    def triangles(self) -> Floats:
        walls = [_strip(_at(self.outline, self.low), _at(self.outline, self.high))]
        if self.hole is not None:
            walls.append(_strip(_at(self.hole, self.high), _at(self.hole, self.low)))
        return np.concatenate([self.cap(self.low)[:, ::-1], self.cap(self.high), *walls])


def _driver(blade: float, reach: float) -> Callable[[float], Design]:
    return lambda s: Design((Barrel(blade * s, reach), Barrel(7 * MM + s, 90 * MM)))


def _offset(blade: float) -> Callable[[float], Design]:
    """The short arm of an ISO 2936 key in the screw, and room to lift it out."""

    def design(s: float) -> Design:
        top, width = 10 * MM + 3.5 * s, 2 * blade * s
        arm = Handle(35 * MM + 10 * s, width, top - width - 0.6 * s, top, math.radians(60))
        return Design((Barrel(blade * s, top),), arm)

    return design


def _socket(s: float) -> Design:
    cup = Barrel(0.65 * s + 0.7 * MM, 20 * MM + 2 * s, 0.5 * s)
    return Design((cup, Barrel(0.3 * s + MM, 75 * MM), Barrel(7 * MM + 0.5 * s, 60 * MM)))


def _spanner(s: float) -> Design:
    ring = Barrel(0.65 * s + 0.7 * MM, 0.3 * s + 0.5 * MM, 0.5 * s)
    return Design((ring,), Handle(40 * MM + 9 * s, 0.8 * s, 0, ring.length, math.radians(30)))


def _iron(tip: float) -> Callable[[float], Design]:
    shaft = Barrel(4 * MM, 45 * MM), Barrel(9 * MM, 100 * MM)
    return lambda s: Design((Barrel(0.6 * s, tip), *shaft))


_BLADES = {  # the radius, as a share of the size
    "hex key": 0.57,
    "cross driver": 0.5,
    "flat driver": 0.5,
    "torx driver": 0.5,
    "square driver": 0.7,
    "driver": 0.4,
}
DESIGNS: dict[str, Callable[[float], Design]] = {
    **{kind: _driver(blade, 100 * MM) for kind, blade in _BLADES.items()},
    **{f"long {kind}": _driver(blade, 250 * MM) for kind, blade in _BLADES.items()},
    **{f"offset {kind}": _offset(blade) for kind, blade in _BLADES.items() if kind != "hex key"},
    "L-key": _offset(_BLADES["hex key"]),
    "socket": _socket,
    "spanner": _spanner,
    "soldering tip": _iron(10 * MM),
    "long soldering tip": _iron(35 * MM),
    "press": lambda s: Design((Barrel(0.45 * s, 60 * MM),)),
    "press sleeve": lambda s: Design((Barrel(0.55 * s + MM, 60 * MM, 0.55 * s),)),
}


def mesh_of(tool: Tool) -> Mesh:
    """The tool at work, in the assembly frame. A kind that is not known is a plain driver."""
    kind = tool.kind if tool.kind in DESIGNS else "driver"
    mesh = joined(tuple(_prisms(DESIGNS[kind](tool.size), 0.0, swung=False)))
    return Mesh(pose_of(tool).apply(mesh.vertices), mesh.faces)


@cache
def room_of(kind: str, size: float, margin: float = 0.0) -> tuple[Prism, ...]:
    """What must be free, in the tool's frame: a handle's whole swing. It shrinks by `margin`."""
    return tuple(_prisms(DESIGNS[kind](size), margin, swung=True))


def frame_of(tool: Tool) -> Floats:
    """The tool's x, y and z in the assembly frame, as rows."""
    z = unit(np.array(tool.axis))
    y = unit(cross(z, np.array(tool.handle) if tool.handle else np.eye(3)[np.abs(z).argmin()]))
    return np.array([cross(y, z), y, z])


def pose_of(tool: Tool) -> Pose:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = frame_of(tool).T, tool.point
    return Pose.from_matrix(matrix)


def joined(prisms: tuple[Prism, ...]) -> Mesh:
    """One closed shell for each."""
    vertices, faces, count = [], [], 0
    for prism in prisms:
        corners, index = np.unique(prism.triangles().reshape(-1, 3), axis=0, return_inverse=True)
        vertices.append(corners)
        faces.append(index.reshape(-1, 3) + count)
        count += len(corners)
    return Mesh(np.concatenate(vertices), np.concatenate(faces))


def _prisms(design: Design, margin: float, swung: bool) -> Iterator[Prism]:
    circle, low = _round(np.arange(_SIDES) * 2 * np.pi / _SIDES), _LIFT
    for radius, length, bore in design.barrels:
        inset = min(margin, (radius - bore) / 3)
        hole = circle * (bore + inset) if bore else None
        yield Prism(circle * (radius - inset), hole, low + inset, low + length - inset)
        low += length
    if handle := design.handle:
        inset = min(margin, handle.width / 3, (handle.high - handle.low) / 3)
        near = design.barrels[0].radius * 0.9 if design.barrels[0].bore else 0.0
        ends, side = (near + inset, handle.length - inset), handle.width / 2 - inset
        bar = np.array([complex(x, y) for x in ends for y in (-side, side)])
        corners = np.outer(np.exp(1j * swung * handle.swing * np.linspace(-0.5, 0.5, 5)), bar)
        points = np.stack([corners.real.ravel(), corners.imag.ravel()], axis=1)
        outline = points[ConvexHull(points).vertices]
        yield Prism(outline, None, _LIFT + handle.low + inset, _LIFT + handle.high - inset)


def _round(angles: Floats) -> Floats:
    return np.stack([np.cos(angles), np.sin(angles)], axis=1)


def _at(outline: Floats, height: float) -> Floats:
    return np.column_stack([outline, np.full(len(outline), height)])


def _strip(first: Floats, second: Floats) -> Floats:
    """The triangles between two closed loops."""
    first_on, second_on = np.roll(first, -1, axis=0), np.roll(second, -1, axis=0)
    halves = (first, first_on, second_on), (first, second_on, second)
    return np.concatenate([np.stack(half, axis=1) for half in halves])
