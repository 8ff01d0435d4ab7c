"""The operator leads the pointer to the plate and the table, by hand."""

from zap.assembly.pose import Pose
from zap.cell.model import Cell
from zap.commission.fits import BadFit
from zap.commission.station import TRIES, Station
from zap.commission.touches import Spot, Touch, spots
from zap.robot.kinematics import Kinematics
from zap.robot.stops import Stopped

_STRAY = 0.07  # of a touch from its spot, which is only roughly known
_ASK = {
    "hole": "Seat the ball in the plate's bolt hole near {}, with the wrist leaning 30° to {}.",
    "plate": "Rest the ball on the bare plate, near {}.",
    "table": "Rest the ball on the table, near {}.",
}


def teach(cell: Cell, station: Station) -> list[Touch]:
    station.take("pointer")
    station.operator.tell("Stop the robot's program, and lead the arm in freedrive.")
    wanted, kinematics = spots(cell), Kinematics(cell)
    numbered = enumerate(wanted, 1)
    return [_touch(station, kinematics, spot, f"{n}/{len(wanted)}") for n, spot in numbered]


def _touch(station: Station, kinematics: Kinematics, spot: Spot, number: str) -> Touch:
    place = "x {:.0f}, y {:.0f} mm".format(*1000 * spot.place[:2])
    for _ in range(TRIES):
        station.ask("touch", f"{number}. {_ASK[spot.kind].format(place, spot.lean)}", spot)
        try:
            joints = station.steady()
        except Stopped as lapse:  # nothing moves here, so the earlier touches need not be lost
            station.operator.tell(f"No reading: {lapse}")
            continue
        if joints is None:
            station.operator.tell("The arm was still moving.")
            continue
        touch = Touch(spot, Pose.from_matrix(kinematics.tool(joints)))
        if touch.stray <= _STRAY:
            return touch
        station.operator.tell(f"The ball is {touch.stray * 1000:.0f} mm from there.")
    raise BadFit(f"no steady touch near {place}. Check robot.base and fixture.pose with a ruler.")
