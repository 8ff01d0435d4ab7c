"""A whole calibration: measure, fit, and write the cell file."""

from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from zap.cell.load import DEFAULT_CELL, load_cell
from zap.cell.model import Cell, Measured
from zap.cell.save import require_writable, save_cell
from zap.commission.fits import BadFit
from zap.commission.handeye import fit_cameras
from zap.commission.show import show_board
from zap.commission.station import Station
from zap.commission.teach import teach
from zap.commission.touches import fit_touches
from zap.errors import InputError
from zap.robot.stops import Stopped

STAGES = ("fixture", "cameras")  # the arm moves by itself only once the table is known


@dataclass(frozen=True)
class Job:
    file: Path = DEFAULT_CELL
    out: Path | None = None  # to write in place of `file`
    only: str = ""  # one of the stages
    step: bool = False  # ask before each motion of the arm
    simulated: bool = False  # then only `out` is written, so that no real measurement is lost

    def __post_init__(self) -> None:
        if self.only not in ("", *STAGES):
            raise InputError(f"{self.only!r} is no stage: choose {' or '.join(STAGES)}")
        if self.target and self.target.resolve() == DEFAULT_CELL.resolve():
            raise InputError("the default cell is not written to: copy it, and use the copy")
        if self.target:
            require_writable(self.target)

    @property
    def target(self) -> Path | None:
        return self.out or (None if self.simulated else self.file)


def calibrate(job: Job, station: Station) -> Cell:
    """Each stage is written as it succeeds, so that a later failure loses nothing.

    Raises `BadFit` or `Stopped`. After a stop the gripper keeps what it holds.
    """
    try:
        cell = _measure(job, station)
    except BadFit as error:
        station.operator.tell(f"The measurement is refused: {error}")
        _hand_back(station)
        raise
    _hand_back(station)
    return cell


def _hand_back(station: Station) -> None:
    try:
        station.release()
    except Stopped:  # the result stands
        station.operator.tell("The tool stays in the gripper.")


def _measure(job: Job, station: Station) -> Cell:
    cell, tell = load_cell(job.file), station.operator.tell
    for index, stage in enumerate([job.only] if job.only else STAGES):
        if stage == "fixture":
            found, residuals = fit_touches(cell, teach(cell, station))
        else:
            found, residuals = fit_cameras(cell, show_board(cell, station, job.step))
        for residual in residuals:
            tell(str(residual))
        worst = max(residual.rms for residual in residuals)
        record = Measured(date.today().isoformat(), worst, cell.kinematics.hash, job.simulated)
        found = replace(found, calibration=replace(found.calibration, **{stage: record}))
        if out := job.target:
            backup = save_cell(out if index else job.file, cell, found, out, keep=not index)
            tell(f"Wrote {out}" + (f". What it held is in {backup}" if backup else ""))
        cell = found
    return cell
