"""Small parts for the tests of symmetry, the simulated cell and perception. Solids are in mm."""

import numpy as np
from manifold3d import Manifold
from scipy.spatial.transform import Rotation

from zap.assembly.model import Mesh
from zap.assembly.pose import Pose


def mesh_of(solid):
    mesh = solid.to_mesh64()
    return Mesh(np.array(mesh.vert_properties) / 1000, np.array(mesh.tri_verts, dtype=np.int64))


def moved(mesh, pose):
    return Mesh(pose.apply(mesh.vertices), mesh.faces)


def random_pose(seed):
    random = np.random.default_rng(seed)
    return Pose(*random.normal(0, 0.2, 3), *Rotation.random(random_state=random).as_quat())


def bracket():
    """Three unequal arms: it has no symmetry, and differs from its mirror image."""
    arms = [(70, 14, 14), (14, 45, 14), (14, 14, 30)]
    return sum((Manifold.cube(arm) for arm in arms), Manifold())


def flange(holes):
    disc = Manifold.cylinder(8, 35, 35, 64)
    for index in range(holes):
        hole = Manifold.cylinder(8, 4, 4, 24).translate((24, 0, 0))
        disc -= hole.rotate((0, 0, 360 * index / holes))
    return disc
