import numpy as np
import pytest
import trimesh

from zap.assembly.repair import repair


def box(size=1.0, at=(0, 0, 0), inverted=False):
    mesh = trimesh.creation.box([size] * 3).apply_translation(at)
    return mesh.triangles[:, ::-1] if inverted else mesh.triangles


def repaired(*soups):
    corners = np.concatenate(soups).reshape(-1, 3)
    mesh = repair(corners, np.arange(len(corners)).reshape(-1, 3))
    assert {*map(tuple, mesh.vertices)} <= {*map(tuple, corners)}
    assert len(np.unique(mesh.faces)) == len(mesh.vertices)
    assert mesh.vertices.flags.c_contiguous and mesh.faces.flags.c_contiguous
    return trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)


def shuffled(soup, seed):
    flip = np.random.default_rng(seed).random(len(soup)) < 0.5
    return np.where(flip[:, None, None], soup[:, ::-1], soup)


@pytest.mark.parametrize(
    ("soups", "volume"),
    [
        ([box(inverted=True)], 1),
        ([shuffled(box(), 0)], 1),
        ([box(), box()], 1),
        ([box(), box(inverted=True)], 1),
        ([box(), box(2, (5, 0, 0), inverted=True)], 9),
        ([box(), box(at=(1, 1, 0), inverted=True)], 2),
        ([box(3), box(inverted=True)], 26),
        ([box(3, inverted=True), box()], 26),
        ([shuffled(box(3), 1), shuffled(box(), 2)], 26),
        ([box(3), box(2, inverted=True), box()], 20),
        ([box(3), box(at=(1.5, 0, 0), inverted=True)], 28),
        ([box(), [[[0, 0, 0], [1, 1, 1], [2, 2, 2]], [[0, 0, 0], [0, 0, 0], [9, 0, 0]]]], 1),
    ],
)
def test_solids_face_outwards_and_cavities_inwards(soups, volume):
    mesh = repaired(*soups)
    assert mesh.volume == pytest.approx(volume)
    assert mesh.area_faces.min() > 0


@pytest.mark.parametrize("seed", range(3))
def test_open_and_unstitched_meshes_face_outwards(seed):
    centres = box().mean(axis=1, keepdims=True)
    for soup in (box()[2:], centres + 0.999 * (box() - centres)):
        mesh = repaired(shuffled(soup, seed) + 10)
        assert (((mesh.triangles_center - 10) * mesh.face_normals).sum(axis=1) > 0).all()


def test_the_wall_between_two_bodies_goes():
    mesh = repaired(box(), (box() * [-1, 1, 1] + [1, 0, 0])[:, ::-1])
    assert mesh.is_volume
    assert mesh.area == pytest.approx(10)
