"""The arm shows the board to each camera in turn, and then parks."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from zap.arrays import Floats, norm
from zap.assembly.pose import Pose
from zap.cell.camera import Camera
from zap.cell.model import Cell
from zap.commission import board
from zap.commission.fits import BadFit
from zap.commission.handeye import BoardView
from zap.commission.station import TRIES, Station
from zap.commission.tools import FACE, HELD, TURNED
from zap.commission.tour import Tour
from zap.deadline import Deadline
from zap.errors import Cancelled
from zap.robot.devices import Devices
from zap.robot.execution.drive import Drive
from zap.robot.planning.handling import explain
from zap.robot.stops import Stopped

VIEWS = 14  # for each camera

_BLIND = 6  # views in a row that a camera may miss
_LOST = 0.12  # of the board from where the gripper holds it
_GRIPS = (HELD @ FACE, HELD @ TURNED @ FACE)
_GO = (
    "Clear the table and the plate, start the robot's program, and stand back with the "
    "emergency stop in reach. The arm will show the board to each camera."
)


def show_board(cell: Cell, station: Station, step: bool = False) -> list[BoardView]:
    """`step` asks before each motion, rather than once."""
    tour = Tour(cell, Deadline(cancel=station.cancel))
    if obstacle := tour.obstacle(tour.kinematics.park):
        raise Stopped("no_motion", f"with the paddle at robot.park, {explain(obstacle)}")
    station.ask("jog", "In freedrive, point the gripper down from 30 cm above the table.")
    station.take("paddle")
    try:
        return _Show(cell, station, tour, _go_ahead(station, tour), step).run()
    except Cancelled:
        raise Stopped("cancelled", "the calibration was cancelled") from None


def _go_ahead(station: Station, tour: Tour) -> Devices:
    for _ in range(TRIES):
        if obstacle := tour.obstacle(station.joints()):
            why = explain(obstacle) if obstacle.other else "its posture is not that of robot.park"
            station.ask("jog", f"The arm cannot start from here: {why}. Lead it clear.")
            continue
        station.ask("move", _GO)
        try:
            return station.connect()
        except Stopped as stop:
            station.operator.tell(f"The robot is not ready: {stop}")
    raise Stopped("not_ready", "the arm could not start; zap doctor checks why")


class _Show:
    def __init__(
        self, cell: Cell, station: Station, tour: Tour, devices: Devices, step: bool
    ) -> None:
        self._cell, self._station, self._tour, self._step = cell, station, tour, step
        self._arm, self._cameras = devices.arm, devices.cameras
        self._drive = Drive(devices.arm, tour.kinematics, station.cancel)
        self._views: list[BoardView] = []

    def run(self) -> list[BoardView]:
        self._arm.expect(self._tour.scene)
        for camera in self._cell.cameras:
            self._show(camera)
        self._move(partial(self._tour.way, end=self._tour.kinematics.park), "its parking place")
        return self._views

    def _show(self, camera: Camera) -> None:
        missed = 0
        while (count := self._count(camera)) < VIEWS:
            if missed == _BLIND:
                raise BadFit(
                    f"camera '{camera.name}' missed the board {missed} times in a row. Check its "
                    "picture, its serial, and that its pose in the cell file is roughly right."
                )
            # Until the board has been seen, it may face either way.
            grip = self._views[0].grip if self._views else _GRIPS[missed % 2]
            way = partial(self._tour.way_to_view, camera=camera, grip=grip)
            self._move(way, f"view {count + 1} of {VIEWS} for camera '{camera.name}'")
            self._views += self._look()
            missed = 0 if self._count(camera) > count else missed + 1

    def _count(self, camera: Camera) -> int:
        return sum(view.camera.name == camera.name for view in self._views)

    def _move(self, way: Callable[[Floats], Floats | None], goal: str) -> None:
        corners = way(self._drive.state().joints)
        if corners is None:
            raise Stopped("no_motion", f"the arm has no safe way to {goal}")
        if self._step:
            self._station.ask("move", f"The arm will move to {goal}.")
        else:
            self._station.operator.tell(f"Moving to {goal}.")
        if not self._station.holds_tool():
            raise Stopped("grasp_failed", "the gripper no longer holds the paddle")
        self._drive.transit(corners)

    def _look(self) -> Iterator[BoardView]:
        self._station.steady()  # lets the arm stop ringing
        if (joints := self._station.steady()) is None:
            return
        gripper = Pose.from_matrix(self._tour.kinematics.tool(joints))
        for frame in self._cameras.capture():
            if corners := board.find(frame):
                name, lens = frame.camera.name, frame.camera.intrinsics
                view = BoardView(
                    replace(self._cell.camera(name), intrinsics=lens), gripper, corners
                )
                # Such a camera is not where the motions avoid it, so they end here.
                if (off := norm(view.grip.position - _GRIPS[0].position)) > _LOST:
                    raise BadFit(
                        f"camera '{name}' sees the board {off * 1000:.0f} mm from where it is "
                        "held. Check the camera's serial and pose, and take other boards away."
                    )
                yield view
