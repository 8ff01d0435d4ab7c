"""Split the foreground into separate objects, and find each of them in every view."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from zap.arrays import Bools, Floats, Ints
from zap.cell.model import Area
from zap.perception.images import grow, highest, shrink
from zap.perception.patch import Patch
from zap.perception.view import MARGIN, STRIDE, View

Labels = NDArray[np.int16]

_BRIDGE = 0.022  # the longest hidden link between two pieces of one part
_CELL = 0.002  # of the ground plan on which the views meet
_MIN_POINTS = 8
_MIN_HEIGHT = 0.0006  # anything flatter, on average, is a mark on the table
_FILL = 14  # pixels without a reading belong to the nearest object within this many


@dataclass(frozen=True, eq=False)
class Blob:
    """Something on the table: one part, or several that touch, or a stranger."""

    points: Floats  # on its surface, from all views
    patches: tuple[Patch, ...]  # one for each view that shows it

    @property
    def area(self) -> float:
        """Of its largest silhouette."""
        return max(patch.area for patch in self.patches)

    @property
    def center(self) -> Floats:
        return np.asarray(np.median(self.points, axis=0))


def segment(views: Sequence[View], area: Area) -> list[Blob]:
    """The objects that lie at least partly in `area`."""
    clouds = [_cloud(view, views, area) for view in views]
    points = np.vstack([cloud for cloud, _ in clouds])
    labels = _ground_plan(points, area)
    labels[np.bincount(labels, minlength=1)[labels] < _MIN_POINTS] = 0
    per_view = np.split(labels, np.cumsum([len(cloud) for cloud, _ in clouds])[:-1])
    owners = [
        _owners(view, pixels, own, area)
        for view, (_, pixels), own in zip(views, clouds, per_view, strict=True)
    ]
    blobs = []
    for pieces in _objects(points, labels, owners):
        own = points[np.isin(labels, pieces)]
        # Noise alone gives a few points some height.
        if own[:, 2].mean() > _MIN_HEIGHT + 0.003 / len(own) ** 0.5 and area.contains(own).any():
            masks = [np.logical_or.reduce([owner == one for one in pieces]) for owner in owners]
            patches = (Patch(v, mask) for v, mask in zip(views, masks, strict=True) if mask.any())
            blobs.append(Blob(own, tuple(patches)))
    return blobs


def _objects(points: Floats, labels: Ints, owners: Sequence[Labels]) -> list[Ints]:
    """Group the regions that lie close and that no view shows apart: an overhang hid the link."""
    count = labels.max(initial=0) + 1
    joined, apart = np.zeros((2, count, count), bool)
    for owner in owners:
        beside, meet = highest(owner, 1), np.zeros_like(joined)
        seam = (owner > 0) & (beside > owner)
        meet[owner[seam], beside[seam]] = True
        shown = np.bincount(owner[owner > 0], minlength=count) > 0
        joined |= meet
        apart |= np.outer(shown, shown) & ~meet
    joined &= ~apart
    for a, b in np.argwhere(joined):
        gaps, _ = KDTree(points[labels == a, :2]).query(points[labels == b, :2])
        joined[a, b] = gaps.min() < _BRIDGE
    groups = connected_components(joined, directed=False)[1]
    return [np.flatnonzero(groups == group) for group in np.unique(groups[labels[labels > 0]])]


def _cloud(view: View, views: Sequence[View], area: Area) -> tuple[Floats, Ints]:
    """The foreground's points that no camera sees as bare table, and their places in the grid."""
    pixels = np.flatnonzero(shrink(view.foreground, 1)[::STRIDE, ::STRIDE] & (view.depth > 0))
    rays, depth = view.rays.reshape(-1, 3)[pixels], view.depth.ravel()[pixels]
    points = view.camera.pose.position + rays * depth[:, None]
    keep = area.contains(points, MARGIN)
    # A thin pin is all edges, where depth alone cannot be trusted, so the other views must agree.
    agreed = points[:, 2] > _CELL
    for other in views:
        at = other.pixels(points)
        keep &= ~other.bare[at]
        agreed &= other.foreground[at]
    keep &= view.smooth.ravel()[pixels] | agreed
    return points[keep], pixels[keep]


def _ground_plan(points: Floats, area: Area) -> Ints:
    """Each point's connected region on the table, from 1."""
    corner = np.subtract(area.low, MARGIN)
    plan = np.zeros(((np.add(area.high, MARGIN) - corner) / _CELL + 2).astype(int), bool)
    cells = tuple(((points[:, :2] - corner) / _CELL).astype(int).T)
    plan[cells] = True
    regions = cv2.connectedComponents(grow(plan, 1).astype(np.uint8))[1].astype(np.int64)
    return np.asarray(regions[cells])


def _owners(view: View, pixels: Ints, labels: Ints, area: Area) -> Labels:
    """Full size: the object that each pixel shows, or 0."""
    seeds = np.zeros(view.depth.shape, np.int16)
    seeds[_outside(view, area)] = -1
    seeds.ravel()[pixels] = labels
    if not labels.any():
        return np.zeros(view.foreground.shape, np.int16)
    distance, nearest = ndimage.distance_transform_edt(seeds == 0, return_indices=True)
    grid = np.where(distance <= _FILL / STRIDE, seeds[tuple(nearest)], 0)
    return np.asarray(view.enlarge(grid) * view.foreground)


def _outside(view: View, area: Area) -> Bools:
    """Readings of things far from the parts area, which may adjoin a part in the image."""
    points = view.camera.pose.position[:2] + view.rays[..., :2] * view.depth[..., None]
    inner = shrink(view.foreground, 3)[::STRIDE, ::STRIDE]
    return inner & view.smooth & ~area.contains(points, MARGIN)
