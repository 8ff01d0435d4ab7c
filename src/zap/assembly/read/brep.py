"""From OpenCASCADE's exact shapes to triangles. Lengths are millimetres."""

from collections.abc import Iterator

import numpy as np
from OCP.Bnd import Bnd_Box
from OCP.BRep import BRep_Tool
from OCP.BRepBndLib import BRepBndLib
from OCP.BRepBuilderAPI import BRepBuilderAPI_NurbsConvert
from OCP.BRepMesh import BRepMesh_IncrementalMesh
from OCP.TopAbs import TopAbs_FACE, TopAbs_REVERSED, TopAbs_SHAPE, TopAbs_ShapeEnum
from OCP.TopExp import TopExp_Explorer
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS, TopoDS_Shape

from zap.arrays import Floats, Ints

# How far a triangle may lie from the true surface: the less of these shares.
_OF_TOLERANCE, _OF_SIZE = 0.3, 0.002
_USUAL, _FINEST = 0.1, 1e-3  # tolerances
_ANGLE = 0.5  # radians; about 25 facets round the smallest hole


def stepped(tolerance: float) -> float:
    """The usual one, or its half, its quarter..., so an edit elsewhere changes no triangles."""
    steps = np.rint(np.log2(max(tolerance, _FINEST) / _USUAL))
    return float(_USUAL * 2**steps)


def deflection(shape: TopoDS_Shape, tolerance: float) -> float:
    return max(min(_OF_TOLERANCE * tolerance, _OF_SIZE * longest_side(shape)), 1e-6)


def triangles(shape: TopoDS_Shape, error: float) -> list[tuple[Floats, Ints] | None]:
    """The vertices and triangles of each face, or None where it has defeated the mesher."""
    BRepMesh_IncrementalMesh(shape, error, False, _ANGLE, True)
    return [_face(face) or _as_spline(face, error) for face in within(shape, TopAbs_FACE)]


def within(
    shape: TopoDS_Shape, kind: TopAbs_ShapeEnum, outside: TopAbs_ShapeEnum = TopAbs_SHAPE
) -> Iterator[TopoDS_Shape]:
    explorer = TopExp_Explorer(shape, kind, outside)
    while explorer.More():
        yield explorer.Current()
        explorer.Next()


def longest_side(shape: TopoDS_Shape) -> float:
    box = Bnd_Box()
    BRepBndLib.Add_s(shape, box, False)
    if box.IsVoid():
        return 0.0
    return float(np.subtract(box.CornerMax().Coord(), box.CornerMin().Coord()).max())


def matrix_of(location: TopLoc_Location) -> Floats:
    matrix = np.eye(4)
    if not location.IsIdentity():
        value = location.Transformation().Value
        matrix[:3] = [[value(row, column) for column in (1, 2, 3, 4)] for row in (1, 2, 3)]
    return matrix


def _as_spline(face: TopoDS_Shape, error: float) -> tuple[Floats, Ints] | None:
    """The mesher often fails at the tip of a cone, but not on the same face as a spline."""
    try:
        spline = BRepBuilderAPI_NurbsConvert(face, True).Shape()
    except Exception:  # OpenCASCADE's errors have no common class
        return None
    BRepMesh_IncrementalMesh(spline, error, False, _ANGLE, False)
    return _face(spline)


def _face(face: TopoDS_Shape) -> tuple[Floats, Ints] | None:
    location = TopLoc_Location()
    mesh = BRep_Tool.Triangulation_s(TopoDS.Face(face), location)
    if mesh is None or not mesh.NbTriangles():
        return None
    node, triangle, matrix = mesh.Node, mesh.Triangle, matrix_of(location)
    points = np.array([node(index).Coord() for index in range(1, mesh.NbNodes() + 1)])
    faces = np.array([triangle(index).Get() for index in range(1, mesh.NbTriangles() + 1)]) - 1
    reverse = face.Orientation() == TopAbs_REVERSED
    return points @ matrix[:3, :3].T + matrix[:3, 3], faces[:, ::-1] if reverse else faces
