"""One frame, with the table removed and the known solids masked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from zap.arrays import Bools, Floats, Ints, norm
from zap.assembly.pose import Pose
from zap.cell.camera import Camera, Frame
from zap.cell.model import Cell, Solid
from zap.perception.images import grow, highest, lowest, opened, shrink, spread
from zap.perception.picture import failure
from zap.perception.results import Problem
from zap.perception.viewed import viewed_mesh

STRIDE = 2  # aligned depth holds about one true reading for every two pixels, so use that grid
MARGIN = 0.05  # the cameras also look this far outside the parts area
_MAX_TABLE_ERROR = 0.008
_SHADOW, _GLARE = 0.45, 1.25  # the table's brightness may vary between these factors
_KNOWN_MARGIN = 0.01  # anything this near a known surface, or behind it, is masked


@dataclass(frozen=True, eq=False)
class View:
    """Arrays are on the depth grid, except where they are called full size."""

    frame: Frame
    camera: Camera  # levelled, so that it sees the table at z = 0
    noise_scale: float  # depth noise is this times the depth squared
    table_color: Floats
    color_noise: float
    solids: Sequence[Solid]

    @cached_property
    def rays(self) -> Floats:
        rows, columns = np.ogrid[
            : self.frame.depth.shape[0] : STRIDE, : self.frame.depth.shape[1] : STRIDE
        ]
        return self.camera.rays(columns, rows)

    @cached_property
    def depth(self) -> Floats:
        """In metres, and NaN where there is no reading."""
        millimetres = self.frame.depth[::STRIDE, ::STRIDE]
        return np.where(millimetres > 0, millimetres / 1000, np.nan)

    @cached_property
    def table_depth(self) -> Floats:
        return np.asarray(self.camera.pose.z / np.maximum(-self.rays[..., 2], 1e-3))

    @cached_property
    def noise(self) -> Floats:
        """The standard deviation of each depth, with a share for calibration."""
        depth = np.where(np.isnan(self.depth), self.table_depth, self.depth)
        return np.asarray(np.hypot(self.noise_scale * depth**2, 0.0006))

    @cached_property
    def smooth(self) -> Bools:
        """Readings away from any jump in depth, where stereo is trustworthy."""
        read = ~np.isnan(self.depth)
        jump = highest(np.where(read, self.depth, 0), 1) - lowest(np.where(read, self.depth, 99), 1)
        return np.asarray(read & (jump < 0.01 + 4 * self.noise))

    @cached_property
    def known_depth(self) -> Floats:
        return self.depth_of(self.solids)

    @cached_property
    def known(self) -> Bools:
        nearest = lowest(self.known_depth, 2)
        in_front = self.depth < nearest - _KNOWN_MARGIN - 3 * self.noise
        return np.asarray(np.isfinite(nearest) & ~in_front)

    @cached_property
    def colored(self) -> Bools:
        """Full size: pixels whose colour is not the table's, in light or in shadow."""
        color = self.frame.color.astype(np.float32)
        table = self.table_color.astype(np.float32)
        power = max(float(table @ table), 1.0)
        along = cv2.transform(color, table[None] / power)
        light = np.clip(along, _SHADOW, _GLARE)
        squares = (
            cv2.transform(color * color, np.ones((1, 3))) + light * (light - 2 * along) * power
        )
        contrast = cv2.sqrt(np.maximum(squares, 0))
        differs = contrast > 4 * self.color_noise
        # A blurred edge lies at half the contrast, however bright the part is.
        return np.asarray(shrink(differs, 2) | (differs & (contrast > 0.55 * highest(contrast, 1))))

    @cached_property
    def camouflaged(self) -> Bools:
        """Full size: what stands clear of the table, but has its colour."""
        rise = np.nan_to_num((self.table_depth - self.depth) / self.noise)
        raised = self.enlarge(cv2.blur(rise, (3, 3)) > 3)
        return raised & grow(opened(raised & ~grow(self.colored, 2), 2), 3) & ~self.colored

    @cached_property
    def masked(self) -> Bools:
        """Full size: the known solids, and the image's rim."""
        masked = self.enlarge(self.known)
        masked[[0, -1]] = masked[:, [0, -1]] = True
        return masked

    @cached_property
    def foreground(self) -> Bools:
        """Full size: whatever is neither table nor known."""
        unread = (self.frame.depth == 0) & grow(self.camouflaged, 3)
        return np.asarray((self.colored | self.camouflaged | unread) & ~self.masked)

    @cached_property
    def bare(self) -> Bools:
        """Full size: pixels that surely show the table."""
        return ~grow(self.foreground | self.masked, 1)

    def enlarge(self, grid: Bools) -> Bools:
        height, width = self.frame.depth.shape
        return grid.repeat(STRIDE, axis=0).repeat(STRIDE, axis=1)[:height, :width]

    def pixels(self, points: Floats) -> tuple[Ints, Ints]:
        """The full-size row and column of each point, kept within the image."""
        column, row, _ = np.rint(self.camera.project(points)).T
        height, width = self.frame.depth.shape
        return row.clip(0, height - 1).astype(int), column.clip(0, width - 1).astype(int)

    def depth_of(self, solids: Sequence[Solid]) -> Floats:
        """The depth that these solids alone would give, and inf elsewhere."""
        depth = np.full(self.depth.shape, np.inf)
        for mesh, pose in solids:
            box = tuple(
                slice(axis.min() // STRIDE, axis.max() // STRIDE + 1)
                for axis in self.pixels(pose.apply(mesh.vertices))
            )
            eye = pose.inverse().apply(self.camera.pose.position)
            lengths, _ = viewed_mesh(mesh).hits(eye, self.rays[box] @ pose.rotation)
            depth[box] = np.minimum(depth[box], lengths)
        return depth


def view_of(frame: Frame, cell: Cell, known: Sequence[Solid]) -> View:
    """Measure the table's colour, plane and noise in this very frame."""
    camera, lens = frame.camera, frame.camera.intrinsics
    if not frame.color.shape[:2] == frame.depth.shape == (lens.height, lens.width):
        fault = (
            f"needs colour and aligned depth of its calibrated {lens.width} × {lens.height} pixels"
        )
        raise _camera_error(frame, fault)
    rows, columns = np.mgrid[: lens.height : 6, : lens.width : 6]
    rays, depth = camera.rays(columns, rows), frame.depth[::6, ::6] / 1000
    points = camera.pose.position + rays * depth[..., None]
    over = cell.parts_area.contains(points, MARGIN) & (depth > 0)
    low = over & (np.abs(points[..., 2]) < 2 * _MAX_TABLE_ERROR)
    if low.sum() < max(100, 0.25 * over.sum()):
        raise _camera_error(frame, "does not see the table: it is covered, or has been moved")
    colors = frame.color[::6, ::6][low].astype(float)
    table_color = np.median(colors, axis=0)
    offsets = norm(colors - table_color)
    table = offsets <= np.quantile(offsets, 0.6)
    level = _levelling(points[low][table])
    error = np.abs(level.apply(cell.parts_area.corners)[:, 2]).max()
    if error > _MAX_TABLE_ERROR:
        raise _camera_error(frame, f"sees the table {error * 1000:.0f} mm off: calibrate it again")
    per_height = (rays[..., 2] * depth**2)[low][table]
    noise_scale = spread(level.apply(points[low][table])[:, 2] / per_height)
    levelled = replace(camera, pose=level @ camera.pose)
    color_noise = max(3.0, float(np.median(offsets)))
    solids = (cell.fixture.plate, *known)
    return View(frame, levelled, noise_scale, table_color, color_noise, solids)


def _levelling(points: Floats) -> Pose:
    """The small motion that lays the plane through most of the points on z = 0."""
    middle = np.r_[points[:, :2].mean(axis=0), 0]
    terms = np.c_[(points - middle)[:, :2], np.ones(len(points))]
    plane = np.array([0, 0, np.median(points[:, 2])])
    for _ in range(3):
        off = points[:, 2] - terms @ plane
        near = np.abs(off) <= 2.5 * spread(off) + 1e-4
        plane = np.linalg.lstsq(terms[near], points[near, 2], rcond=None)[0]
    tilt = Rotation.from_rotvec([-plane[1], plane[0], 0])
    return Pose(*(middle - tilt.apply(middle + np.array([0, 0, plane[2]]))), *tilt.as_quat())


def _camera_error(frame: Frame, fault: str) -> Exception:
    return failure([Problem("camera", (), f"camera '{frame.camera.name}' {fault}")], [frame])
