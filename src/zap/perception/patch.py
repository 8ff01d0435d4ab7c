"""One object in one view, and how well a mesh at a pose explains it."""

from typing import NamedTuple

import cv2
import numpy as np
from scipy import ndimage

from zap.arrays import Bools, Floats, Ints, dot
from zap.perception.images import grow, signed_distance
from zap.perception.shape import Shape
from zap.perception.view import STRIDE, View

CAP = 9.0  # no single cue in a pixel costs more than three standard deviations do
_BORDER = 14  # pixels of table round the object that are compared too
_EDGE_NOISE, _CAMOUFLAGE_NOISE = 0.6, 3.0  # pixels
_SHADE_NOISE = 0.05  # of the object's brightness
_FIT_READINGS = 400


class Residuals(NamedTuple):
    """Each point should move by `error` along its direction. Both are in standard deviations."""

    points: Floats
    directions: Floats
    errors: Floats


class Patch:
    """Poses here are 4 × 4 matrices. Flat arrays list the grid's pixels on and near the object."""

    def __init__(self, view: View, mask: Bools) -> None:
        self.view, self.eye = view, view.camera.pose.position
        left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
        self.corner = np.maximum(np.array([top, left]) - _BORDER, 0) // STRIDE * STRIDE
        box = np.s_[
            self.corner[0] : top + height + _BORDER, self.corner[1] : left + width + _BORDER
        ]
        self.box, self.mask = box, mask[box]
        distance = signed_distance(self.mask)
        # Beside another object, a known solid or the image's edge, the outline says nothing.
        hidden = grow((view.foreground[box] & ~self.mask) | view.masked[box], 2)
        blurred = grow(view.camouflaged[box], 2)
        sharpness = ~hidden / np.where(blurred, _CAMOUFLAGE_NOISE, _EDGE_NOISE)
        self._distance = cv2.GaussianBlur(distance, (3, 3), 0.6)
        self._sharpness, self._slope = sharpness, np.gradient(self._distance)

        near = ((distance < _BORDER - 2) & ~(hidden & ~self.mask))[::STRIDE, ::STRIDE]
        self._near, (rows, columns) = near, np.nonzero(near)
        grid = rows + self.corner[0] // STRIDE, columns + self.corner[1] // STRIDE
        full = rows * STRIDE, columns * STRIDE
        self.rays, self._depth, self._noise = view.rays[grid], view.depth[grid], view.noise[grid]
        self._table, self._smooth = view.table_depth[grid], view.smooth[grid]
        self.own, self._edge = self.mask[full], np.abs(self._distance[full]) * sharpness[full]
        self._inner = (distance[full] < -1) & ~hidden[full]
        self._brightness = view.frame.color[box][full].sum(axis=1, dtype=float)
        usable = np.flatnonzero(self.own & self._smooth & (distance[full] < -1))
        self._readings = usable[:: len(usable) // _FIT_READINGS + 1]

    def rough_costs(self, shape: Shape, poses: Floats, pixels: Ints) -> Floats:
        """The mean cost of some pixels for many poses, each of which may be a little off."""
        depth, _ = self._cast(shape, poses, pixels)
        costs = self._geometry_costs(depth, pixels, blur=2.0)
        return np.asarray(costs.sum(axis=1))

    def costs(self, shape: Shape, pose: Floats) -> tuple[Floats, float]:
        """Each pixel's squared errors of depth, silhouette and shade; and the misfit's area."""
        everywhere = slice(None)
        depth, normals = (array[0] for array in self._cast(shape, pose[None], everywhere))
        costs = self._geometry_costs(depth, everywhere, blur=1.0)
        costs[self._inner] += self._shade_costs(depth[self._inner], normals[self._inner])
        return costs, self._misfit(depth)

    def depth_residuals(self, shape: Shape, pose: Floats) -> Residuals:
        depth, normals = (array[0] for array in self._cast(shape, pose[None], self._readings))
        hit = np.isfinite(depth)
        pixels, depth, normals = self._readings[hit], depth[hit], normals[hit] @ pose[:3, :3].T
        slant = dot(self.rays[pixels], normals)
        noise = np.hypot(self._noise[pixels] * slant, 0.0007) * 1.5  # neighbours err alike
        points = self.eye + self.rays[pixels] * depth[:, None]
        errors = (self._depth[pixels] - depth) * slant / noise
        return Residuals(points, normals / noise[:, None], errors)

    def outline(self, shape: Shape, pose: Floats) -> Floats:
        """In the mesh's frame."""
        return shape.outline((self.eye - pose[:3, 3]) @ pose[:3, :3])

    def outline_residuals(self, outline: Floats, pose: Floats) -> Residuals:
        camera = self.view.camera
        points = outline @ pose[:3, :3].T + pose[:3, 3]
        column, row, depth = camera.project(points).T
        at = np.array([row, column]) - self.corner[:, None]
        distance, down, right, sharpness = (
            ndimage.map_coordinates(image, at, order=1, mode="nearest")
            for image in (self._distance, *self._slope, self._sharpness)
        )
        lens = camera.intrinsics
        outward = np.c_[right * lens.fx, down * lens.fy] @ camera.pose.rotation[:, :2].T
        return Residuals(points, outward * (sharpness / depth)[:, None], -distance * sharpness)

    def _cast(self, shape: Shape, poses: Floats, pixels: Ints | slice) -> tuple[Floats, Floats]:
        rotations = poses[:, :3, :3]
        eyes = (self.eye - poses[:, None, :3, 3]) @ rotations
        return shape.hits(eyes, self.rays[pixels] @ rotations)

    def _geometry_costs(self, depth: Floats, pixels: Ints | slice, blur: float) -> Floats:
        hit = np.isfinite(depth)
        expected = np.where(hit, depth, self._table[pixels])
        off = (self._depth[pixels] - expected) / self._noise[pixels]
        silhouette = (hit != self.own[pixels]) * np.minimum((self._edge[pixels] / blur) ** 2, CAP)
        # fmin gives a pixel without a reading the same cost at every pose.
        cap = np.where(self._smooth[pixels], CAP, CAP / 4)
        return np.asarray(np.fmin((off / blur) ** 2, cap) + silhouette)

    def _shade_costs(self, depth: Floats, normals: Floats) -> Floats:
        """Surfaces that face one way are equally bright, whatever the lights are."""
        hit, brightness = np.isfinite(depth), self._brightness[self._inner]
        costs = np.full(len(depth), CAP)
        if hit.sum() > 30:
            x, y, z = normals[hit].T
            terms = np.array([np.ones_like(x), x, y, z, x * y, y * z, z * x, x * x, y * y])
            noise = _SHADE_NOISE * np.median(brightness) + self.view.color_noise
            seen, weights = brightness[hit] / noise, np.ones(len(x))
            for _ in range(3):
                weighted = terms * weights
                light = np.linalg.solve(weighted @ terms.T + 1e-3 * np.eye(9), weighted @ seen)
                squares = (seen - light @ terms) ** 2
                weights = 1 / (1 + squares)
            costs[hit] = np.minimum(squares, CAP)
        return costs

    def _misfit(self, depth: Floats) -> float:
        """The area, in square metres, that is too wrong and too solid to be noise."""
        hit = np.isfinite(depth)
        off = np.abs(self._depth - np.where(hit, depth, self._table))
        wrong = np.zeros(self._near.shape, np.uint8)
        wrong[self._near] = (self._smooth & (off > 3 * self._noise + 0.002)) | (
            (hit != self.own) & (self._edge > 2.5)
        )
        pixels = np.count_nonzero(cv2.erode(wrong, np.ones((2, 2), np.uint8)))
        side = STRIDE * np.median(self._table) / self.view.camera.intrinsics.fx
        return float(pixels * side**2)
