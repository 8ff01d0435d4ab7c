"""The product to be planned: its parts in their assembled places."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from zap.arrays import Floats, Ints, Vector, as_vector
from zap.assembly.assumption import Assumption
from zap.assembly.pose import IDENTITY, Pose
from zap.assembly.rules import Rules

DEFAULT_DENSITY = 1000.0  # kg/m³
DEFAULT_FRICTION = 0.5
EXAMPLE = "example:"  # a source that starts so is one of ours, and no file


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles in metres, with shared vertices and outward normals. It may be open.

    Instances of one part share one `Mesh` object.
    """

    vertices: Floats  # (n, 3)
    faces: Ints  # (m, 3)


@dataclass(frozen=True)
class Part:
    """One rigid piece. `pose` puts `mesh` in its assembled place."""

    name: str
    mesh: Mesh
    pose: Pose = IDENTITY
    color: Vector | None = None  # red, green and blue from 0 to 1, if the source gives one
    density: float = DEFAULT_DENSITY
    parents: tuple[str, ...] = ()  # the source's subassemblies round it, outermost first
    kind: str = "other"  # or screw, nut, washer, insert, pin, ring, bearing, spring
    label: str = ""  # what a person calls it, the same for identical parts
    number: str = ""  # the user's part number
    note: str = ""  # the user's words for the assembler
    torque: float | None = None  # N·m, to tighten it with

    @cached_property
    def placed(self) -> Mesh:
        """The mesh in the assembly frame."""
        return Mesh(self.pose.apply(self.mesh.vertices), self.mesh.faces)


@dataclass(frozen=True)
class Assembly:
    """The parts, and what the user has said about them."""

    name: str
    parts: tuple[Part, ...]
    goal: str = ""
    up: Vector | None = None  # a unit vector; None leaves the choice to the planner
    base: str | None = None
    friction: float = DEFAULT_FRICTION
    joints: tuple[tuple[str, str], ...] = ()  # pairs that hold once they are joined
    flex: tuple[tuple[str, str, float], ...] = ()  # pairs, and the overlap allowed on their path
    done: tuple[str, ...] = ()  # parts that are already assembled, as one group
    rules: Rules = Rules()  # noqa: RUF009 (frozen)
    hints: tuple[Assumption, ...] = ()  # what a model believes, to prefer where one is needed
    # Where it came from: absolute paths, or `example:NAME`.
    source: str | None = field(default=None, compare=False)
    settings: str | None = field(default=None, compare=False)

    @cached_property
    def sides(self) -> Vector:
        """Of the axis-aligned box."""
        low = np.min([part.placed.vertices.min(axis=0) for part in self.parts], axis=0)
        high = np.max([part.placed.vertices.max(axis=0) for part in self.parts], axis=0)
        return as_vector(high - low)

    @property
    def size(self) -> float:
        """The longest side."""
        return max(self.sides)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(part.name for part in self.parts)

    def part(self, name: str) -> Part:
        return self.parts[self.names.index(name)]
