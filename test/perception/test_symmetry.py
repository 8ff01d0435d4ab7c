import math

import numpy as np
import pytest
from manifold3d import Manifold
from scipy.spatial.transform import Rotation
from seen_shapes import bracket, flange, mesh_of, moved, random_pose

from zap.assembly.model import Mesh, Part
from zap.assembly.pose import Pose
from zap.geometry.symmetry import congruence, identical_parts, symmetry_of

SHAPES = {  # solid, finite rotations, has a continuous axis
    "bracket": (bracket(), 1, False),
    "brick": (Manifold.cube((40, 20, 10)), 4, False),
    "square bar": (Manifold.cube((60, 10, 10)), 8, False),
    "cube": (Manifold.cube((20, 20, 20)), 24, False),
    "hexagon": (Manifold.cylinder(8, 10, 10, 6), 12, False),
    "flange": (flange(5), 10, False),
    "pin": (Manifold.cylinder(50, 4, 4, 27), 2, True),
    "cone": (Manifold.cylinder(30, 20, 8, 48), 1, True),
}


@pytest.mark.parametrize("name", SHAPES)
def test_symmetries_at_any_pose_and_scale(name):
    solid, count, continuous = SHAPES[name]
    mesh = moved(mesh_of(solid.scale((7, 7, 7))), random_pose(1))
    symmetry = symmetry_of(mesh)
    assert (len(symmetry.rotations), symmetry.axis is not None) == (count, continuous)
    pose = random_pose(2)
    for turn in symmetry.poses(5):
        assert symmetry.error(pose @ turn, pose) == pytest.approx((0, 0), abs=2e-3)
        assert symmetry.nearest(pose @ turn, pose).matrix == pytest.approx(pose.matrix, abs=5e-3)


def test_a_ball_has_no_wrong_orientation():
    symmetry = symmetry_of(mesh_of(Manifold.sphere(10, 64)))
    turned = Pose(0.002, 0, 0, *Rotation.random(random_state=0).as_quat())
    assert symmetry.error(turned, Pose()) == pytest.approx((0.002, 0), abs=1e-6)


def test_error_is_what_symmetry_cannot_explain():
    symmetry = symmetry_of(mesh_of(Manifold.cylinder(8, 10, 10, 6)))
    turned = Pose(0, 0, 0, *Rotation.from_euler("z", 67, degrees=True).as_quat())
    assert math.degrees(symmetry.error(turned, Pose())[1]) == pytest.approx(7, abs=0.01)


@pytest.mark.parametrize("name", SHAPES)
def test_a_copy_baked_elsewhere_with_other_triangles_is_identical(name):
    solid, baked = SHAPES[name][0], random_pose(3)
    mesh, copy = mesh_of(solid), moved(mesh_of(solid.refine(2)), baked)
    assert symmetry_of(mesh).error(congruence(mesh, copy), baked) == pytest.approx((0, 0), abs=1e-3)


def test_mirror_images_and_near_misses_are_different_kinds():
    left = mesh_of(bracket())
    right = Mesh(left.vertices * (-1, 1, 1), np.fliplr(left.faces).copy())
    meshes = {
        "left": left,
        "right": right,
        "copy": moved(left, random_pose(4)),
        "five": mesh_of(flange(5)),
        "six": mesh_of(flange(6)),
    }
    kinds = identical_parts([Part(name, mesh) for name, mesh in meshes.items()])
    assert [list(kind.members) for kind in kinds] == [
        ["left", "copy"],
        ["right"],
        ["five"],
        ["six"],
    ]
    assert kinds[0].members["copy"].apply(left.vertices) == pytest.approx(
        meshes["copy"].vertices, abs=1e-6
    )
