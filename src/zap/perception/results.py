"""What perception reports."""

from dataclasses import dataclass
from typing import Literal

from zap.arrays import Vector
from zap.assembly.pose import Pose
from zap.cell.camera import Image
from zap.errors import ZapError

HIGH_CONFIDENCE = 0.9

ProblemKind = Literal["missing", "extra", "touching", "unrecognised", "camera"]
Verdict = Literal["seated", "misplaced", "absent", "hidden"]


@dataclass(frozen=True, eq=False)
class Sighting:
    """A part on the table. Identical parts are interchangeable, and take their names in turn."""

    name: str
    pose: Pose  # of the part's mesh in the cell; for a symmetric part, any one of the right poses
    confidence: float  # from 0 to 1, that no clearly different pose is the true one
    crops: dict[str, Image]  # by camera
    alternatives: tuple[Pose, ...] = ()  # other poses that the images do not rule out


@dataclass(frozen=True)
class Problem:
    kind: ProblemKind
    parts: tuple[str, ...]  # those that are, or may be, concerned
    message: str
    position: Vector | None = None  # in the cell


class PerceptionError(ZapError):
    """The table does not hold exactly the expected parts. `picture` is a marked-up PNG file."""

    def __init__(
        self, problems: tuple[Problem, ...], picture: bytes, found: tuple[Sighting, ...] = ()
    ) -> None:
        super().__init__("; ".join(problem.message for problem in problems))
        self.problems, self.picture, self.found = problems, picture, found


@dataclass(frozen=True)
class Placement:
    """Whether a part is where it should be. `hidden` means that the cameras cannot tell."""

    verdict: Verdict
    offset: float | None = None  # how far its visible surface is from its place, if measurable
