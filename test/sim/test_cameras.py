from dataclasses import replace
from itertools import combinations

import mujoco
import numpy as np
import pytest
from manifold3d import Manifold
from scipy.spatial import KDTree
from seen_shapes import bracket, flange, mesh_of

from zap.assembly.model import Part
from zap.cell.camera import Intrinsics
from zap.cell.load import load_cell
from zap.errors import InputError
from zap.sim.cameras import photograph
from zap.sim.render import Renderer
from zap.sim.scatter import GAP, scatter
from zap.sim.scene import cell_spec, part_pose

CELL = load_cell()
PARTS = [
    Part("bracket", mesh_of(bracket())),
    Part("flange", mesh_of(flange(5))),
    Part("cone", mesh_of(Manifold.cylinder(40, 20, 8, 12))),
]


def test_layouts_are_seeded_spaced_and_within_the_area():
    poses = scatter(PARTS, CELL.parts_area, 1)
    assert poses == scatter(PARTS, CELL.parts_area, 1) != scatter(PARTS, CELL.parts_area, 2)
    clouds = [poses[part.name].apply(part.mesh.vertices) for part in PARTS]
    assert all(CELL.parts_area.contains(cloud).all() for cloud in clouds)
    assert all(KDTree(a).query(b)[0].min() >= GAP for a, b in combinations(clouds, 2))


def test_a_part_that_cannot_fit_is_named():
    with pytest.raises(InputError, match="no room for 'slab'"):
        scatter([Part("slab", mesh_of(Manifold.cube((700, 700, 700))))], CELL.parts_area, 0)


@pytest.mark.parametrize("seed", range(3))
def test_scattered_parts_stay_still_under_gravity(seed):
    poses = scatter(PARTS, CELL.parts_area, seed)
    spec = cell_spec(CELL, PARTS, poses)
    for geom in spec.geoms:
        geom.contype = geom.conaffinity = 1  # on a flat table, a part acts as its convex hull
    model = spec.compile()
    data = mujoco.MjData(model)
    mujoco.mj_step(model, data, 250)
    for name, pose in poses.items():
        assert part_pose(data, name).rotation == pytest.approx(pose.rotation, abs=0.03)
        assert part_pose(data, name).position == pytest.approx(pose.position, abs=0.002)


def test_rendering_follows_intrinsics_that_are_off_centre():
    camera = replace(CELL.camera("front"), intrinsics=Intrinsics(640, 480, 600, 610, 300, 260))
    model = cell_spec(CELL).compile()
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    renderer = Renderer(model, 640, 480)
    _, depth = renderer.render(data, camera)
    renderer.close()
    rows, columns = np.mgrid[200:480, :640]
    points = camera.pose.position + camera.rays(columns, rows) * depth[200:, :, None]
    assert np.abs(points[CELL.parts_area.contains(points)][:, 2]).max() < 2e-5
    on_plate = points[points[..., 2] > 0.0099]
    assert on_plate[:, 1].max() == pytest.approx(-0.17, abs=0.0003)


def test_depth_has_a_d435s_noise_holes_and_steps():
    top = photograph(CELL, [], {})[2]
    table = top.depth[:, 500:]
    assert table.dtype == np.uint16
    assert 0.01 < np.mean(table == 0) < 0.04
    assert table[table > 0].mean() == pytest.approx(720, abs=0.2)
    assert table[table > 0].std() == pytest.approx(720**2 * 0.08 / (447 * 50), rel=0.1)


def test_calibration_error_moves_the_camera_but_not_its_stated_pose():
    frames = photograph(CELL, [], {}, calibration_error=0.02)
    assert tuple(frame.camera for frame in frames) == CELL.cameras
    assert 1 < abs(np.median(frames[2].depth) - 720) <= 20
