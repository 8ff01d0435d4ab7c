import numpy as np
import trimesh

from zap.assembly.model import Mesh
from zap.report import packing


def test_too_many_triangles_are_coarsened_and_keep_their_shape(monkeypatch):
    monkeypatch.setattr(packing, "TRIANGLES", 15_000)
    ball, cube = trimesh.creation.icosphere(5), trimesh.creation.box()
    coarse, plain = packing.packed([Mesh(each.vertices, each.faces) for each in (ball, cube)])
    faces = np.frombuffer(coarse["faces"], "<u2").reshape(-1, 3)
    steps = np.frombuffer(coarse["vertices"], "<u2").reshape(-1, 3)
    points = ball.vertices[0] + coarse["low"] + steps * coarse["scale"]
    assert len(faces) < 15_000 < len(ball.faces)
    assert np.allclose(np.linalg.norm(points, axis=1), 1, atol=1e-4)
    assert trimesh.Trimesh(points, faces).volume > 0.98 * ball.volume
    assert plain["faces"] == cube.faces.astype("<u2").tobytes()
