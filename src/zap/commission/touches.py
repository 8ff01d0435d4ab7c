"""The fixture's plate and the table, from places that the pointer's ball was led to.

The ball centres itself in a bolt hole however the gripper leans, so leaning it different ways
also tells where the ball is in the gripper. How deep it sinks is found from touches on the flat.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Literal, NamedTuple

import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from zap.arrays import Floats, norm
from zap.assembly.pose import Pose
from zap.cell.model import Cell
from zap.commission.fits import BadFit, Residual, apart, rms
from zap.commission.tools import BALL, HELD, POINTER
from zap.robot.planning.fixture import BOLT_INSET

Kind = Literal["hole", "plate", "table"]

_WORST, _FLAT = 0.001, 0.0005  # that a touch may miss the plate, and the table's plane
_SUNK = (0.0002, 0.0025)  # how deep the ball can lie in an M6 hole
_DILUTION = 3.0  # the most that an error of the touches may grow in the fixture's position
_NOMINAL = (HELD @ POINTER).position


class Spot(NamedTuple):
    kind: Kind
    place: Floats  # of the ball's centre, in the cell
    lean: str = ""  # the way that the gripper's top leans, such as "+x"


class Touch(NamedTuple):
    spot: Spot
    gripper: Pose

    @property
    def stray(self) -> float:
        """From its spot to the ball, as far as is known before the fit."""
        return float(norm(self.gripper.apply(_NOMINAL) - self.spot.place))


def spots(cell: Cell) -> list[Spot]:
    """Each bolt hole twice, the plate twice, and the parts area's corners and middle."""
    x, y = np.divide(cell.fixture.size[:2], 2) - BOLT_INSET
    holes = np.array([(-x, -y, BALL), (x, -y, BALL), (x, y, BALL), (-x, y, BALL)])
    places = zip(cell.fixture.pose.apply(holes), "xyxy", strict=True)
    flats = cell.fixture.pose.apply(np.array([(-x / 2, 0, BALL), (x / 2, 0, BALL)]))
    corners = cell.parts_area.corners + np.array([0, 0, BALL])
    return [
        *(Spot("hole", place, sign + axis) for (place, axis), sign in product(places, "+-")),
        *(Spot("plate", place) for place in flats),
        *(Spot("table", place) for place in (*corners, corners.mean(axis=0))),
    ]


def fit_touches(cell: Cell, touches: Sequence[Touch]) -> tuple[Cell, list[Residual]]:
    """The robot's base rises and tilts so that the table is z = 0. The cameras go with it."""
    fixture, ball, misses = _fit_plate(cell, [t for t in touches if t.spot.kind != "table"])
    table = np.array([t.gripper.apply(ball) for t in touches if t.spot.kind == "table"])
    level = _levelling(table, cell.robot.base.position)
    heights = np.abs(level.apply(table)[:, 2] - BALL)
    if not heights.max() <= _FLAT:
        raise BadFit(f"the touches on the table are {heights.max() * 1000:.1f} mm from a plane")
    base, fixture = level @ cell.robot.base, level @ fixture
    moved = apart(cell.fixture.pose, fixture), apart(cell.robot.base, base)
    return replace(
        cell,
        robot=replace(cell.robot, base=base),
        fixture=replace(cell.fixture, pose=fixture),
        cameras=tuple(replace(camera, pose=level @ camera.pose) for camera in cell.cameras),
    ), [
        Residual("fixture", len(misses), rms(misses), misses.max(), moved[0]),
        Residual("table", len(heights), rms(heights), heights.max(), moved[1]),
    ]


def _fit_plate(cell: Cell, touches: Sequence[Touch]) -> tuple[Pose, Floats, Floats]:
    """The plate's pose, the ball in the gripper, and by how much each touch misses."""
    stated = cell.fixture.pose
    wanted = stated.inverse().apply(np.array([touch.spot.place for touch in touches]))
    in_hole = np.array([touch.spot.kind == "hole" for touch in touches])

    def misses(values: Floats) -> Floats:
        balls = np.array([touch.gripper.apply(_NOMINAL + values[6:9]) for touch in touches])
        off: Floats = (stated @ Pose.exp(values[:6])).inverse().apply(balls) - wanted
        off[in_hole, 2] += values[9]
        off[~in_hole, :2] = 0
        return off

    fit = least_squares(lambda values: misses(values).ravel(), np.zeros(10))
    covariance = np.linalg.inv(fit.jac.T @ fit.jac + 1e-12 * np.eye(10))
    if not np.sqrt(np.diag(covariance)[:3].max()) <= _DILUTION:
        raise BadFit("the gripper leaned too little in the holes to tell where the ball is")
    errors = norm(misses(fit.x))
    if not errors.max() <= _WORST:
        raise BadFit(
            f"touch {errors.argmax() + 1} misses the plate's bolt pattern by "
            f"{errors.max() * 1000:.1f} mm. The pointer may have slipped, or `fixture.size` may be "
            f"wrong: the holes are {BOLT_INSET * 1000:.0f} mm from its edges."
        )
    if not _SUNK[0] <= fit.x[9] <= _SUNK[1]:
        raise BadFit(
            f"the ball lay {fit.x[9] * 1000:.1f} mm lower in the holes than on the plate. It must "
            "rest on both: take off any printed fixture, and its bolts."
        )
    return stated @ Pose.exp(fit.x[:6]), _NOMINAL + fit.x[6:9], errors


def _levelling(balls: Floats, pivot: Floats) -> Pose:
    """The least turn about `pivot`, and the lift, that set the balls down on z = 0."""
    normal = np.linalg.svd(balls - balls.mean(axis=0))[2][-1]
    turn, _ = Rotation.align_vectors([0, 0, 1], normal * np.sign(normal[2]))
    turned = Pose(*(pivot - turn.apply(pivot)), *turn.as_quat())
    return Pose(z=BALL - turned.apply(balls)[:, 2].mean()) @ turned
