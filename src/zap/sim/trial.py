"""One build in the simulated cell, judged from the simulator's own state."""

import math
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from zap.assembly.plan import Plan
from zap.cell.load import cell_from
from zap.cell.model import Cell
from zap.errors import InputError
from zap.robot.execution.progress import load_progress
from zap.robot.executor import Status, execute, require_executable
from zap.robot.stops import Stopped
from zap.sim.video import Video
from zap.sim.workcell import SimulatedCell
from zap.words import listing

IN_PLACE = (0.001, math.radians(2))


@dataclass(frozen=True)
class Outcome:
    errors: dict[str, tuple[float, float]]  # of each part, in metres and radians
    stop: Stopped | None = None
    seconds: float = 0.0  # in the simulation

    @property
    def misplaced(self) -> list[str]:
        far, turned = IN_PLACE
        return [name for name, (d, a) in self.errors.items() if not (d <= far and a <= turned)]

    @property
    def assembled(self) -> bool:
        return not self.stop and not self.misplaced

    @property
    def summary(self) -> str:
        if self.stop:
            return f"Stopped ({self.stop.code}): {self.stop}"
        distance, angle = map(max, zip(*self.errors.values(), strict=True))
        worst = f"{distance * 1000:.2f} mm and {math.degrees(angle):.2f}°"
        if self.misplaced:
            return f"Not assembled: {listing(self.misplaced)} ended up to {worst} out of place."
        return f"Assembled in {self.seconds:.0f} s: every part is within {worst} of its place."


@dataclass(frozen=True)
class Trial:
    plan: Plan
    progress_file: Path
    cell: Cell | None = None  # None for the plan's own
    seed: int = 0
    resume: bool = False  # the parts that were done start in their places
    video: Path | None = None

    def run(self, observer: Callable[[Status], None] = lambda status: None) -> Outcome:
        plan, stop = self.plan, None
        if self.seed < 0:
            raise InputError("the seed must not be negative")
        try:
            require_executable(plan)
            done = load_progress(self.progress_file, plan) if self.resume else 0
        except Stopped as refusal:
            return Outcome({}, refusal)
        cell = self.cell or cell_from(plan.cell)
        with ExitStack() as stack:
            sim = stack.enter_context(closing(SimulatedCell(plan, cell, self.seed, done)))
            if self.video:
                stack.enter_context(closing(Video(sim, self.video)))
            try:
                execute(plan, cell, sim.devices, self.progress_file, self.resume, observer)
            except Stopped as error:
                stop = error
            return Outcome(sim.errors(), stop, sim.data.time)
