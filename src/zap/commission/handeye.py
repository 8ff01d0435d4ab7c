"""The cameras' poses, from pictures of a board that the gripper holds in an unknown way.

One fit over all pictures finds each camera, the board in the gripper, and the printer's scale.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from zap.arrays import Floats, norm
from zap.assembly.pose import Pose
from zap.cell.camera import Camera
from zap.cell.model import Cell
from zap.commission.board import BoardCorners
from zap.commission.fits import BadFit, Residual, apart, rms

FEWEST_VIEWS = 8

_RMS, _WORST = 0.001, 0.002  # metres, of all of a camera's views and of one
_DOUBT = 0.0015  # the answer's standard error: half of how far an insertion searches
_SCALE = 0.08  # "fit to page" shrinks a print by less
_CAUSES = (
    "The board may have slipped or be bent, a camera may be loose, "
    "or `kinematics` may not be this arm's."
)


class BoardView(NamedTuple):
    camera: Camera  # with its driver's intrinsics, and the pose that is to be corrected
    gripper: Pose
    corners: BoardCorners

    @property
    def grip(self) -> Pose:
        """The board in the gripper, as far as this view and the uncorrected camera tell."""
        return self.gripper.inverse() @ self.camera.pose @ self.corners.pose


def fit_cameras(cell: Cell, views: Sequence[BoardView]) -> tuple[Cell, list[Residual]]:
    names = [camera.name for camera in cell.cameras]
    owners = np.array([names.index(view.camera.name) for view in views], int)
    for name, count in zip(names, np.bincount(owners, minlength=len(names)), strict=True):
        if count < FEWEST_VIEWS:
            raise BadFit(f"camera '{name}' saw the board {count} times, and needs {FEWEST_VIEWS}")
    stated = [views[list(owners).index(index)].camera for index in range(len(names))]
    grip = views[0].grip

    def cameras_at(values: Floats) -> list[Camera]:
        twists = zip(stated, values[8:].reshape(-1, 6), strict=True)
        return [replace(camera, pose=camera.pose @ Pose.exp(twist)) for camera, twist in twists]

    def misses(values: Floats) -> list[Floats]:
        cameras, held = cameras_at(values), grip @ Pose.exp(values[:6])
        pairs = zip(views, owners, strict=True)
        return [_miss(view, cameras[owner], held, 1 + values[6:8]) for view, owner in pairs]

    fit = least_squares(lambda v: np.concatenate(misses(v)).ravel(), np.zeros(8 + 6 * len(names)))
    cameras, found = cameras_at(fit.x), misses(fit.x)
    errors, spread = np.array([rms(norm(miss)) for miss in found]), _jackknife(fit.jac, found)
    residuals = []
    for index, (old, new) in enumerate(zip(stated, cameras, strict=True)):
        own, name = errors[owners == index], f"camera '{new.name}'"
        residuals.append(Residual(name, len(own), rms(own), own.max(), apart(old.pose, new.pose)))
    _require_agreement(residuals, fit.x[6:8])
    for index, camera in enumerate(cameras):
        _require_certainty(cell, camera, spread[:, 8 + 6 * index :][:, :6])
    return replace(cell, cameras=tuple(cameras)), residuals


def _miss(view: BoardView, camera: Camera, grip: Pose, scale: Floats) -> Floats:
    """(n, 2): from each corner as it was seen to where it should be, in metres at the board."""
    points = (view.gripper @ grip).apply(view.corners.points * (*scale, 1))
    metres_per_pixel = view.corners.pose.z / camera.intrinsics.fx
    return (camera.project(points)[:, :2] - view.corners.pixels) * metres_per_pixel


def _jackknife(jacobian: Floats, misses: list[Floats]) -> Floats:
    """How the answer changes without each view. A view's corners share the arm's error."""
    whole = jacobian.T @ jacobian + 1e-12 * np.eye(jacobian.shape[1])
    parts = np.split(jacobian, np.cumsum([miss.size for miss in misses])[:-1])
    pairs = zip(parts, misses, strict=True)
    return np.array([np.linalg.solve(whole - j.T @ j, j.T @ miss.ravel()) for j, miss in pairs])


def _require_agreement(residuals: list[Residual], stretch: Floats) -> None:
    for residual in residuals:
        if not (residual.rms <= _RMS and residual.worst <= _WORST):
            raise BadFit(
                f"the views of {residual.name} disagree by {residual.rms * 1000:.1f} mm, and one "
                f"by {residual.worst * 1000:.1f} mm. {_CAUSES}"
            )
    if np.abs(stretch).max() > _SCALE:
        size = 1 + stretch[np.abs(stretch).argmax()]
        raise BadFit(f"the board measures {size:.0%} of its size. Print it at actual size.")


def _require_certainty(cell: Cell, camera: Camera, twists: Floats) -> None:
    """The standard error of where the camera would place the parts area's corners."""
    corners = camera.pose.inverse().apply(cell.parts_area.corners)
    shifts = twists[:, None, :3] + np.cross(twists[:, None, 3:], corners)
    doubt = np.sqrt(np.square(shifts).sum(axis=(0, 2))).max()
    if not doubt <= _DOUBT:
        raise BadFit(
            f"the views fix camera '{camera.name}' only to {doubt * 1000:.1f} mm, as they are too "
            f"alike or disagree. {_CAUSES}"
        )
