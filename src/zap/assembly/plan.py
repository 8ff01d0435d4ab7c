"""A plan and the record of its search. docs/plan-format.md describes every field."""

from dataclasses import dataclass
from typing import Any, Literal

from zap.arrays import Vector
from zap.assembly.assumption import Assumption
from zap.assembly.inference import Inference
from zap.assembly.model import Assembly
from zap.assembly.pose import Pose

Status = Literal["planned", "conditional", "no_plan", "out_of_budget"]
Level = Literal["sequenced", "stable", "robot-ready"]
Check = Literal[
    "path",
    "table",
    "connection",
    "clamp",
    "look-ahead",
    "stability",
    "gravity",
    "grasp",
    "reach",
    "tool",
    "rule",
]

LEVELS: tuple[Level, ...] = ("sequenced", "stable", "robot-ready")
ConnectionKind = Literal["contact", "sliding", "press", "thread", "declared"]


@dataclass(frozen=True)
class Stance:
    """How the work is clamped. A change of stance is a turn."""

    onto: str
    up: Vector
    table: float


@dataclass(frozen=True)
class Grasp:
    """The gripper on a part that is in its assembled place."""

    pose: Pose  # of the arm's `tool0`: z points out between the fingers, which close along x
    width: float


@dataclass(frozen=True)
class Tool:
    """What tightens or presses a part, where that part is when assembled."""

    kind: str
    size: float  # across the flats, or else the tip's diameter
    point: Vector  # at which it works
    axis: Vector  # a unit vector from there towards the handle
    part: str = ""  # on which it works, if not on the step's
    handle: Vector | None = None  # of a tool that swings: where it points, half way through


@dataclass(frozen=True)
class Step:
    """Joins the group of `part` to the group of `onto`."""

    part: str
    onto: str
    path: tuple[Pose, ...]
    up: Vector
    table: float
    hold: tuple[str, ...]
    rationale: str
    carry: tuple[str, ...] = ()  # members of a moving subassembly that must be held with `part`
    grasps: tuple[Grasp, ...] = ()  # in a robot-ready plan; they suit different ways of lying
    tool: Tool | None = None

    @property
    def stance(self) -> Stance:
        return Stance(self.onto, self.up, self.table)


@dataclass(frozen=True)
class Operation:
    """Steps as a person reads them."""

    title: str
    steps: tuple[int, ...]  # consecutive indices in `Plan.steps`
    caution: str = ""


@dataclass(frozen=True)
class Rejection:
    """Why `part` cannot go in: which check failed, with which other parts, and where."""

    check: Check
    part: str
    others: tuple[str, ...]
    reason: str
    point: Vector | None = None
    path: tuple[Pose, ...] = ()  # the path that was tried, in the form of a step's
    grasp: Grasp | None = None  # one of those that failed
    joints: tuple[float, ...] = ()  # the arm's angles where it collides
    tool: Tool | None = None  # one that has no room


@dataclass(frozen=True)
class Attempt:
    """One candidate that the search tried: a node of the explored tree."""

    parent: int | None  # index of the attempt that it builds on; None on the bare base
    part: str
    stance: Stance
    rejection: Rejection | None  # None if the step was accepted
    step: int | None = None  # index in `Plan.steps`, if the plan uses it


@dataclass(frozen=True)
class Interference:
    """Two parts that overlap by more than the tolerance when assembled."""

    parts: tuple[str, str]
    depth: float
    point: Vector | None = None


@dataclass(frozen=True)
class Connection:
    """Two parts that touch when assembled."""

    parts: tuple[str, str]
    kind: ConnectionKind
    holds: bool  # they stay together whichever way is up


@dataclass(frozen=True)
class Blocked:
    """The smallest group found that cannot be put together, and what stops each member."""

    kind: Literal["path", "connection", "robot", "pose"]
    parts: tuple[str, ...]
    reason: str
    rejections: tuple[Rejection, ...] = ()


@dataclass(frozen=True)
class Effort:
    """What the search cost."""

    seconds: float = 0.0
    verifier_calls: int = 0
    backtracks: int = 0


@dataclass(frozen=True)
class Plan:
    """The planner's answer: verified steps, or the reason that there are none."""

    assembly: Assembly
    status: Status
    tolerance: float
    contact_gap: float
    level: Level | None = None
    steps: tuple[Step, ...] = ()
    interferences: tuple[Interference, ...] = ()
    connections: tuple[Connection, ...] = ()
    assumptions: tuple[Assumption, ...] = ()
    operations: tuple[Operation, ...] = ()  # each step is in exactly one
    estimate: float | None = None  # seconds of work by hand
    removal: tuple[str, ...] = ()  # in a service plan: the parts to take off, in order
    blocked: Blocked | None = None
    attempts: tuple[Attempt, ...] = ()
    notes: tuple[str, ...] = ()  # sentences that the user should read
    effort: Effort = Effort()
    cell: dict[str, Any] | None = None  # in a robot-ready plan: the keys of its cell file
    placement: Pose | None = None  # and the assembly frame in that cell
    inference: Inference | None = None  # if the assembly was inferred from loose parts
    version: Literal[1, 2] = 2  # of the format in which it was first written

    @property
    def complete(self) -> bool:
        """Whether `steps` builds the product, given the assumptions."""
        return self.status in ("planned", "conditional")


@dataclass(frozen=True)
class Join:
    """A step, with the two groups that it joins."""

    step: Step
    moving: frozenset[str]
    still: frozenset[str]
    still_was: Stance | None  # each group's stance in its previous step, if it had one
    moving_was: Stance | None

    @property
    def turn(self) -> bool:
        """Whether the still group is clamped differently than in its previous step."""
        return self.still_was not in (None, self.step.stance)


def joins(steps: tuple[Step, ...], done: tuple[str, ...] = ()) -> list[Join]:
    """Replay the steps. Each part starts as a group of its own, but those `done` as one."""
    groups = dict.fromkeys(done, frozenset(done))
    stances: dict[frozenset[str], Stance] = {}
    result = []
    for step in steps:
        moving, still = (groups.get(name, frozenset({name})) for name in (step.part, step.onto))
        result.append(Join(step, moving, still, stances.get(still), stances.get(moving)))
        joined = moving | still
        groups.update(dict.fromkeys(joined, joined))
        stances[joined] = step.stance
    return result
