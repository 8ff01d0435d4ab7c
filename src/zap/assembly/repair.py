"""Turn triangles as files hold them into a welded mesh with outward normals."""

from collections.abc import Sequence

import igl
import numpy as np
from embreex import mesh_construction, rtcore_scene
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from zap.arrays import Bools, Floats, Ints, dot, unit
from zap.assembly.model import Mesh

# Points closer than a part's size over this are one point. It is near the precision of an STL
# file, three cell numbers fit one integer, and round fractions of the size miss the cell walls.
_WELD_CELLS = 1_999_966.1
_SAMPLES = 64  # per patch, when asking which side is out
_OFFSET = 1e-5  # of the size: how far from the surface the samples stand


def repair(vertices: Floats, faces: Ints) -> Mesh:
    """Weld, drop triangles that add nothing, and face the rest outwards. Cavities stay cavities.

    Every vertex of the result is one of `vertices`. The result may have no triangles.
    """
    vertices, faces = _compact(np.asarray(vertices, np.float64), np.asarray(faces, np.int64))
    if len(faces) == 0:
        return Mesh(vertices, faces)
    low, size = vertices.min(axis=0), float(np.ptp(vertices, axis=0).max()) or 1.0
    points = (vertices - low) / size
    faces = _weld(points)[faces]
    faces = _without_duplicates(points, faces[(faces != faces[:, [1, 2, 0]]).all(axis=1)])
    if len(faces):
        # Flat triangles stay until now, because they close the seams at T-junctions.
        normals = _normals(points, faces)
        faces = _flipped(faces, _inward(points, faces, normals))[dot(normals, normals) > 1e-28]
    return Mesh(*_compact(vertices, faces))


def concatenate(meshes: Sequence[Mesh]) -> Mesh:
    """All the triangles in one mesh, as they are."""
    starts = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes])
    faces = [mesh.faces + start for mesh, start in zip(meshes, starts, strict=False)]
    return Mesh(np.concatenate([mesh.vertices for mesh in meshes]), np.concatenate(faces))


def _compact(vertices: Floats, faces: Ints) -> tuple[Floats, Ints]:
    used = np.zeros(len(vertices), bool)
    used[faces] = True
    return np.ascontiguousarray(vertices[used]), np.ascontiguousarray((used.cumsum() - 1)[faces])


def _weld(points: Floats) -> Ints:
    """For each point, the first point at the same place."""
    x, y, z = np.rint(points * _WELD_CELLS).astype(np.int64).T
    _, first, cell = np.unique(x << 42 | y << 21 | z, return_index=True, return_inverse=True)
    welded: Ints = first[cell]
    return welded


def _normals(points: Floats, faces: Ints) -> Floats:
    """Normals whose length is twice the area."""
    a, b, c = points[faces.T]
    normals: Floats = np.cross(b - a, c - a)
    return normals


def _flipped(faces: Ints, which: Bools) -> Ints:
    return np.where(which[:, None], faces[:, [0, 2, 1]], faces)


def _without_duplicates(points: Floats, faces: Ints) -> Ints:
    """Keep one of each repeated triangle, and none of a wall between two bodies of the part."""
    a, b, c = np.sort(faces, axis=1).T
    _, edge = np.unique(a * len(points) + b, return_inverse=True)
    _, first, same = np.unique(edge * len(points) + c, return_index=True, return_inverse=True)
    if len(first) == len(faces):
        return faces
    rising = (faces < faces[:, [1, 2, 0]]).sum(axis=1) == 2
    two_sided = (np.bincount(same, rising) > 0) & (np.bincount(same, ~rising) > 0)
    inner = np.zeros(len(first), bool)
    if two_sided.any() and not two_sided.all():
        centres = points[faces[first[two_sided]]].mean(axis=1)
        winding = igl.fast_winding_number(points, faces[first[~two_sided]], centres)
        inner[two_sided] = abs(winding) > 0.75
    return np.take(faces, np.sort(first[~inner]), axis=0)


def _inward(points: Floats, faces: Ints, normals: Floats) -> Bools:
    """Which triangles face into the material."""
    patch, against, closed = _patches(faces)
    area = np.linalg.norm(normals, axis=1)
    against ^= (np.bincount(patch, area * against) > np.bincount(patch, area) / 2)[patch]
    normals = np.where(against[:, None], -normals, normals)
    flip = np.bincount(patch, dot(points[faces[:, 0]], normals)) < 0
    largest = np.bincount(patch, area).argmax()
    if not closed.all():
        chosen = _sample(patch, area, ~closed)
        votes = _escapes(points, faces, chosen, unit(normals[chosen]))
        lead = np.bincount(patch[chosen], votes, len(closed)) / _SAMPLES
        # A patch that is hidden, or seen equally from both sides, goes with the rest.
        seen = ~closed & (abs(lead) > 0.1)
        flip[seen] = lead[seen] < 0
        usual = np.bincount(patch, area)[closed | seen] @ (flip[closed | seen] - 0.5) > 0
        flip[~closed & ~seen] = usual
    # Every shell is now a solid. One that the file wound the other way may be a cavity.
    mixed = np.bincount(patch, against) > 0
    doubtful = closed & ((flip != flip[largest]) | mixed | mixed[largest])
    if len(closed) > 1 and doubtful.any():
        solids = _flipped(faces, against ^ flip[patch])
        flip ^= doubtful & (_depths(points, solids, patch, _sample(patch, area, doubtful)) % 2 == 1)
    inward: Bools = against ^ flip[patch]
    return inward


def _patches(faces: Ints) -> tuple[Ints, Bools, Bools]:
    """Join triangles across the edges that exactly two share.

    Returns each triangle's patch, whether it is wound against its patch, and which patches are
    closed.
    """
    count = len(faces)
    start, end = faces.ravel(), faces[:, [1, 2, 0]].ravel()
    keys = np.minimum(start, end) * (start.max() + 1) + np.maximum(start, end)
    order = np.argsort(keys)
    begins = np.flatnonzero(np.diff(keys[order], prepend=-1))
    sharing = np.diff(begins, append=len(keys))
    one, other = order[begins[sharing == 2]], order[begins[sharing == 2] + 1]
    # Each triangle is two nodes, as it is and flipped. Neighbours link the ones that agree.
    partner = other // 3 + count * (start[one] == start[other])
    links = np.r_[one // 3, one // 3 + count], np.r_[partner, (partner + count) % (2 * count)]
    graph = coo_array((np.ones(len(links[0])), links), shape=(2 * count, 2 * count))
    as_is, flipped = connected_components(graph, directed=False)[1].reshape(2, count)
    _, patch = np.unique(np.minimum(as_is, flipped), return_inverse=True)
    against = as_is > flipped
    # A patch is closed when it runs along each remaining edge as often one way as the other.
    rest = order[np.repeat(sharing != 2, sharing)]
    edge = np.repeat(np.arange(len(begins))[sharing != 2], sharing[sharing != 2])
    pairs, pair = np.unique(edge * count + patch[rest // 3], return_inverse=True)
    balance = np.bincount(pair, ((start < end)[rest] ^ against[rest // 3]) - 0.5, len(pairs))
    closed = np.ones(patch.max() + 1, bool)
    closed[pairs[balance != 0] % count] = False
    return patch, against, closed


def _sample(patch: Ints, area: Floats, wanted: Bools) -> Ints:
    """Triangles spread evenly over the area of each wanted patch, with repeats."""
    order = np.argsort(patch, kind="stable")
    totals = np.bincount(patch, area)
    along = (np.arange(_SAMPLES) + 0.5) / _SAMPLES
    targets = totals.cumsum()[wanted, None] - totals[wanted, None] * along
    found = np.searchsorted(area[order].cumsum(), targets.ravel())
    chosen: Ints = order.take(found, mode="clip")
    return chosen


def _escapes(points: Floats, faces: Ints, chosen: Ints, normals: Floats) -> Floats:
    """1 where only a ray from the triangle's front gets away, and -1 where only its opposite."""
    scene = rtcore_scene.EmbreeScene()
    mesh_construction.TriangleMesh(scene, points.astype(np.float32), faces.astype(np.int32))
    centres = points[faces[chosen]].mean(axis=1)
    rays = unit(normals + 0.95 * unit(np.random.default_rng(0).normal(size=normals.shape)))
    origins = np.r_[centres + _OFFSET * normals, centres - _OFFSET * normals]
    hits = scene.run(origins.astype(np.float32), np.r_[rays, -rays].astype(np.float32))
    front, back = (hits < 0).reshape(2, -1).astype(np.float64)
    votes: Floats = front - back
    return votes


def _depths(points: Floats, solids: Ints, patch: Ints, chosen: Ints) -> Ints:
    """How many of the other solids hold all the samples of each patch."""
    faces = solids[chosen]
    outside = points[faces].mean(axis=1) + _OFFSET * unit(_normals(points, faces))
    depths = np.full(patch.max() + 1, len(solids))
    winding = igl.fast_winding_number(points, solids, outside)
    np.minimum.at(depths, patch[chosen], np.rint(winding).astype(np.int64))
    return depths
