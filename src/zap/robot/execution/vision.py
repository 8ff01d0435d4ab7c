"""What the executor sees. It looks only while the arm is parked."""

from zap.arrays import Floats
from zap.cell.camera import Frame
from zap.cell.model import Solid
from zap.deadline import Deadline
from zap.perception.confirm import confirm_placed
from zap.perception.locate import locate_parts
from zap.perception.results import HIGH_CONFIDENCE, PerceptionError, Verdict
from zap.robot.devices import Cameras
from zap.robot.model import robot_solids
from zap.robot.planning.site import Site
from zap.robot.stops import Stopped

_LOOKS = 3  # before a doubt is taken for a fact


class Vision:
    def __init__(self, site: Site, cameras: Cameras, deadline: Deadline) -> None:
        self._site, self._cameras, self._deadline = site, cameras, deadline
        self._frames: tuple[Frame, ...] = ()
        self._robot: list[Solid] = []

    def look(self, joints: Floats, gap: float) -> None:
        self._robot = robot_solids(self._site.cell, joints, gap)
        self._frames = self._cameras.capture()

    def locate(self, work: list[str], wanted: str) -> tuple[dict[str, Solid], bool]:
        """Every part that is not in the work, and whether the pose of `wanted` is sure."""
        site = self._site
        parts = [part for part in site.assembly.parts if part.name not in work]
        for looks_left in reversed(range(_LOOKS)):
            try:
                seen = locate_parts(
                    self._frames, site.cell, parts, self._known(work), self._deadline
                )
            except PerceptionError as error:
                if not looks_left:
                    raise Stopped("perception", str(error)) from error
            else:
                sure = next(s.confidence for s in seen if s.name == wanted) >= HIGH_CONFIDENCE
                if sure or not looks_left:
                    break
            self._frames = self._cameras.capture()
        return {p.name: Solid(p.mesh, s.pose) for p, s in zip(parts, seen, strict=True)}, sure

    def verdict(self, name: str, work: list[str]) -> Verdict:
        """Whether a part is in its place."""
        site, known = self._site, self._known([other for other in work if other != name])
        verdict = confirm_placed(self._frames, site.cell, site.home(name), known).verdict
        if verdict == "misplaced":  # it may be noise
            self._frames = self._cameras.capture()
            verdict = confirm_placed(self._frames, site.cell, site.home(name), known).verdict
        return verdict

    def _known(self, work: list[str]) -> list[Solid]:
        return [self._site.fixture, *map(self._site.home, work), *self._robot]
