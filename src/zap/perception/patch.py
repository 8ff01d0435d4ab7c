"""One object in one view, and how well a mesh at a pose explains it."""

from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
from scipy import ndimage

from zap.arrays import Bools, Floats, Ints, dot
from zap.perception.images import grow, highest, signed_distance
from zap.perception.shading import Lighting
from zap.perception.view import STRIDE, View
from zap.perception.viewed import ViewedMesh

_CAP = 9.0  # no cue in a pixel costs more than three standard deviations do
_BORDER = 6  # pixels of table round the object that are compared too
_EDGE_NOISE, _CAMOUFLAGE_NOISE = 0.6, 3.0  # pixels
_FOOT = 0.006
_SHADE_NOISE = 0.03  # of the object's brightness
_LENS_BLUR, _SHADOW_BLUR = 0.7, 2.5  # pixels; brightness that varies more slowly is ignored
_FIT_READINGS, _SHADE_READINGS, _DETAIL_READINGS = 400, 2000, 500


class Residuals(NamedTuple):
    """Each point should move by `error` along its direction. Both are in standard deviations."""

    points: Floats
    directions: Floats
    errors: Floats


class Patch:
    """Poses here are 4 × 4 matrices. Flat arrays list the pixels on and near the object."""

    def __init__(self, view: View, mask: Bools) -> None:
        self.view, self._eye = view, view.camera.pose.position
        left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
        corner = np.maximum(np.array([top, left]) - _BORDER - 2, 0) // STRIDE * STRIDE
        box = np.s_[corner[0] : top + height + _BORDER + 2, corner[1] : left + width + _BORDER + 2]
        self._corner, mask = corner, mask[box]
        distance = signed_distance(mask)
        # Beside another object, a known solid or the image's rim, the outline says nothing.
        hidden = grow((view.foreground[box] & ~mask) | view.masked[box], 2)
        vague = grow(view.camouflaged[box], 2)
        self._sharpness = ~hidden / np.where(vague, _CAMOUFLAGE_NOISE, _EDGE_NOISE)
        self._distance = cv2.GaussianBlur(distance, (3, 3), 0.6)
        self._slope = np.gradient(self._distance)

        self._near = (distance < _BORDER) & ~(hidden & ~mask)
        rows, columns = np.nonzero(self._near)
        self.rays = view.camera.rays(columns + corner[1], rows + corner[0])
        self._inner = np.flatnonzero(distance[self._near] < -1)

        self._grid = np.flatnonzero((rows % STRIDE == 0) & (columns % STRIDE == 0))
        full = rows[self._grid], columns[self._grid]
        grid = (full[0] + corner[0]) // STRIDE, (full[1] + corner[1]) // STRIDE
        self._depth, self._noise = view.depth[grid], view.noise[grid]
        self._table, self._smooth = view.table_depth[grid], view.smooth[grid]
        self._own, self._edge = mask[full], np.abs(self._distance[full]) * self._sharpness[full]
        usable = np.flatnonzero(self._smooth & (distance[full] < -1))
        self._readings = usable[:: len(usable) // _FIT_READINGS + 1]
        self._shuffled = np.random.default_rng(0).permutation(len(self._grid))

        # Brightness is measured in the channel where the object stands out most.
        color = np.median(view.frame.color[box][mask], axis=0)
        channel = int(np.argmax(np.abs(color - view.table_color)))
        self._image = view.frame.color[box][..., channel].astype(np.float32)
        self._brightness = self._image[self._near]
        self._background, self._exposure = view.table_color[channel], view.table_color.sum() + 1
        self._faint = color[channel] < 3 * self._background
        self._pixel_area = float(np.median(self._table) / view.camera.intrinsics.fx) ** 2
        self.area = int(mask.sum()) * self._pixel_area  # of the silhouette
        self._shade_noise = _SHADE_NOISE * color[channel] + view.color_noise

    def rough_costs(self, shape: ViewedMesh, poses: Floats, rays: int, blur: float) -> Floats:
        """The cost of depth and silhouette in some pixels, for many poses at once."""
        pixels = np.sort(self._shuffled[:rays])
        depth, _ = self._cast(shape, poses, self.rays[self._grid[pixels]])
        return np.asarray(self._geometry_costs(depth, pixels, blur).sum(axis=1))

    def costs(self, shape: ViewedMesh, pose: Floats, lighting: Lighting, lit: Floats) -> Floats:
        """Each pixel's squared errors of depth, silhouette and brightness."""
        depth, drawn = self._draw(shape, pose, lighting)
        costs = lit * np.minimum(self._detail(drawn - self._image) ** 2, _CAP)
        costs[self._grid] += self._geometry_costs(depth[self._grid], slice(None), blur=1.0)
        return np.asarray(costs)

    def rough_shade_cost(self, shape: ViewedMesh, pose: Floats, lighting: Lighting) -> float:
        """The cost of brightness where the object shows most detail, without blur or shadows."""
        _, shades = self._shade(shape, pose, lighting, self.rays[self._telling])
        off = (shades - self._brightness[self._telling]) / (3 * self._shade_noise)
        return float(np.minimum(off**2, _CAP).sum())

    def lit(self, shape: ViewedMesh, pose: Floats, lighting: Lighting) -> Floats:
        """From 1 where a pixel is as bright as it should be, down to 0 in or beside a shadow."""
        darker = self._draw(shape, pose, lighting)[1] - self._image
        slow = cv2.GaussianBlur(darker, (11, 11), _SHADOW_BLUR)
        shadow = highest(slow, 3)[self._near] / self._shade_noise
        return np.asarray(1 / (1 + (np.maximum(shadow, 0) / 2) ** 4))

    def shade_errors(self, shape: ViewedMesh, pose: Floats, lighting: Lighting) -> Floats:
        return self._detail(self._draw(shape, pose, lighting)[1] - self._image)

    def shade_slopes(self, depth: float) -> Floats:
        """How those errors grow, for each metre that the part moves along x, y and z."""
        down, right = (self._detail(slope) for slope in np.gradient(self._image))
        return -self._across(right, down) / depth

    def shades(self, shape: ViewedMesh, pose: Floats) -> tuple[Floats, Floats]:
        """Normals in the cell, and the brightness seen there."""
        pixels = self._inner[:: len(self._inner) // _SHADE_READINGS + 1]
        depth, normals = self._cast(shape, pose, self.rays[pixels])
        hit = np.isfinite(depth)
        return normals[hit] @ pose[:3, :3].T, self._brightness[pixels[hit]] / self._exposure

    def misfit(self, shape: ViewedMesh, pose: Floats) -> float:
        """The area, in square metres, that is too wrong and too solid to be noise."""
        depth, _ = self._cast(shape, pose, self.rays[self._grid])
        hit, near = np.isfinite(depth), self._near[::STRIDE, ::STRIDE]
        off = np.abs(self._depth - np.where(hit, depth, self._table))
        wrong = np.zeros(near.shape, np.uint8)
        wrong[near] = self._smooth & (off > 3 * self._noise + 0.002)
        wrong[near] |= (hit != self._own) & (self._edge > 2.5)
        solid = cv2.erode(wrong, np.ones((2, 2), np.uint8))
        return int(solid.sum()) * STRIDE**2 * self._pixel_area

    def stray_holes(self, shape: ViewedMesh, pose: Floats) -> float:
        """The area in which the table shows through the object, but not through the mesh."""
        if self._faint:  # the shadow in a pocket could pass for the table
            return 0.0
        holes = ndimage.binary_fill_holes(self._distance < 0) & (self._distance > 1.2)
        depth, _ = self._cast(shape, pose, self.rays[(holes & (self._sharpness > 0))[self._near]])
        stray = int(np.isfinite(depth).sum()) - 0.15 * len(depth)  # rims may be a little off
        return max(0.0, stray) * self._pixel_area

    def depth_residuals(self, shape: ViewedMesh, pose: Floats) -> Residuals:
        rays = self.rays[self._grid[self._readings]]
        depth, normals = self._cast(shape, pose, rays)
        hit = np.isfinite(depth)
        pixels, depth, normals = self._readings[hit], depth[hit], normals[hit] @ pose[:3, :3].T
        slant = dot(rays[hit], normals)
        noise = np.hypot(self._noise[pixels] * slant, 0.0007) * 1.5  # neighbours err alike
        errors = (self._depth[pixels] - depth) * slant / noise
        return Residuals(self._eye + rays[hit] * depth[:, None], normals / noise[:, None], errors)

    def outline(self, shape: ViewedMesh, pose: Floats) -> Floats:
        """In the mesh's frame."""
        return shape.outline((self._eye - pose[:3, 3]) @ pose[:3, :3])

    def outline_residuals(self, outline: Floats, pose: Floats) -> Residuals:
        camera = self.view.camera
        points = outline @ pose[:3, :3].T + pose[:3, 3]
        column, row, depth = camera.project(points).T
        at = np.array([row, column]) - self._corner[:, None]
        distance, down, right, sharpness = (
            ndimage.map_coordinates(image, at, order=1, mode="nearest")
            for image in (self._distance, *self._slope, self._sharpness)
        )
        # Depth alone cannot tell the foot of a camouflaged part from the table.
        sharpness *= (sharpness > 1) | (points[:, 2] > _FOOT)
        outward = self._across(right, down)
        return Residuals(points, outward * (sharpness / depth)[:, None], -distance * sharpness)

    def _across(self, right: Floats, down: Floats) -> Floats:
        """Slopes in the image as slopes in the cell, at a depth of one metre."""
        lens, pose = self.view.camera.intrinsics, self.view.camera.pose
        return np.asarray(np.c_[right * lens.fx, down * lens.fy] @ pose.rotation[:, :2].T)

    def _draw(self, shape: ViewedMesh, pose: Floats, lighting: Lighting) -> tuple[Floats, Floats]:
        """The depths, and the image that the camera would take."""
        drawn = self._image.copy()
        depth, drawn[self._near] = self._shade(shape, pose, lighting, self.rays)
        return depth, np.asarray(cv2.GaussianBlur(drawn, (5, 5), _LENS_BLUR))

    def _shade(
        self, shape: ViewedMesh, pose: Floats, lighting: Lighting, rays: Floats
    ) -> tuple[Floats, Floats]:
        depth, normals = self._cast(shape, pose, rays)
        shades = self._exposure * lighting.brightness(normals, pose[:3, :3])
        return depth, np.where(np.isfinite(depth), shades, self._background)

    def _detail(self, image: Floats) -> Floats:
        """Flat, in standard deviations, and without shadows and other slow changes."""
        detail = image - cv2.GaussianBlur(image, (11, 11), _SHADOW_BLUR)
        return np.asarray(detail[self._near] / self._shade_noise, float)

    @cached_property
    def _telling(self) -> Ints:
        inner = np.flatnonzero(self._distance[self._near] < -4)
        most = inner[
            np.argsort(-np.abs(self._detail(self._image.astype(float)))[inner])[:_DETAIL_READINGS]
        ]
        return np.sort(most)

    def _cast(self, shape: ViewedMesh, poses: Floats, rays: Floats) -> tuple[Floats, Floats]:
        rotations = poses[..., :3, :3]
        return shape.hits((self._eye - poses[..., None, :3, 3]) @ rotations, rays @ rotations)

    def _geometry_costs(self, depth: Floats, pixels: Ints | slice, blur: float) -> Floats:
        hit = np.isfinite(depth)
        expected = np.where(hit, depth, self._table[pixels])
        off = (self._depth[pixels] - expected) / self._noise[pixels]
        silhouette = (hit != self._own[pixels]) * np.minimum((self._edge[pixels] / blur) ** 2, _CAP)
        # fmin gives a pixel without a reading the same cost at every pose.
        cap = np.where(self._smooth[pixels], _CAP, _CAP / 4)
        return np.asarray(np.fmin((off / blur) ** 2, cap) + silhouette)
