"""The ways in which a loose part can lie on the table."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import trimesh
from scipy.spatial import ConvexHull

from zap.arrays import Floats, frame, unit
from zap.assembly.model import Mesh
from zap.assembly.pose import Pose


class RigidBody(NamedTuple):
    """A mesh as a uniform solid. An open mesh counts as its convex hull."""

    volume: float
    center: Floats  # of mass
    inertia: Floats  # (3, 3) about the centre, at unit density
    corners: Floats  # of the convex hull, from the centre
    planes: Floats  # (n, 4): each hull face's outward normal, and its distance from the centre


@lru_cache(maxsize=512)
def body_of(mesh: Mesh) -> RigidBody:
    solid = trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)
    if not solid.is_volume:
        solid = solid.convex_hull
    center = np.array(solid.center_mass)
    # Joggling copes with flat sheets and with the many coplanar points of CAD.
    hull = ConvexHull(mesh.vertices - center, qhull_options="QJ")
    sides = np.diff(hull.points[hull.simplices], axis=1)
    largest_first = np.argsort(-np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1))
    planes = hull.equations[largest_first] * (1, 1, 1, -1)
    _, distinct = np.unique(planes[:, :3].round(3) + 0.0, axis=0, return_index=True)
    corners = hull.points[hull.vertices]
    return RigidBody(solid.volume, center, solid.moment_inertia, corners, planes[np.sort(distinct)])


def resting_directions(mesh: Mesh, slack: float = 0.0) -> Floats:
    """Each direction in the mesh's frame that points down when the part lies still.

    `slack` adds those on which it would tip only slightly, as a share of the centre's height:
    a real part is not uniform, and a table is not perfectly hard.
    """
    planes = body_of(mesh).planes
    normals, heights = planes[:, :3], planes[:, 3]
    # The point below the centre of mass must lie on the hull, so outside none of its faces.
    outside = [
        ((some[:, :3] * some[:, 3:]) @ normals.T - heights).max(axis=1)
        for some in np.array_split(planes, len(planes) // 500 + 1)
    ]
    directions: Floats = normals[np.concatenate(outside) <= slack * heights + 1e-9]
    return directions


def lying(mesh: Mesh, down: Floats, x: float = 0.0, y: float = 0.0, yaw: float = 0.0) -> Pose:
    """The pose with `down` pointing at the table, touching it, and the centre of mass over x, y."""
    return Pose.from_matrix(lying_matrix(mesh, down, x, y, yaw))


def lying_matrix(mesh: Mesh, down: Floats, x: float, y: float, yaw: float) -> Floats:
    body = body_of(mesh)
    cosine, sine = np.cos(yaw), np.sin(yaw)
    matrix = np.eye(4)
    matrix[:3, :3] = np.array([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]]) @ frame(-down)
    matrix[:3, 3] = (x, y, (body.corners @ down).max()) - matrix[:3, :3] @ body.center
    return matrix


def toppled(mesh: Mesh, down: Floats) -> Floats:
    """Where `down` points once the part has rolled over to lower its centre of mass."""
    corners = body_of(mesh).corners
    for step in np.geomspace(0.2, 0.005, 120):
        lowest = corners[np.argmax(corners @ down)]
        down = unit(down - step * unit(lowest - (lowest @ down) * down))
    resting = resting_directions(mesh)
    nearest: Floats = resting[np.argmax(resting @ down)]
    return nearest
